"""From laptop to chip: a trained policy becomes weights for the rule `dqn`."""

from itertools import pairwise
from typing import Any

import gymnasium
import numpy as np
from msgspec.structs import replace

from foreflex.control.shadow import Shadow
from foreflex.gym.env import ForeflexEnv
from foreflex.gym.networks import Layers, chip_words, sizes_of
from foreflex.records.weights import LIMIT, Weights
from foreflex.why.learners import parts_of
from foreflex_base.errors import ForeflexError
from foreflex_fw.kernels import WEIGHT_ONE
from foreflex_fw.learning.network import block_name
from foreflex_fw.learning.reward_loop import RewardLoop

RULE = "dqn"
_KINDS = "give Stable-Baselines3's DQN, a torch Sequential, or a list of (weights, biases)"


def chip_weights(policy: Any, env: gymnasium.Env[Any, Any]) -> Weights:
    """Weights with which `--rule dqn` acts as `policy` did in `env`, and can go on learning.

    `policy` is Stable-Baselines3's DQN, a torch Sequential, or a pair of arrays for each layer:
    the weights, with a row for each unit, and the biases. Hidden units must be ReLU. The result
    also holds what the robot learned underneath the agent.
    """
    robot = getattr(env, "unwrapped", None)
    if not isinstance(robot, ForeflexEnv):
        raise ForeflexError(f"{env!s:.60} is no foreflex environment; give the one from `make`")
    if robot.signals:
        raise ForeflexError("the chip's network does not see `signals`; train without them")
    layers = _layers(policy)
    inputs, *_, outputs = sizes = sizes_of(layers)
    observed, actions = len(robot.observation_names), robot.setup.actions
    if (inputs, outputs) != (observed, actions):
        raise ForeflexError(
            f"the network has {inputs} inputs and {outputs} outputs, but {robot.setup.task} "
            f"observes {observed} numbers and has {actions} actions; train it in this environment"
        )
    words = chip_words(layers)
    with Shadow(robot.setup, None, robot.task) as shadow:
        name = f"{next(parts_of(shadow.brain, RewardLoop)).block}.{RULE}"
    network = {
        block_name(name, sizes): [word / WEIGHT_ONE for word in words],
        f"{name}.age": [float(LIMIT)],  # so old that it explores only once it learns again
    }
    underneath = robot.weights()
    return replace(underneath, rule=RULE, blocks=underneath.blocks | network)


def _layers(policy: Any) -> Layers:
    module = getattr(policy, "q_net", policy)
    pairs = _torch_pairs(module) if hasattr(module, "modules") else module
    try:
        layers = [np.column_stack([w, b]).astype(float) for w, b in pairs]
    except (TypeError, ValueError):
        raise ForeflexError(f"cannot read layers from {type(policy).__name__}; {_KINDS}") from None
    if len(layers) < 2:
        raise ForeflexError("the network has no hidden layer; train one with net_arch=[16]")
    if any(len(before) + 1 != after.shape[1] for before, after in pairwise(layers)):
        raise ForeflexError("the layers do not fit together; give weights a row for each unit")
    if not all(np.isfinite(layer).all() for layer in layers):
        raise ForeflexError("a weight is not a finite number; train again with a lower rate")
    return layers


def _torch_pairs(module: Any) -> list[tuple[Any, Any]]:
    """Torch is known here only by its names, so that foreflex does not need it."""
    leaves = [leaf for leaf in module.modules() if not list(leaf.children())]
    leaves = [leaf for leaf in leaves if type(leaf).__name__ != "Flatten"]
    kinds = [type(leaf).__name__ for leaf in leaves]
    if kinds != ["Linear", "ReLU"] * (len(kinds) // 2) + ["Linear"]:
        raise ForeflexError(
            f"the network is made of {', '.join(kinds)}; the chip runs Linear layers with ReLU "
            "between them, so train one of those"
        )
    return [
        (leaf.weight.tolist(), [0] * len(leaf.weight) if leaf.bias is None else leaf.bias.tolist())
        for leaf in leaves[::2]
    ]
