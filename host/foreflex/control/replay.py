"""Feeding a log's readings through the firmware again, on this computer."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray

from foreflex.control.bodiless import Bench
from foreflex.control.robot import Robot
from foreflex.control.verdict import Difference, Replay
from foreflex.logs import schema
from foreflex.logs.reader import Change, LogFile
from foreflex.records.setup import Setup
from foreflex.records.telemetry import Columns, as_integers
from foreflex.records.weights import Weights
from foreflex_base.errors import ForeflexError
from foreflex_base.progress import progress_bar
from foreflex_build.source import firmware_hash
from foreflex_build.user_files import is_user_file
from foreflex_fw.core.brain import HEALTH
from foreflex_fw.core.senses import RAW
from foreflex_fw.core.weights import role
from foreflex_fw.robot import MAX_TICKS
from foreflex_sim.runtimes import compiled

# These tell of the computer that ran the tick, not of the tick.
UNCHECKED = {"run", *(signal.name for signal in HEALTH)}


def replay(
    log: str | Path,
    rule: str | Path | None = None,
    settings: Mapping[str, object] | None = None,
    *,
    task: str | Path | None = None,
    progress: bool = False,
) -> Replay:
    """Check each output and the final weights. Nothing in the log is run as code.

    With another `rule` or with `settings`, it gives what that learner makes of the same readings.
    That is open loop: the readings do not answer its commands. `task` is the task's file, if a
    user's own made the log.
    """
    source = LogFile(log)
    settings = {name.strip().lower(): value for name, value in (settings or {}).items()}
    with Robot(bench := Bench({}, rule, task), "replay") as robot:
        setup = _prepare(robot, source, task, rule, settings)
        open_loop = bool(settings) or _learner(setup) != _learner(source.setup)
        if source.most_ticks >= compiled.WORTH_IT_TICKS:
            compiled.compile_kernels()
        robot.call("start", run=setup.run, ticks=MAX_TICKS, attended=False)
        if open_loop:
            # The recorded wheels do not follow these commands, which is no fault of theirs.
            gate = bench.lockstep.robot.gate
            gate.most_stalled = gate.most_opposed = MAX_TICKS
        ticks, gap_tick, difference, kept = 0, None, None, []
        with progress_bar("replay", source.most_ticks, "ticks", progress) as show:
            for step in _steps(source):
                if isinstance(step, Change):
                    _apply(robot, step, settings)
                    continue
                if step["tick"][0] != ticks:
                    gap_tick = ticks
                    break
                recorded: Columns = {name: step[name] for name in step.dtype.names or ()}
                frames = bench.run(as_integers(recorded, RAW).ravel().data)
                words = np.frombuffer(frames, np.int32).reshape(len(step), -1)
                difference = difference or _difference(recorded, words, setup)
                ticks += len(step)
                show(ticks)
                if open_loop:
                    kept.append(words)
                elif difference:
                    break
        weights = robot.weights()
    result = source.result
    if result and not difference and gap_tick is None:
        gap_tick = ticks if ticks < round(result.robot_s * setup.rate_hz) else None
    words = np.concatenate(kept or [np.empty((0, len(setup.signals)), np.int32)])
    return Replay(
        task=setup.task,
        rule=setup.rule,
        open_loop=open_loop,
        ticks=ticks,
        difference=difference,
        gap_tick=gap_tick,
        cut=result is None,
        firmware=firmware_hash(),
        log_firmware=source.setup.firmware,
        weights=weights,
        log_weights=result.weights if result else None,
        columns={s.name: words[:, n] / s.scale for n, s in enumerate(setup.signals) if open_loop},
    )


def _prepare(
    robot: Robot,
    source: LogFile,
    task: str | Path | None,
    rule: str | Path | None,
    settings: Mapping[str, object],
) -> Setup:
    logged = source.setup
    for noun, given, name in ("task", task, logged.task), ("rule", rule, logged.rule):
        if given is None and is_user_file(name):
            raise ForeflexError(
                f"{source.path}: the {noun} file {name} made it, and a log holds no code; "
                f"give that file as --{noun}"
            )
    if task and not is_user_file(logged.task):
        raise ForeflexError(f"{source.path}: its task {logged.task} is built in; leave out --task")
    values = {name: value for name, value in logged.settings.items() if name in robot.parameters}
    values.setdefault("learn.wiring", "mirrored")  # the only one before logs named theirs
    try:
        setup = robot.prepare(
            task or logged.task,
            rule or logged.rule,
            seed=logged.seed,
            settings={**values, **settings},
        )
    except ForeflexError as error:
        if task or rule or settings or logged.firmware == firmware_hash():
            raise
        raise ForeflexError(
            f"{source.path}: another firmware version made it, and this one cannot repeat it "
            f"({error}); replay it with foreflex {source.versions.get('foreflex', 'of that time')}"
        ) from None
    if setup.rate_hz != logged.rate_hz:
        raise ForeflexError(f"the readings were taken at {logged.rate_hz} Hz; keep tick.rate_hz")
    _load_fitting(robot, logged.weights)
    return setup


def _learner(setup: Setup) -> object:
    """The task and rule: by name, or a user's file by its hash, whatever it is now called."""
    return [
        setup.robot.get(f"own_{noun}", {}).get("hash") if is_user_file(name) else name
        for noun, name in (("task", setup.task), ("rule", setup.rule))
    ]


def _load_fitting(robot: Robot, weights: Weights) -> None:
    """Another learner takes the blocks that it shares with the recorded one."""
    own, recorded = robot.weights(), weights.by_role
    shared = {
        name: recorded[role(name)]
        for name, count in own.layout
        if len(recorded.get(role(name), ())) == count
    }
    robot.load_weights(msgspec.structs.replace(own, blocks=own.blocks | shared))


def _apply(robot: Robot, change: Change, overruled: Mapping[str, object]) -> None:
    live = {name for name, parameter in robot.parameters.items() if parameter.live}
    if values := {n: v for n, v in change.settings.items() if n in live and n not in overruled}:
        robot.set(values)
    if change.reset:
        robot.load_weights(None)
    elif change.weights:
        _load_fitting(robot, change.weights)


def _steps(source: LogFile) -> Iterator[np.ndarray | Change]:
    """Unbroken stretches of ticks, and each change before the first tick that saw it."""
    changes = sorted(source.changes, key=lambda change: change.tick)
    change_ticks = [change.tick for change in changes]
    done = 0
    for batch in source.batches():
        ticks = batch["tick"]
        breaks = (np.diff(ticks) != 1) | np.isin(ticks[1:], change_ticks)
        for stretch in np.split(batch, np.flatnonzero(breaks) + 1):
            while done < len(changes) and change_ticks[done] <= stretch["tick"][0]:
                yield changes[done]
                done += 1
            yield stretch
    yield from changes[done:]


def _difference(recorded: Columns, words: NDArray[np.int32], setup: Setup) -> Difference | None:
    """The earliest in this stretch. An altered reading comes before its effects."""
    replayed = {schema.CHECKSUM.name: schema.checksum(recorded).astype(float)}
    for column, signal in zip(words.T, setup.signals, strict=True):
        if signal.name in recorded and signal.name not in UNCHECKED:
            replayed[signal.name] = column / signal.scale
    found = []
    for name, values in replayed.items():
        for at in np.flatnonzero(values != recorded[name])[:1]:
            tick = int(recorded["tick"][at])
            found.append(Difference(tick, name, float(recorded[name][at]), float(values[at])))
    return min(found, key=lambda difference: difference.tick, default=None)
