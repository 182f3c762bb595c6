"""Other robots than the shipped ones, what can befall them, and the arena's clock."""

import math
import random
from contextlib import closing

import pytest
from msgspec.structs import replace

import foreflex
from foreflex.study.jobs import Job, code, perform
from foreflex_fw.core.board import FULL_DUTY
from foreflex_sim.arenas.arena import Arena, Box, Change, Cylinder, Dock
from foreflex_sim.body import Body
from foreflex_sim.profile import load_profile
from foreflex_sim.serving.server import Server

PICO = load_profile("pico")
HALVED = Arena((2, 2), box=(Box((0, 0), (0.002, 2)),))
ROOM = Arena((2, 2), Dock((0, 0.85)))
GEARMOTORS = [(420, 0.3, 0.05), (200, 0.2, 0.05), (75, 0.33, 0.2), (420, 5, 0.02), (600, 0.2, 0.2)]


def with_motors(rpm, torque_nm, lag_s):
    motor = replace(PICO.motor, free_speed_rpm=rpm, stall_torque_nm=torque_nm, lag_s=lag_s)
    return replace(PICO, motor=motor, battery=replace(PICO.battery, resistance_ohm=0))


@pytest.mark.parametrize("figures", GEARMOTORS)
def test_strong_motors_at_their_roughest_leave_the_robot_level(figures):
    rng = random.Random(1)
    with closing(Body(HALVED, with_motors(*figures), 1)) as body:
        for _ in range(30):
            duties = rng.choices((-FULL_DUTY, 0, FULL_DUTY), (1, 1, 2), k=2)
            for _ in range(25):
                body.advance(*duties)
                assert body.world.attitude()[1] > math.cos(math.radians(5))


@pytest.mark.parametrize("figures", GEARMOTORS)
def test_a_strong_motor_keeps_its_lag_and_its_torque(figures):
    profile = with_motors(*figures)
    motor = profile.motor
    free_rad_s = (4.8 / 2 - motor.dead_band_v) * motor.rad_s_per_v
    with closing(Body(Arena((1, 1)), profile, 1, noise=False)) as body:
        body.place((0.2, 0, 0))
        shares = []
        for _ in range(500):
            body.advance(FULL_DUTY // 2, FULL_DUTY // 2)
            shares.append(body.motors.states[0][1] / free_rad_s)
    assert shares[4] == pytest.approx(-math.expm1(-0.1 / motor.lag_s), abs=0.05)
    grip_nm = 0.9 * 0.2 * 9.81 / 2 * 0.016  # against the wall, the tyres slip
    assert shares[-1] == pytest.approx(1 - grip_nm / motor.nm_per_rad_s / free_rad_s, abs=0.15)


def test_a_fast_robot_does_not_jump_a_thin_wall():
    racer = replace(with_motors(2000, 0.2, 0.05), body=replace(PICO.body, wheel_diameter_m=0.04))
    for x_m in -0.9, -0.88, -0.86:
        with closing(Body(HALVED, racer, 1, noise=False)) as body:
            body.place((x_m, 0, 0))
            for _ in range(50):
                body.advance(FULL_DUTY, FULL_DUTY)
                assert body.world.attitude()[0][0] < 0


def throw(body, at_m, quaternion):
    body.world.engine.call("resetBasePositionAndOrientation", body.world.robot, at_m, quaternion)


@pytest.mark.parametrize(
    ("at_m", "quaternion", "ended"),
    [((0, 0, 0.02), (1, 0, 0, 0), "tipped over"), ((3, 0, 0.016), (0, 0, 0, 1), "left the arena")],
)
def test_a_mishap_ends_the_run_and_is_named(tmp_path, at_m, quaternion, ended):
    def attend(run):
        run.advance(1)
        throw(run.robot.simulator.body, at_m, quaternion)

    with pytest.raises(foreflex.RunFailed, match=f"after 1.02 s: it {ended}; give") as failure:
        foreflex.run("avoid", arena=ROOM, attend=attend, log=tmp_path / "a.mcap")
    assert failure.value.result.ended == ended
    assert foreflex.load_log(tmp_path / "a.mcap").result.ended == ended


def test_a_mishap_ends_a_virtual_robot():
    class Unplugged:
        def read(self, wait_s):
            return b""

    with foreflex.simulate(ROOM) as robot:
        throw(robot.simulator.body, (0, 0, 0.02), (1, 0, 0, 0))
        with pytest.raises(foreflex.ForeflexError, match="tipped over"):
            Server(robot.simulator, Unplugged()).step()


def searches(*changes):
    arena = replace(ROOM, change=changes)
    settings = {"dock.give_up_s": 20}
    return foreflex.evaluate("dock", "braitenberg", trials=4, arena=arena, settings=settings)


def test_the_arenas_clock_starts_anew_in_each_trial():
    unchanged = searches()
    assert unchanged.robot_s > 22
    assert searches(Change(22, swap_receivers=True)).attempts == unchanged.attempts


def test_rewinding_undoes_each_kind_of_change_but_those_at_zero():
    later = Change(0.1, (0.5, 0), (), (Cylinder((0.3, 0), 0.1),), 0.5, 0.5, True, "bumper_left")
    arena = replace(ROOM, change=(Change(0, swap_receivers=True, motor_left=0.8), later))

    def state():
        (receivers,) = (s for s in body.sensing.sensors if hasattr(s, "bearings_rad"))
        parts = list(body.motors.gains), list(receivers.bearings_rad), dict(body.sensing.stuck)
        return body.layout, body.scene.arena.dock, parts

    with closing(Body(arena, PICO, 1)) as body:
        lives = []
        for _ in range(3):
            body.place((-0.5, 0, 0))
            lives.append([(body.sense(), body.advance(0, 0), state())[2] for _ in range(8)])
            body.rewind()
    assert lives[0] == lives[1] == lives[2] and lives[0][4] != lives[0][5]


@pytest.mark.parametrize(("at_s", "docked"), [(29, 0), (31, 1)])
def test_a_studys_trials_are_in_the_world_that_the_life_ended_in(at_s, docked):
    arena = replace(ROOM, change=(Change(at_s, swap_receivers=True),))
    job = Job(
        task="dock",
        rule="braitenberg",
        seed=1,
        minutes=0.5,
        arena=arena,
        profile=PICO,
        settings={"dock.give_up_s": 20},
        trials=3,
    )
    assert perform(job, code(), False).trials.docked_within(20) == docked
