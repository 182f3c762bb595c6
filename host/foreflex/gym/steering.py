"""The host's end of the `external` rule: send an action, and read until the next decision."""

import math
import operator
import struct
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from foreflex.control.run import BATCH_WALL_S, Run
from foreflex.link.connection import LinkError
from foreflex.records.setup import Setup, Signal
from foreflex_base.errors import ForeflexError, unknown
from foreflex_base.framing import unescaped
from foreflex_fw.core.gate import IDLE, RUNNING
from foreflex_fw.exact import MILLION
from foreflex_fw.kernels import ONE
from foreflex_fw.rules.external import ACTION, EXCHANGE, REWARD_MASK
from foreflex_sim.arenas.starts import Pose

Observation = NDArray[np.float32]
NEUTRAL = ACTION.default // MILLION  # held between episodes


def observed(setup: Setup, extra: Sequence[str] = ()) -> list[Signal]:
    """What the firmware's own learners see, then the `extra` signals."""
    signals = {signal.name: signal for signal in setup.signals}
    if EXCHANGE[0].name not in signals:
        raise ForeflexError(f"{setup.rule} chooses its own actions; give the rule 'external'")
    for name in extra:
        if name not in signals:
            raise ForeflexError(unknown("signal", name, signals))
    return [signals[name] for name in [*(n for n in signals if n.startswith("seen_")), *extra]]


class Steering:
    """Only the newest frame is unpacked at each step. The run scores and logs them in batches."""

    def __init__(self, run: Run, extra: Sequence[str] = ()) -> None:
        self.run = run
        self.connection = run.robot.connection
        self.simulator = run.robot.simulator
        signals = observed(run.setup, extra)
        names = [signal.name for signal in run.setup.signals]
        self._frame = struct.Struct(f"<4x{len(names)}i4x")
        self._status = _getter(names, ["run", "state", "tick", *(s.name for s in EXCHANGE[1:])])
        self._observed = _getter(names, [signal.name for signal in signals])
        self._scales = [signal.scale for signal in signals]
        self._words: Sequence[int] = [0] * len(names)
        self._action = self._logged_action = int(run.setup.settings[ACTION.name])
        self._flush_at_s = time.monotonic() + BATCH_WALL_S
        self.ticks = self._decisions = self._reward_sum = self._finished = self._abandoned = 0
        at = 5 + 4 * names.index("decisions")  # after the flag and the header
        self._count, self._counted = slice(at, at + 4), bytes(4)
        self.over = False

    @property
    def observation(self) -> Observation:
        values = map(operator.truediv, self._observed(self._words), self._scales)
        return np.fromiter(values, np.float32, len(self._scales))

    @property
    def odometry(self) -> Pose:
        signals = zip(self.run.setup.signals, self._words, strict=True)
        now = {signal.name: word / signal.scale for signal, word in signals}
        return (
            now.get("odometry_x_m", 0),
            now.get("odometry_y_m", 0),
            now.get("odometry_heading_rad", 0),
        )

    def await_episode(self) -> bool:
        """Let the robot roam until it wants a decision. False if the run ends first."""
        if self._decisions and not self.simulator:
            self._read()
        while not (self._decisions or self.over):
            self._send(NEUTRAL)
            self._read()
        return not self.over

    def step(self, action: Any) -> tuple[float, bool, bool]:
        """The reward, and whether the episode has terminated or was truncated."""
        chosen = np.asarray(action)  # a policy may give an array that holds one action
        if chosen.size != 1 or chosen.item() not in range(self.run.setup.actions):
            *others, last = map(str, range(self.run.setup.actions))
            raise ForeflexError(f"{action!r} is not an action; give {', '.join(others)} or {last}")
        reward_sum, finished, abandoned = self._reward_sum, self._finished, self._abandoned
        self._send(int(chosen.item()))
        if not self.simulator:
            # A real robot drove on while the agent thought. Decisions that it missed are skipped.
            self._read()
        decisions = self._decisions
        while (
            self._decisions == decisions
            and decisions
            and self._finished + self._abandoned == finished + abandoned
            and not self.over
        ):
            self._read()
        half = REWARD_MASK // 2
        reward = ((self._reward_sum - reward_sum + half & REWARD_MASK) - half) / ONE
        terminated = self._finished != finished
        cut = self._abandoned != abandoned or self.over or not self._decisions
        return reward, terminated, cut and not terminated

    def flush(self) -> None:
        """Score and log what has come. The robot's own frames tell when each action took hold."""
        self._flush_at_s = time.monotonic() + BATCH_WALL_S
        if self.run.result:
            return
        columns = self.run.take()
        if self.run.log:
            actions = columns[EXCHANGE[0].name]
            for at in np.flatnonzero(np.diff(actions, prepend=self._logged_action)):
                self._logged_action = int(actions[at])
                tick = int(columns["tick"][at])
                self.run.note_change(tick, settings={ACTION.name: self._logged_action})

    def _send(self, action: int) -> None:
        if action != self._action and not self.over:
            self._action = action
            try:
                self.connection.carry(action)
            except LinkError:
                self.over = True

    def _read(self) -> None:
        connection, simulator = self.connection, self.simulator
        if self.over:
            return
        if simulator:
            simulator.most_ticks, simulator.awaited = math.inf, self._is_news
        try:
            connection.pump()
        except LinkError:
            self.over = True
        finally:
            if simulator:
                simulator.awaited = None
        if connection.telemetry and len(frame := connection.telemetry[-1]) == self._frame.size:
            self._look_at(self._frame.unpack(frame))
        if connection.silent or (simulator and not simulator.running):
            self.over = True
        if self.over or time.monotonic() > self._flush_at_s:
            self.flush()

    def _is_news(self, sent: bytes) -> bool:
        """Whether this tick made a decision or ended an episode. The simulator then waits."""
        before, self._counted = self._counted, unescaped(sent)[self._count]
        return self._counted != before

    def _look_at(self, words: Sequence[int]) -> None:
        run, state, tick, *exchange = self._status(words)
        if run != self.run.setup.run:
            self.over |= run > self.run.setup.run
        elif state != IDLE and tick + 1 >= self.ticks:
            self._words, self.ticks = words, tick + (state == RUNNING)
            self.over |= state != RUNNING
            self._decisions, self._reward_sum, *episodes = exchange
            self._finished, self._abandoned = episodes


def driven_by(
    policy: Callable[[Observation], Any], signals: Sequence[str] = ()
) -> Callable[[Run], None]:
    """An `attend` for `run` and `evaluate` under the rule "external", acting by `policy`."""

    def attend(run: Run) -> None:
        steering = Steering(run, signals)
        try:
            while steering.await_episode():
                while not any(steering.step(policy(steering.observation))[1:]):
                    pass
        finally:
            steering.flush()

    return attend


def _getter(names: list[str], wanted: list[str]) -> Callable[[Sequence[int]], Any]:
    places = [names.index(name) for name in wanted]
    return lambda words: [words[at] for at in places]
