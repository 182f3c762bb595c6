"""A closed loop: a cue announces a gap that lies to one side, and the neuron steers towards it.

The reflex senses a miss only on arrival. The lesson is over when the cue alone steers well enough.
"""

import numpy as np

from foreflex.labs import firmware
from foreflex.labs.lab import Findings, Panel, number, whole
from foreflex_fw.kernels import ONE
from foreflex_fw.learning.correlation import CorrelationRule
from foreflex_fw.rules.ico import Ico
from foreflex_fw.rules.iso import Iso

SETTINGS = (
    number("lowest_rate", 0.025, 0.001, 10, "The lowest learning rate tried"),
    number("highest_rate", 6.4, 0.001, 10, "The highest"),
    whole("rates", 17, 2, 61, "Rates tried, in equal ratios"),
    whole("warning_steps", 60, 20, 200, "How long the cue comes before the gap"),
    number("tolerance", 0.2, 0.05, 0.9, "The miss that the reflex lets pass; the gap is at 1"),
    whole("trials", 150, 20, 1000, "A rule is given up after this many"),
)
F, QUALITY = 0.05, 0.6
STEERING = 0.04  # sideways travel in a step, for an output of 1
PASSING_STEPS = 40
QUIET_TRIALS = 10  # in a row, before the disturbance counts as pre-empted


def run(
    lowest_rate: float,
    highest_rate: float,
    rates: int,
    warning_steps: int,
    tolerance: float,
    trials: int,
) -> Findings:
    tried = np.geomspace(lowest_rate, highest_rate, rates).round(6)
    firmware.expect(rates * trials * (warning_steps + 200))
    events = {
        name: [
            _events(firmware.neuron(kind, rate, F, QUALITY), warning_steps, tolerance, trials)
            for rate in tried.tolist()
        ]
        for name, kind in (("ico", Ico), ("iso", Iso))
    }
    lines = {name.upper(): (tried, np.array(counts, float)) for name, counts in events.items()}
    told = []
    for name, counts in events.items():
        done = [(count, rate) for count, rate in zip(counts, tried, strict=True) if count]
        told.append(
            f"{name} {min(done)[0]}, at rate {min(done)[1]:.3g}" if done else f"{name} none"
        )
    return Findings(
        {"rate": tried, "events": events},
        [
            Panel(
                f"A missing point: never pre-empted in {trials} trials",
                "learning rate",
                "reflex events until pre-empted",
                lines,
                log="xy",
                wide=True,
            )
        ],
        f"Fewest reflex events until pre-empted: {'; '.join(told)}.",
    )


def _events(rule: CorrelationRule, warning_steps: int, tolerance: float, trials: int) -> int | None:
    """The trials in which the reflex fired, or None if it never fell silent."""
    events = quiet = 0
    for _ in range(trials):
        fired = _trial(rule, warning_steps, tolerance)
        events += fired
        quiet = 0 if fired else quiet + 1
        if quiet == QUIET_TRIALS:
            return events
    return None


def _trial(rule: CorrelationRule, warning_steps: int, tolerance: float) -> bool:
    x, miss, fired = rule.x, 1.0, False
    rest_steps = firmware.settling_steps(F, QUALITY) + PASSING_STEPS
    for step in range(-warning_steps, rest_steps):
        touching = 0 <= step < PASSING_STEPS and abs(miss) > tolerance
        fired |= touching
        x[0] = ONE if step < 0 else 0
        x[1] = round(ONE * max(-1, min(miss, 1))) if touching else 0
        miss -= STEERING * rule.step(True) / ONE
    return fired
