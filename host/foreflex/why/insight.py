"""Looking inside a run, tick by tick or from its weights. It costs the robot nothing."""

from contextlib import ExitStack
from pathlib import Path
from typing import Self

import numpy as np

from foreflex.control.shadow import Shadow
from foreflex.logs.reader import Change
from foreflex.records.setup import Setup
from foreflex.records.telemetry import Columns
from foreflex.records.weights import Weights
from foreflex.why.labels import weight_labels
from foreflex.why.learners import Chooser, learners_in
from foreflex.why.policy import PROBING, PolicyMap, policy_map


class Insight:
    """`task` and `rule` are the user's files, if such made the run. Close it after use."""

    def __init__(
        self, setup: Setup, rule: str | Path | None = None, task: str | Path | None = None
    ) -> None:
        with ExitStack() as stack:
            self._shadow = stack.enter_context(Shadow(setup, rule, task))
            self._frozen = stack.enter_context(Shadow(setup, rule, task, PROBING))
            self.close = stack.pop_all().close
        self.brain = self._shadow.brain
        self.learners = learners_in(self.brain)
        self.labels = weight_labels(self.brain)
        self.lost: str | None = None  # why `follow` can tell no more
        self._choosers = [
            learner
            for learner in learners_in(self._frozen.brain)
            if isinstance(learner, Chooser) and learner.loop.rule.role != "agent"
        ]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def apply(self, change: Change) -> None:
        self._shadow.apply(change)
        self._frozen.apply(change)

    def follow(self, recorded: Columns) -> list[Columns] | None:
        """Each learner's columns for the run's next ticks, or None once the thread is `lost`."""
        shadow, ticks = self._shadow, recorded["tick"]
        if not self.lost and not np.array_equal(ticks, shadow.ticks + np.arange(len(ticks))):
            self.lost = f"ticks are missing from {shadow.ticks / shadow.setup.rate_hz:g} s on"
        if self.lost:
            return None
        words = shadow.feed(recorded, [learner.note for learner in self.learners])
        if difference := shadow.difference(recorded, words):
            at_s = difference.tick / shadow.setup.rate_hz
            self.lost = f"this firmware does not repeat the run from {at_s:g} s on"
            return None
        time_s = ticks / shadow.setup.rate_hz
        return [{"time_s": time_s} | learner.take(recorded) for learner in self.learners]

    def weights(self) -> Weights:
        """As they are after the ticks that were followed."""
        return self._shadow.robot.weights()

    def policy(
        self,
        weights: Weights,
        x: str | None = None,
        y: str | None = None,
        held: dict[str, float] | None = None,
    ) -> PolicyMap | None:
        """What a reward rule would do with these weights. None for a run with no such rule."""
        chooser = self.chooser(weights)
        return policy_map(chooser, x, y, held) if chooser else None

    def chooser(self, weights: Weights) -> Chooser | None:
        """The run's reward loop, frozen with these weights, to be shown observations."""
        if weights.blocks:
            self._frozen.robot.load_weights(weights)
        return self._choosers[0] if self._choosers else None
