"""The 3pi+'s bumpers: a pressed flap mirrors less light, so its sensor drains more slowly.

As in Pololu's library, it is pressed above 160% of its time when free, and let go below 140%.
"""

from time import sleep_ms

from foreflex_fw.drivers.decay_timer import DecayTimer
from foreflex_fw.drivers.peripherals import Peripherals
from foreflex_fw.portable import Any, Ints, hot, zeros

_LONGEST_FREE_US = 600  # from a longer time no press would show, so it was held at the start
_ASSUMED_FREE_US = 450  # until it is let go
_LEAST_FREE_US = 60  # three samples, so that one more is no press


class IrBumpers:
    def __init__(self, keys: dict[str, Any], places: list[int], peripherals: Peripherals) -> None:
        # Late, so that its emitter is never lit together with that of the floor sensors.
        time = DecayTimer(keys["bumpers"], [0, 1], keys["emitter"], True, peripherals).read
        times_us, free_us = zeros(2), zeros(2)
        for _ in range(16):
            sleep_ms(4)
            time(times_us, 0)
            for side in 0, 1:
                free_us[side] += times_us[side]
        for side in 0, 1:
            free_us[side] = max(free_us[side] // 16, _LEAST_FREE_US)
        self._at, self._time = places[0], time
        self._times_us, self._free_us, self._pressed = times_us, free_us, zeros(2)

    @hot
    def read(self, readings: Ints, now_ms: Any) -> None:
        times_us, free_us, pressed = self._times_us, self._free_us, self._pressed
        self._time(times_us, now_ms)
        for side in range(2):
            time_us, usual_us = times_us[side], free_us[side]
            if usual_us > _LONGEST_FREE_US:
                free_us[side], usual_us = max(time_us, _LEAST_FREE_US), _ASSUMED_FREE_US
            beyond = 5 * time_us > (8 - pressed[side]) * usual_us
            readings[self._at + side] = pressed[side] = 1 if beyond else 0
