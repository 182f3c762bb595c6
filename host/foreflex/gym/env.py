"""The environment: one long run of a robot, cut into episodes."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Unpack

import gymnasium
import numpy as np
from numpy.typing import NDArray

from foreflex.control.robot import MAX_SEED, Robot, StartingWeights
from foreflex.control.run import MAX_MINUTES, RunFailed
from foreflex.gym.steering import NEUTRAL, Observation, Steering, observed
from foreflex.records.result import Result
from foreflex.records.setup import Setup
from foreflex.records.tasks import with_trials
from foreflex.records.weights import Weights
from foreflex.session.run import Where, log_path, open_robot
from foreflex_base.errors import ForeflexError, unknown
from foreflex_base.progress import count_down
from foreflex_fw.core.wiring import WIRING
from foreflex_fw.rules.external import ACTION

Info = dict[str, Any]
# After any other ending, a real robot moves again only once the program has dealt with the error.
RESUMABLE = ("finished", "host silent")


class ForeflexEnv(gymnasium.Env[Observation, np.int64]):
    """A step is one of the firmware's decisions; reflexes, gate and reward are the firmware's.

    `reset(seed=...)` begins a new run, in the simulator in a new world. Without a seed the run
    goes on: the robot roams until its next episode. `signals` adds telemetry to the observation.
    `wiring` sets `learn.wiring`, which is otherwise that of `weights`, or else mirrored.
    The other arguments are those of `foreflex.run`. Nothing moves before the first `reset`.
    """

    # A frame a decision, which at the default rate plays in real time.
    metadata = {"render_modes": ["rgb_array"], "render_fps": 5}  # noqa: RUF012 (Gymnasium's form)

    def __init__(
        self,
        task: str | Path | None = None,
        *,
        wiring: str | None = None,
        settings: Mapping[str, object] | None = None,
        config: str | Path | None = None,
        weights: StartingWeights = None,
        signals: Sequence[str] = (),
        log: str | Path | bool = False,
        render_mode: str | None = None,
        **where: Unpack[Where],
    ) -> None:
        if render_mode and render_mode not in (modes := self.metadata["render_modes"]):
            raise ForeflexError(unknown("render_mode", render_mode, modes))
        self.render_mode = render_mode
        self.task = task or with_trials()[0]
        self.where, self.signals, self.log = where, signals, log
        self.starting_weights = weights
        self.results: list[Result] = []  # of the runs that are over
        self.steering: Steering | None = None
        self._closed = False
        self._seed = 0
        self._earlier_s = 0.0
        self.robot: Robot = open_robot(0, self.task, **where)
        try:
            if "agent" not in self.robot.task(self.task).rules.values():
                raise ForeflexError(f"{self.task} has no actions and reward; give a task that has")
            self.settings = self.robot.merged_settings(config, settings) | {ACTION.name: NEUTRAL}
            if wiring:
                self.settings.setdefault(WIRING.name, wiring)
            self.setup = setup = self._prepare(weights)
            log_path(log, setup)
            self.observation_names = [signal.name for signal in observed(setup, signals)]
        except BaseException:
            self.robot.close()
            raise
        own = len(self.observation_names) - len(signals)
        widest = np.full(len(signals), 2.0**31)
        low, high = np.append(np.zeros(own), -widest), np.append(np.ones(own), widest)
        self.observation_space = gymnasium.spaces.Box(np.float32(low), np.float32(high))
        self.action_space = gymnasium.spaces.Discrete(setup.actions)

    @property
    def robot_s(self) -> float:
        """The robot's time since the last seeded reset, the roaming between episodes included."""
        steering = self.steering
        return self._earlier_s + (steering.ticks / steering.run.setup.rate_hz if steering else 0)

    def weights(self) -> Weights:
        """What the robot has learned on board, underneath the agent."""
        last = self.results[-1].weights if self._closed and self.results else None
        return last or self.robot.weights()

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[Observation, Info]:
        super().reset(seed=seed)
        if seed is not None or self._closed or not (self.steering or self.results):
            self._begin_anew(int(self.np_random.integers(MAX_SEED)) if seed is None else seed)
        elif self.steering and self.steering.await_episode():
            return self.steering.observation, {"robot_s": self.robot_s}
        else:
            self._end_run()
            self._start("kept")
        assert self.steering
        if not self.steering.await_episode():
            ended = self._end_run()
            raise RunFailed(f"the robot stopped before its first decision: {ended}")
        return self.steering.observation, {"robot_s": self.robot_s}

    def step(
        self, action: np.int64 | int | NDArray[np.int64]
    ) -> tuple[Observation, float, bool, bool, Info]:
        if not (steering := self.steering):
            raise ForeflexError("the robot is not running; call reset first")
        reward, terminated, truncated = steering.step(action)
        info: Info = {"robot_s": self.robot_s}
        if steering.over:
            info["ended"] = self._end_run()
        return steering.observation, reward, terminated, truncated, info

    def render(self) -> Any:
        """With `render_mode="rgb_array"`, the robot from above. A real one shows its odometry."""
        if not self.render_mode:
            return None
        if self._closed:
            raise ForeflexError("the environment is closed; call reset first")
        from foreflex.gym.rendering import frame  # matplotlib is slow to import

        if self.robot.simulator:
            return frame(self.robot.simulator.body, self.robot_s)
        return frame(self.steering.odometry if self.steering else (0, 0, 0), self.robot_s)

    def close(self) -> None:
        """Stop the robot. `results` then holds every run's figures. A `reset` opens it again."""
        self._closed = True
        try:
            self._stop()
        finally:
            self.robot.close()

    def _begin_anew(self, seed: int) -> None:
        self._stop()
        if self._closed or not self.where.get("port"):
            self.close()
            self.robot, self._closed = open_robot(seed, self.task, **self.where), False
        self._seed, self._earlier_s = seed, 0.0
        self._start(self.starting_weights)

    def _prepare(self, weights: StartingWeights) -> Setup:
        given: dict[str, Any] = {"seed": self._seed, "settings": self.settings, "weights": weights}
        return self.robot.prepare(self.task, "external", **given)

    def _start(self, weights: StartingWeights) -> None:
        setup, log = self._prepare(weights), self.log
        if self.results and not isinstance(log, bool):
            log = Path(log).with_stem(f"{Path(log).stem}-{len(self.results) + 1:03}")
        path = log_path(log, setup)
        if not self.robot.simulator:
            count_down()
        self.steering = Steering(self.robot.start(setup, MAX_MINUTES, log=path), self.signals)

    def _stop(self) -> None:
        if steering := self.steering:
            self.steering = None
            with suppress(ForeflexError):
                steering.flush()
            self.results.append(steering.run.close())
            self._earlier_s += self.results[-1].robot_s

    def _end_run(self) -> str:
        """Close a run that has ended by itself, and say why it did."""
        if not self.steering:
            return self.results[-1].ended
        self._stop()
        result = self.results[-1]
        if not self.robot.simulator and result.ended not in RESUMABLE:
            raise RunFailed.of(result)
        return result.ended
