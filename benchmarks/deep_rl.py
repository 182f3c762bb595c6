"""Seconds of searching until 90% dock within 15 s: two rules on board against PPO and DQN.

Needs `pip install stable-baselines3`. Finished lives are kept under runs/deep-rl.

Every contender lives one blank `dock` life in the seed's random arena, with the firmware's
observations, actions, reward, reflexes, avoidance and map. Odd seeds have their receivers swapped.
Only the time spent searching counts. At each checkpoint the frozen policy gets the same 20
`evaluate` trials, and the first checkpoint with 18 dockings is the seed's figure. A seed that never
has one counts as infinite in the median. Our rules and PPO keep exploring in the trials;
DQN acts greedily, which favours it.
"""

import json
import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

import foreflex
from benchmarks.table import Plan, Row, main
from benchmarks.trials import either_order
from foreflex.gym import ForeflexEnv, driven_by
from foreflex.study import stats
from foreflex.study.folder import Folder
from foreflex.study.jobs import digest
from foreflex_sim.runtimes.compiled import compile_kernels

TRIALS, NEEDED, WITHIN_S = 20, 18, 15
CHECKPOINTS_S = [45 * 2 ** (n / 2) for n in range(-4, 9)]  # 11 to 720
DQN_STEPS = 3600  # the longest life; its exploration falls over the first tenth of this
TUNING_SEEDS, TUNING_CANDIDATES, TUNING_MOST_S = range(1, 4), 8, 64
ON_BOARD = "actor-critic", "sarsa"
BLANK = {"learn.wiring": "blank"}
# The search starts from settings that suit little experience and a dense reward.
FIRST_GUESS = {
    "PPO": {"learning_rate": 5e-3, "gamma": 0.5, "n_steps": 16, "gae_lambda": 0.5},
    "DQN": {
        "learning_rate": 3e-3,
        "gamma": 0.5,
        "train_freq": 1,
        "learning_starts": 16,
        "target_update_interval": 20,
        "exploration_fraction": 0.01,
    },
}
Hyper = dict[str, Any]


class Decided(Exception):
    """The remaining trials, or the rest of the life, could not change the figure."""


def passes(seed: int, weights: foreflex.Weights, agent: Callable[[Any], Any] | None = None) -> bool:
    docked: list[float] = []

    def attend(run: foreflex.Run) -> None:
        if agent:
            driven_by(agent)(run)
        docked.append(run.wait().docked_within(WITHIN_S))
        if sum(docked) >= NEEDED or len(docked) - sum(docked) > TRIALS - NEEDED:
            raise Decided

    given: dict[str, Any] = {"seed": seed, "arena": either_order(seed), "attend": attend}
    with suppress(Decided):
        brief = {"dock.give_up_s": WITHIN_S + 0.1}
        foreflex.evaluate(weights=weights, trials=TRIALS, settings=brief, **given)
    return sum(docked) >= NEEDED


def on_board_seconds(rule: str, seed: int) -> float:
    compile_kernels()
    with foreflex.simulate(either_order(seed), seed=seed) as robot:
        run = robot.start(robot.prepare("dock", rule, seed=seed, settings=BLANK), 120)
        for seconds in CHECKPOINTS_S:
            while not run.over and (left_s := seconds - run.tally.score.searching_s) > 0.02:
                run.advance(max(left_s, 0.2))
            if passes(seed, robot.weights()):
                return seconds
    return math.inf


def deep_seconds(name: str, hyper: Hyper, most_s: float, seed: int) -> float:
    import_module("torch").set_num_threads(1)
    checkpoints = [seconds for seconds in CHECKPOINTS_S if seconds <= most_s]
    reached = [math.inf]

    def watch(*_: object) -> bool:
        """After each step. Of checkpoints that passed since the last, it is given the first."""
        assert env.steering
        env.steering.flush()
        if due := [s for s in checkpoints if s <= env.steering.run.tally.score.searching_s]:
            del checkpoints[: len(due)]
            greedy = name == "DQN"
            if passes(seed, env.weights(), lambda x: model.predict(x, deterministic=greedy)[0]):
                reached[0] = due[0]
        return bool(checkpoints) and reached[0] == math.inf

    with ForeflexEnv("dock", wiring="blank", arena=either_order(seed)) as env:
        algorithm = getattr(import_module("stable_baselines3"), name)
        model = algorithm("MlpPolicy", env, seed=seed, device="cpu", **hyper)
        model.learn(DQN_STEPS if name == "DQN" else 10**9, callback=watch)
    return reached[0]


