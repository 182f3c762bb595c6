"""Two quadrature wheel encoders, each counted by a PIO state machine."""

# `rp2.asm_pio` supplies the names in a PIO program, so no checker can see those.
# ruff: noqa: F821
# mypy: disable-error-code="name-defined, call-overload"

from array import array

import rp2
from machine import Pin

from foreflex_fw.drivers.peripherals import Peripherals
from foreflex_fw.portable import Any, Ints, hot

_PIO_HZ = 10_000_000  # at most 25 cycles an edge


@rp2.asm_pio(in_shiftdir=rp2.PIO.SHIFT_RIGHT)
def quadrature() -> None:
    """Count every edge of two neighbouring pins, upwards when the first leads.

    OSR holds the count, Y the pins' last levels and X their new ones. A step is forwards when
    the second pin takes the level that the first had.
    """
    wrap_target()
    label("report")
    mov(isr, osr)
    push(noblock)
    in_(pins, 2)
    in_(null, 30)
    mov(x, isr)
    jmp(x_not_y, "moved")
    wrap()

    label("moved")
    in_(y, 1)
    in_(null, 31)
    mov(y, isr)  # the first pin, before
    in_(x, 2)
    in_(null, 31)  # the second pin, now
    jmp(not_y, "was_low")
    mov(y, isr)
    jmp(not_y, "down")

    label("up")  # PIO can only count down, so count the complement down
    mov(y, invert(osr))
    jmp(y_dec, "counted_up")
    label("counted_up")
    mov(osr, invert(y))
    jmp("remember")

    label("was_low")
    mov(y, isr)
    jmp(not_y, "up")

    label("down")
    mov(y, osr)
    jmp(y_dec, "counted_down")
    label("counted_down")
    mov(osr, y)

    label("remember")
    mov(y, x)
    jmp("report")


class Encoders:
    """Each has two neighbouring pins, of which the first leads when the wheel drives forwards."""

    def __init__(self, keys: dict[str, Any], places: list[int], peripherals: Peripherals) -> None:
        self._parts: Any = places[0], array("H", bytes(10))
        for pair in keys["encoder_left"], keys["encoder_right"]:
            inputs = [Pin(gpio, Pin.IN, Pin.PULL_UP) for gpio in sorted(pair)]
            machine = peripherals.state_machine(quadrature, freq=_PIO_HZ, in_base=inputs[0])
            machine.active(1)
            self._parts += machine.get, 1 if pair[0] < pair[1] else -1

    @hot
    def read(self, readings: Ints, now_ms: Any) -> None:
        # The FIFO holds four old counts, so the fifth is fresh. Sixteen bits never allocate.
        at, counts, get_left, left_sign, get_right, right_sign = self._parts
        get_left(counts)
        readings[at] = left_sign * counts[4] & 0xFFFF
        get_right(counts)
        readings[at + 1] = right_sign * counts[4] & 0xFFFF
