"""Predicting at which end a random walk stops (Sutton, 1988), where the truth is known."""

import random
from collections.abc import Iterator

import numpy as np

from foreflex.labs.firmware import context, expect
from foreflex.labs.lab import SEED, Findings, Panel, by_count, number, whole
from foreflex.labs.textbook.monte_carlo import monte_carlo
from foreflex_base.arrays import Floats
from foreflex_fw.kernels import ONE, WEIGHT_ONE
from foreflex_fw.learning.table import ALPHA, GAMMA, LAMBDA, TRACES
from foreflex_fw.learning.td import Td
from foreflex_fw.portable import zeros

SETTINGS = (
    whole("states", 5, 1, 19, "States between the two ends"),
    whole("episodes", 100, 1, 2000, "Walks in each run"),
    whole("runs", 40, 1, 200, "Runs that are averaged"),
    number("rate", 0.05, 0.001, 1, "Step size of both TD rules"),
    number("mc_rate", 0.02, 0.001, 1, "Step size of Monte Carlo"),
    number("lambda", 0.5, 0, 1, "Trace decay of TD(lambda)"),
    SEED,
)
Walk = tuple[list[int], int]  # the states visited, and the reward at the end


def run(
    states: int, episodes: int, runs: int, rate: float, mc_rate: float, lambda_: float, seed: int
) -> Findings:
    expect(runs * episodes * (states + 1) ** 2)
    rng, true = random.Random(seed), np.arange(1, states + 1) / (states + 1)
    labels = {"monte-carlo": "Monte Carlo", "td0": "TD(0)", "td-lambda": f"TD(λ = {lambda_:g})"}
    learned = np.empty((3, runs, episodes, states))
    for n in range(runs):
        walks = [walk(states, rng) for _ in range(episodes)]
        learned[0, n] = list(_monte_carlo(walks, states, mc_rate))
        learned[1, n] = list(_td(walks, states, rate, 0))
        learned[2, n] = list(_td(walks, states, rate, lambda_))
    errors = dict(zip(labels, np.sqrt(((learned - true) ** 2).mean(3)).mean(1), strict=True))
    values = dict(zip(labels, learned[:, :, -1].mean(1), strict=True))
    final = {labels[name]: by_count(v) for name, v in values.items()} | {"true": by_count(true)}
    curves = {labels[name]: by_count(error) for name, error in errors.items()}
    return Findings(
        {"true": true, "values": values, "rms_error": errors},
        [
            Panel(f"Final values, mean of {runs} runs", "state", "value", final),
            Panel("Error against the true values", "episode", "RMS error", curves),
        ],
        "Final RMS error: " + ", ".join(f"{n} {e[-1]:.3f}" for n, e in errors.items()) + ".",
    )


def walk(states: int, rng: random.Random) -> Walk:
    """From the middle. The right end gives 1, and the left 0."""
    visited, state = [], states // 2
    while 0 <= state < states:
        visited.append(state)
        state += 1 if rng.random() < 0.5 else -1
    return visited, int(state == states)


def _monte_carlo(walks: list[Walk], states: int, rate: float) -> Iterator[Floats]:
    values = np.full(states, 0.5)
    for visited, reward in walks:
        monte_carlo(values, visited, [0] * (len(visited) - 1) + [reward], rate)
        yield values.copy()


def _td(walks: list[Walk], states: int, rate: float, decay: float) -> Iterator[Floats]:
    # Accumulating traces would outgrow the firmware's range, and at high rates diverge.
    settings = context({ALPHA: rate, GAMMA: 1, LAMBDA: decay, TRACES: "replacing"})
    critic, active = Td(settings, "lab", states, 1), zeros(1)
    np.asarray(critic.w).fill(WEIGHT_ONE // 2)
    for visited, reward in walks:
        for active[0] in visited:
            critic.step(active, 0)
        critic.finish(reward * ONE)
        yield np.array(critic.w) / WEIGHT_ONE
