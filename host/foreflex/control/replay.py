"""Feeding a log's readings through the firmware again, on this computer."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from foreflex.control.shadow import Shadow, repeating, steps_of
from foreflex.control.verdict import Replay
from foreflex.logs.reader import Change, LogFile
from foreflex_base.progress import progress_bar
from foreflex_base.settings import by_plain_name
from foreflex_build.source import firmware_hash
from foreflex_sim.runtimes import compiled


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
    settings = by_plain_name(settings)
    with repeating(source, rule, task, bool(settings)):
        shadow = Shadow(source.setup, rule, task, settings)
    with shadow:
        setup, open_loop = shadow.setup, shadow.open_loop
        if source.most_ticks >= compiled.WORTH_IT_TICKS:
            compiled.compile_kernels()
        ticks, gap_tick, difference, kept = 0, None, None, []
        with progress_bar("replay", source.most_ticks, "ticks", progress) as show:
            for step in steps_of(source):
                if isinstance(step, Change):
                    shadow.apply(step)
                    continue
                if step["tick"][0] != ticks:
                    gap_tick = ticks
                    break
                words = shadow.feed(step)
                difference = difference or shadow.difference(step, words)
                ticks = shadow.ticks
                show(ticks)
                if open_loop:
                    kept.append(words)
                elif difference:
                    break
        weights = shadow.robot.weights()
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