def kept(life: Callable[..., float], *arguments: Any) -> float:
    """`life(*arguments)`, unless this source has lived it before."""
    method = [CHECKPOINTS_S, TRIALS, NEEDED, WITHIN_S, DQN_STEPS, version("stable-baselines3")]
    folder = Folder(Path("runs/deep-rl"))
    name = f"{digest([life.__name__, arguments, method])}.json"
    if not (folder.path / name).exists():
        folder.write(name, json.dumps({"of": arguments, "seconds": life(*arguments)}).encode())
    return float(json.loads((folder.path / name).read_bytes())["seconds"])


def suggest(name: str, trial: Any) -> Hyper:
    hyper = {
        "learning_rate": trial.suggest_float("learning_rate", 2e-4, 2e-2, log=True),
        "gamma": trial.suggest_categorical("gamma", [0.5, 0.8, 0.9, 0.95]),
    }
    if name == "PPO":
        steps = trial.suggest_categorical("n_steps", [16, 32, 64, 128])
        smoothing = trial.suggest_categorical("gae_lambda", [0.5, 0.8, 0.95])
        return hyper | {"n_steps": steps, "batch_size": min(steps, 64), "gae_lambda": smoothing}
    return hyper | {
        key: trial.suggest_categorical(key, choices)
        for key, choices in {
            "train_freq": [1, 4],
            "learning_starts": [16, 100],
            "target_update_interval": [20, 100, 500],
            "exploration_fraction": [0.003, 0.01, 0.03],
        }.items()
    }


@cache
def best_hyper(name: str) -> Hyper:
    """By Optuna, on other seeds, over ranges that suit learning from little experience."""
    optuna = import_module("optuna")
    optuna.logging.set_verbosity(optuna.logging.WARNING)

    def log_seconds(trial: Any) -> float:
        life = partial(kept, deep_seconds, name, suggest(name, trial), TUNING_MOST_S)
        return sum(math.log(min(life(seed), 2 * TUNING_MOST_S)) for seed in TUNING_SEEDS)

    study = optuna.create_study(sampler=optuna.samplers.TPESampler(n_startup_trials=5, seed=1))
    study.enqueue_trial(FIRST_GUESS[name])
    study.optimize(log_seconds, TUNING_CANDIDATES)
    return suggest(name, study.best_trial)


def seconds_row(what: str, seconds: list[float]) -> Row:
    never = f"{seconds.count(math.inf)} of {len(seconds)} seeds not by {CHECKPOINTS_S[-1]:g}"
    median = f"{stats.median(seconds):.0f}".replace("inf", f"over {CHECKPOINTS_S[-1]:g}")
    return Row(f"seconds of searching, median: {what}", f"{median}; {never}")


def against(name: str, tuned: bool, plan: Plan) -> Iterator[Row]:
    hyper = best_hyper(name) if tuned else {}
    theirs = plan.each(partial(kept, deep_seconds, name, hyper, CHECKPOINTS_S[-1]))
    settings = ", ".join(f"{key} {value:.3g}" for key, value in hyper.items())
    yield seconds_row(f"{name} tuned ({settings})" if tuned else f"{name} at its defaults", theirs)
    # Censored seeds are cut to the last checkpoint here, which can only understate the margin.
    cut = np.minimum(theirs, CHECKPOINTS_S[-1])
    for rule in ON_BOARD:
        ours = plan.each(partial(kept, on_board_seconds, rule))
        times = stats.bootstrap(lambda a, b: np.median(a, -1) / np.median(b, -1), cut, ours)
        measured = "at least " * bool(np.median(theirs) == math.inf) + f"{times:.1f}"
        what = f"`{rule}`: times fewer than {name} {'tuned' if tuned else 'at its defaults'}"
        target = 1 if tuned else 10
        yield Row(what, measured, f"{target}x", times.value >= target)


def on_board(plan: Plan) -> Iterator[Row]:
    for rule in ON_BOARD:
        seconds = plan.each(partial(kept, on_board_seconds, rule))
        row = seconds_row(f"`{rule}`", seconds)
        yield Row(row.what, row.measured, "45 or fewer", bool(np.median(seconds) <= 45))


if __name__ == "__main__":
    sections = {
        name.lower() + "-tuned" * tuned: partial(against, name, tuned)
        for tuned in (False, True)
        for name in FIRST_GUESS
    }
    main(__doc__, {"on-board": on_board, **sections})
