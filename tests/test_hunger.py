"""Predicting the way home, and the reserve that is kept for it."""

from array import array
from types import SimpleNamespace

import numpy as np
import pytest

import foreflex
from foreflex_fw.behaviours.hunger import PLATEAU_S, Hunger
from foreflex_fw.behaviours.way_home import BLOCK, SECOND, WayHome
from tests.support.oracles import context


def test_it_learns_the_seconds_left_from_each_state():
    """Each search hears nothing for 20 s, and then a loud beacon for 2 s."""
    beacon, ticks = array("i", [0, 0]), 0
    way_home = WayHome(context(battery__td_rate=0.1), beacon)

    def second(count, searching):
        nonlocal ticks
        beacon[0] = beacon[1] = count
        ticks += 50
        assert way_home.follow(ticks, searching)
        return way_home.expected / SECOND

    for _ in range(80):
        for _ in range(15):
            second(0, False)
        predicted = [second(count, True) for count in [0] * 20 + [8] * 2]
    assert np.mean(predicted[:20]) == pytest.approx(12, abs=3)
    assert np.mean(predicted[20:]) == pytest.approx(1, abs=1)


def foraged(minutes, weights=None, **battery):
    settings = {f"battery.{name}": value for name, value in (battery | {"charge_s": 1}).items()}
    with foreflex.simulate("empty") as robot:
        run = robot.start(robot.prepare("forage", settings=settings, weights=weights), minutes)
        ticks = run.advance(60 * minutes + 1)
        return run.wait(), ticks, np.flatnonzero(np.diff(ticks["mode"], prepend=0) == 1)


def test_short_ways_home_shrink_the_reserve_and_it_leaves_at_that_reserve():
    result, ticks, changes = foraged(5, life_s=60, td_rate=0.3)
    left = changes[ticks["mode"][changes] == 1]
    hungry = ticks["charge"] < np.roll(ticks["reserve"], 1)
    assert all(hungry[left]) and not any(hungry[ticks["mode"] == 0][1:])
    assert ticks["reserve"][0] > 0.75 and np.median(ticks["reserve"][-3000:]) < 0.6
    assert not result.flat_batteries


def test_a_fixed_share_holds_and_keeps_what_was_learned():
    learned = foraged(0.3, life_s=10)[0].weights
    assert any(learned.blocks[BLOCK])
    for weights in None, learned:
        result, ticks, changes = foraged(0.1, weights, life_s=10, hungry=0.6)
        assert ticks["charge"][changes[0]] == pytest.approx(0.6, abs=0.003)
        assert (BLOCK in result.weights.blocks) == bool(weights)


@pytest.mark.parametrize("robot", ["pico", "xrp"])
def test_by_voltage_it_runs_down_charges_and_leaves_again(robot):
    settings = {"battery.source": "voltage", "battery.life_s": 60, "battery.charge_s": 5}
    with foreflex.simulate("empty", robot) as simulated:
        run = simulated.start(simulated.prepare("forage", "braitenberg", settings=settings), 2)
        ticks = run.advance(121)
        assert run.wait().ended == "finished"
        after = simulated.start(simulated.prepare("avoid", settings=settings), 0.01).advance(1)
    leaving = np.flatnonzero(np.diff(ticks["mode"]) == -2)
    assert len(leaving) >= 2 and all(ticks["battery_v"][leaving] > 5.6)
    assert ticks["battery_v"][ticks["mode"] == 1].min() < 5.3
    assert after["battery_v"].max() <= 4.8


def test_it_leaves_a_dock_that_has_stopped_raising_the_voltage():
    parts = context()
    parts.settings.values["battery.source"] = "voltage"
    senses = SimpleNamespace(battery_mv=[5300], beacon=[0, 0])
    hunger = Hunger(parts, senses, [0])
    for _ in range(2000):
        hunger.drain()
    for tick in range(40_000):  # a slow charger
        senses.battery_mv[0] = 5300 + tick // 1000
        assert not hunger.charge()
    assert sum(hunger.charge() for _ in range(50 * PLATEAU_S)) == 1
