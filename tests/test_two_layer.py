"""Closed-loop learning in a two-layer network, in the lab and on the robot."""

from pathlib import Path

import pytest

import foreflex


@pytest.mark.parametrize("seed", [1, 7])
def test_ico_wins_where_the_bend_is_linear_and_the_network_where_it_is_not(seed):
    late = foreflex.lab("two-layer", {"seed": seed}).numbers["late_error"]
    summed, multiplied = late["sum"], late["product"]
    assert summed["ico"] < summed["reflex"] / 50 < summed["network"] < summed["reflex"] / 3
    assert multiplied["network"] < multiplied["reflex"] / 2 < multiplied["ico"]


def test_with_no_learning_all_three_are_the_reflex():
    errors = foreflex.lab("two-layer", {"ico_rate": 0, "network_rate": 0, "bends": 20}).numbers
    for by_rule in errors["rms_error"].values():
        assert by_rule["ico"] == by_rule["network"] == by_rule["reflex"]


def test_the_example_learns_to_follow_a_line():
    rule = Path(__file__).parents[1] / "examples/two_layer.py"
    first, *_, last = foreflex.run("line", rule, arena="oval", minutes=0.55, log=False).laps
    assert first.reflex_events > 3 and last.reflex_events == 0
    assert last.rms_error_m < 0.006 and not last.lost
