"""Two bridges, each with two inputs and an enable, as on the TB6612 and L298N."""

from collections.abc import Iterator

from foreflex_sim.modelling import Pads, Pin
from foreflex_sim.modelling.circuit import SIDES
from foreflex_sim.modelling.motor_driver import Bridges, MotorDriver
from foreflex_sim.modelling.selftest import REFLASH


class ThreePin(MotorDriver, frozen=True, kw_only=True):
    motor_left: tuple[int, int, int] | None = None  # forwards, backwards, and EN or PWM
    motor_right: tuple[int, int, int] | None = None
    motor_enable: int | None = None  # the TB6612's STBY

    chip = "L298N"
    cures = MotorDriver.cures | {
        "motor reversed": f"swap its two wires, or the first two pins of motor_{{side}} {REFLASH}"
    }

    def pins(self) -> Iterator[Pin]:
        if self.motor_enable is not None:
            yield Pin("motor_enable", self.motor_enable, safe=0)
        for key in (f"motor_{side}" for side in SIDES):
            forward, backward, enable = getattr(self, key) or (None, None, None)
            yield Pin(f"{key} forward", forward, "pwm", safe=0)
            yield Pin(f"{key} backward", backward, "pwm", safe=0)
            yield Pin(f"{key} enable", enable, safe=0)

    def circuit(self, pads: Pads, faults: set[str]) -> Bridges:
        return _Inputs(pads, faults, self)


class _Inputs(Bridges):
    """A pin that floats is held low by the chip's own pull."""

    def duties(self) -> tuple[float, float]:
        part = self.part

        def high(gpio: int) -> float:
            return self.pads.gpio.output(gpio) or 0

        awake = part.motor_enable is None or high(part.motor_enable)
        left, right = (
            awake * high(enable) * (high(forward) - high(backward))
            for forward, backward, enable in (part.motor_left, part.motor_right)
        )
        return left, right
