"""All that a page is told of one robot."""

import re
import time
from functools import partial
from pathlib import Path

import msgspec
import numpy as np

from foreflex.control.robot import Robot
from foreflex.control.run import CURES, Run
from foreflex.link.connection import BEAT_S
from foreflex.live.inside import Inside
from foreflex.live.scenery import shape_of, world_of
from foreflex.live.server import PageServer
from foreflex.logs.reader import Change
from foreflex.logs.schema import logged_signals
from foreflex.records.places import Places
from foreflex.records.result import Result
from foreflex.records.setup import Setup, meanings
from foreflex.records.telemetry import Columns, select
from foreflex.records.weights import Weights
from foreflex.why.course import learned_course
from foreflex_base.settings import Value, from_robot, to_robot
from foreflex_fw.core.gate import REASONS, RUNNING
from foreflex_sim.arenas.arena import Arena

REFRESH_S = 0.5
MOST_BUSY = 0.1  # the share of the time that refreshing may take
FEW = 3  # a rule with no more settings than this has them all among the first
# The settings that matter most: how it learns, how fast it drives, and those of users' files.
FIRST = re.compile(r"\.(rate|gamma|epsilon)$|^(learn|drive|manual|rule|task)\.")


class Feed:
    """`rule` and `task` are the user's files, if the robot has any and they are on hand."""

    def __init__(
        self,
        server: PageServer,
        robot: Robot,
        number: int = 0,
        rule: str | Path | None = None,
        task: str | Path | None = None,
    ) -> None:
        self.server, self.robot, self.number = server, robot, number
        self.send = partial(server.send, of=number)
        self.files = rule, task
        self.axes: tuple[str, str] | None = None
        self.driving = False
        self._inside: Inside | None = None
        self._refresh_at_s = self._heard_at_s = 0.0

    @property
    def inside(self) -> Inside:
        assert self._inside, "introduce the run first"
        return self._inside

    def close(self) -> None:
        if self._inside:
            self._inside.close()

    def introduce(self, setup: Setup, settings: dict[str, Value]) -> None:
        self.close()
        self.setup, self.settings = setup, dict(settings)
        self._inside = inside = Inside(setup, *self.files, self.send)
        self._layout: Arena | None = None
        self._weights: Weights | None = None
        self._time_s = 0.0
        self._has_driven = False
        self._signals = logged_signals(setup)
        declared = self.robot.tasks.get(setup.task)
        self.server.forget(self.number)
        self.send(
            "setup",
            task=setup.task,
            summary=declared.summary if declared else "",
            rule=setup.rule,
            robot=setup.robot,
            shape=shape_of(setup),
            rate_hz=setup.rate_hz,
            states=REASONS,
            signals=[
                msgspec.to_builtins(signal) | {"meanings": meanings(signal.help)}
                for signal in (*self._signals, *inside.signals)
            ],
            parameters=msgspec.to_builtins(list(self.robot.parameters.values())),
            **inside.description(),
        )
        self.show_world()
        self.show_settings()
        self.show_weights(setup.weights)

    def show(self, columns: Columns) -> None:
        """Ticks, and the rows that a standing robot sends. Those never push a run off the plots."""
        running = columns["state"] == RUNNING
        if running.any():
            driven = select(columns, running)
            self._has_driven = True
            self._send_rows(driven["tick"] / self.setup.rate_hz, driven, self.inside.follow(driven))
        elif len(running) and not self._has_driven:
            time_s = self._time_s + np.arange(len(running)) / self.setup.rate_hz
            self._send_rows(time_s, columns, self.inside.blanks(len(running)))
        if len(running):
            self.driving = bool(running[-1])
            if self._has_driven and not self.driving:
                self.send("standing", now={name: float(at[-1]) for name, at in columns.items()})

    def refresh(self, run: Run | None, now: bool = False) -> None:
        """Now and then, send what changes slowly."""
        if self.robot.simulator and self.robot.simulator.body.layout is not self._layout:
            self.show_world()
        began_s = time.monotonic()
        if not now and (began_s < self._refresh_at_s or not self.server.pages):
            return
        if run:
            self._show_score(run.tally.result(0, 0, "finished", None, None))
        # On a chip, fetching them competes with the tick and the telemetry: only when asked.
        on_chip = "board" in self.setup.robot
        if now or not on_chip:
            self.show_weights(self.robot.weights())
        if not on_chip:  # a copy of the map might not fit in a chip's heap beside a run
            self._show_places(Places.from_robot(*self.robot.connection.call("places")))
        self._refresh_at_s = began_s + max(REFRESH_S, (time.monotonic() - began_s) / MOST_BUSY)

    def conclude(self, result: Result) -> None:
        """Show how a run that this computer attended has ended."""
        self.driving = False
        self.inside.finish()
        self._time_s = result.robot_s
        if result.weights:
            self.show_weights(result.weights, final=True)
        self._show_places(result.places)
        self._show_score(result)
        self.send("ended", why=result.ended, cure=CURES.get(result.ended), driving=False)

    def set(self, values: dict[str, Value]) -> None:
        tick = self.robot.set(values)
        held = to_robot(values, self.robot.parameters)
        changed = {name: from_robot(value) for name, value in held.items()}
        self.settings |= changed
        self.inside.apply(Change(tick, changed))

    def forget_weights(self) -> None:
        self.inside.apply(Change(self.robot.load_weights(None), reset=True))
        self.show_weights(self.robot.weights())

    def show_axes(self, axes: tuple[str, str]) -> None:
        self.axes = axes
        if self._weights:
            self.inside.show_policy(self._weights, axes, self._keep_heard)

    def show_settings(self) -> None:
        read = self.inside.settings_read
        own = [name for name in read if name.startswith(f"{self.setup.rule}.")]
        first = {*filter(FIRST.search, read), *(own if len(own) <= FEW else ())}
        self.send("settings", settings=self.settings, read=sorted(read), first=sorted(first))

    def show_weights(self, weights: Weights, final: bool = False) -> None:
        self.send("weights", blocks=weights.blocks, at_ms=1000 * time.time(), final=final)
        if weights != self._weights:
            self._weights = weights
            if course := learned_course(weights):
                self.send("course", course=course)
            self.inside.show_policy(weights, self.axes, self._keep_heard)

    def show_world(self) -> None:
        if simulator := self.robot.simulator:
            self._layout = simulator.body.layout
            self.send("world", at_s=self._time_s, **world_of(simulator.body))

    def _send_rows(self, time_s: np.ndarray, columns: Columns, inside: list[np.ndarray]) -> None:
        own = [columns[signal.name] for signal in self._signals]
        self.server.send_ticks(self.number, np.column_stack([time_s, *own, *inside]))
        self._time_s = float(time_s[-1]) + 1 / self.setup.rate_hz

    def _show_score(self, result: Result) -> None:
        laps = result.laps and [msgspec.to_builtins(lap) for lap in result.laps if lap.whole]
        self.send("score", figures=result.summary(), laps=laps)

    def _show_places(self, places: Places | None) -> None:
        self.send("places", places=msgspec.to_builtins(places))

    def _keep_heard(self) -> None:
        """A robot on a port stops if its host falls silent."""
        due = time.monotonic() > self._heard_at_s + BEAT_S
        if due and self.robot.connection.watching and not self.robot.simulator:
            self.robot.connection.pump()
            self._heard_at_s = time.monotonic()
