"""An HC-SR04 ultrasonic range sensor. A PIO state machine triggers it and times the echo."""

# `rp2.asm_pio` supplies the names in a PIO program, so no checker can see those.
# ruff: noqa: F821
# mypy: disable-error-code="name-defined, call-overload"

from time import ticks_diff

import rp2
from machine import Pin

from foreflex_fw.core.board import RANGE_NO_NEWS, RANGE_NOTHING
from foreflex_fw.drivers.peripherals import Peripherals
from foreflex_fw.portable import Any, Ints

_PIO_HZ = 343_000  # in two cycles, sound goes one millimetre and comes back
_JITTER_MS = 2  # or a tick that is a little early would put the ping off to the next


@rp2.asm_pio(set_init=rp2.PIO.OUT_LOW)
def ping() -> None:
    """Given a number, ping, and push what is left of it after counting down the millimetres."""
    label("idle")
    pull(block)
    wait(0, pin, 0)  # with no echo, the sensor's pin stays high for 38 ms or more
    set(pins, 1)[4]
    set(pins, 0)
    mov(x, osr)

    label("silent")
    jmp(pin, "sent")
    jmp(x_dec, "silent")[1]
    jmp("idle")  # no sensor answers

    label("sent")
    mov(x, osr)
    label("under_way")
    jmp(x_dec, "listen")
    mov(x, null)
    jmp("report")
    label("listen")
    jmp(pin, "under_way")

    label("report")
    mov(isr, x)
    push(noblock)


class Sonar:
    def __init__(self, keys: dict[str, Any], peripherals: Peripherals) -> None:
        echo = Pin(keys["echo"], Pin.IN, Pin.PULL_UP)
        machine = peripherals.state_machine(
            ping, freq=_PIO_HZ, set_base=Pin(keys["trigger"]), in_base=echo, jmp_pin=echo
        )
        machine.active(1)
        self._machine = machine
        self._reach_mm = round(1000 * keys["reach_m"])
        self._period_ms = round(1000 * keys["period_s"]) - _JITTER_MS
        self._pinged_ms: Any = 0

    def heard_mm(self) -> int:
        """The last ping's range, once; otherwise RANGE_NO_NEWS."""
        if not self._machine.rx_fifo():
            return RANGE_NO_NEWS
        left_mm: int = self._machine.get()
        return self._reach_mm - left_mm if left_mm else RANGE_NOTHING

    def ping_if_due(self, now_ms: Any) -> None:
        if not 0 <= ticks_diff(now_ms, self._pinged_ms) < self._period_ms:
            self._pinged_ms = now_ms
            if not self._machine.tx_fifo():  # or `put` might wait
                self._machine.put(self._reach_mm)


class HcSr04:
    def __init__(self, keys: dict[str, Any], places: list[int], peripherals: Peripherals) -> None:
        self._parts = places[0], Sonar(keys, peripherals)

    def read(self, readings: Ints, now_ms: Any) -> None:
        at, sonar = self._parts
        readings[at] = sonar.heard_mm()
        sonar.ping_if_due(now_ms)
