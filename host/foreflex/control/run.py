"""A run under way: its heartbeat, telemetry, score and log."""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace

from foreflex.control.client import Client
from foreflex.link.connection import LinkError
from foreflex.logs.writer import LogWriter
from foreflex.records.places import Places
from foreflex.records.result import Result
from foreflex.records.setup import Setup
from foreflex.records.tally import Tally
from foreflex.records.telemetry import Columns, decode, joined, select, truth_columns
from foreflex_base.errors import ForeflexError
from foreflex_base.interrupts import deferred_interrupt
from foreflex_fw.core.gate import IDLE, RUNNING
from foreflex_sim.arenas.arena import Change
from foreflex_sim.arenas.starts import Pose
from foreflex_sim.body import MISHAPS, Body
from foreflex_sim.runtimes import compiled

MAX_MINUTES = 7 * 24 * 60
BATCH_WALL_S = 0.3  # with the log's FLUSH_S, what a killed host can lose
ASKED_ENDS = ("finished", "stopped", "button")  # any other is a failure
NO_ROOM = "the robot does not fit there; put it on open floor"
CURES = {
    **MISHAPS,
    "host silent": "it did not hear from this computer for 0.4 s; check the link, or use --detach",
    "stale sensor": "a range sensor, or another part, stopped answering; run `foreflex selftest`",
    "low battery": "its battery is low; charge or replace the cells",
    "stalled": "a wheel would not turn for 2 s; free it, or run `foreflex selftest`",
    **{
        f"{which} reversed": f"{which} turned against the drive: a motor or encoder is wired the "
        "wrong way round, or left and right are crossed; `foreflex selftest` tells which"
        for which in ("left wheel", "right wheel", "both wheels")
    },
}


class RunFailed(ForeflexError):
    """The run ended early, and not because anyone asked. `result` holds what there is of it."""

    def __init__(self, message: str, result: Result | None = None) -> None:
        super().__init__(message)
        self.result = result

    @classmethod
    def of(cls, result: Result) -> "RunFailed":
        cause = CURES.get(result.ended, result.ended)
        return cls(f"the robot stopped after {result.robot_s:g} s: {cause}", result)


class Interrupted(KeyboardInterrupt):
    """Ctrl-C ended the run. `result` holds what there is of it."""

    def __init__(self, result: Result) -> None:
        super().__init__(result)
        self.result = result


def ticks_in(minutes: float, rate_hz: int) -> int:
    if not 0 < minutes <= MAX_MINUTES:
        raise ForeflexError(f"a run cannot last {minutes:g} minutes; give over 0, to {MAX_MINUTES}")
    return max(1, round(minutes * 60 * rate_hz))


