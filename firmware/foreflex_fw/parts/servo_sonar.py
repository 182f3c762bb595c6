"""An HC-SR04 on a servo. In a run it moves on after each echo; between runs it looks ahead."""

from machine import PWM, Pin

from foreflex_fw.core.board import RANGE_INVALID, RANGE_NO_NEWS
from foreflex_fw.drivers.peripherals import Peripherals
from foreflex_fw.parts.hc_sr04 import Sonar
from foreflex_fw.portable import Any, Ints

_FRAME_US = 20_000


class ServoSonar:
    def __init__(self, keys: dict[str, Any], places: list[int], peripherals: Peripherals) -> None:
        bearings_deg = keys["bearings_deg"]
        pulses_us = [keys["servo_ahead_us"] + keys["servo_us_per_deg"] * b for b in bearings_deg]
        self._duties = [round(pulse_us * 65536 / _FRAME_US) for pulse_us in pulses_us]
        offsets_deg = [abs(bearing) for bearing in bearings_deg]
        self._stop = self._rest = offsets_deg.index(min(offsets_deg))
        self._way = 0
        self._places = places
        self._sonar = Sonar(keys, peripherals)
        self._turn = PWM(
            Pin(keys["servo"]), freq=1_000_000 // _FRAME_US, duty_u16=self._duties[self._rest]
        ).duty_u16

    def sweep(self) -> None:
        self._way = self._way or 1

    def halt(self) -> None:
        self._way = 0

    def read(self, readings: Ints, now_ms: Any) -> None:
        """With each echo, the other stops say that they have nothing valid, and so stay fresh."""
        range_mm, places, stop = self._sonar.heard_mm(), self._places, self._stop
        for place in places:
            readings[place] = RANGE_NO_NEWS if range_mm == RANGE_NO_NEWS else RANGE_INVALID
        if range_mm != RANGE_NO_NEWS:
            readings[places[stop]] = range_mm
            if not 0 <= stop + self._way < len(places):
                self._way = -self._way
            if self._way:
                stop += self._way
            elif stop != self._rest:
                stop += 1 if stop < self._rest else -1
            self._stop = stop
            self._turn(self._duties[stop])
        self._sonar.ping_if_due(now_ms)
