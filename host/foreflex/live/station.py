"""One simulated robot of a laboratory, in its own copy of the world."""

from collections.abc import Mapping
from pathlib import Path

from foreflex.control.run import MAX_MINUTES, Run
from foreflex.control.simulation import simulate
from foreflex.live.feed import Feed
from foreflex.live.menu import Choice
from foreflex.live.server import PageServer
from foreflex.logs.writer import new_log_path
from foreflex.records.weights import Weights
from foreflex_base.outputs import tell
from foreflex_sim.arenas.arena import Arena, Change
from foreflex_sim.arenas.starts import Pose


class Station:
    """It shows nothing until `introduce`, so one that cannot be built leaves the page as it is."""

    def __init__(
        self,
        server: PageServer,
        number: int,
        choice: Choice,
        arena: Arena,
        settings: Mapping[str, object],
        weights: Weights | None,
    ) -> None:
        rule, task = (choice.rule, choice.beside)[number], choice.task
        self.robot = robot = simulate(arena, choice.robot, choice.seed, rule=rule, task=task)
        try:
            known = {name: value for name, value in settings.items() if name in robot.parameters}
            self.setup = robot.prepare(
                task, rule, seed=choice.seed, settings=known, weights=weights
            )
        except BaseException:
            robot.close()
            raise
        assert robot.simulator
        self.body = robot.simulator.body
        self.body.rewind()  # so that changes at 0 s are made before any edit
        self.drawn_start = self.body.world.attitude()[0]
        self.feed = Feed(server, robot, number, rule, task)
        self.run: Run | None = None

    @property
    def driving(self) -> bool:
        return self.run is not None and self.run.result is None

    def introduce(self) -> None:
        self.feed.introduce(self.setup, self.setup.settings)

    def start(self, folder: Path) -> None:
        setup = self.robot.describe()  # with the arena as it has been edited
        log = folder / new_log_path(setup.task, setup.rule).name
        self.run = self.robot.start(setup, MAX_MINUTES, log=log)
        self.feed.send("log", path=str(log))

    def advance(self, seconds: float) -> float:
        """Returns how far it got."""
        assert self.run
        before_s = self.run.robot_s
        self.feed.show(self.run.advance(seconds))
        if self.run.over:
            self.feed.conclude(self.run.close())
        else:
            self.feed.refresh(self.run)
        return self.run.robot_s - before_s

    def edit(self, change: Change, arena: Arena) -> None:
        """Make a change now. A run that has not begun will begin in `arena`."""
        if self.run and self.driving:
            self.run.edit_arena(change)
        else:
            self.body.edit(change)
            self.body.arena = arena
        self.feed.show_world()

    def place(self, pose: Pose) -> None:
        if self.run and self.driving:
            self.run.place(pose)
        else:
            self.body.place(pose)
        self.feed.show_world()

    def close(self) -> None:
        self.feed.close()
        self.robot.close()
        if result := self.run and self.run.result:
            tell(f"Logged {result.robot_s:g} s of {result.task} by {result.rule} in {result.log}")
