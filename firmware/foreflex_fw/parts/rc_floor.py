"""Reflectance sensors that drain a capacitor, more slowly on black."""

from foreflex_fw.drivers.decay_timer import DecayTimer
from foreflex_fw.drivers.peripherals import Peripherals
from foreflex_fw.portable import Any


class RcFloor:
    def __init__(self, keys: dict[str, Any], places: list[int], peripherals: Peripherals) -> None:
        self.read = DecayTimer(keys["floor"], places, keys["emitter"], False, peripherals).read
