"""Every stop in docs/boards.md, on the real rp2 MicroPython in the emulator."""

import random

import pytest
import serial

from benchmarks import chip_trials as trials
from foreflex.link.frames import encode
from foreflex_fw.core import gate, wheels
from foreflex_fw.link import frames
from tests.support.emulator import EmulatedPico, attend, firmware_files, needs_emulator

pytestmark = needs_emulator
TICK_S = 0.02

# Before the shipped main.py: holding the right bumper sets off a planted bug.
BUGGED_MAIN = """
import machine
from foreflex_fw.boards import realtime
bumper, sound = machine.Pin(%d), realtime.Rp2Board.read
def bugged(self, readings):
    if not bumper.value():
        %s
    sound(self, readings)
realtime.Rp2Board.read = bugged
"""


@pytest.fixture(scope="module")
def shared():
    with EmulatedPico(firmware_files(), plant=trials.Eventful(trials.PICO)) as pico:
        yield pico


@pytest.fixture
def pico(shared):
    """One chip serves all these tests, as booting takes longer than any of them."""
    yield shared
    shared.forced.clear()
    shared.faults.clear()
    shared.resets.clear()
    shared.host_reads(True)


def drive(pico, robot, attended=False):
    values = {"manual.speed_m_s": 200_000}
    run = robot.call("prepare", task="drive", rule="regulated", seed=1, values=values)["run"]
    pico.motor_pins_high_s.clear()
    robot.connection.watch(attended)
    robot.call("start", run=run, ticks=10_000, attended=attended)
    attend(robot, 0.4)
    assert any(pico.parts.duties)


def stop_time_s(pico):
    """How long from now until every motor pin is low. They must then stay so."""
    start_s = pico.now_s
    pico.wait_for(lambda: pico.parts.motor_pins_low)
    pico.forced.clear()
    pico.advance(1)  # longer than the watchdog's time
    _, stop_s = pico.motor_pins_high_s
    return stop_s - start_s


def stop_command(pico, robot):
    link = robot.connection
    link._sequence += 1
    link.stream.write(encode(frames.CALL, link._sequence, frames.pack({"call": "stop"})))


@pytest.mark.parametrize(
    ("cause", "state", "limit_s"),
    [
        (stop_command, "stopped", TICK_S),
        (lambda pico, _: pico.forced.update({"button": 1}), "button", 2 * TICK_S),
        (
            lambda pico, _: pico.parts.break_("right range dead"),
            "stale sensor",
            gate.STALE_MS / 1000 + 2 * TICK_S,
        ),
        (
            lambda pico, _: pico.forced.update({"battery_v": 3900}),
            "low battery",
            gate.LOW_VOLTAGE_MS / 1000 + 2 * TICK_S,
        ),
        # Here the gate's count begins only once the wheel's speed, as it is measured, has changed.
        (
            lambda pico, _: pico.parts.break_("left encoder reversed"),
            "left wheel reversed",
            (gate.REVERSED_MS + wheels.TRUST_MS) / 1000 + 0.1,
        ),
        (
            lambda pico, _: pico.parts.break_("left encoder dead"),
            "stalled",
            gate.STALL_MS / 1000 + 0.1,
        ),
    ],
)
def test_the_gate_stops_it(pico, cause, state, limit_s):
    with pico.connect() as robot:
        drive(pico, robot)
        cause(pico, robot)
        assert stop_time_s(pico) <= limit_s
        assert robot.status()["state"] == state and not pico.resets


@pytest.mark.parametrize("host", ["silent", "not reading", "closed", "radio silent"])
def test_lost_host(pico, host):
    with pico.connect(pico.uart_port if "radio" in host else None) as robot:
        drive(pico, robot, attended=True)
        robot.connection.watch(True)  # the worst moment: just after a heartbeat
        pico.advance(0.002)
        pico.host_reads(host != "not reading")
        if host == "closed":
            robot.close()
        assert 0.3 < stop_time_s(pico) <= 0.5 - 0.002 and not pico.resets


def test_a_pulled_cable_stops_an_attended_run_which_saves(pico):
    pico.install(firmware_files())
    pico.resets.clear()
    stop_s, saved, gap_s = trials.unplugged(pico, attended=True)
    assert stop_s <= 0.5 and saved and gap_s <= trials.LATE_GAP_S and not pico.resets


def test_a_pulled_cable_leaves_an_unattended_run_going(pico):
    stop_s, _, gap_s = trials.unplugged(pico, attended=False)
    assert stop_s is None and gap_s <= trials.LATE_GAP_S and not pico.resets


def test_ctrl_c_then_motors_left_running_at_the_repl_then_junk(pico):
    with pico.connect() as robot:
        drive(pico, robot)
        port, keys = robot.connection.stream, pico.profile.part[0].table()
        port.write(b"\x03")
        assert stop_time_s(pico) <= TICK_S and not pico.resets

        pico.motor_pins_high_s.clear()
        port.write(
            b"from foreflex_fw.boards.realtime import Building, HBridge\r"
            + f"exec({f'with Building(True): m = HBridge({keys}, [], None)'!r})\r".encode()
            + b"m.wake(); m.drive(9000, 9000)\r"
        )
        pico.wait_for(lambda: min(pico.parts.duties) > 0.5)
        pico.advance(0.05)
        port.write(b"\x04")
        assert stop_time_s(pico) <= 0.1

    pico.motor_pins_high_s.clear()
    pico.connect().close()
    for url in pico.port, pico.uart_port:
        with serial.serial_for_url(url) as line:
            line.write(random.Random(1).randbytes(1000).replace(b"\x03", b""))
            pico.advance(0.5)
    with pico.connect() as robot:
        assert robot.status()["garbled"] and pico.motor_pins_high_s == []


@pytest.mark.parametrize(
    ("bug", "limit_s", "resets"),
    [
        ("1 // 0", 2 * TICK_S, []),
        ("machine.soft_reset()", 2 * TICK_S, []),
        ("while True: pass", 1, ["watchdog"]),
    ],
)
def test_a_bug_in_the_tick(pico, bug, limit_s, resets):
    files = firmware_files()
    main = (BUGGED_MAIN % (pico.profile.signals()["bumpers right"], bug)).encode() + files[
        "main.py"
    ]
    pico.install(files | {"main.py": main})
    pico.resets.clear()
    with pico.connect() as robot:
        drive(pico, robot)
        pico.forced["bumper_right"] = 1
        assert stop_time_s(pico) <= limit_s and pico.resets == resets
    with pico.connect() as robot:
        assert robot.status()["state"] == ("fault" if "//" in bug else "idle")
