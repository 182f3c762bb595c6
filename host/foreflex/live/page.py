"""Between a robot and its live page: ticks one way, and settings and the stop button the other."""

import threading
import time
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Self

import msgspec
import numpy as np

from foreflex.control.robot import Robot
from foreflex.control.run import Run
from foreflex.link.connection import LinkError
from foreflex.live.server import PageServer
from foreflex.logs.schema import logged_signals
from foreflex.records.places import Places
from foreflex.records.setup import Setup
from foreflex.records.telemetry import Columns
from foreflex_base.errors import ForeflexError
from foreflex_base.settings import Value, from_robot, to_robot
from foreflex_fw.core.gate import REASONS
from foreflex_sim.arenas.arena import PAD_RADIUS_M, Arena

FRAME_S = 0.02
WEIGHTS_EVERY_S = 1.0


class Request(msgspec.Struct):
    """What a page can ask for. It cannot start a run."""

    stop: bool = False
    set: dict[str, Value] = {}
    weights: bool = False  # fetch them now
    speed: Annotated[float, msgspec.Meta(ge=0.1, le=32)] | None = None  # of a simulator in here


class LivePage:
    """Open it at `url`. Only the caller's thread ever speaks to the robot."""

    def __init__(self, robot: Robot, setup: Setup) -> None:
        self.robot = robot
        self.speed = 1.0
        self.weights_at_s = time.monotonic()
        self.server = PageServer()
        self.url = self.server.url
        try:
            self._introduce(setup, setup.settings)
        except BaseException:
            self.server.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        result = self.robot.run and self.robot.run.result
        why = str(error) if isinstance(error, ForeflexError) else result and result.ended
        self.server.send("ended", why=why or "detached")
        self.server.close()

    def open_browser(self) -> None:
        # Some browsers return only when they are closed.
        threading.Thread(target=webbrowser.open, args=(self.url,), daemon=True).start()

    def attend(self, run: Run, progress: Callable[[float], None]) -> None:
        """Show a run until it ends. A simulator in this process is held to real time."""
        due_s = time.monotonic()
        while not run.over:
            self.obey()
            before_s = run.robot_s
            self._show(run.advance(FRAME_S * self.speed))
            progress(run.robot_s)
            if simulator := self.robot.simulator:
                self._show_arena(simulator.body.layout)
                now_s = time.monotonic()
                due_s = max(due_s + (run.robot_s - before_s) / self.speed, now_s)
                time.sleep(due_s - now_s)

    def watch(self, until: Callable[[], bool] = bool) -> None:
        """Show whatever the robot does on its own."""
        with self.robot.watch() as watch:
            self._introduce(watch.setup, self.robot.settings())
            while not until():
                self.obey()
                columns = watch.advance(FRAME_S)
                if watch.setup is not self.setup:
                    self._introduce(watch.setup, self.robot.settings())
                self._show(columns)

    def obey(self) -> None:
        """Do what pages have asked: a stop first, then the last value of each setting."""
        asked = []
        while not self.server.requests.empty():
            with suppress(msgspec.DecodeError):
                asked.append(msgspec.json.decode(self.server.requests.get(), type=Request))
        if any(request.stop for request in asked):
            self.robot.stop()
        if values := {name: v for request in asked for name, v in request.set.items()}:
            self._set(values)
        for request in asked:
            if request.speed and self.robot.simulator:
                self.speed = request.speed
                self.server.send("speed", speed=self.speed)
        # On a chip, fetching them competes with the tick and the telemetry: only when asked.
        freely = self.server.pages and "board" not in self.setup.robot
        due = time.monotonic() > self.weights_at_s + WEIGHTS_EVERY_S
        if (freely and due) or any(request.weights for request in asked):
            self.weights_at_s = time.monotonic()
            self.server.send("weights", blocks=self.robot.weights().blocks)
            if freely:  # a copy of the map might not fit in a chip's heap beside a run
                places = Places.from_robot(*self.robot.connection.call("places"))
                self.server.send("places", places=msgspec.to_builtins(places))

    def _set(self, values: dict[str, Value]) -> None:
        try:
            self.robot.set(values)
        except LinkError:
            raise
        except ForeflexError as refusal:
            self.server.send("refused", why=str(refusal))
        else:
            held = to_robot(values, self.robot.parameters)
            self.settings |= {name: from_robot(value) for name, value in held.items()}
        self.server.send("settings", settings=self.settings)

    def _introduce(self, setup: Setup, settings: dict[str, Value]) -> None:
        self.setup, self.settings = setup, dict(settings)
        self.arena: Arena | None = None
        self.server.send(
            "setup",
            task=setup.task,
            rule=setup.rule,
            robot=setup.robot,
            profile=setup.profile,
            rate_hz=setup.rate_hz,
            states=REASONS,
            signals=msgspec.to_builtins(logged_signals(setup)),
            parameters=msgspec.to_builtins(list(self.robot.parameters.values())),
        )
        self.server.send("settings", settings=self.settings)
        self.server.send("weights", blocks=setup.weights.blocks)
        if setup.arena:
            self._show_arena(setup.arena)
            self.server.send("speed", speed=self.speed)

    def _show_arena(self, arena: Arena) -> None:
        if arena is not self.arena:
            self.arena = arena
            self.server.send("arena", pad_radius_m=PAD_RADIUS_M, **msgspec.to_builtins(arena))

    def _show(self, columns: Columns) -> None:
        if len(columns["tick"]):
            rows = np.column_stack([columns[s.name] for s in logged_signals(self.setup)])
            self.server.send("ticks", rows=rows)


def watch_live(
    robot: Robot,
    *,
    browser: bool = True,
    ready: Callable[[str], None] = print,
    until: Callable[[], bool] = bool,
) -> None:
    """Tell `ready` the page's address, and show the robot until interrupted or `until()`."""
    with LivePage(robot, robot.describe()) as page:
        ready(page.url)
        if browser:
            page.open_browser()
        page.watch(until)
