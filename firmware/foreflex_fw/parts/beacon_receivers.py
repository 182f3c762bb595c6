"""Two infrared receivers (TSSP58038, low while it hears the carrier) count the dock's bursts."""

# `rp2.asm_pio` supplies the names in a PIO program, so no checker can see those.
# ruff: noqa: F821
# mypy: disable-error-code="name-defined, call-overload"

from time import ticks_diff

import rp2
from machine import Pin

from foreflex_fw.core.board import BEACON_MAX
from foreflex_fw.drivers.peripherals import Peripherals
from foreflex_fw.portable import Any, Ints, hot, zeros

_PIO_HZ = 20_000  # looks every 0.35 ms, and ends a train after 11 ms of quiet
_LOST_MS = 55  # a beacon cycle is 40 ms, and a train may end a few bursts later than the last


@rp2.asm_pio()
def burst_counter() -> None:
    """Count a train of low pulses, and push the count once the pin has been high for 224 cycles."""
    mov(x, invert(null))
    wait(0, pin, 0)

    label("burst")
    jmp(x_dec, "counted")
    label("counted")
    wait(1, pin, 0)
    set(y, 31)

    label("listen")
    jmp(pin, "quiet")
    jmp("burst")
    label("quiet")
    jmp(y_dec, "listen")[5]

    mov(isr, invert(x))
    push(noblock)


class BeaconReceivers:
    def __init__(self, keys: dict[str, Any], places: list[int], peripherals: Peripherals) -> None:
        self._receivers = []
        for at, gpio in zip(places, keys["beacon"]):
            line = Pin(gpio, Pin.IN, Pin.PULL_UP)
            machine = peripherals.state_machine(
                burst_counter, freq=_PIO_HZ, in_base=line, jmp_pin=line
            )
            machine.active(1)
            self._receivers.append((at, machine.rx_fifo, machine.get, zeros(2)))

    @hot
    def read(self, readings: Ints, now_ms: Any) -> None:
        """The bursts that each heard in the beacon's last cycle."""
        last: Ints  # the bursts, and when
        for at, waiting, get, last in self._receivers:
            count: int = waiting()
            if count:
                while count:
                    bursts: int = get()
                    count -= 1
                last[0] = bursts if bursts < BEACON_MAX else BEACON_MAX
                last[1] = now_ms
            elif last[0] and ticks_diff(now_ms, last[1]) > _LOST_MS:
                last[0] = 0
            readings[at] = last[0]
