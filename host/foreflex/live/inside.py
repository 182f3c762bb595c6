"""The inside of a run's learners, as the page shows it."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from foreflex.control.settings_read import parameters_read
from foreflex.live.lessons import Lessons
from foreflex.logs.reader import Change
from foreflex.records.setup import Setup, Signal
from foreflex.records.telemetry import Columns
from foreflex.records.weights import Weights
from foreflex.why.events import AROUND_S
from foreflex.why.insight import Insight
from foreflex.why.learners import Learner, Neuron
from foreflex.why.policy import policy_map
from foreflex_base.arrays import Floats
from foreflex_base.errors import ForeflexError
from foreflex_build.user_files import is_user_file

Send = Callable[..., None]


class Inside:
    """If this computer cannot build the run, as without a user's file, it has no learners."""

    def __init__(
        self, setup: Setup, rule: str | Path | None, task: str | Path | None, send: Send
    ) -> None:
        self.send = send
        self.insight: Insight | None = None
        self._read = set(setup.settings)
        self._told = False
        rule, task = (name if is_user_file(name) else None for name in (rule, task))
        try:
            self.insight = Insight(setup, rule, task)
            names = str(task or setup.task), str(rule or setup.rule)
            self._read = parameters_read(*names, setup.settings, self.insight.brain.senses.layout)
        except ForeflexError:
            pass
        self.learners = self.insight.learners if self.insight else []
        self.lessons = [Lessons(learner, setup.rate_hz) for learner in self.learners]
        self.signals = [
            Signal(f"{learner.name}.{name}", 0, unit, help)
            for learner in self.learners
            for name, (unit, help) in learner.described.items()
        ]

    def close(self) -> None:
        if self.insight:
            self.insight.close()

    @property
    def settings_read(self) -> set[str]:
        """A change of one setting may have made the run read others."""
        return self._read.union(self.insight.brain.context.settings.readers if self.insight else ())

    def description(self) -> dict[str, Any]:
        return {
            "known": self.insight is not None,
            "learners": [_described(learner) for learner in self.learners],
            "labels": self.insight.labels if self.insight else {},
            "around_s": AROUND_S,
        }

    def apply(self, change: Change) -> None:
        if self.insight:
            self.insight.apply(change)

    def follow(self, driven: Columns) -> list[Floats]:
        """A column for each of `signals`, and any event is sent."""
        traced = self.insight.follow(driven) if self.insight else None
        if traced is None:
            if self.insight and not self._told:
                self._told = True
                self.send("lost", why=self.insight.lost)
            return self.blanks(len(driven["tick"]))
        for number, columns in enumerate(traced):
            for lesson in self.lessons[number].add(columns):
                self._tell(number, lesson)
        pairs = zip(self.learners, traced, strict=True)
        return [columns[name] for learner, columns in pairs for name in learner.described]

    def blanks(self, rows: int) -> list[Floats]:
        return [np.full(rows, np.nan)] * len(self.signals)

    def finish(self) -> None:
        """The run is over, so the last events will get no more ticks."""
        for number, lessons in enumerate(self.lessons):
            for lesson in lessons.up_to(math.inf):
                self._tell(number, lesson)

    def show_policy(
        self, weights: Weights, axes: tuple[str, str] | None, meanwhile: Callable[[], None]
    ) -> None:
        try:
            if chooser := self.insight and self.insight.chooser(weights):
                known = axes and len({*axes} & chooser.observed.keys()) == 2
                x, y = axes if axes and known else (None, None)
                self.send("policy", policy=policy_map(chooser, x, y, meanwhile=meanwhile))
        except Exception as error:  # a user's rule may fail on what it has never seen
            self.send("policy", policy=None, why=str(error))

    def _tell(self, learner: int, lesson: dict[str, object]) -> None:
        self.send("lesson", learner=learner, **lesson | {"slot": f"{learner} {lesson['slot']}"})


def _described(learner: Learner) -> dict[str, Any]:
    if isinstance(learner, Neuron):
        return {"kind": learner.kind, "name": learner.name, "predictors": learner.predictors}
    names = {"observed": learner.observed, "actions": learner.actions}
    return {"kind": learner.kind, "name": learner.name, **names}
