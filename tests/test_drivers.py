"""The real drivers under real MicroPython, against the pin-level models of the parts."""

import pytest
from msgspec.structs import replace

from foreflex_fw.core import board
from foreflex_sim.image import dock_image
from foreflex_sim.pins.parts import wiring_faults
from foreflex_sim.pins.rig import Rig
from foreflex_sim.profile import load_profile
from foreflex_sim.wiring import DOCK_BEACON_PIN
from tests.support.readings import PLACE
from tests.support.rigs import ROBOTS, Repl, flashed, needs_micropython

pytestmark = needs_micropython

SET_UP = """
import time
from foreflex_fw.boards.realtime import fitted_board
from foreflex_fw.portable import zeros
board = fitted_board()
readings = zeros(board.layout.count)

def ticks(count, left=0, right=0):
    rows = []
    due = time.ticks_us()
    for _ in range(count):
        board.read(readings)
        board.drive(left, right)
        rows.append(list(readings))
        while board.tend():
            time.sleep_ms(1)
        due = time.ticks_add(due, 20_000)
        time.sleep_us(time.ticks_diff(due, time.ticks_us()))
    board.halt()
    return rows
"""
RANGES = slice(PLACE["range_left_m"], PLACE["range_right_m"] + 1)


def range_sensors(rig):
    return rig.mcu.i2c_devices[rig.profile.signals()["i2c SDA"]]


def started(rig):
    repl = Repl(rig)
    repl.run(SET_UP)
    return repl


def settled(repl):
    """The latest news from each part, a few ticks on."""
    rows = repl.value("ticks(10)")[4:]
    return [
        next((value for value in reversed(column) if value != -1), -1)
        for column in zip(*rows, strict=True)
    ]


@pytest.fixture(scope="module", params=ROBOTS)
def shared(request, tmp_path_factory):
    with flashed(
        request.param, tmp_path_factory.mktemp("rig"), linked=False, without=["main.py"]
    ) as rig:
        yield started(rig)


@pytest.fixture
def repl(shared):
    shared.rig.forced.clear()
    shared.rig.faults.clear()
    return shared


@pytest.mark.parametrize("duties", [(8000, -4000), (-board.FULL_DUTY, board.FULL_DUTY), (0, 1)])
def test_duty_reaches_the_motors_and_the_encoders_count_it(repl, duties):
    rig = repl.rig
    rig.advance(0.8)
    before, counts = settled(repl), list(rig.plant.readings.values())
    repl.run(f"board.drive{duties}")
    assert rig.parts.duties == pytest.approx([d / board.FULL_DUTY for d in duties], abs=1e-4)
    assert {pwm.hz for pwm in rig.mcu.gpio.slices if pwm.running} == {20_000}
    repl.value(f"ticks(10, *{duties})")
    assert rig.parts.motor_pins_low
    rig.advance(0.8)
    after = repl.value("ticks(1)")[0]  # the very first read is fresh
    for side, duty in enumerate(duties):
        turned = list(rig.plant.readings.values())[side] - counts[side]
        assert (after[side] - before[side] - turned) % 2**16 == 0
        assert (turned != 0) == (abs(duty) > 1)


@pytest.mark.parametrize(
    ("place", "value"),
    [
        (PLACE["bumper_left"], 1),
        (PLACE["bumper_right"], 1),
        (PLACE["button"], 1),
        (PLACE["on_dock"], 1),
        (PLACE["beacon_left"], 3),
        (PLACE["beacon_right"], 8),
        (PLACE["range_left_m"], 300),
        (PLACE["range_centre_m"], 0),
        (PLACE["range_right_m"], board.RANGE_INVALID),
    ],
)
def test_each_sensor_arrives_in_its_own_place_and_goes_again(repl, place, value):
    quiet = settled(repl)
    assert quiet[2:10] == [board.RANGE_NOTHING] * 3 + [0] * 5
    repl.rig.forced[list(PLACE)[place]] = value
    assert settled(repl)[2:] == [*quiet[2:place], value, *quiet[place + 1 :]]


@pytest.mark.parametrize("millivolts", [3600, 5900])
def test_battery_voltage(repl, millivolts):
    repl.rig.forced["battery_v"] = millivolts
    assert settled(repl)[PLACE["battery_v"]] == pytest.approx(millivolts, abs=5)


def test_too_many_bursts_are_clamped(repl):
    repl.rig.forced["beacon_left"] = 12
    assert settled(repl)[PLACE["beacon_left"]] == board.BEACON_MAX


def test_each_range_sensor_reports_in_every_second_tick_and_the_bus_work_is_spread(repl):
    settled(repl)
    before = repl.rig.mcu.i2c.bytes_crossed
    rows = [row[RANGES] for row in repl.value("ticks(40)")]
    assert repl.rig.mcu.i2c.bytes_crossed - before <= 40 * 35
    assert all(sum(value != -1 for value in row) <= 2 for row in rows)
    assert all(sum(value != -1 for value in column) >= 19 for column in zip(*rows, strict=True))
    for sensor in range_sensors(repl.rig):
        assert sensor.budget_us == pytest.approx(35_000, rel=0.01)


