"""A maze, solved exactly from its map, and by trial and error without one."""

from pathlib import Path

import numpy as np

from foreflex.labs.firmware import context, expect
from foreflex.labs.grid import MOVES, Route, greedy_policy, length, lengths_in_words
from foreflex.labs.lab import SEED, Findings, Panel, by_count, number, whole
from foreflex.labs.maze_file import read_maze
from foreflex.labs.textbook.policy_iteration import policy_iteration
from foreflex.labs.textbook.value_iteration import value_iteration
from foreflex_fw.kernels import ONE
from foreflex_fw.learning.action_values import OPTIMISM
from foreflex_fw.learning.exploration import EPSILON, HALVING
from foreflex_fw.learning.reward import Problem
from foreflex_fw.learning.table import ALPHA, GAMMA, LAMBDA, TRACES
from foreflex_fw.rules.actor_critic import ACTOR_LAMBDA, BETA, DECAY, ActorCritic
from foreflex_fw.rules.q import Q
from foreflex_fw.rules.sarsa import Sarsa

SETTINGS = (
    whole("episodes", 5000, 1, 100_000, "Most trips for each learner"),
    whole("moves", 5_000_000, 1, 100_000_000, "Nor does one begin a trip after this many moves"),
    whole(
        "patience", 100, 1, 100_000, "A learner stops once its path has stood for this many trips"
    ),
    number("rate", 0.5, 0.01, 1, "Step size of learned values"),
    number("actor_rate", 0.015, 0.001, 2, "Step size of the actor, for an error of one move"),
    number("epsilon", 0.05, 0, 0.5, "Share of random moves, at first"),
    number("lambda", 0, 0, 1, "Trace decay"),
    SEED,
)
FILE = Path(__file__).with_name("maze.txt")


def run(
    episodes: int,
    moves: int,
    patience: int,
    rate: float,
    actor_rate: float,
    epsilon: float,
    lambda_: float,
    seed: int,
    file: Path = FILE,
) -> Findings:
    grid = read_maze(file)
    states = len(grid.squares)
    following, reward = np.moveaxis(np.array(grid.moves), 2, 0)
    values, best, sweeps = value_iteration(following, reward.astype(float))
    _, improved, rounds = policy_iteration(following, reward.astype(float))
    # A move's cost is scaled so that a detour through every square, eight times, is in range.
    unit = ONE // 2 // max(states, 128)
    settings = {ALPHA: rate, EPSILON: epsilon, LAMBDA: lambda_, BETA: actor_rate * ONE / unit}
    settings |= {GAMMA: 1, OPTIMISM: 0, ACTOR_LAMBDA: lambda_, DECAY: 0.002, HALVING: 20 * states}
    expect(100 * states * -values[0])
    trips: dict[str, list[int]] = {}
    paths: dict[str, Route] = {}
    for name, kind in ("sarsa", Sarsa), ("q", Q), ("actor-critic", ActorCritic):
        rule = kind(
            context({**settings, TRACES: "replacing"}, seed), name, Problem(states, 1, len(MOVES))
        )
        table = rule.actor if isinstance(rule, ActorCritic) else rule.q
        trips[name], paths[name], stood, left = [], None, 0, moves
        while len(trips[name]) < episodes and stood < patience and left > 0:
            trips[name].append(grid.episode(rule, unit, 50 * states)[0])
            left -= trips[name][-1]
            last, paths[name] = paths[name], grid.path(greedy_policy(table))
            stood = stood + 1 if last and length(last) == length(paths[name]) else 0
    paths |= {"value-iteration": grid.path(best), "policy-iteration": grid.path(improved)}
    curves = {name: by_count(steps) for name, steps in trips.items()}
    curves["shortest"] = [1, max(map(len, trips.values()))], [-values[0]] * 2
    return Findings(
        {
            "steps": {name: length(path) for name, path in paths.items()},
            "sweeps": {"value-iteration": sweeps, "policy-iteration": rounds},
            "episode_steps": trips,
        },
        [
            grid.panel("Final paths, in steps", paths),
            Panel("Learning by trial and error", "episode", "steps", curves, log="y"),
        ],
        lengths_in_words(paths),
    )
