"""The real boot.py and main.py on the pin models: when the wheels turn, and how soon they stop."""

import random

import pytest

from foreflex.link.frames import encode
from foreflex_fw.core import gate
from foreflex_fw.link import frames
from foreflex_sim.image import robot_image
from tests.support.rigs import (
    ROBOTS,
    Repl,
    connected,
    flashed,
    needs_micropython,
    open_port,
    press,
    wait_for,
)

pytestmark = needs_micropython
TICK_S = 0.02

# The shipped main.py, in which holding the left bumper sets off a planted bug.
BUGGED_MAIN = """
import machine, time
from foreflex_fw.boards.realtime import RealTimeRobot, Rp2Board
bumper = machine.Pin(%d)

def plant(owner, method):
    sound = getattr(owner, method)
    def bugged(self, argument=None):
        if not bumper.value():
            %s
        return sound(self, argument) if argument else sound(self)
    setattr(owner, method, bugged)

plant(%s)
"""
IN_TICK, BETWEEN_TICKS = "Rp2Board, 'read'", "RealTimeRobot, 'serve'"


@pytest.fixture(params=ROBOTS)
def rig(request, tmp_path):
    with flashed(request.param, tmp_path) as rig:
        yield rig


def plant_bug(rig, statement, where):
    bug = BUGGED_MAIN % (rig.profile.signals()["bumpers left"], statement, where)
    rig.install({"main.py": bug.encode() + (rig.flash / "main.py").read_bytes()})


def drive(rig, attended=False, port=None, save=False):
    """Start a run, and return the host's robot once the wheels are at speed."""
    robot = connected(rig, port)
    robot.call("prepare", task="avoid", rule="ico", seed=1, values={})
    robot.connection.watch(attended)
    robot.call("start", run=robot.status()["run"], ticks=10_000, attended=attended, save=save)
    pump(rig, robot, 0.6)
    assert min(rig.plant.speeds_rad_s) > 2 and len(rig.motor_pins_high_s) == 1
    return robot


def pump(rig, robot, seconds):
    until_s = rig.now_s + seconds
    while rig.now_s < until_s:
        robot.connection.pump()


def stop_time_s(rig):
    """How long from now until every motor pin is low. They must then stay so."""
    start_s = rig.now_s
    wait_for(rig, lambda: rig.parts.motor_pins_low)
    rig.advance(1.2)  # longer than the watchdog's time
    _, stop_s = rig.motor_pins_high_s
    return stop_s - start_s


def test_stop_command(rig):
    robot = drive(rig)
    other = robot.connection
    other.stream.write(encode(frames.CALL, other._sequence + 1, frames.pack({"call": "stop"})))
    assert stop_time_s(rig) <= TICK_S
    assert not rig.resets


def test_button(rig):
    robot = drive(rig)
    rig.forced["button"] = 1
    assert stop_time_s(rig) <= 2 * TICK_S
    rig.forced.clear()
    rig.advance(0.3)
    assert robot.status()["state"] == "button" and not rig.resets


def test_ctrl_c_and_the_watchdog_then_leaves_the_repl_and_uploads_alone(rig):
    port = drive(rig).connection.stream.serial
    port.write(b"\x03")
    assert stop_time_s(rig) <= TICK_S
    rig.mcu.flash_write_s = 2
    Repl(rig, port).run("open('upload', 'w').close()")
    assert not rig.resets and len(rig.motor_pins_high_s) == 2


@pytest.mark.parametrize(
    ("statement", "where", "resets"),
    [
        ("1 // 0", IN_TICK, []),
        ("raise MemoryError", BETWEEN_TICKS, []),
        ("machine.soft_reset()", IN_TICK, ["soft"]),
    ],
)
def test_exception_or_soft_reset(rig, statement, where, resets):
    plant_bug(rig, statement, where)
    robot = drive(rig)
    rig.forced["bumper_left"] = 1
    start_s = rig.now_s
    wait_for(rig, lambda: rig.parts.motor_pins_low)
    rig.forced.clear()
    stop_time_s(rig)
    assert rig.motor_pins_high_s[1] - start_s <= 2 * TICK_S
    assert rig.resets == resets
    if where == IN_TICK and not resets:
        assert "ZeroDivisionError" in robot.status()["fault"]


def test_boot_py_stops_motors_that_someone_left_running_at_the_repl(rig):
    repl = Repl(rig, connected(rig).connection.stream.serial)
    keys = rig.profile.part[0].table()
    repl.run(
        "from foreflex_fw.boards.realtime import Building, HBridge\n"
        f"with Building(True): m = HBridge({keys}, [], None)\n"
        "m.wake(); m.drive(9000, 9000)"
    )
    repl.port.write(b"\x04")
    assert stop_time_s(rig) <= TICK_S
    assert rig.resets == ["soft"]


def test_stale_sensor(rig):
    robot = drive(rig)
    rig.break_("right range dead")
    assert stop_time_s(rig) <= gate.STALE_MS / 1000 + 2 * TICK_S
    assert robot.status()["state"] == "stale sensor" and not rig.resets


def test_low_voltage(rig):
    robot = drive(rig)
    rig.forced["battery_v"] = 3900
    assert stop_time_s(rig) <= gate.LOW_VOLTAGE_MS / 1000 + 2 * TICK_S
    assert robot.status()["state"] == "low battery" and not rig.resets


