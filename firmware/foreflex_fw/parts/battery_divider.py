"""The battery's voltage, through two resistors."""

from machine import ADC, Pin

from foreflex_fw.core.board import ADC_MV
from foreflex_fw.drivers.peripherals import Peripherals
from foreflex_fw.portable import Any, Ints, hot


class BatteryDivider:
    def __init__(self, keys: dict[str, Any], places: list[int], peripherals: Peripherals) -> None:
        full_scale_mv = round(keys["battery_divider"] * ADC_MV)
        self._parts = places[0], ADC(Pin(keys["battery"])).read_u16, full_scale_mv

    @hot
    def read(self, readings: Ints, now_ms: Any) -> None:
        at, level, full_scale_mv = self._parts
        battery_mv = (level() >> 4) * full_scale_mv >> 12
        readings[at] = battery_mv if battery_mv < 32767 else 32767
