"""A float policy, carried to the firmware's network."""

from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

import foreflex
from foreflex.gym import ForeflexEnv, chip_weights
from foreflex.gym.networks import chip_actions, chip_words, outputs
from foreflex_fw.kernels import ONE, WEIGHT_MAX

SEARCHING = {"dock.wander_min_s": 0, "dock.wander_max_s": 0.1}


def pairs(*sizes, gains=(1, 1, 1), seed=0):
    """Each unit's kink lies among its inputs, so that the best action varies."""
    rng, found, x = np.random.default_rng(seed), [], np.full(sizes[0], 0.5)
    for (before, after), gain in zip(pairwise(sizes), gains, strict=False):
        w = gain * rng.normal(size=(after, before)) / before**0.5
        b = -w @ x * rng.uniform(0.8, 1.2, after)
        found.append((w, b))
        x = np.maximum(w @ x + b, 0)
    return found


def stacked(network):
    return [np.column_stack(pair) for pair in network]


@pytest.fixture(scope="module")
def env():
    with ForeflexEnv("dock", settings={"learn.wiring": "blank"}) as opened:
        yield opened


@pytest.mark.parametrize("gains", [(1, 1, 1), (300, 0.01, 50), (1e-3, 1e-3, 1)])
@pytest.mark.parametrize("sizes", [(2, 32, 3), (4, 10, 8, 5)])
def test_weights_of_any_size_give_the_same_actions(sizes, gains):
    layers = stacked(pairs(*sizes, gains=gains))
    layers[-1][:, -1] += 20 * (gains[0] > 1)
    seen = np.random.default_rng(1).integers(0, ONE + 1, (1000, sizes[0]))
    words, wanted = chip_words(layers), outputs(layers, seen / ONE).argmax(axis=1)
    assert np.bincount(wanted).max() < 900 and max(map(abs, words)) <= WEIGHT_MAX
    assert np.mean(chip_actions(words, sizes, seen) == wanted) >= 0.99


def test_the_robot_acts_on_the_file_with_its_values_and_goes_on_learning(env, tmp_path):
    """The policy turns to the louder side, from the balance b: (b - 1/2)+ and (1/2 - b)+."""
    policy = [([[9, 0], [-9, 0]], [-4.5, 4.5]), ([[0.5, 0], [0, 0], [0, 0.5]], [0, 0.4, 0])]
    chip_weights(policy, env).save(file := tmp_path / "policy.json")
    given = foreflex.Weights.load(file)
    assert foreflex.evaluate(weights=file, trials=4, arena="empty").docked_within(15) == 1

    with foreflex.simulate("empty") as robot:
        setup = robot.prepare("dock", weights=file, settings=SEARCHING, freeze=True)
        ticks = robot.start(setup, 0.2).advance(13)
        assert ticks["value"].max() == pytest.approx(0.5 * 4.5, abs=0.01)
        setup = robot.prepare("dock", weights=file, settings=SEARCHING)
        robot.start(setup, 0.2, log=tmp_path / "on.mcap").wait()
        learned = robot.weights()
    assert foreflex.replay(tmp_path / "on.mcap").identical
    assert learned.layout == given.layout and learned.rule == "dqn"
    assert learned.blocks["blank-seek.dqn.2x2x3"] != given.blocks["blank-seek.dqn.2x2x3"]


def test_a_network_of_another_shape_is_not_swapped_in_unseen(env):
    with foreflex.simulate() as robot:
        robot.prepare("dock", "dqn", settings={"learn.wiring": "blank"})
        with pytest.raises(foreflex.ForeflexError, match=r"2x4x3\[27\].*2x16x3\[99\]"):
            robot.load_weights(chip_weights(pairs(2, 4, 3), env))


def module(kind, *children, **fields):
    """As much of a torch module as is read."""

    def modules(self):
        return [self, *(each for child in children for each in child.modules())]

    return type(kind, (), fields | {"modules": modules, "children": lambda _: children})()


def q_network(between):
    first, last = (module("Linear", weight=w, bias=b) for w, b in pairs(2, 4, 3))
    layers = module("Sequential", first, module(between), last)
    extractor = module("FlattenExtractor", module("Flatten"))
    return type("DQN", (), {"q_net": module("QNetwork", extractor, layers)})()


def test_a_model_gives_the_same_as_its_arrays(env):
    assert chip_weights(q_network("ReLU"), env) == chip_weights(pairs(2, 4, 3), env)


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        (pairs(2, 64, 64, 3), r"4547 weights.*limit is 600.*at most \[99\] or \[21, 21\]"),
        (pairs(3, 4, 3), "3 inputs and 3 outputs, but dock observes 2"),
        (pairs(2, 3), "no hidden layer"),
        ([*pairs(2, 4), *pairs(5, 3)], "do not fit together"),
        (pairs(2, 4, 3, gains=(np.nan, 1)), "not a finite number"),
        (q_network("Tanh"), "made of Linear, Tanh, Linear"),
        ("model.zip", "cannot read layers from str"),
    ],
)
def test_what_the_chip_cannot_run_is_refused(env, policy, message):
    with pytest.raises(foreflex.ForeflexError, match=message):
        chip_weights(policy, env)


def test_a_users_task_takes_a_policy_and_its_log_replays(tmp_path):
    task = Path(__file__).parents[1] / "examples" / "own_task.py"
    with ForeflexEnv(task) as own:
        weights = chip_weights(pairs(len(own.observation_names), 8, own.action_space.n), own)
    log = foreflex.run(task, weights=weights, minutes=0.02, log=tmp_path / "own.mcap").log
    assert foreflex.replay(log, task=task).identical
