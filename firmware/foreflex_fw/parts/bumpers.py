"""Two switches behind a split front bumper."""

from foreflex_fw.drivers.peripherals import Peripherals, switch
from foreflex_fw.portable import Any, Ints


class Bumpers:
    def __init__(self, keys: dict[str, Any], places: list[int], peripherals: Peripherals) -> None:
        left, right = keys["bumpers"]
        self._parts = places[0], switch(left), switch(right)  # one look-up, not three

    def read(self, readings: Ints, now_ms: Any) -> None:
        at, left, right = self._parts
        readings[at] = 1 - left()
        readings[at + 1] = 1 - right()