def test_a_sensor_that_falls_silent_has_no_news_and_the_others_go_on(repl):
    repl.rig.break_("centre range dead")
    assert settled(repl)[RANGES] == [board.RANGE_NOTHING, -1, board.RANGE_NOTHING]
    repl.rig.faults.clear()
    assert settled(repl)[RANGES] == [board.RANGE_NOTHING] * 3


def test_a_stuck_bus_gives_no_news_and_is_tried_again(repl):
    repl.rig.mcu.i2c.sticks = lambda: True
    assert settled(repl)[RANGES] == [-1] * 3
    repl.rig.mcu.i2c.sticks = bool
    assert settled(repl)[RANGES] == [board.RANGE_NOTHING] * 3


def test_every_planted_fault_shows_in_the_readings(tmp_path):
    with flashed("pico", tmp_path, linked=False, without=["main.py"]) as rig:
        repl = started(rig)
        rig.forced.update(range_left_m=100, range_centre_m=200, range_right_m=300)
        rig.forced.update(beacon_left=2, beacon_right=5, on_dock=1, button=1)

        def symptoms():
            rig.forced.update({"bumper_left": 1, "bumper_right": 0})
            first = settled(repl)
            rig.forced.update({"bumper_left": 0, "bumper_right": 1})
            last = repl.value("ticks(5, 12000, 5000)")[-1]
            turned = [(last[side] - first[side] + 2**15) % 2**16 - 2**15 for side in (0, 1)]
            rig.plant.speeds_rad_s[:] = 0, 0
            return first[2:], last[5:7], [(n > 3) - (n < -3) for n in turned], turned[0] > turned[1]

        sound = symptoms()
        assert symptoms() == sound
        for fault in wiring_faults(rig.profile):
            rig.break_(fault)
            assert symptoms() != sound, fault
            rig.faults.clear()


def test_range_sensors_start_again_though_they_keep_their_addresses(tmp_path):
    with flashed("pico", tmp_path, linked=False, without=["main.py"]) as rig:
        repl = started(rig)
        repl.soft_reset()
        assert range_sensors(rig)[0].answers(0x30)
        rig.forced.update({"range_centre_m": 200, "range_right_m": 300})
        rig.break_("left range dead")
        repl.run(SET_UP)
        assert settled(repl)[RANGES] == [-1, 200, 300]


def test_another_robot_needs_only_a_profile(tmp_path):
    """No beacon, floor sensor or enable pin; a charger's pin, other pins and an inverted LED."""
    pico = load_profile("pico")
    other = (
        replace(pico, pins=replace(pico.pins, controller="rp2350a", led=25, led_kind="inverted"))
        .without("beacon-receivers")
        .with_keys("dock-sensor", floor=None, charger=11)
        .with_keys("h-bridge", motor_enable=None)
        .with_keys("vl53l4cd", i2c=(18, 19))
        .with_keys("encoders", encoder_left=(5, 4))
    )
    with flashed(other, tmp_path, linked=False, without=["main.py"]) as rig:
        repl = started(rig)
        assert settled(repl)[2:8] == [board.RANGE_NOTHING] * 3 + [0] * 3
        rig.forced.update({"on_dock": 1})
        assert settled(repl)[7] == 1
        rows = repl.value("ticks(5, 9000, 0)")
        assert 20 < (rows[-1][0] - rows[0][0]) % 2**16 < 200
        repl.run("from foreflex_fw.drivers import led; light = led.Led(25, 'inverted')")
        assert rig.mcu.gpio.output(25) == 1
        repl.run("light.show(led.RUNNING, 0)")
        assert rig.mcu.gpio.output(25) == 0


def test_the_dock_sends_eight_fading_bursts_and_goes_dark_on_ctrl_c(tmp_path):
    with Rig("pico", tmp_path) as rig:
        rig.install(dock_image())
        rig.advance(1.9)  # the clock wraps in what follows
        levels = []
        for _ in range(2000):
            rig.advance(0.0001)
            levels.append(rig.mcu.gpio.output(DOCK_BEACON_PIN))
        starts = [at for at in range(1, 2000) if levels[at] and not levels[at - 1]]
        first = next(at for at in starts if levels[at] > 0.49)
        train = [at for at in starts if first <= at <= first + 401]
        assert [at - first for at in train] == pytest.approx([*range(0, 160, 20), 400], abs=1)
        duties = [levels[at] for at in train[:8]]
        assert duties == sorted(set(duties), reverse=True)
        assert sum(map(bool, levels)) in range(5 * 8 * 6, 5 * 8 * 7 + 1)  # 0.6 ms each
        assert rig.mcu.gpio.slices[DOCK_BEACON_PIN // 2].hz == 38_000
        Repl(rig)
        assert rig.mcu.gpio.output(DOCK_BEACON_PIN) == 0
