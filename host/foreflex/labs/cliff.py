"""Cliff walking (Sutton and Barto, 2018, example 6.6): SARSA allows for its slips, Q does not."""

import numpy as np

from foreflex.labs.firmware import context, expect
from foreflex.labs.grid import MOVES, Grid, greedy_policy, length, lengths_in_words
from foreflex.labs.lab import SEED, Findings, Panel, by_count, number, whole
from foreflex_fw.kernels import ONE
from foreflex_fw.learning.action_values import OPTIMISM
from foreflex_fw.learning.exploration import EPSILON, HALVING
from foreflex_fw.learning.reward import Problem
from foreflex_fw.learning.table import ALPHA, GAMMA, LAMBDA
from foreflex_fw.rules.q import Q
from foreflex_fw.rules.sarsa import Sarsa

SETTINGS = (
    whole("episodes", 1000, 1, 20_000, "Trips from start to goal"),
    number("rate", 0.1, 0.01, 1, "Step size"),
    number("epsilon", 0.1, 0, 0.5, "Share of random moves"),
    whole("halving", 0, 0, 60_000, "Moves until epsilon halves; 0 is never"),
    SEED,
)
ROWS = ["." * 12] * 3 + ["S" + "C" * 10 + "G"]
UNIT = ONE // 1024  # so that values down to -4096 fit
MOST_STEPS = 2000
SMOOTHING = 25


def run(episodes: int, rate: float, epsilon: float, halving: int, seed: int) -> Findings:
    expect(200 * episodes)
    grid, paths, rewards = Grid(ROWS), {}, {}
    settings = {ALPHA: rate, EPSILON: epsilon, HALVING: halving, OPTIMISM: 0, GAMMA: 1, LAMBDA: 0}
    for name, kind in ("sarsa", Sarsa), ("q", Q):
        rule = kind(context(settings, seed), name, Problem(len(grid.squares), 1, len(MOVES)))
        rewards[name] = [grid.episode(rule, UNIT, MOST_STEPS)[1] for _ in range(episodes)]
        paths[name] = grid.path(greedy_policy(rule.q))
    late = {name: float(np.mean(r[episodes // 2 :])) for name, r in rewards.items()}
    window = np.ones(SMOOTHING)
    counts = np.minimum(np.arange(1, episodes + 1), SMOOTHING)
    curves = {n: by_count(np.convolve(r, window)[:episodes] / counts) for n, r in rewards.items()}
    return Findings(
        {
            "steps": {name: length(path) for name, path in paths.items()},
            "path": {
                name: path and [grid.squares[s] for s in path] for name, path in paths.items()
            },
            "rewards": rewards,
            "late_reward": late,
        },
        [
            grid.panel("Greedy paths past the cliff (C), in steps", paths),
            Panel(
                f"Reward, mean of the last {SMOOTHING} trips",
                "episode",
                "reward",
                curves,
                y_range=(2.5 * min(late.values()), 0),
            ),
        ],
        f"{lengths_in_words(paths)} Reward a trip, in the second half: "
        f"sarsa {late['sarsa']:.0f}, q {late['q']:.0f}.",
    )
