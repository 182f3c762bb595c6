"""A robot is a list of parts: in any number, in any order, or absent."""

import json
import re
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

import foreflex
from benchmarks.planted import Builder, built
from foreflex.device.selftest import selftest
from foreflex_base.errors import ForeflexError
from foreflex_build.source import FIRMWARE
from foreflex_fw.core.context import Context
from foreflex_fw.core.layout import AHEAD, BEHIND, LEFT, RIGHT, Layout, sectors
from foreflex_fw.core.senses import Senses
from foreflex_sim.arenas.arena import Arena, Change
from foreflex_sim.body import Body
from foreflex_sim.image import layout_text, robot_image
from foreflex_sim.modelling import Reading
from foreflex_sim.modelling.kinds import kind_names
from foreflex_sim.profile import PROFILES, load_profile, profile_from
from tests.support.rigs import needs_micropython

PICO = load_profile("pico")
LONG = (PROFILES / "pico.toml").read_text("utf-8")
SAMPLES = Path(__file__).with_name("samples")
SHORT = (SAMPLES / "profile.toml").read_text("utf-8")
MIRRORED = {"learn.wiring": "mirrored"}


def fan(*bearings_deg):
    return PICO.with_keys("vl53l4cd", bearings_deg=bearings_deg)


def senses_of(readings):
    text = layout_text(reading.row() for reading in readings)
    return Senses(Context({}, 0), Layout(lambda: iter(text.splitlines())))


def loaded(tmp_path, text):
    (tmp_path / "mine.toml").write_text(text, "utf-8")
    return load_profile(tmp_path / "mine.toml")


def test_each_kind_is_a_driver_and_a_model():
    drivers = sorted(path.stem.replace("_", "-") for path in FIRMWARE.glob("parts/[!_]*.py"))
    assert drivers == kind_names()


def test_the_short_form_stands_for_the_usual_parts(tmp_path):
    assert loaded(tmp_path, SHORT).part == PICO.part
    bare = loaded(tmp_path, re.sub(r"(?m)^(encoder_\w+|bumpers|counts_per_turn) = .*", "", SHORT))
    assert bare.part == PICO.without("encoders", "bumpers").part


@pytest.mark.parametrize(
    ("text", "old", "new", "said"),
    [
        (SHORT, "[40, 0, -40]", "[]", "ranges bearings_deg: expected a list of length >= 1"),
        (SHORT, "[40, 0, -40]", str([0] * 9), "ranges bearings_deg: .* length <= 8"),
        (SHORT, "button =", "buton =", "pins: unknown key 'buton'; did you mean 'button'"),
        (SHORT, "button = 20", "", "pins: button is missing"),
        (LONG, '"bumpers"', '"bumper"', "part #4: unknown kind 'bumper'; did you mean 'bumpers'"),
        (LONG, "[[part]]", "[[parts]]", "it lists no parts"),
        (LONG, 'kind = "bumpers"', "", "part #4: kind is missing"),
        (LONG, "button =", "buton =", r"part #8 \(push-button\): unknown key 'buton'"),
        (LONG, "counts_per_turn = 617.4", "", "motor: counts_per_turn is missing"),
        (LONG, "button = 20", '[[part]]\nkind = "bumpers"', "2 readings are named bumper_left"),
        (LONG, "[pins]", "[ranges]\nbearings_deg = [0]\n[pins]", "pins: motor_left is missing"),
    ],
    ids=lambda value: value[:16],
)
def test_bad_profiles_are_refused_by_place(tmp_path, text, old, new, said):
    with pytest.raises(ForeflexError, match=f"mine.toml: {said}"):
        loaded(tmp_path, text.replace(old, new))


