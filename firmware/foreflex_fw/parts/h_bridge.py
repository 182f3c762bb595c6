"""Two H-bridges with two inputs each, as on the DRV8833 and DRV8411A.

Inputs 00 coast, 10 drive forwards, 01 backwards and 11 brake. The PWM alternates between driving
and braking, where speed is linear in duty; with coasting it has a wide dead band.
"""

from machine import PWM, Pin

from foreflex_fw.drivers.peripherals import Peripherals
from foreflex_fw.portable import Any, hot

_PWM_HZ = 20_000  # above hearing


class HBridge:
    def __init__(self, keys: dict[str, Any], places: list[int], peripherals: Peripherals) -> None:
        inputs, enable = keys["motor_left"] + keys["motor_right"], keys["motor_enable"]
        self._enable = None if enable is None else Pin(enable, Pin.OUT, value=0)
        self._setters = [PWM(Pin(n), freq=_PWM_HZ, duty_u16=0).duty_u16 for n in inputs]

    def wake(self) -> None:
        if self._enable:
            self._enable.on()

    @hot
    def drive(self, left: int, right: int) -> None:
        """Set both duties, from -FULL_DUTY to FULL_DUTY, which is a quarter of the PWM's range."""
        left_ahead, left_back, right_ahead, right_back = self._setters
        left_ahead(65535 if left >= 0 else 65536 + 4 * left)
        left_back(65535 if left <= 0 else 65536 - 4 * left)
        right_ahead(65535 if right >= 0 else 65536 + 4 * right)
        right_back(65535 if right <= 0 else 65536 - 4 * right)

    def halt(self) -> None:
        """Bring every pin low. `PWM.deinit` would not: it freezes a pin at its present level."""
        if self._enable:
            self._enable.off()
        for set_duty in self._setters:
            set_duty(0)
