"""Stable-Baselines3's DQN, carried to the chip: how often the kernel takes torch's action.

Needs `pip install stable-baselines3`. The seeds take the shapes in turn.
"""

from array import array
from collections.abc import Iterator
from importlib import import_module

import numpy as np

from benchmarks.table import Plan, Row, main
from foreflex.gym import ForeflexEnv, chip_weights
from foreflex.gym.networks import chip_actions
from foreflex.study import stats
from foreflex_fw.kernels import ONE, WEIGHT_ONE
from foreflex_fw.learning.network import block_name

SHAPES = [16], [16, 16], [64]
STEPS = 1000
HURRIED = {"learn.wiring": "blank", "dock.wander_min_s": 3, "dock.wander_max_s": 6}


def agreement(seed: int) -> tuple[float, float, float]:
    """On the observations met in training, on uniform ones, and for the commonest action."""
    import_module("torch").set_num_threads(1)
    hidden = SHAPES[seed % len(SHAPES)]
    hyper = {"policy_kwargs": {"net_arch": hidden}, "learning_rate": 3e-3, "seed": seed}
    with ForeflexEnv("dock", settings=HURRIED) as env:
        model = import_module("stable_baselines3").DQN("MlpPolicy", env, **hyper).learn(STEPS)
        sizes = [len(env.observation_names), *hidden, env.setup.actions]
        block = chip_weights(model, env).blocks[block_name("blank-seek.dqn", sizes)]
    met = model.replay_buffer.observations[:STEPS, 0]
    seen = np.round(np.vstack([met, np.random.default_rng(seed).random(met.shape)]) * ONE)
    wanted = model.predict(np.float32(seen / ONE), deterministic=True)[0]
    words = array("i", [round(weight * WEIGHT_ONE) for weight in block])
    same = chip_actions(words, sizes, seen.astype(int)) == wanted
    return same[:STEPS].mean(), same[STEPS:].mean(), np.bincount(wanted).max() / len(wanted)


def carried(plan: Plan) -> Iterator[Row]:
    *shares, commonest = np.transpose(plan.each(agreement))
    for where, share in zip(("met in training", "drawn uniformly"), shares, strict=True):
        measured = f"{stats.ratio(share, np.ones(len(share))):.2%}; at worst {share.min():.1%}"
        yield Row(f"the same action, on observations {where}", measured, "99%", share.min() >= 0.99)
    yield Row("always the commonest action, on both", f"{commonest.mean():.0%}")


if __name__ == "__main__":
    main(__doc__, {"carried": carried}, seeds=6)
