"""Why a logged run learned what it did."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from foreflex.control.shadow import repeating, steps_of
from foreflex.logs.reader import Change, LogFile
from foreflex.records.telemetry import Columns, joined
from foreflex.records.weights import Weights
from foreflex.why.events import AROUND_S, peaks, window
from foreflex.why.insight import Insight
from foreflex.why.labels import Label
from foreflex.why.learners import Learner
from foreflex.why.policy import PolicyMap
from foreflex_sim.runtimes import compiled


@dataclass(frozen=True)
class Trace:
    """One learner's columns, with `time_s`, and the times at which it had most to learn."""

    learner: Learner
    columns: Columns
    events_s: list[float]

    def around(self, time_s: float) -> Columns:
        return window(self.columns, time_s - AROUND_S, time_s + AROUND_S)


@dataclass(frozen=True)
class Explanation:
    traces: list[Trace]  # that of the run's rule first
    weights: Weights  # at the end of the time asked for, or as near to it as is known
    policy: PolicyMap | None  # of those weights
    labels: dict[str, Label]
    lost: str | None  # why the traces end early


def explain(
    log: str | Path,
    rule: str | Path | None = None,
    task: str | Path | None = None,
    from_s: float = 0,
    to_s: float = math.inf,
) -> Explanation:
    """Replay a log and look inside its learners. `rule` and `task` are any user's files."""
    source = LogFile(log)
    rate_hz = source.setup.rate_hz
    with repeating(source, rule, task):
        insight = Insight(source.setup, rule, task)
    if min(source.most_ticks, to_s * rate_hz) >= compiled.WORTH_IT_TICKS:
        compiled.compile_kernels()
    batches: list[list[Columns]] = []
    with insight:
        for step in steps_of(source, to_s * rate_hz):
            if isinstance(step, Change):
                insight.apply(step)
            elif (traced := insight.follow(step)) is None:
                break
            elif step["tick"][-1] >= from_s * rate_hz:
                batches.append(traced)
        weights = (insight.lost and source.result and source.result.weights) or insight.weights()
        policy = insight.policy(weights)
    traces = [
        _trace(learner, window(joined([batch[at] for batch in batches]), from_s, to_s), rate_hz)
        for at, learner in enumerate(insight.learners if batches else ())
    ]
    return Explanation(traces, weights, policy, insight.labels, insight.lost)


def _trace(learner: Learner, columns: Columns, rate_hz: int) -> Trace:
    salience = learner.salience(columns)
    rows = peaks(salience, rate_hz, learner.least_share * np.max(salience, initial=0))
    return Trace(learner, columns, [float(columns["time_s"][row]) for row in rows])
