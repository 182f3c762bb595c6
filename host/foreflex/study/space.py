"""The settings that `tune` searches, and how it spreads its guesses over their ranges."""

import math
import random
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from foreflex.control.settings_read import parameters_read
from foreflex.study.design import Design
from foreflex.study.jobs import clean
from foreflex_base.errors import ForeflexError
from foreflex_base.settings import Parameter, Value, unknown_setting

# These describe the robot or the test, not the learner. A search would gain by easing them.
FIXED_GROUPS = (
    *("body", "motor", "wheels", "tick", "safety", "button", "learn", "own"),
    *("drive", "reflex", "wander"),
)
Span = tuple[object, object] | None


@dataclass(frozen=True)
class Axis:
    """A number's range is bent so that half of all guesses fall on each side of `start`.

    So a rate of 0.1 in a range of 0 to 10 is searched much as on a logarithmic scale.
    """

    parameter: Parameter
    start: Value
    low: float = 0
    high: float = 0

    @property
    def choices(self) -> tuple[Value, ...] | None:
        return (False, True) if self.parameter.kind == "flag" else self.parameter.choices

    def value(self, place: Any) -> Value:
        """The setting at `place`: one of the choices, or from 0 to 1 along the range."""
        if self.choices:
            return self.choices[self.choices.index(place)]
        if place == self.home and self.low <= float(self.start) <= self.high:
            return self.start
        share = math.expm1(self._bend * place) / math.expm1(self._bend)
        number = self.low + share * (self.high - self.low)
        number = (
            round(number) if self.parameter.kind == "whole" else round(float(f"{number:.3g}"), 6)
        )
        return min(max(number, self.low), self.high)

    @property
    def home(self) -> Value:
        """The place of `start`, or the nearest to it."""
        if self.choices:
            return self.start
        place = math.log1p(self._start_share * math.expm1(self._bend)) / self._bend
        return min(max(place, 0.0), 1.0)

    def nearby(self, rng: random.Random, reach: float) -> Value:
        """A random place about `reach` from home."""
        if self.choices:
            return rng.choice(self.choices) if rng.random() < 2 * reach else self.start
        place = float(self.home) + rng.gauss(0, reach)
        return abs(math.remainder(place, 2))  # reflected at both ends

    @property
    def _start_share(self) -> float:
        return min(max((float(self.start) - self.low) / (self.high - self.low), 0), 1)

    @property
    def _bend(self) -> float:
        share = self._start_share
        middle = min(max(share, 0.001), 0.999) if 0 < share < 1 else 0.5
        return 2 * math.log(1 / middle - 1) or 1e-6


def axes(
    design: Design, rule: str, chosen: Mapping[str, Span] | Iterable[str] | None
) -> dict[str, Axis]:
    """For the `chosen` settings or, by default, for each of the learner's that nobody has set."""
    used = parameters_read(design.task_given, rule, design.settings)
    if not chosen:
        fixed = {*FIXED_GROUPS, *design.task.conditions} - {*design.task.tunes}
        chosen = [
            name
            for name in sorted(used)
            if name.split(".")[0] not in fixed and name not in design.settings
        ]
        if not chosen:
            raise ForeflexError(f"{rule} has no learner's setting left to tune; give --param NAME")
    found = {}
    for typed, span in (chosen if isinstance(chosen, Mapping) else dict.fromkeys(chosen)).items():
        name = typed.strip().lower()
        if name not in design.parameters:
            raise ForeflexError(unknown_setting(name, design.parameters))
        if name not in used:
            raise ForeflexError(f"{design.task.name} by {rule} does not use {name}; leave it out")
        parameter = design.parameters[name]
        low, high = parameter.min or 0, parameter.max or 0
        if span:
            if parameter.min is None:
                raise ForeflexError(f"{name} is not a number; give its name alone")
            low, high = (_number(design, name, end) for end in span)
            if low >= high:
                raise ForeflexError(f"{name} has no values from {low} to {high}; give LOW:HIGH")
        found[name] = Axis(parameter, design.settings.get(name, parameter.default), low, high)
    return found


def _number(design: Design, name: str, typed: object) -> float:
    number = clean({name: typed}, design.parameters)[name]
    assert not isinstance(number, str)
    return number
