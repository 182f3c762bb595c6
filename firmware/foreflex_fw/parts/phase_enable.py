"""Two bridges, each with a direction and a PWM input. They brake while the PWM is low."""

from machine import PWM, Pin

from foreflex_fw.drivers.peripherals import Peripherals
from foreflex_fw.portable import Any, hot

_PWM_HZ = 20_000  # above hearing


class PhaseEnable:
    def __init__(self, keys: dict[str, Any], places: list[int], peripherals: Peripherals) -> None:
        self._parts: Any = ()
        for (phase, enable), forwards in zip(
            (keys["motor_left"], keys["motor_right"]), keys["forwards"]
        ):
            set_duty = PWM(Pin(enable), freq=_PWM_HZ, duty_u16=0).duty_u16
            self._parts += Pin(phase, Pin.OUT, value=forwards).value, set_duty, forwards

    def wake(self) -> None:
        pass

    @hot
    def drive(self, left: int, right: int) -> None:
        """Set both duties, from -FULL_DUTY to FULL_DUTY, which is a quarter of the PWM's range."""
        left_phase, left_duty, left_ahead, right_phase, right_duty, right_ahead = self._parts
        left_phase(left_ahead ^ (left < 0))
        left_duty(4 * abs(left) - 1 if left else 0)
        right_phase(right_ahead ^ (right < 0))
        right_duty(4 * abs(right) - 1 if right else 0)

    def halt(self) -> None:
        self.drive(0, 0)
