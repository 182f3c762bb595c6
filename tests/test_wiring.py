"""A profile's [pins] table: what it refuses, and in what words."""

import re
from pathlib import Path

import pytest
from msgspec.structs import replace

from foreflex_base.errors import ForeflexError
from foreflex_sim.image import robot_config
from foreflex_sim.profile import PROFILES, load_profile

SHORT = Path(__file__).with_name("samples") / "profile.toml"  # `pico`, in the short form


def rewired(tmp_path, robot, key, value):
    text = (SHORT if robot == "pico" else PROFILES / f"{robot}.toml").read_text()
    line = "" if value is None else f"{key} = {value}\n"
    text, replaced = re.subn(rf"(?m)^{key} = .*\n", line, text)
    path = tmp_path / "mine.toml"
    path.write_text(re.sub(r"(?m)^\[pins\].*\n", f"[pins]\n{line * (not replaced)}", text))
    return load_profile(path)


@pytest.mark.parametrize(
    ("robot", "key", "value", "words"),
    [
        ("pico", "button", 12, "motor_left forward and button are both on GPIO 12"),
        ("pico", "bumpers", [16, 16], "bumpers left and bumpers right are both on GPIO 16"),
        ("pico", "button", 30, "button is on GPIO 30; choose from 0 to 29"),
        ("pico", "button", -1, "button is on GPIO -1; choose from 0 to 29"),
        ("pico", "led", 25, "led is on GPIO 25, which serves the board's"),
        ("pico", "battery", 21, "cannot measure volts; choose from 26, 27, 28"),
        ("pico", "motor_right", [28, 15], "motor_left forward and motor_right forward share"),
        ("pico", "encoder_left", [2, 21], "encoder_left is on GPIO 2 and 21"),
        ("pico", "i2c", [5, 4], "i2c cannot use SDA 5 with SCL 4"),
        ("pico", "i2c", [22, 5], "i2c cannot use SDA 22 with SCL 5"),
        ("pico", "uart", [0, 21], "uart cannot use TX 0 with RX 21"),
        ("pico", "led_kind", '"neopixel"', "led is missing"),
        ("pico", "controller", '"pcio"', "did you mean 'pico'"),
        ("xrp", "button", 27, "radio"),
        ("xrp", "beacon", [38, 39], "beacon left is on GPIO 38, beyond the PIO's reach"),
    ],
)
def test_bad_wiring_is_refused_by_name(tmp_path, robot, key, value, words):
    with pytest.raises(ForeflexError, match=f"mine.toml: pins: .*{re.escape(words)}"):
        rewired(tmp_path, robot, key, value)


def test_dock_parts_are_optional(tmp_path):
    for key, sense in ("beacon", "beacon"), ("floor", "dock"):
        profile = rewired(tmp_path, "pico", key, None)
        assert profile.readings(sense) and not profile.as_built().readings(sense)


def test_a_profile_fits_only_its_own_boards():
    pico, xrp = (load_profile(name).pins.family for name in ("pico", "xrp"))
    assert pico.fits("Raspberry Pi Pico with RP2040")
    assert pico.fits("Raspberry Pi Pico 2 W with RP2350")
    assert not pico.fits("SparkFun XRP Controller with RP2350")
    assert xrp.fits("SparkFun XRP Controller with RP2350")
    assert not xrp.fits("SparkFun XRP Controller (Beta) with RP2040")


def test_a_battery_too_strong_for_its_divider_is_not_flashed():
    pico = load_profile("pico")
    with pytest.raises(ForeflexError, match=r"3\.6 V on the battery pin"):
        robot_config(replace(pico, battery=replace(pico.battery, nominal_v=6.0)))
