"""Being on the dock: a reflectance sensor sees its dark pad, or a charger pulls a pin low."""

from machine import ADC, Pin

from foreflex_fw.core.board import ADC_MV
from foreflex_fw.drivers.peripherals import Peripherals, switch
from foreflex_fw.portable import Any, Ints

_HYSTERESIS = 3000  # of 65535


class DockSensor:
    def __init__(self, keys: dict[str, Any], places: list[int], peripherals: Peripherals) -> None:
        self._parts: Any = (
            places[0],
            None if keys["charger"] is None else switch(keys["charger"]),
            None if keys["floor"] is None else ADC(Pin(keys["floor"])).read_u16,
            round(keys["floor_dark_v"] * 1000) * 65535 // ADC_MV,
        )
        self._on_pad = 0

    def read(self, readings: Ints, now_ms: Any) -> None:
        at, charger, floor, dark = self._parts
        darkness = floor() + self._on_pad * _HYSTERESIS if floor else 0
        self._on_pad = on_pad = 1 if darkness > dark else 0
        readings[at] = 1 if charger and not charger() else on_pad
