"""The pin models answer as the real rp2 MicroPython does, in the emulator."""

import pytest
import serial

from foreflex_sim.pins.rig import Rig
from tests.support.emulator import EmulatedPico, needs_emulator
from tests.support.rigs import Repl, needs_micropython

pytestmark = [needs_emulator, needs_micropython]

HELPERS = """
import machine, os, rp2, select, sys, time
from machine import *

def outcome(call):
    try:
        return call()
    except Exception as error:
        return type(error).__name__, error.args[0] if isinstance(error, OSError) else 0

def ms(call):
    began = time.ticks_us()
    call()
    return round(time.ticks_diff(time.ticks_us(), began) / 1000)

def sensor(**options):
    for gpio in 8, 9, 10:
        Pin(gpio, Pin.OPEN_DRAIN, value=0)
    Pin(8, Pin.OPEN_DRAIN, value=1)
    time.sleep_ms(5)
    return I2C(0, sda=Pin(4), scl=Pin(5), **options)

def uart():
    return UART(0, 115200, tx=Pin(0), rx=Pin(1), txbuf=512, rxbuf=1024)

def counter(index=0, nops=1):
    @rp2.asm_pio()
    def program():
        mov(isr, invert(x))
        push(noblock)
        jmp(x_dec, "next")
        label("next")
        for _ in range(nops):
            mov(y, y)
    return rp2.StateMachine(index, program, freq=10_000_000, in_base=Pin(2))

def oldest():
    machine = counter()
    machine.active(1)
    time.sleep_ms(5)
    machine.active(0)
    return machine.rx_fifo(), [machine.get() for _ in range(4)]
"""
QUESTIONS = [
    "sys.platform, os.uname().machine, machine.freq(), len(unique_id()), reset_cause()",
    "Pin(30)",
    "Pin(-1)",
    "[Pin(21, Pin.IN, pull).value() for pull in (Pin.PULL_UP, Pin.PULL_DOWN)]",
    "Pin(21, Pin.IN, Pin.PULL_UP).value(), Pin(21).value(), Pin(21, Pin.IN).value()",
    "[Pin(21, Pin.OPEN_DRAIN, Pin.PULL_UP, value=level).value() for level in (0, 1)]",
    "Pin(21, Pin.OUT, value=1).value(), Pin(21, Pin.OUT).value()",
    "ADC(Pin(26)).read_u16(), ADC(Pin(27)).read_u16()",
    "ADC(Pin(22))",
    "PWM(Pin(22), freq=7, duty_u16=0) and None",
    "WDT(timeout=8389)",
    "I2C(1, sda=Pin(4), scl=Pin(5))",
    "sensor().readfrom_mem(0x29, 0x10F, 2, addrsize=16)",
    "sensor().writeto(0x29, b'\\0\\x2d\\1')",
    "sensor().writeto(0x2A, b'\\0')",
    "sensor().readfrom_mem(0x2A, 0, 1, addrsize=16)",
    "sensor(timeout=1000).writeto(0x29, b'\\0\\x2d' + bytes(80))",
    "(lambda bus: ms(lambda: bus.writeto(0x29, b'\\0\\x2d' + bytes(80))))(sensor())",
    "UART(1, 115200, tx=Pin(0), rx=Pin(1), txbuf=512, rxbuf=1024)",
    "uart().any(), uart().txdone(), uart().readinto(bytearray(4), 4)",
    "(lambda port: (port.write(bytearray(512), 0, 512), port.txdone()))(uart())",
    "time.sleep_ms(60) or uart().write(bytearray(2000), 0, 2000)",
    "time.sleep_ms(60) or ms(lambda: uart().write(bytearray(2000), 0, 2000)) // 20",
    "time.ticks_add(0, -1), time.ticks_diff(0, 1 << 29), ms(lambda: time.sleep_us(-5))",
    "oldest()",
    "counter(4, nops=20) and counter(5, nops=19)",
]
# Each is followed by a soft reset. The pins are then looked at before and after it.
PIN_WORK = [
    "for gpio in 2, 12: PWM(Pin(gpio), freq=20_000, duty_u16=16384)",
    "for gpio in 2, 12: PWM(Pin(gpio), freq=20_000, duty_u16=16384).deinit()",
    "PWM(Pin(2), freq=20_000, duty_u16=0).duty_u16(65536); Pin(12, Pin.OUT, value=1)",
    "PWM(Pin(2), freq=20_000, duty_u16=0).duty_u16(-1000); Pin(12, Pin.OPEN_DRAIN, value=1)",
]


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    with Rig("pico", tmp_path_factory.mktemp("rig")) as rig, EmulatedPico() as pico:
        rig.forced["battery_v"] = pico.forced["battery_v"] = 4321
        pico.wait_for_port()
        pico.advance(0.5)
        repls = Repl(rig), Repl(pico, serial.serial_for_url(pico.port, timeout=0))
        yield dict(zip(repls, (rig.mcu.gpio, pico.pads), strict=True))


def test_calls(both):
    def answers(repl):
        repl.run(HELPERS)
        return {each: repl.run(f"print(outcome(lambda: ({each})))") for each in QUESTIONS}

    model, real = map(answers, both)
    assert model == real


@pytest.mark.parametrize("work", PIN_WORK)
def test_pins_through_a_soft_reset(both, work):
    def levels(repl):
        repl.run(f"from machine import *\n{work}")
        before = [both[repl].output(gpio) for gpio in (2, 12)]
        repl.soft_reset()
        return before + [both[repl].output(gpio) for gpio in (2, 12)]

    model, real = map(levels, both)
    assert model == pytest.approx(real, abs=0.001)


def test_a_write_to_a_host_that_stops_reading_and_then_opens_the_port_anew(both):
    def outcome(repl):
        board = repl.rig

        def stall(stalled):
            if isinstance(board, Rig):
                board.mcu.usb.stalled = stalled
            else:
                board.host_reads(not stalled)

        repl.run(HELPERS)
        repl.send(
            b"time.sleep_ms(50); took = ms(lambda: sys.stdout.buffer.write(b'x' * 2000))\n"
            b"time.sleep_ms(400)\x04",
            b"OK",
        )
        stall(True)
        board.advance(1.2)
        repl.port.close()
        board.advance(0.05)
        stall(False)
        repl.port = serial.serial_for_url(board.port, timeout=0)
        left_over = repl.send(b"", b"\x04>").count(b"x")
        return left_over >= 256, round(repl.value("took"), -2)

    model, real = map(outcome, both)
    assert model == real == (True, 1000)
