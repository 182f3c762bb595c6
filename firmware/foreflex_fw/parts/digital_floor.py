"""Reflectance sensors with a comparator each."""

from foreflex_fw.drivers.peripherals import Peripherals, switch
from foreflex_fw.portable import Any, Ints


class DigitalFloor:
    def __init__(self, keys: dict[str, Any], places: list[int], peripherals: Peripherals) -> None:
        self._sensors = [
            (at, switch(gpio), keys["black_level"]) for at, gpio in zip(places, keys["floor"])
        ]

    def read(self, readings: Ints, now_ms: Any) -> None:
        for at, level, black in self._sensors:
            readings[at] = 1000 if level() == black else 0
