"""Two bridges, each with a direction and a PWM input, as on the DRV8835 and DRV8838."""

from collections.abc import Iterator
from typing import Literal

from foreflex_sim.modelling import Pads, Pair, Pin
from foreflex_sim.modelling.circuit import SIDES
from foreflex_sim.modelling.motor_driver import Bridges, MotorDriver
from foreflex_sim.modelling.selftest import REFLASH


class PhaseEnable(MotorDriver, frozen=True, kw_only=True):
    motor_left: Pair | None = None  # phase, enable
    motor_right: Pair | None = None
    forwards: tuple[Literal[0, 1], Literal[0, 1]] = (0, 0)  # the left and right phase for it

    chip = "DRV8835"
    cures = MotorDriver.cures | {
        "motor reversed": f"swap its two wires, or change its level in forwards {REFLASH}"
    }

    def pins(self) -> Iterator[Pin]:
        for key in (f"motor_{side}" for side in SIDES):
            phase, enable = getattr(self, key) or (None, None)
            yield Pin(f"{key} phase", phase)
            yield Pin(f"{key} enable", enable, "pwm", safe=0)

    def circuit(self, pads: Pads, faults: set[str]) -> Bridges:
        return _Inputs(pads, faults, self)


class _Inputs(Bridges):
    """The bridges pull their inputs down, and brake while enable is low."""

    def duties(self) -> tuple[float, float]:
        output, part = self.pads.gpio.output, self.part
        left, right = (
            (output(enable) or 0) * (1 if (output(phase) or 0) == forwards else -1)
            for (phase, enable), forwards in zip(
                (part.motor_left, part.motor_right), part.forwards, strict=True
            )
        )
        return left, right
