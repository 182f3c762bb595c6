"""The committed plans match the profiles, and their circuits and meshes are sound."""

import re
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from foreflex_base.errors import ForeflexError
from foreflex_base.files import read_toml
from foreflex_sim.modelling.wires import place
from foreflex_sim.profile import load_profile, profile_from
from hardware.plans import circuits, mesh, wiring
from hardware.plans.__main__ import HARDWARE, main
from hardware.plans.kits import KITS
from hardware.plans.layout import Layout

ROBOTS = ("pico", "xrp")
BUILDS = (*ROBOTS, "dock")
STALE = "stale: run `python -m hardware.plans`"


def page_and_sheets(name):
    return wiring.dock_page() if name == "dock" else wiring.robot_page(load_profile(name))


def net(sheets, end):
    """Every pin that wires alone join to this one."""
    wires = [{wire.start, wire.end} for wires in sheets.values() for wire in wires]
    found = {end}
    while more := {pin for wire in wires if wire & found for pin in wire} - found:
        found |= more
    return found


@pytest.mark.parametrize("name", BUILDS)
def test_wiring_is_current(name):
    page, sheets = page_and_sheets(name)
    assert (HARDWARE / name / "wiring.md").read_text("utf-8") == page, f"{STALE} --only wiring"
    diagrams = {path.stem: path for path in (HARDWARE / name / "wiring").iterdir()}
    assert diagrams.keys() == sheets.keys()
    for sheet, wires in sheets.items():
        assert diagrams[sheet].read_text("utf-8").endswith(wiring.seal(wires)), STALE


def test_a_moved_pin_moves_its_wire():
    pico = load_profile("pico")
    page, sheets = wiring.robot_page(pico.with_keys("push-button", button=22))
    assert "| 22 | button | GP22 (pin 29) |" in page
    assert ("Pico", "GP22 (pin 29)") in net(sheets, ("Button", "one leg"))
    assert wiring.seal(sheets["switches"]) != wiring.seal(page_and_sheets("pico")[1]["switches"])


@pytest.mark.parametrize(("gpio", "pin"), [(0, 1), (2, 4), (15, 20), (16, 21), (22, 29), (28, 34)])
def test_pico_pin_numbers(gpio, pin):
    assert place("pico", gpio) == f"GP{gpio} (pin {pin})"


@pytest.mark.parametrize("name", BUILDS)
def test_no_two_controller_pins_are_joined(name):
    sheets = page_and_sheets(name)[1]
    ends = {end for wires in sheets.values() for wire in wires for end in (wire.start, wire.end)}
    own = {end for end in ends if end[0] in ("Pico", "XRP header")}
    assert len(own) >= 3
    for end in own:
        assert net(sheets, end) & own == {end}


def test_battery_voltage_never_reaches_the_pico_or_a_sensor():
    sheets = page_and_sheets("pico")[1]
    fed = {part for part, _ in net(sheets, ("Power switch", "VOUT"))}
    assert fed == {"Power switch", "DRV8833", "C1 220 uF", "Regulator", "R1 10 kohm"}
    on_vsys = {("Pico", "VSYS (pin 39)"), ("D1 1N5817", "cathode (band)"), ("HC-05", "VCC")}
    assert net(sheets, ("Pico", "VSYS (pin 39)")) == on_vsys
    assert {("Pico", "GND"), ("R3 4.7 kohm", "b")} <= net(sheets, ("Battery", "-"))
    assert ("R3 4.7 kohm", "a") in net(sheets, ("DRV8833", "SLP"))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"battery_divider": 1.9}, "use 2 or more"),
        ({"charger": 21}, "no circuit for charger"),
        ({"controller": "rp2040"}, "use pico or xrp"),
    ],
)
def test_pins_that_the_plans_cannot_serve_are_refused(change, message):
    document = read_toml(Path(__file__).with_name("samples") / "profile.toml")
    document["pins"] |= change
    with pytest.raises(ForeflexError, match=message):
        circuits.robot_sheets(profile_from(document, "mine"))


def test_own_plans_never_replace_a_folder(tmp_path):
    result = CliRunner().invoke(main, ["--robot", "pico", "--out", str(tmp_path)])
    assert result.exit_code != 0
    assert "new folder" in result.output
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("name", BUILDS)
def test_totals_add_up(name):
    text = (HARDWARE / name / "README.md").read_text("utf-8")
    running, totals = 0, 0
    for bold, usd in re.findall(r"\| (\*\*)?(\d+)\** \|$", text, re.MULTILINE):
        if bold:
            assert int(usd) == running
            totals += 1
        else:
            running += int(usd)
    assert totals


@pytest.mark.parametrize("name", BUILDS)
def test_stl_files_print(name):
    paths = sorted((HARDWARE / name / "stl").iterdir())
    assert len(paths) == (3 if name == "dock" else 7)
    for path in paths:
        triangles, stamp = mesh.read_stl(path)
        assert list(mesh.print_faults(triangles)) == [], path
        if name in ROBOTS:
            assert stamp == Layout(load_profile(name), KITS[name]).stamp, STALE


def test_unprintable_meshes_are_named():
    sound, _ = mesh.read_stl(HARDWARE / "pico" / "stl" / "deck.stl")
    on_its_posts = mesh.on_bed(sound * np.float32([1, -1, -1]))
    assert "is not watertight" in mesh.print_faults(sound[1:])
    assert "is inside out" in mesh.print_faults(sound[:, ::-1])
    assert "is larger than 200 mm" in mesh.print_faults(sound * 3)
    assert "overhangs by more than 45 degrees" in mesh.print_faults(on_its_posts)
    assert "barely touches the bed" in mesh.print_faults(sound + 1)
