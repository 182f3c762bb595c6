"""Acquisition and extinction, partial reward, and blocking."""

import numpy as np

from foreflex.labs.lab import SEED, Findings, Panel, by_count, number, whole
from foreflex.labs.textbook.rescorla_wagner import rescorla_wagner

SETTINGS = (
    number("rate", 0.05, 0, 1, "Learning rate"),
    whole("trials", 100, 1, 10_000, "Trials in each of the two phases"),
    number("chance", 0.5, 0, 1, "Share of rewarded trials under partial reward"),
    SEED,
)


def run(rate: float, trials: int, chance: float, seed: int) -> Findings:
    always, first = np.ones(2 * trials), np.arange(2 * trials) < trials
    w = rescorla_wagner(always[:, None], first, rate)[:, 0]
    rewarded = np.random.default_rng(seed).random(2 * trials) < chance
    partial = rescorla_wagner(always[:, None], rewarded, rate)[:, 0]
    a, b = rescorla_wagner(np.column_stack((always, ~first)), always, rate).T
    control = rescorla_wagner(np.column_stack((~first, ~first)), ~first, rate)[:, 1]
    blocking = {"A": by_count(a), "B": by_count(b), "B, with A untrained": by_count(control)}
    return Findings(
        {"w": w, "w_partial": partial, "w_a": a, "w_b": b, "w_b_control": control},
        [
            Panel(
                "Acquisition, extinction",
                "trial",
                "weight",
                {"w": by_count(w)},
                marks={"reward ends": trials},
            ),
            Panel(f"Reward in {chance:.0%} of trials", "trial", "weight", {"w": by_count(partial)}),
            Panel("Blocking", "trial", "weight", blocking, marks={"B joins A": trials}),
        ],
        f"The weight rose to {w[trials - 1]:.3f} and fell to {w[-1]:.3f}. "
        f"Blocked, B reached {b[-1]:.3f}; unblocked, {control[-1]:.3f}.",
    )
