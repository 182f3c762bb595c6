"""The robots as they are sold: their bodies, their parts' models, and their drivers."""

import math
from contextlib import closing

import pytest
from msgspec.structs import replace

from benchmarks.planted import Builder, built, with_only
from foreflex.device.probe import Probe
from foreflex.device.selftest import selftest
from foreflex_base.errors import ForeflexError
from foreflex_fw.core.board import FULL_DUTY, RANGE_NOTHING
from foreflex_sim.arenas.arena import Arena, Box, Cylinder
from foreflex_sim.body import Body
from foreflex_sim.image import buildable
from foreflex_sim.profile import PROFILES, load_profile, profile_from
from tests.support.rigs import needs_micropython

ROOM = Arena((3, 3))


def drive(profile, pose, left, right, ticks, arena=ROOM):
    """The readings of each tick, and the last truth."""
    with closing(Body(arena, profile, 1, noise=False)) as body:
        body.place(pose)
        seen = []
        for _ in range(ticks):
            seen.append(dict(zip(body.sensing.names, body.sense(), strict=True)))
            body.advance(round(left * FULL_DUTY), round(right * FULL_DUTY))
        return seen, body.truth


@pytest.mark.parametrize("name", [path.stem for path in PROFILES.glob("*.toml")])
def test_each_profile_can_be_built_and_survives_a_log(name):
    profile = load_profile(name)
    assert profile.name == name and profile_from(profile.document(), name) == profile
    assert not profile.pins or buildable(profile)


@pytest.mark.parametrize(("duty", "wall_m"), [(0.5, 0.1465), (-0.5, 0.046)])
def test_the_xrp_meets_a_wall_with_its_long_nose_or_its_short_tail(duty, wall_m):
    start = 1.2, 0, math.pi * (duty < 0)
    seen, (x_m, _, _, touching, _) = drive(load_profile("xrp-kit"), start, duty, duty, 100)
    assert touching and 1.5 - x_m == pytest.approx(wall_m, abs=0.002)
    assert max(-math.copysign(1, duty) * tick["accel_ahead_m_s2"] for tick in seen) > 4000


@pytest.mark.parametrize(("gap_m", "touches"), [(0.16, True), (0.18, False)])
def test_its_front_corners_swing_wide(gap_m, touches):
    _, truth = drive(load_profile("xrp-kit"), (1.5 - gap_m, 0, math.pi / 2), 0.4, -0.4, 40)
    assert truth[3] == touches


def test_blocked_wheels_slip_at_full_duty_and_the_gyro_is_not_fooled():
    seen, _ = drive(load_profile("xrp-kit"), (1.3, 0, 0), 1, 0.9, 100)
    assert seen[-1]["encoder_left"] - seen[-11]["encoder_left"] > 20
    assert abs(seen[-1]["gyro_rad_s"]) < 100


@pytest.mark.parametrize(
    ("pose", "things", "range_mm"),
    [
        ((1, 0, 0), {}, 358),
        ((1, 0, math.radians(30)), {}, 390),
        ((1, 0, math.radians(45)), {}, RANGE_NOTHING),
        ((1.1, 1.1, math.radians(45)), {}, 420),  # a corner of the room
        ((0, 0, 0), {"cylinder": (Cylinder((0.5, 0.03), 0.03),)}, 330),
        ((0, 0, 0), {"box": (Box((0.8, 0), (0.6, 0.6), 45),)}, RANGE_NOTHING),  # its edge
    ],
)
def test_a_sonar_hears_square_walls_corners_and_posts_but_no_slant(pose, things, range_mm):
    seen, _ = drive(load_profile("xrp-kit"), pose, 0, 0, 2, replace(ROOM, **things))
    assert seen[-1]["range_centre_m"] == pytest.approx(range_mm, abs=12)


def test_a_servo_sweeps_to_and_fro():
    seen, _ = drive(load_profile("car"), (0, 0, 0), 0, 0, 45)
    stops = [name[6] for tick in seen for name in tick if name[:5] == "range" and tick[name] >= 0]
    assert "".join(stops) == "234321012"


