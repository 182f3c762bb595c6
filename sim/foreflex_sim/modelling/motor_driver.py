"""What every kind of motor driver has in common. A real robot has exactly one."""

from typing import ClassVar

from foreflex_sim.modelling.circuit import Circuit, Pads, paired_faults
from foreflex_sim.modelling.part import Part
from foreflex_sim.modelling.selftest import REFLASH


class Bridges(Circuit):
    def duties(self) -> tuple[float, float]:
        """On the left and right outputs, from -1 to 1, by what the chip drives."""
        raise NotImplementedError

    def felt(self) -> tuple[float, float]:
        """As the left and right motor feel them, through any faults."""
        left, right = self.crossed("motors", self.duties())
        return self.through("motor", 0, left), self.through("motor", 1, right)


class MotorDriver(Part, frozen=True, kw_only=True):
    """Its pins with a `safe` level keep the wheels still. The self-test turns each wheel."""

    chip: ClassVar[str] = "Motor driver"  # its name in the plans, where the battery feeds its VM
    cures = {
        "motors dead": "switch the robot on, and check the driver's supply and enable wires",
        "motor dead": (
            "see that the wheel is free, and check the wires from pins to driver to motor"
        ),
        "motor reversed": "swap its two wires",
        "motors swapped": f"swap their plugs, or motor_left and motor_right {REFLASH}",
    }

    def circuit(self, pads: Pads, faults: set[str]) -> Bridges:
        raise NotImplementedError("a motor driver needs a method circuit(self, pads, faults)")

    def faults(self) -> list[str]:
        return paired_faults("motor", "reversed", "dead")
