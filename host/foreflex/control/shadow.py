"""A second copy of the firmware, on this computer, which follows the readings of a run."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from foreflex.control.bodiless import Bodiless
from foreflex.control.robot import Robot
from foreflex.control.verdict import Difference
from foreflex.logs import schema
from foreflex.logs.reader import Change, LogFile
from foreflex.records.setup import Setup
from foreflex.records.telemetry import Columns, as_integers
from foreflex.records.weights import Weights
from foreflex_base.errors import ForeflexError
from foreflex_build.source import firmware_hash
from foreflex_build.user_files import is_user_file
from foreflex_fw.core.brain import HEALTH
from foreflex_fw.core.weights import role
from foreflex_fw.robot import MAX_TICKS

# These tell of the computer that ran the tick, not of the tick.
UNCHECKED = {"run", *(signal.name for signal in HEALTH)}


class Shadow:
    """It starts as the `logged` run did, but for another `rule` and for `settings`.

    `rule` and `task` may be users' files.
    """

    def __init__(
        self,
        logged: Setup,
        rule: str | Path | None = None,
        task: str | Path | None = None,
        settings: Mapping[str, object] | None = None,
    ) -> None:
        self.overruled = settings or {}
        self.ticks = 0
        self._readings = logged.readings()
        self._firmware = Bodiless({}, map(msgspec.structs.astuple, self._readings), rule, task)
        self.robot = Robot(self._firmware, "replay")
        try:
            self.setup = self._prepare(logged, rule, task)
            self.robot.call("start", run=self.setup.run, ticks=MAX_TICKS, attended=False)
        except BaseException:
            self.robot.close()
            raise
        self.brain = self._firmware.lockstep.robot.brain
        self.open_loop = bool(settings) or _learner(self.setup) != _learner(logged)
        if self.open_loop:
            # The recorded wheels do not follow these commands, which is no fault of theirs.
            gate = self._firmware.lockstep.robot.gate
            gate.most_stalled = gate.most_opposed = MAX_TICKS

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.robot.close()

    def feed(
        self, recorded: Columns, after_tick: Sequence[Callable[[], None]] = ()
    ) -> NDArray[np.int32]:
        """Run the next ticks on these readings. Returns each tick's signals, as integers."""
        readings = as_integers(recorded, self._readings)
        self.ticks += len(readings)
        frames = self._firmware.run(readings, after_tick)
        return np.frombuffer(frames, np.int32).reshape(len(readings), -1)

    def apply(self, change: Change) -> None:
        robot = self.robot
        live = {name for name, p in robot.parameters.items() if p.live} - self.overruled.keys()
        if values := {name: value for name, value in change.settings.items() if name in live}:
            robot.set(values)
        if change.reset:
            robot.load_weights(None)
        elif change.weights:
            self._load_fitting(change.weights)

    def difference(self, recorded: Columns, words: NDArray[np.int32]) -> Difference | None:
        """The earliest in this stretch. An altered reading comes before its effects."""
        replayed = {schema.CHECKSUM.name: schema.checksum(recorded, self._readings).astype(float)}
        for column, signal in zip(words.T, self.setup.signals, strict=True):
            if signal.name not in UNCHECKED:
                replayed[signal.name] = column / signal.scale
        found = [
            Difference(int(recorded["tick"][at]), name, float(recorded[name][at]), float(ours[at]))
            for name, ours in replayed.items()
            if name in recorded
            for at in np.flatnonzero(ours != recorded[name])[:1]
        ]
        return min(found, key=lambda difference: difference.tick, default=None)

    def _prepare(self, logged: Setup, rule: str | Path | None, task: str | Path | None) -> Setup:
        robot = self.robot
        values = {name: v for name, v in logged.settings.items() if name in robot.parameters}
        values.setdefault("learn.wiring", "mirrored")  # the only one before logs named theirs
        reshaped = {p.name for p in robot.parameters.values() if not p.live} & set(self.overruled)
        prepare = partial(
            robot.prepare,
            task or logged.task,
            rule or logged.rule,
            seed=logged.seed,
            settings={**values, **self.overruled},
        )
        setup = prepare()
        alike = _learner(setup) == _learner(logged) and not reshaped
        if alike and setup.weights.layout != logged.weights.layout:
            setup = prepare(weights=logged.weights)  # a network takes its shape from them
        if setup.rate_hz != logged.rate_hz:
            raise ForeflexError(
                f"the readings were taken at {logged.rate_hz} Hz; keep tick.rate_hz"
            )
        self._load_fitting(logged.weights)
        return setup

    def _load_fitting(self, weights: Weights) -> None:
        """Another learner takes the blocks that it shares with the recorded one."""
        own, recorded = self.robot.weights(), weights.by_role
        shared = {
            name: recorded[role(name)]
            for name, count in own.layout
            if len(recorded.get(role(name), ())) == count
        }
        self.robot.load_weights(msgspec.structs.replace(own, blocks=own.blocks | shared))


@contextmanager
def repeating(
    source: LogFile, rule: str | Path | None, task: str | Path | None, altered: bool = False
) -> Iterator[None]:
    """Build a log's shadow in here, so that a refusal names the log and the cure."""
    logged = source.setup
    for noun, given, name in ("task", task, logged.task), ("rule", rule, logged.rule):
        if given is None and is_user_file(name):
            raise ForeflexError(
                f"{source.path}: the {noun} file {name} made it, and a log holds no code; "
                f"give that file as --{noun}"
            )
    if task and not is_user_file(logged.task):
        raise ForeflexError(f"{source.path}: its task {logged.task} is built in; leave out --task")
    try:
        yield
    except ForeflexError as error:
        if task or rule or altered or logged.firmware == firmware_hash():
            raise
        raise ForeflexError(
            f"{source.path}: another firmware version made it, and this one cannot repeat it "
            f"({error}); replay it with foreflex {source.versions.get('foreflex', 'of that time')}"
        ) from None


def steps_of(source: LogFile, last_tick: float = math.inf) -> Iterator[Columns | Change]:
    """Unbroken stretches of ticks, and each change before the first tick that saw it."""
    changes = sorted(source.changes, key=lambda change: change.tick)
    change_ticks = [change.tick for change in changes]
    done = 0
    for batch in source.batches():
        ticks = batch["tick"]
        late = ticks > last_tick
        breaks = (np.diff(ticks) != 1) | np.isin(ticks[1:], change_ticks) | np.diff(late)
        for stretch in np.split(batch, np.flatnonzero(breaks) + 1):
            if stretch["tick"][0] > last_tick:
                return
            while done < len(changes) and change_ticks[done] <= stretch["tick"][0]:
                yield changes[done]
                done += 1
            yield {name: stretch[name] for name in stretch.dtype.names or ()}
    yield from changes[done:]


def _learner(setup: Setup) -> object:
    """The task and rule: by name, or a user's file by its hash, whatever it is now called."""
    return [
        setup.robot.get(f"own_{noun}", {}).get("hash") if is_user_file(name) else name
        for noun, name in (("task", setup.task), ("rule", setup.rule))
    ]
