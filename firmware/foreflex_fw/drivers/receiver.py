"""An infrared receiver (TSSP58038, low while it hears the carrier), counting the dock's bursts."""

from time import ticks_diff

from machine import Pin
from rp2 import StateMachine

from foreflex_fw.core.board import BEACON_MAX
from foreflex_fw.drivers.pio_programs import burst_counter
from foreflex_fw.portable import Any

_PIO_HZ = 20_000  # looks every 0.35 ms, and ends a train after 11 ms of quiet
_LOST_MS = 55  # a beacon cycle is 40 ms, and a train may end a few bursts later than the last


class Receiver:
    def __init__(self, index: int, gpio: int) -> None:
        pin = Pin(gpio, Pin.IN, Pin.PULL_UP)
        self._machine = StateMachine(index, burst_counter, freq=_PIO_HZ, in_base=pin, jmp_pin=pin)
        self._machine.active(1)
        self._bursts = 0
        self._heard_ms = 0

    def read(self, now_ms: Any) -> int:
        """The bursts heard in the beacon's last cycle."""
        machine = self._machine
        waiting = machine.rx_fifo()
        if waiting:
            while waiting:
                bursts = machine.get()
                waiting -= 1
            self._bursts = bursts = bursts if bursts < BEACON_MAX else BEACON_MAX
            self._heard_ms = now_ms
            return bursts
        if self._bursts and ticks_diff(now_ms, self._heard_ms) > _LOST_MS:
            self._bursts = 0
        return self._bursts