@pytest.mark.parametrize(("name", "top_m_s"), [("3pi", 1.5), ("3pi-turtle", 0.4)])
@pytest.mark.parametrize("cells_v", [4.4, 6])
def test_the_3pi_has_pololus_top_speed_on_any_cells(name, top_m_s, cells_v):
    profile = load_profile(name)
    profile = replace(profile, battery=replace(profile.battery, nominal_v=cells_v))
    near_m, far_m = (drive(profile, (-1.4, 0, 0), 1, 1, ticks)[1][0] for ticks in (50, 75))
    assert (far_m - near_m) / 0.5 == pytest.approx(top_m_s, rel=0.12)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"base": "cat"}, "unknown base 'cat'"),
        ({"without": ["sonar"]}, "without: unknown kind 'sonar'"),
        ({"body": {"radius_m": 0.1}}, "remove radius_m"),
        ({"body": {"track_m": 0.2}}, "the wheels stand outside"),
        ({"body": {"axle_from_back_m": 0.2}}, "the axle is at the very front"),
        ({"part": [{"kind": "servo-sonar", "period_s": 0.06}]}, "make period_s 0.1 or more"),
        ({"part": [{"kind": "servo-sonar", "bearings_deg": [0, 30, 60]}]}, "from left to right"),
        ({"part": [{"kind": "servo-sonar", "servo": 28}]}, "share one PWM"),
        ({"part": [{"kind": "digital-floor", "floor": [6, 6, 7]}]}, "a pin of its own"),
    ],
)
def test_a_derived_profile_that_cannot_work_is_refused(keys, message):
    with pytest.raises(ForeflexError, match=message):
        profile_from({"base": "car"} | keys, "mine.toml")


@needs_micropython
@pytest.mark.parametrize(
    ("kind", "faults"),
    [
        ("servo-sonar", ["servo reversed"]),
        ("ir-bumpers", ["left bumper stuck"]),
        ("vl53l0x", ["left range dead"]),
    ],
)
def test_a_driver_works_on_its_pin_model_and_a_fault_is_named(kind, faults):
    with built(with_only(kind), faults) as (rig, robot):
        assert selftest(robot, Builder(rig, pulses=False)).faults == faults
        assert not rig.motor_pins_high_s


@needs_micropython
def test_the_xrps_sensors_read_true_and_its_sonar_comes_back_after_a_loose_wire():
    with built(load_profile("xrp-kit"), ["sonar dead"]) as (rig, robot):
        probe = Probe(robot)
        assert max(probe.look(0.2)["range_centre_m"]) < 0
        rig.faults.clear()
        rig.forced |= {"floor_1": 700, "accel_ahead_m_s2": -5000, "accel_left_m_s2": 2000}
        for range_mm in 20, 777, 1890, RANGE_NOTHING:
            rig.forced["range_centre_m"] = range_mm
            rig.advance(0.15)
            seen = probe.look(0.12)
            for name, raw in rig.forced.items():
                assert max(seen[name]) == pytest.approx(raw / 1000, abs=0.004), name


@needs_micropython
def test_the_3pis_sensors_read_true_and_take_turns_with_their_light():
    with built(load_profile("3pi")) as (rig, robot):
        floor = {f"floor_{at}": level for at, level in enumerate((0, 125, 500, 875, 1000))}
        rig.forced |= floor | {"bumper_right": 1, "gyro_rad_s": -2000, "battery_v": 5200}
        lit = set()
        for _ in range(400):
            rig.advance(0.0001)
            rig.mcu.catch_up()
            high = sum(machine.high for machine in rig.mcu.machines.values())
            lit.add((high >> 26 & 1, high >> 23 & 1))
        assert lit == {(0, 0), (1, 0), (0, 1)}
        seen = Probe(robot).look(0.2)
    for name, raw in rig.forced.items():
        assert seen[name][-1] == pytest.approx(raw / (1000 if abs(raw) > 1 else 1), abs=0.025)


def test_a_derived_profile_names_a_faulty_part_by_its_kind_alone(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text('base = "xrp-kit"\n[[part]]\nkind = "hc-sr04"\ntrigger = "2"')
    with pytest.raises(ForeflexError, match=r"mine.toml: part \(hc-sr04\): trigger: expected"):
        load_profile(path)
