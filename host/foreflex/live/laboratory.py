"""`play`: simulated robots that their page starts, pauses and rearranges. It opens no port."""

import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from msgspec.structs import asdict

from foreflex.control.run import NO_ROOM
from foreflex.live import editing
from foreflex.live.menu import NOBODY, Choice, Menu
from foreflex.live.pace import FRAME_S, Pace
from foreflex.live.requests import Edit, LabRequest, Placing, waiting
from foreflex.live.server import Page, PageServer
from foreflex.live.station import Station
from foreflex.logs.writer import FOLDER
from foreflex.records.weights import Weights
from foreflex_base.errors import ForeflexError
from foreflex_base.settings import Parameter, Value, by_plain_name, to_robot
from foreflex_sim.arenas.arena import Arena, Change
from foreflex_sim.arenas.layouts import DRAWN, load_arena
from foreflex_sim.arenas.starts import Pose
from foreflex_sim.runtimes.compiled import compile_kernels


class Laboratory:
    """Open it at `url`, and call `turn` again and again."""

    def __init__(
        self, menu: Menu, settings: Mapping[str, object] | None = None, logs: Path = FOLDER
    ) -> None:
        self.menu, self.logs = menu, logs
        self.settings = by_plain_name(settings)
        self.stations: list[Station] = []
        self.start: Pose | None = None  # unless it is drawn from the seed
        self.pace = Pace()
        self.paused = True
        self.server = PageServer()
        self.url = self.server.url
        try:
            self._build(menu.first, load_arena(menu.first.arena, menu.first.seed))
            to_robot(self.settings, self._parameters)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with ExitStack() as stack:
            stack.callback(self.server.close)
            stack.callback(self.server.send, "closed")
            for station in reversed(self.stations):
                stack.callback(station.close)

    def turn(self) -> None:
        """Do what pages have asked, and let one frame pass."""
        for page, request in waiting(self.server, LabRequest):
            try:
                self._obey(page, request)
            except ForeflexError as refusal:
                self.server.reply(page, "refused", why=str(refusal))
            self._show()
        if self.paused:
            time.sleep(FRAME_S)
        else:
            self.pace.wait(self.advance(self.pace.frame_s))

    def advance(self, seconds: float) -> float:
        """Start any robot that has not begun, and drive on. Returns how far they got."""
        for station in self.stations:
            if not station.run:
                station.start(self.logs)
        driven_s = [station.advance(seconds) for station in self.stations if station.driving]
        if not any(station.driving for station in self.stations):
            self.paused = True
            self._show()
        return max(driven_s, default=0)

    def _obey(self, page: Page, request: LabRequest) -> None:
        if request.choose:
            self._choose(self.menu.changed(self.choice, request.choose))
        if request.set:
            self._set(request.set)
        if request.edit:
            self._edit(request.edit)
        if request.cross:
            self._change(*editing.crossed(self.arena, self.stations[0].body.profile, request.cross))
        if request.place:
            self._place(request.place)
        self.pace.speed = request.speed or self.pace.speed
        if request.axes:
            for station in self.stations:
                station.feed.show_axes(request.axes)
        match "pause" if request.stop else request.do:
            case "start":
                self.advance(self._one_tick_s)
                self.paused = False
            case "pause" | "step" as asked:
                self.paused = True
                if asked == "step":
                    self.advance(self._one_tick_s)
                for station in self.stations:
                    if station.driving:
                        station.feed.refresh(station.run, now=True)
            case "restart":
                self._build(self.choice, self.arena)
            case "again":
                self._build(self.choice, self.arena, [s.robot.weights() for s in self.stations])
            case "forget":
                for station in self.stations:
                    station.feed.forget_weights()
            case "save":
                self.server.reply(page, "file", name="arena.toml", text=editing.as_file(self.arena))

    @property
    def _one_tick_s(self) -> float:
        return 0.5 / self.stations[0].setup.rate_hz  # a run rounds up to whole ticks

    @property
    def _parameters(self) -> dict[str, Parameter]:
        return {n: p for station in self.stations for n, p in station.robot.parameters.items()}

    @property
    def _begun(self) -> bool:
        return any(station.run for station in self.stations)

    def _build(self, choice: Choice, arena: Arena, weights: list[Weights] | None = None) -> None:
        """Put new robots in the place of the old, which stay if that fails."""
        with ExitStack() as stack:
            built = []
            for number in range(1 if choice.beside == NOBODY else 2):
                taught = weights[number] if weights and weights[number].blocks else None
                built.append(Station(self.server, number, choice, arena, self.settings, taught))
                stack.callback(built[-1].close)
            stack.pop_all()
        old, self.stations, self._taught = self.stations, built, weights
        self.choice, self.arena, self.paused = choice, arena, True
        self.options = self.menu.options(choice)
        for station in old:
            station.close()
            self.server.forget(station.feed.number)
        if self.start and not built[0].body.fits(self.start):
            self.start = None
        for station in built:
            if self.start:
                station.body.place(self.start)
            station.introduce()
        self._show()

    def _choose(self, choice: Choice) -> None:
        """The edited arena stays, unless another is chosen or another seed draws it."""
        old, start, arena = self.choice, self.start, self.arena
        if choice.arena != old.arena or (choice.seed != old.seed and choice.arena in DRAWN):
            arena = load_arena(choice.arena, choice.seed)
        if (choice.arena, choice.seed, choice.task) != (old.arena, old.seed, old.task):
            self.start = None
        try:
            self._build(choice, arena)
        except ForeflexError:
            self.start = start
            raise

    def _set(self, values: dict[str, Value]) -> None:
        """They hold for both robots, and for later runs."""
        known = self._parameters
        to_robot(values, known)
        if all(known[name].live for name in values):
            for station in self.stations:
                station.feed.set({n: v for n, v in values.items() if n in station.robot.parameters})
            self.settings |= values
            return
        if self._begun:
            raise ForeflexError("that setting cannot change during a run; press Restart first")
        before, self.settings = self.settings, self.settings | values
        try:
            self._build(self.choice, self.arena)
        except ForeflexError:
            self.settings = before
            raise

    def _edit(self, edit: Edit) -> None:
        course = self.arena.line[:1]
        self._change(*editing.edited(self.arena, self.stations[0].body.layout, edit))
        if self.arena.line[:1] == course:
            # Another layout would draw another start from the same seed.
            self.start = self.start or self.stations[0].drawn_start
            return
        self.start = None
        if self.arena.line and not self._begun:
            self._build(self.choice, self.arena, self._taught)

    def _change(self, change: Change, arena: Arena) -> None:
        for station in self.stations:
            station.body.check_edit(change)
        self.arena = arena
        for station in self.stations:
            station.edit(change, arena)

    def _place(self, placing: Placing) -> None:
        """Before the start both robots move, so that they begin alike."""
        moved = self.stations[placing.robot : placing.robot + 1] if self._begun else self.stations
        if not all(station.body.fits(placing.pose) for station in moved):
            raise ForeflexError(NO_ROOM)
        for station in moved:
            station.place(placing.pose)
        if not self._begun:
            self.start = placing.pose

    def _show(self) -> None:
        for station in self.stations:
            station.feed.show_settings()
        self.server.send("speed", speed=self.pace.speed)
        self.server.send(
            "lab",
            choice=asdict(self.choice) | {"seed": str(self.choice.seed)},
            options=self.options,
            robots=len(self.stations),
            paused=self.paused,
            begun=self._begun,
            over=self._begun and not any(station.driving for station in self.stations),
            wires=editing.wires(self.arena, self.stations[0].body.profile),
            things=editing.THINGS,
        )


def play(
    task: str | Path | None = None,
    rule: str | Path | None = None,
    *,
    beside: str | Path | None = None,
    robot: str | Path | None = None,
    arena: str | Path | None = None,
    seed: int = 1,
    settings: Mapping[str, object] | None = None,
    browser: bool = True,
    ready: Callable[[str], None] = print,
    until: Callable[[], bool] = bool,
) -> None:
    """Tell `ready` the page's address, and serve it until interrupted or `until()`.

    The arguments are what the page opens with. `beside` is the rule of a second robot.
    """
    with Laboratory(Menu(task, rule, beside, robot, arena, seed), settings) as laboratory:
        ready(laboratory.url)
        if browser:
            laboratory.server.open_browser()
        compile_kernels()  # while the page opens, and not when Start is pressed
        while not until():
            laboratory.turn()