@pytest.mark.parametrize(
    ("profile", "said"),
    [
        (fan(30, -30), "range_xshut lists 3 and bearings_deg 2"),
        (PICO.with_keys("bumpers", bumpers=None), "bumpers is missing"),
        (PICO.without("h-bridge"), "0 motor drivers"),
    ],
)
def test_what_can_be_simulated_but_not_built_is_not_flashed(profile, said):
    Body(Arena((2, 2)), profile, 1).close()
    with pytest.raises(ForeflexError, match=said):
        robot_image(profile)


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(-180, 180), st.integers(0, 2000)), min_size=1, max_size=8))
def test_each_sector_holds_its_nearest_sensor(sensors):
    bearings_deg, ranges_mm = zip(*sensors, strict=True)
    senses = senses_of(fan(*bearings_deg).readings("ranges"))
    for at, range_mm in enumerate(ranges_mm):
        senses.readings[at] = range_mm
    senses.step()
    facing = sectors(list(bearings_deg))
    assert list(senses.nearness) == [max(0, (180 - mm << 14) // 180) for mm in ranges_mm]
    for sector in LEFT, AHEAD, RIGHT:
        inside = [at for at, each in enumerate(facing) if each == sector]
        assert senses.held_mm[sector] == min((ranges_mm[at] for at in inside), default=2000)
        assert senses.near[sector] == max((senses.nearness[at] for at in inside), default=0)
    assert sectors([-bearing for bearing in bearings_deg]) == [
        {LEFT: RIGHT, RIGHT: LEFT}.get(sector, sector) for sector in facing
    ]


def test_sectors_and_what_suits_the_map():
    assert sectors([10, -10]) == [LEFT, RIGHT]
    assert sectors([-50, 15, 180, -15, 50]) == [RIGHT, AHEAD, BEHIND, AHEAD, LEFT]
    robots = PICO, fan(-40, 0, 40), fan(40, 0, -20), fan(0), PICO.without("encoders")
    assert [senses_of(robot.readings()).suits_map for robot in robots] == [True] * 2 + [False] * 3


def test_a_reading_with_no_news_is_held_and_goes_stale():
    senses = senses_of([Reading("gyro_z", "gyro", no_news=-9999)])
    ages = []
    for senses.readings[0] in -1, -9999, -9999:
        ages.append(senses.step())
    assert ages == [0, 1, 2] and list(senses.scaled("gyro")[0]) == [-1]


def test_any_contacts_make_a_left_and_a_right_bumper():
    senses = senses_of(
        Reading(f"whisker_{at}", "contact", mount={"bearing_deg": bearing_deg})
        for at, bearing_deg in enumerate((-30, 0, 30, 180))
    )
    felt = []
    for at in range(4):
        senses.readings[at], senses.readings[at - 1] = 1, 0
        senses.step()
        felt.append(list(senses.bumpers))
    assert felt == [[0, 1], [1, 1], [1, 0], [0, 0]]


def test_the_order_of_sensors_and_parts_makes_no_difference():
    def life(robot):
        with foreflex.simulate("open", robot, noise=False) as simulated:
            run = simulated.start(simulated.prepare("avoid", settings=MIRRORED), 0.4)
            ticks = run.advance(30)
            return run.wait().weights_crc32, ticks["range_left_m"].tolist(), ticks["reflex"].any()

    usual = life(PICO)
    assert usual[2] and usual == life(fan(-40, 0, 40)) == life(replace(PICO, part=PICO.part[::-1]))


def test_range_order_exchanges_the_wires():
    def sensed(*changes):
        with closing(Body(Arena((1, 1), change=changes), PICO, 1, noise=False)) as body:
            body.place((0.1, 0.2, 0))
            body.sense(), body.advance(0, 0)
            return body.sense()[2:5]

    left, centre, right = sensed()
    assert len({left, centre, right}) == 3
    assert sensed(Change(0, range_order=(1, 2, 0))) == [centre, right, left]
    with pytest.raises(ForeflexError, match=r"change #1 range_order: .* give \[0, 1, 2\] in any"):
        sensed(Change(0, range_order=(0, 0, 1)))


@pytest.mark.parametrize(
    "robot",
    [fan(0), fan(*range(-70, 71, 20)), PICO.without("encoders", "battery-divider", "push-button")],
    ids=["one", "eight", "bare"],
)
def test_other_robots_learn_and_replay(robot, tmp_path):
    result = foreflex.run("avoid", robot=robot, minutes=0.5, log=tmp_path / "a.mcap")
    assert result.ended == "finished" and result.distance_m > 3
    assert any(np.any(block) for block in result.weights.blocks.values())
    log = foreflex.load_log(result.log)
    assert [s.name for s in log.setup.readings()] == [r.name for r in robot.readings()]
    assert ("odometry_x_m" in log.columns) == bool(robot.readings("wheel_speed"))
    assert foreflex.replay(result.log).identical


def test_an_old_log_is_told_its_readings():
    setup = foreflex.load_log(SAMPLES / "log-format-1.mcap").setup
    assert [(s.name, s.sense) for s in setup.readings()] == [
        (r.name, r.sense) for r in PICO.readings()
    ]


def test_a_robot_that_lacks_a_sense_is_told_what_would_give_it():
    said = "avoid needs the sense ranges, .* kind .*vl53l4cd.* it can do: dock, forage"
    with pytest.raises(ForeflexError, match=said):
        foreflex.run("avoid", robot=PICO.without("vl53l4cd"), log=False)
    for absent in "vl53l4cd", "encoders":
        assert foreflex.run("dock", robot=PICO.without(absent), minutes=0.05, log=False).distance_m


@needs_micropython
def test_a_bare_robot_with_five_sensors_boots_and_tests_itself():
    robot = PICO.without("encoders", "bumpers", "beacon-receivers").with_keys(
        "vl53l4cd", bearings_deg=(0, 60, -30, 30, -60), range_xshut=(2, 3, 8, 9, 10)
    )
    with built(robot) as (rig, link):
        assert not (rig.flash / "lib/foreflex_fw/parts/encoders.mpy").exists()
        assert b"quadrature" not in (rig.flash / "lib/foreflex_fw/boards/realtime.mpy").read_bytes()
        assert link.start(link.prepare("avoid"), 3 / 60).wait().ended == "finished"
        rig.break_("right motor reversed")
        assert selftest(link, Builder(rig)).faults == ["right motor reversed"]
        rig.break_("3 range dead")
        assert selftest(link, Builder(rig)).faults == ["3 range dead"]


@pytest.mark.parametrize("name", sorted(path.stem for path in PROFILES.glob("*.toml")))
def test_a_profile_that_a_board_stored_is_flashed_again_to_the_byte(name):
    document = load_profile(name).document()
    assert json.dumps(profile_from(document, name).document()) == json.dumps(document)
