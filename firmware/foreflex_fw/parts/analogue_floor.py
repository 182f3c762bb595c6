"""Reflectance sensors whose voltage rises on black."""

from machine import ADC, Pin

from foreflex_fw.drivers.peripherals import Peripherals
from foreflex_fw.portable import Any, Ints


class AnalogueFloor:
    def __init__(self, keys: dict[str, Any], places: list[int], peripherals: Peripherals) -> None:
        self._sensors = [(at, ADC(Pin(gpio)).read_u16) for at, gpio in zip(places, keys["floor"])]

    def read(self, readings: Ints, now_ms: Any) -> None:
        for at, level in self._sensors:
            readings[at] = level() * 1001 >> 16
