"""The button that starts and stops a run."""

from foreflex_fw.drivers.peripherals import Peripherals, switch
from foreflex_fw.portable import Any, Ints, hot


class PushButton:
    def __init__(self, keys: dict[str, Any], places: list[int], peripherals: Peripherals) -> None:
        self._parts = places[0], switch(keys["button"])

    @hot
    def read(self, readings: Ints, now_ms: Any) -> None:
        at, level = self._parts
        readings[at] = 1 - level()