class Run:
    """Read it with `wait` or `stream`. Left unread, a real robot stops within half a second."""

    def __init__(
        self,
        robot: Client,
        setup: Setup,
        minutes: float,
        log: str | Path | None,
        early_changes: Iterable[dict[str, Any]] = (),
    ) -> None:
        self.began_s = time.monotonic()
        self.robot = robot
        self.setup = setup
        self.ticks = ticks_in(minutes, setup.rate_hz)
        self.tally = Tally(setup)
        self.result: Result | None = None
        self.over = False
        names = [signal.name for signal in setup.signals]
        self._words = [4 + 4 * names.index(name) for name in ("run", "tick", "state")]
        self._tick = -1
        self._truth_from = 0
        if robot.simulator:
            robot.simulator.truth.clear()
            if self.ticks >= compiled.WORTH_IT_TICKS and setup.robot["runtime"] == "cpython":
                compiled.compile_kernels()
        self.log = LogWriter(Path(log), setup) if log else None
        try:
            for change in early_changes:
                self.note_change(0, **change)
            robot.connection.watch(True)
            robot.call("start", run=setup.run, ticks=self.ticks, attended=True)
        except BaseException:
            robot.connection.watch(False)
            if self.log:
                self.log.discard()
            raise

    @property
    def robot_s(self) -> float:
        """How far the run has got."""
        return (self._tick + 1) / self.setup.rate_hz

    def stream(self, every_s: float = 0.1) -> Iterator[Columns]:
        """Batches of ticks, each of about `every_s` of the robot's time, until the run ends."""
        while not self.over:
            yield self.advance(every_s)
        self.wait()

    def advance(self, seconds: float) -> Columns:
        """Read at least this much more of the run, unless it ends first, and return it."""
        if not seconds > 0:
            raise ForeflexError(f"cannot advance by {seconds} s; give a time over 0")
        with deferred_interrupt() as interrupted:
            # Rounded, or it would wait in vain for what a float leaves over of a tick.
            until_tick = self._tick + max(round(seconds * self.setup.rate_hz, 5), 1)
            batches = [self._read(until_tick, interrupted.is_set)]
            while not (self.over or interrupted.is_set()) and self._tick < until_tick:
                batches.append(self._read(until_tick, interrupted.is_set))
            if interrupted.is_set():
                self.close()
        return joined(batches)

    def wait(self, progress: Callable[[float], None] | None = None) -> Result:
        """Read to the end. `progress` is told the robot's time now and then."""
        with deferred_interrupt() as interrupted:
            while not (self.over or interrupted.is_set()):
                self._read(math.inf, interrupted.is_set)
                if progress:
                    progress(self.robot_s)
            result = self.close()
        if result.ended not in ASKED_ENDS:
            raise RunFailed.of(result)
        return result

    def close(self) -> Result:
        """Stop the robot if it is still running, and finish the log."""
        if self.result:
            return self.result
        self.over = True
        places, simulator = None, self.robot.simulator
        ticks, weights, ended = 0, None, "the connection was lost; check the cable"
        with suppress(LinkError), self.robot.connection.hushed():
            status = self.robot.call("stop", run=self.setup.run)
            if status["run"] == self.setup.run:
                ticks, ended = status["ticks"], status["state"]
                if simulator and simulator.body.mishap:
                    ended = simulator.body.mishap
                if status["fault"]:
                    ended += f": {status['fault']}"
                weights = self.robot.weights()
                places = Places.from_robot(*self.robot.connection.call("places"))
            else:
                ended = "another run took its place"
        try:
            self.take()
        finally:
            self.robot.connection.watch(False)
            log, self.log = self.log, None
            wall_s = time.monotonic() - self.began_s
            result = self.tally.result(
                ticks, wall_s, ended, weights, str(log.path) if log else None
            )
            self.result = replace(result, places=places)
            if log:
                log.finish(self.result)
        return self.result

    def edit_arena(self, change: Change) -> None:
        """Make a change in a simulated arena now, whatever its `at_s`, and log it."""
        self._body().edit(change)
        timed = replace(change, at_s=self.robot_s)
        if self.tally.laps:
            self.tally.laps.note(timed)
        self.note_change(self._tick + 1, edit=timed)

    def place(self, pose: Pose) -> None:
        """Carry a simulated robot to (x_m, y_m, heading_rad), and log it. It is not told."""
        body = self._body()
        if not body.fits(pose):
            raise ForeflexError(NO_ROOM)
        body.place(pose)
        self.tally.score.lift()
        self.note_change(self._tick + 1, placed=pose)

    def _body(self) -> Body:
        if not self.robot.simulator:
            raise ForeflexError("only a simulated robot's world can be changed; use `simulate`")
        return self.robot.simulator.body

    def note_change(self, tick: int, **change: Any) -> None:
        if self.log:
            self.log.add_change(tick, change)

    def _read(self, until_tick: float, enough: Callable[[], bool]) -> Columns:
        """One batch, short enough that the log is never far behind."""
        until_s = time.monotonic() + BATCH_WALL_S
        connection, simulator = self.robot.connection, self.robot.simulator
        try:
            while not self.over and self._tick < until_tick:
                if simulator:
                    simulator.most_ticks = until_tick - self._tick
                connection.pump()
                if connection.telemetry:
                    self._look_at(connection.telemetry[-1])
                if connection.silent or (simulator and not simulator.running):
                    self.over = True
                if time.monotonic() > until_s or enough():
                    break
            return self.take()
        except LinkError:
            self.over = True
            return self.take()
        except BaseException:
            with suppress(ForeflexError):
                self.close()
            raise

    def _look_at(self, frame: bytes) -> None:
        """Follow the run from its newest frame, which is far cheaper than decoding them all."""
        run, tick, state = (int.from_bytes(frame[at : at + 4], "little") for at in self._words)
        if run > self.setup.run or (run == self.setup.run and state not in (RUNNING, IDLE)):
            self.over = True
        elif run == self.setup.run and state == RUNNING:
            self._tick = max(self._tick, tick)

    def take(self) -> Columns:
        """Score and log the frames that have come, and return their ticks."""
        connection, simulator = self.robot.connection, self.robot.simulator
        frames, connection.telemetry = connection.telemetry, []
        columns = decode(frames, self.setup)
        # A frame that the link doubled or held back comes out of order, and is left out.
        ticks = np.where(columns["state"] == RUNNING, columns["tick"], -1)
        newest = np.maximum.accumulate(np.append(self.tally.score.ticks - 1, ticks))
        columns = select(columns, ticks > newest[:-1])
        if simulator:
            rows = columns["tick"].astype(np.int64) - self._truth_from
            truth = truth_columns(simulator.truth)
            columns |= {name: column[rows] for name, column in truth.items()}
            self._truth_from += len(truth["truth_x_m"])
            simulator.truth.clear()
        self.tally.add(columns)
        self._tick = max(self._tick, self.tally.score.ticks - 1)
        if self.log:
            self.log.add_ticks(columns)
        return columns
