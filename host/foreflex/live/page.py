"""Between a robot and its live page: ticks one way, and settings and the stop button the other."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Self

from foreflex.control.robot import Robot
from foreflex.control.run import Run
from foreflex.link.connection import LinkError
from foreflex.live.feed import Feed
from foreflex.live.pace import FRAME_S, Pace
from foreflex.live.requests import Request, waiting
from foreflex.live.server import Page, PageServer
from foreflex.records.setup import Setup
from foreflex_base.errors import ForeflexError
from foreflex_base.outputs import tell
from foreflex_base.settings import Value

STILL_DRIVING = "The robot may still be driving: press its button, or run `foreflex stop`."


class LivePage:
    """Open it at `url`. Only the caller's thread ever speaks to the robot.

    `rule` and `task` are the user's files, without which the page cannot look inside them.
    """

    def __init__(
        self,
        robot: Robot,
        setup: Setup,
        rule: str | Path | None = None,
        task: str | Path | None = None,
    ) -> None:
        self.robot = robot
        self.pace = Pace()
        self.server = PageServer()
        self.url = self.server.url
        self.feed = Feed(self.server, robot, 0, rule, task)
        try:
            self.feed.introduce(setup, setup.settings)
        except BaseException:
            self.server.close()
            raise
        if robot.simulator:
            self.server.send("speed", speed=self.pace.speed)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        try:
            if result := self.robot.run and self.robot.run.result:
                self.feed.conclude(result)
            else:
                cure = str(error) if isinstance(error, ForeflexError) else None
                self.server.send("ended", why="detached", cure=cure, driving=self.feed.driving)
        finally:
            self.feed.close()
            self.server.close()

    def wait_for_page(self) -> None:
        while not self.server.pages:
            time.sleep(FRAME_S)

    def attend(self, run: Run, progress: Callable[[float], None]) -> None:
        """Show a run until it ends. A simulator in this process is held to real time."""
        while not run.over:
            self.obey()
            self.feed.refresh(run)
            before_s = run.robot_s
            self.feed.show(run.advance(self.pace.frame_s))
            progress(run.robot_s)
            if self.robot.simulator:
                self.pace.wait(run.robot_s - before_s)

    def watch(self, until: Callable[[], bool] = bool) -> None:
        """Show whatever the robot does on its own."""
        robot, feed = self.robot, self.feed
        with robot.watch() as watch:
            feed.introduce(watch.setup, robot.settings())
            while not until():
                self.obey()
                columns = watch.advance(FRAME_S)
                was_driving = feed.driving and watch.setup is feed.setup
                if watch.setup is not feed.setup:
                    feed.introduce(watch.setup, robot.settings())
                feed.show(columns)
                if feed.driving:
                    feed.refresh(None)
                elif was_driving:
                    feed.inside.finish()
                    feed.settings = robot.settings()  # those of the run alone have lapsed
                    feed.show_settings()
                    feed.show_weights(robot.weights(), final=True)

    def obey(self) -> None:
        """Do what pages have asked, and a stop first."""
        asked = waiting(self.server, Request)
        if any(request.stop for _, request in asked):
            self.robot.stop()
        for page, request in asked:
            if request.set:
                self._set(page, request.set)
            if request.speed and self.robot.simulator:
                self.pace.speed = request.speed
                self.server.send("speed", speed=request.speed)
            if request.axes:
                self.feed.show_axes(request.axes)
        if any(request.weights for _, request in asked):
            self.feed.refresh(None, now=True)

    def _set(self, page: Page, values: dict[str, Value]) -> None:
        try:
            self.feed.set(values)
        except LinkError:
            raise
        except ForeflexError as refusal:
            self.server.reply(page, "refused", why=str(refusal))
        self.feed.show_settings()


def watch_live(
    robot: Robot,
    *,
    browser: bool = True,
    ready: Callable[[str], None] = print,
    until: Callable[[], bool] = bool,
) -> None:
    """Tell `ready` the page's address, and show the robot until interrupted or `until()`."""
    with LivePage(robot, robot.describe()) as page:
        page.feed.driving = robot.running
        try:
            ready(page.url)
            if browser:
                page.server.open_browser()
            page.watch(until)
        finally:
            if page.feed.driving:
                tell(STILL_DRIVING)
