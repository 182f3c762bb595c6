"""The self-test on the pin models. benchmarks/planted.py plants each fault alone."""

import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.planted import Builder, built, errors, odd_motors
from foreflex.control.simulation import simulate
from foreflex.device.calibration import matched_profile, write_profile
from foreflex.device.motor_fit import Step, fit_motor
from foreflex.device.owner import AtKeyboard, Owner
from foreflex.device.selftest import selftest
from foreflex_base.errors import ForeflexError
from foreflex_sim.profile import load_profile
from tests.support.rigs import connected, needs_micropython, press

PICO = load_profile("pico")


@needs_micropython
@pytest.mark.parametrize(
    "faults",
    [
        "motors swapped, bumpers swapped, receivers swapped, ranges swapped, button dead",
        "encoders swapped, left bumper reversed, left receiver dead, dock sensor dead",
        "left motor reversed, right encoder reversed, right bumper dead, centre range blind",
        "right motor dead, left encoder dead, beacon unheard, dock sensor stuck",
        # Each pair cancels out in the encoder counts, so only the builder's eye finds it.
        "motors swapped, encoders swapped, right motor reversed, right encoder reversed",
        "low battery, centre range dead, button stuck, left bumper stuck, right range blocked",
    ],
)
def test_each_fault_is_named_among_others(faults):
    with built(PICO, faults.split(", ")) as (rig, robot):
        checked = selftest(robot, Builder(rig))
        assert sorted(checked.faults) == sorted(faults.split(", "))
        assert not checked.stored and rig.parts.motor_pins_low


@needs_micropython
def test_a_sound_robot_keeps_its_constants_and_the_simulator_matches_them(tmp_path):
    profile = load_profile("xrp")
    motors = odd_motors(profile, 1)
    with built(profile, motors=motors) as (rig, robot):
        checked = selftest(robot, Builder(rig))
        assert {finding.verdict for finding in checked.findings} == {"ok"}
        assert max(errors(checked, profile, motors).values()) < 0.1
        assert len(rig.motor_pins_high_s) == 2 * 8  # the pressed button started no run
        rig.power_cycle()
        rig.advance(0.2)
        robot = connected(rig)
        log = robot.start(robot.prepare("avoid"), 0.002, log=tmp_path / "run.mcap").wait().log
        assert matched_profile(log) == matched_profile(robot)
    write_profile(matched_profile(log), tmp_path / "mine.toml")
    with pytest.raises(ForeflexError, match="already exists"):
        write_profile(profile, tmp_path / "mine.toml")

    duty = {"manual.duty_left": 0.8, "manual.duty_right": -0.8}
    with simulate("empty", tmp_path / "mine.toml") as twin:
        ticks = twin.start(twin.prepare("drive", "open-loop", settings=duty), 1).advance(2)
    for side, motor in zip(("left", "right"), motors, strict=True):
        volts = 0.8 * ticks["battery_v"][-1] - motor.dead_band_v
        real_m_s = volts * motor.rad_s_per_v * profile.body.wheel_diameter_m / 2
        assert abs(ticks[f"wheel_{side}_m_s"][-40:].mean()) == pytest.approx(real_m_s, rel=0.03)


@needs_micropython
def test_no_wheel_turns_without_a_yes_and_the_button_works_afterwards(monkeypatch):
    with built(PICO) as (rig, robot):
        for typed in "", "s\n" * 7 + "\ns\ns\nmaybe\n\n":
            monkeypatch.setattr("sys.stdin", io.StringIO(typed))
            assert selftest(robot, AtKeyboard()).findings[-1].text.endswith("not allowed to turn")
        assert rig.motor_pins_high_s == []
        press(rig)
        rig.advance(0.2)
        with pytest.raises(ForeflexError, match="stop it first"):
            selftest(robot)
        assert robot.status()["state"] == "running"


@needs_micropython
def test_with_nobody_watching_it_does_not_guess_between_motor_and_encoder():
    with built(PICO, ["left encoder reversed", "right motor dead"]) as (_, robot):
        faults = selftest(robot, Owner(wheels_may_turn=True)).faults
    assert faults == ["left motor or encoder reversed", "right motor or encoder dead"]


def test_answers_are_read_as_people_type_them(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("what?\n LB\r\nRight  Forwards\nYes\n\n"))
    owner = AtKeyboard()
    assert [owner.saw(), owner.saw()] == ["left backwards", "right forwards"]
    assert [owner.allows("spin") for _ in range(3)] == [True, False, False]


def steps_of(gain, dead_band_v, lag_s):
    times_s = np.arange(35) * 0.02
    travel = times_s - lag_s * (1 - np.exp(-times_s / lag_s))
    count_m = 0.00016
    return [
        Step(
            np.full(34, volts),
            np.diff(np.floor(gain * max(volts - dead_band_v, 0) * travel / count_m)) * count_m,
        )
        for volts in (1.7, 2.6, 3.6)
    ]


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.floats(0.08, 0.4), st.floats(0.2, 2.2), st.floats(0.03, 0.2))
def test_the_fit_recovers_a_motor(gain, dead_band_v, lag_s):
    fit = fit_motor(steps_of(gain, dead_band_v, lag_s), 0.02)
    found = fit.gain_m_s_per_v, fit.dead_band_v, fit.lag_s
    assert found == pytest.approx((gain, dead_band_v, lag_s), rel=0.1)


@pytest.mark.parametrize("dead_band_v", [3, 4])
def test_a_motor_that_barely_turns_gets_no_constants(dead_band_v):
    assert fit_motor(steps_of(0.1, dead_band_v, 0.05), 0.02) is None
