"""The virtual board: mpremote takes it for a real one, and the documented traps are in it."""

import subprocess
import sys

import pytest

from foreflex_sim.pins.rig import Rig
from tests.support.rigs import Repl, needs_micropython, open_port, wait_for

pytestmark = needs_micropython


@pytest.fixture
def repl(tmp_path):
    with Rig("pico", tmp_path) as rig:
        repl = Repl(rig)
        repl.run("import machine, select, sys, time; from machine import PWM, Pin")
        yield repl


def test_mpremote_copies_lists_runs_and_resets(tmp_path):
    (tmp_path / "main.py").write_text("open('booted', 'w').close()\n" + "# filler\n" * 100)
    with Rig("xrp", tmp_path) as rig:
        with rig.running(speed=4):
            steps = "cp main.py : + ls + eval __import__('os').uname().machine + reset"
            command = [sys.executable, "-m", "mpremote", "connect", rig.port, *steps.split()]
            said = subprocess.check_output(command, cwd=tmp_path, text=True, timeout=60)
        assert "928 main.py" in said
        assert "SparkFun XRP Controller with RP2350" in said
        wait_for(rig, (rig.flash / "booted").exists)
        assert rig.resets == ["soft", "hard"]


def test_a_soft_reset_in_the_raw_repl_runs_boot_but_not_main(repl):
    repl.rig.install({"boot.py": b"print('in boot')", "main.py": b"print('in main')"})
    said = repl.send(b"\x04", b"exit\r\n>")
    assert b"in boot" in said and b"in main" not in said
    repl.send(b"\x02", b">>> ")
    assert b"in boot\r\nin main" in repl.send(b"\x04", b">>> ")


def test_pwm_outlives_deinit_and_soft_reset(repl):
    repl.run("[PWM(Pin(n), freq=1000, duty_u16=16384) for n in (2, 12, 14)][-1].deinit()")
    repl.soft_reset()
    levels = [repl.rig.mcu.gpio.output(gpio) for gpio in (2, 12, 14)]
    assert levels == pytest.approx([1, 0.25, 1], abs=0.001)


def test_both_clocks_wrap_soon_after_boot(repl):
    before = repl.value("(time.ticks_ms(), time.ticks_us())")
    repl.rig.advance(3)
    after = repl.value("(time.ticks_ms(), time.ticks_us())")
    assert after[0] < before[0] and after[1] < before[1]
    assert repl.value(f"time.ticks_diff({after[0]}, {before[0]})") == pytest.approx(3000, abs=50)


def test_a_usb_write_stalls_though_polling_says_there_is_room(repl):
    repl.rig.mcu.usb.stalled = True
    repl.port.write(
        b"p = select.poll(); p.register(sys.stdout, select.POLLOUT)\n"
        b"sys.stdout.buffer.write(bytes(250)); room = len(p.poll(0)); t = time.ticks_ms()\n"
        b"sys.stdout.buffer.write(bytes(64)); t = time.ticks_diff(time.ticks_ms(), t)\x04"
    )
    repl.rig.advance(0.7)
    repl.rig.mcu.usb.stalled = False
    repl.send(b"", b"\x04>")
    room, waited_ms = repl.value("(room, t)")
    assert room == 1 and waited_ms >= 500


def test_the_watchdog_fires_in_the_repl_and_takes_the_port_away(repl):
    repl.run("machine.WDT(timeout=300)")
    assert wait_for(repl.rig, lambda: repl.rig.resets) == pytest.approx(0.3, abs=0.02)
    with pytest.raises(OSError):
        repl.port.read(1)
    assert Repl(repl.rig, open_port(repl.rig)).value("__import__('machine').reset_cause()") == 3


def test_ctrl_c_breaks_a_loop_that_touches_no_hardware(repl):
    repl.port.write(b"while True: pass\x04")
    repl.rig.advance(0.05)
    assert b"KeyboardInterrupt" in repl.send(b"\x03", b"\x04>")