@pytest.mark.parametrize("host", ["silent", "not reading", "closed", "radio silent"])
def test_lost_host(tmp_path, host):
    with flashed("pico", tmp_path) as rig:
        robot = drive(rig, attended=True, port=rig.uart_port if "radio" in host else None)
        robot.connection.watch(True)  # the worst moment: just after a heartbeat
        rig.advance(0.004)
        rig.mcu.usb.stalled = host == "not reading"
        if host == "closed":
            robot.close()
        assert stop_time_s(rig) <= 0.5 - 0.004
        assert not rig.resets


@pytest.mark.parametrize("attended", [True, False])
def test_a_pulled_cable_loses_nothing_and_holds_up_no_tick(rig, attended):
    robot = drive(rig, attended, save=True)
    robot.connection.watch(True)  # so that telemetry is on its way, with all its credit
    rig.advance(0.004)
    rig.plug(False)
    if attended:
        assert stop_time_s(rig) <= 0.5 - 0.004
        assert list(rig.flash.glob("foreflex.weights.*"))
    rig.advance(2)
    rig.plug(True)
    status = connected(rig).status()
    assert status["state"] == ("host silent" if attended else "running") and not rig.resets
    if not attended:
        driven_s = rig.now_s - rig.motor_pins_high_s[0]
        assert status["ticks"] == pytest.approx(driven_s / TICK_S, abs=3)


def test_a_host_that_stops_reading_does_not_delay_a_tick(tmp_path):
    with flashed("pico", tmp_path) as rig:
        robot = drive(rig)
        robot.connection.watch(True)
        rig.mcu.usb.stalled = True
        start_s = rig.now_s
        for _ in range(10):
            robot.connection.watch(True)
            rig.advance(0.2)
        rig.mcu.usb.stalled = False
        ticks = robot.status()["ticks"]
        assert ticks == pytest.approx((rig.now_s - rig.motor_pins_high_s[0]) / TICK_S, abs=3)
        assert rig.now_s - start_s > 2 and not rig.resets


@pytest.mark.parametrize(
    ("profile", "statement"), [("pico", "while True: pass"), ("xrp", "time.sleep_ms(99_000)")]
)
def test_hung_loop(tmp_path, profile, statement):
    with flashed(profile, tmp_path) as rig:
        plant_bug(rig, statement, IN_TICK)
        drive(rig)
        rig.forced["bumper_left"] = 1
        rig.advance(0.1)
        rig.forced.clear()
        assert 0.1 + stop_time_s(rig) <= 1
        assert rig.resets == ["watchdog"]
        assert connected(rig).status()["state"] == "idle"


def test_a_slow_save_comes_after_the_stop_and_the_watchdog_lets_it_finish(rig):
    robot = drive(rig, save=True)
    rig.mcu.flash_write_s = 2
    rig.forced["button"] = 1
    assert stop_time_s(rig) <= 2 * TICK_S
    wait_for(rig, lambda: list(rig.flash.glob("foreflex.weights.*")), 10, 0.1)
    rig.mcu.flash_write_s = 0
    assert robot.status()["fault"] is None and not rig.resets


def test_no_wheel_turns_on_power_up_connecting_junk_or_flashing(rig):
    rig.forced["button"] = 1  # held, or shorted, from power-up
    rig.advance(1)
    rig.forced.clear()
    robot = connected(rig)
    assert robot.status()["state"] == "idle" and robot.parameters
    robot.close()

    rng = random.Random(1)
    port = open_port(rig)
    port.write(b"AT+GCAP\r" + rng.randbytes(2000).replace(b"\x03", b""))
    with open(rig.uart_port, "wb") as radio:  # noqa: PTH123
        radio.write(rng.randbytes(2000))
    rig.advance(0.5)
    port.close()
    robot = connected(rig)
    assert robot.status()["garbled"] > 0

    repl = Repl(rig, robot.connection.stream.serial)
    repl.soft_reset()
    main = robot_image(rig.profile)["main.py"]
    repl.run(f"with open('main.py', 'wb') as file: file.write({main!r})")
    repl.port.write(b"import machine; machine.reset()\x04")
    wait_for(rig, lambda: "hard" in rig.resets)
    port = connected(rig).connection.stream.serial
    port.write(rng.randbytes(600))  # with Ctrl-C, so on into the REPL
    rig.advance(1)
    rig.power_cycle()
    rig.advance(1)
    assert rig.motor_pins_high_s == [] and rig.plant.angles_rad == [0, 0]


def test_the_button_starts_and_stops_a_run_and_the_light_tells_the_state(rig):
    def flashes_and_share_lit():
        lit = [rig.advance(0.032) or rig.led_is_lit for _ in range(64)]
        return sum(lit[at] > lit[at - 1] for at in range(64)), round(sum(lit) / 4)

    rig.plug(False)
    rig.advance(1)
    assert flashes_and_share_lit() == (1, 1)
    press(rig)
    rig.advance(0.2)
    assert flashes_and_share_lit() == (0, 16) and min(rig.plant.speeds_rad_s) > 2
    press(rig)
    rig.advance(0.3)
    assert rig.parts.motor_pins_low and list(rig.flash.glob("foreflex.weights.*"))
    rig.forced["battery_v"] = 3000
    press(rig)
    rig.advance(0.6)
    assert flashes_and_share_lit() == (2, 2)
    rig.forced.clear()
    rig.break_("left range dead")
    press(rig)
    rig.advance(0.7)
    assert flashes_and_share_lit() == (8, 8)
