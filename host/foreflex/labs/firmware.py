"""The firmware's rules, set up with no robot."""

import math
from collections.abc import Mapping
from typing import TypeVar

from foreflex.labs.lab import number
from foreflex_fw.core.context import Context
from foreflex_fw.core.declarations import RATE, Param
from foreflex_fw.exact import MILLION
from foreflex_fw.kernels import ONE, WEIGHT_MAX, WEIGHT_ONE
from foreflex_fw.learning import banks
from foreflex_fw.learning.correlation import CorrelationRule
from foreflex_sim.runtimes import compiled

Neuron = TypeVar("Neuron", bound=CorrelationRule)
QUALITY = number("q", 0.6, 0.51, 5, "Quality of the filter; higher rings longer")
WORTH_COMPILING_STEPS = 400_000


def context(settings: Mapping[Param, float | str], seed: int = 0) -> Context:
    """Settings in real units. The robot's ranges do not apply: each lab keeps its own."""
    return Context(
        {p.name: v if isinstance(v, str) else round(v * MILLION) for p, v in settings.items()}, seed
    )


def expect(steps: float) -> None:
    """Compile the kernels if that will pay. The bits are the same either way."""
    if steps > WORTH_COMPILING_STEPS:
        compiled.compile_kernels()


def neuron(rule: type[Neuron], rate: float, f: float, q: float, predictors: int = 1) -> Neuron:
    """Each predictor has one filter. That, and the reflex's, has `f` cycles a step."""
    assert rule.rate
    settings: dict[Param, float | str] = {
        rule.rate: rate,
        RATE: 1,
        banks.FILTERS: 1,
        banks.FASTEST: f,
        banks.REFLEX_FILTER: f,
        banks.QUALITY: q,
        banks.LIMIT: WEIGHT_MAX / WEIGHT_ONE,
    }
    return rule(context(settings), "lab", predictors)


def settling_steps(f: float, q: float) -> int:
    """How long a filter takes to fall silent after a pulse."""
    return math.ceil(13 * q / (math.pi * f))


def pulse_height(rule: CorrelationRule) -> int:
    """A one-step pulse that fills half the filter's range, however slow the filter.

    The filters have unit gain, so a pulse of ONE would all but vanish in a slow one.
    """
    return (1 << 28) // rule.k[0]


def pulse_gain(rule: CorrelationRule) -> float:
    """The first sample of the response to that pulse."""
    return pulse_height(rule) / ONE * (rule.k[0] / (2 * ONE)) ** 2


def present(rule: CorrelationRule, steps: int, predictor_at: int, reflex_at: int | None) -> None:
    """Run for `steps`, with one pulse on each input."""
    x, height = rule.x, pulse_height(rule)
    for step in range(steps):
        x[0] = height if step == predictor_at else 0
        x[1] = height if step == reflex_at else 0
        rule.step(True)
