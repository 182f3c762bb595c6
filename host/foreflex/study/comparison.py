"""The outcomes of a comparison, and their statistics."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from foreflex.study import stats
from foreflex.study.ablation import Changes, words_for
from foreflex.study.jobs import Outcome
from foreflex.study.measures import Curve, Measure, Share, Stretch
from foreflex_base.settings import Value

BIN_CHOICES_S = (15, 30, 60, 120, 300, 600, 1800, 3600)
MOST_BINS = 20

Swept = tuple[tuple[str, Value | None], ...]  # None where the rule does not read that setting


@dataclass(frozen=True)
class Condition:
    rule: str
    arena: str
    swept: Swept
    ablated: Changes = ()

    @property
    def controller(self) -> str:
        return f"{self.rule} ({words_for(self.ablated)})" if self.ablated else self.rule

    @property
    def changes(self) -> dict[str, Value]:
        return {name: value for name, value in self.swept + self.ablated if value is not None}

    def columns(self) -> dict[str, Value | None]:
        return {"rule": self.controller, "arena": self.arena, **dict(self.swept)}

    @property
    def label(self) -> str:
        """What tells it from the others in its arena."""
        swept = [f"{name}={value}" for name, value in self.swept if value is not None]
        return ", ".join([self.controller, *swept])


@dataclass(frozen=True)
class Comparison:
    task: str
    minutes: float
    seeds: range
    outcomes: dict[Condition, list[Outcome]]  # one for each seed
    measures: list[Measure]
    folder: Path
    ran: int  # the other runs were already in the folder
    curves: list[Curve]
    least_bin_s: float
    html: str = field(default="", repr=False)  # what its page shows

    def _repr_html_(self) -> str:
        return self.html

    @cached_property
    def arenas(self) -> dict[str, list[Condition]]:
        return {
            arena: [condition for condition in self.outcomes if condition.arena == arena]
            for arena in dict.fromkeys(condition.arena for condition in self.outcomes)
        }

    @property
    def lead(self) -> str:
        return (
            f"{self.minutes:g} simulated minutes from zero weights, on seeds {self.seeds[0]} to "
            f"{self.seeds[-1]}. Brackets hold 95% bootstrap intervals."
        )

    def name(self, condition: Condition) -> str:
        return condition.label + (f" in {condition.arena}" if len(self.arenas) > 1 else "")

    def reference(self, condition: Condition) -> Condition:
        """The first rule under the same conditions or, with one rule, the first swept values."""
        peers = self.arenas[condition.arena]
        if peers[0].controller == peers[-1].controller:
            return peers[0]
        return next(
            peer
            for peer in peers
            if all(
                ours == theirs or None in (ours, theirs)
                for (_, ours), (_, theirs) in zip(condition.swept, peer.swept, strict=True)
            )
        )

    @property
    def reference_name(self) -> str:
        first, last = next(iter(self.outcomes)), next(reversed(self.outcomes))
        return first.label if first.controller == last.controller else first.rule

    def estimate(self, condition: Condition, measure: Measure) -> stats.Estimate:
        return stats.ratio(*self._shares(condition, measure.of))

    def difference(self, condition: Condition, measure: Measure) -> stats.Estimate | None:
        """From the reference, paired by seed. The reference itself has none."""
        if (reference := self.reference(condition)) == condition:
            return None
        return stats.bootstrap(
            lambda a, b, c, d: stats.pooled(a, b) - stats.pooled(c, d),
            *self._shares(condition, measure.of),
            *self._shares(reference, measure.of),
        )

    def ended_early(self, condition: Condition) -> int:
        return sum(outcome.result.ended != "finished" for outcome in self.outcomes[condition])

    def invalid_sensors(self, condition: Condition) -> list[str]:
        """Those that gave only invalid readings in some run."""
        results = [outcome.result for outcome in self.outcomes[condition]]
        return sorted({name for result in results for name in result.invalid_sensors})

    @cached_property
    def bins_s(self) -> list[tuple[float, float]]:
        total_s = 60 * self.minutes
        least_s = max(total_s / MOST_BINS, self.least_bin_s)
        width_s = next((s for s in BIN_CHOICES_S if s >= least_s), least_s)
        starts_s = [n * width_s for n in range(math.ceil(total_s / width_s - 1e-9))]
        return [(start_s, min(start_s + width_s, total_s)) for start_s in starts_s]

    def curve(self, condition: Condition, curve: Curve) -> list[stats.Estimate]:
        """An estimate for each of `bins_s`."""
        results = [outcome.result for outcome in self.outcomes[condition]]
        return [
            stats.ratio(*np.transpose([curve.of(Stretch(result, *bin_s)) for result in results]))
            for bin_s in self.bins_s
        ]

    def table(self, differences: bool = False) -> dict[Condition, dict[str, str]]:
        """In words, by label. Conditions with nothing to show are left out."""
        rows = {}
        for condition in self.outcomes:
            if not differences:
                row = {m.label: format(self.estimate(condition, m), m.form) for m in self.measures}
                if early := self.ended_early(condition):
                    row["Ended early"] = f"{early} of {len(self.seeds)}"
                if invalid := self.invalid_sensors(condition):
                    row["Only invalid readings"] = ", ".join(invalid)
                rows[condition] = row
            elif self.reference(condition) != condition:
                rows[condition] = {
                    m.label: format(self.difference(condition, m), f"+{m.form}")
                    for m in self.measures
                }
                if self.reference(condition).changes.keys() - condition.changes.keys():
                    rows[condition]["Reference"] = self.reference(condition).label
        return rows

    def figures(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {
            "task": self.task,
            "minutes": self.minutes,
            "seeds": list(self.seeds),
            "conditions": [
                {
                    **condition.columns(),
                    "ended_early": self.ended_early(condition),
                    "invalid_sensors": self.invalid_sensors(condition),
                    "figures": {m.name: plain(self.estimate(condition, m)) for m in self.measures},
                    "differences": {
                        m.name: plain(self.difference(condition, m)) for m in self.measures
                    },
                }
                for condition in self.outcomes
            ],
            "folder": str(self.folder),
            "runs": len(self.outcomes) * len(self.seeds),
            "ran": self.ran,
        }

    def _shares(self, condition: Condition, of: Callable[[Outcome], Share]) -> Iterable[Any]:
        return np.transpose([of(outcome) for outcome in self.outcomes[condition]])


def plain(estimate: stats.Estimate | None) -> dict[str, float | None]:
    """For JSON and CSV, which have no NaN."""
    numbers = estimate or (math.nan,) * 3
    return {
        name: round(number, 6) if math.isfinite(number) else None
        for name, number in zip(stats.Estimate._fields, numbers, strict=True)
    }
