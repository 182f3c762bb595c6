"""Two bridges, each with two inputs and an enable, as on the TB6612 and L298N.

The enables stay high and the inputs get the PWM. An L298N coasts while its enable is low, so PWM
there would give it a wide dead band.
"""

from machine import Pin

from foreflex_fw.drivers.peripherals import Peripherals
from foreflex_fw.parts.h_bridge import HBridge
from foreflex_fw.portable import Any


class ThreePin:
    def __init__(self, keys: dict[str, Any], places: list[int], peripherals: Peripherals) -> None:
        left, right = keys["motor_left"], keys["motor_right"]
        self._enables = [Pin(pins[2], Pin.OUT, value=0) for pins in (left, right)]
        inputs = keys | {"motor_left": left[:2], "motor_right": right[:2]}
        self._bridges = HBridge(inputs, places, peripherals)
        self.drive = self._bridges.drive

    def wake(self) -> None:
        self._bridges.wake()
        for enable in self._enables:
            enable.on()

    def halt(self) -> None:
        for enable in self._enables:
            enable.off()
        self._bridges.halt()
