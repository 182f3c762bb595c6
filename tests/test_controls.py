"""The controls that do not learn, and weights that do not start from zero."""

import pytest

import foreflex
from foreflex import ForeflexError

BORN = """\
from foreflex_fw.own import Correlation

class Rule(Correlation):
    def setup(self):
        self.w[0] = 0.25
        self.extra = self.weights("extra", 2)
        self.extra[1] = -1.5

    def step(self, u, u0, du0):
        self.extra[0] += 0.001
        return u0
"""


def ticks(task, rule, minutes=0.5, **given):
    with foreflex.simulate("empty", seed=3) as robot:
        run = robot.start(robot.prepare(task, rule, seed=3, **given), minutes)
        return run.advance(60 * minutes + 1), run.close()


@pytest.mark.parametrize("action", [0, 1, 2])
def test_constant_takes_only_its_action(action):
    seen, _ = ticks("dock", "constant", 0.1, settings={"constant.action": action, "dock.once": 1})
    assert set(seen["action"]) == {action, 1}  # 1 shows while it is not deciding


def test_constant_refuses_an_action_that_the_task_lacks():
    with pytest.raises(ForeflexError, match="give 0 to 2"):
        ticks("dock", "constant", settings={"constant.action": 3})


def test_fixed_avoids_from_birth_and_at_zero_is_the_reflex():
    seen, result = ticks("avoid", "fixed", 1)
    assert not result.bumps_at_s
    assert seen["weight_range_1"][-1] == pytest.approx(5 * 0.35, abs=0.001)
    _, unweighted = ticks("avoid", "fixed", settings={"fixed.weight": 0})
    assert unweighted.bumps_at_s == ticks("avoid", "reflex")[1].bumps_at_s != []


@pytest.mark.parametrize("rule", ["braitenberg", "wall-following", "random", "constant"])
def test_every_rule_has_the_map_frozen_or_not_unless_it_is_switched_off(rule):
    hurried = {"dock.wander_min_s": 5, "dock.wander_max_s": 5}
    given = {"minutes": 3, "seed": 3, "arena": "empty", "freeze": True, "log": False}
    assert foreflex.run("dock", rule, settings=hurried, **given).places
    assert not foreflex.run("dock", rule, settings=hurried | {"places.enabled": 0}, **given).places


@pytest.mark.parametrize("freeze", [False, True])
def test_weights_written_in_setup_are_the_start_and_what_a_reset_returns_to(tmp_path, freeze):
    (rule := tmp_path / "born.py").write_text(BORN)
    with foreflex.simulate(rule=rule) as robot:
        setup = robot.prepare("avoid", rule, freeze=freeze)
        neuron, extra = setup.weights.blocks.values()
        assert (neuron[0], list(extra)) == (0.25, [0, -1.5])
        learned = robot.start(setup, 0.01).wait().weights
        assert (learned.blocks == setup.weights.blocks) == freeze
        assert robot.prepare("avoid", rule, weights=learned).weights.blocks == learned.blocks
        robot.load_weights(None)
        assert robot.weights().blocks == setup.weights.blocks


def test_evaluate_does_not_score_a_rule_that_the_weights_never_trained():
    weights = foreflex.run("dock", "sarsa", minutes=0.01, log=False).weights
    with pytest.raises(ForeflexError, match=r"the weights lack \S*seek\.q"):
        foreflex.evaluate("dock", "q", weights=weights, trials=1)
    assert foreflex.evaluate("dock", "sarsa", weights=weights, trials=1).attempts
