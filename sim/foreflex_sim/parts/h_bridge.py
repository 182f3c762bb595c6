"""Two H-bridges with two inputs each, as on the DRV8833 and DRV8411A."""

from collections.abc import Iterator

from foreflex_sim.modelling import Header, Pads, Pair, Pin, Sheets, Wire
from foreflex_sim.modelling.circuit import SIDES
from foreflex_sim.modelling.motor_driver import Bridges, MotorDriver
from foreflex_sim.modelling.selftest import REFLASH
from foreflex_sim.modelling.wires import across

WAYS = "forward", "backward"


class HBridge(MotorDriver, frozen=True, kw_only=True):
    motor_left: Pair | None = None  # the input that drives forwards, then the other
    motor_right: Pair | None = None
    motor_enable: int | None = None  # high wakes the bridges

    chip = "DRV8833"
    cures = MotorDriver.cures | {
        "motor reversed": f"swap its two wires, or the two pins of motor_{{side}} {REFLASH}"
    }

    def pins(self) -> Iterator[Pin]:
        if self.motor_enable is not None:
            yield Pin("motor_enable", self.motor_enable, safe=0)
        for side in SIDES:
            yield from self.pins_of(f"motor_{side}", WAYS, "pwm", safe=0)

    def circuit(self, pads: Pads, faults: set[str]) -> Bridges:
        return _Inputs(pads, faults, self)

    def wires(self, header: Header) -> Sheets:
        return {"motors": [*self._wires(header)]} if header.needs_wire("motor_left forward") else {}

    def _wires(self, header: Header) -> Iterator[Wire]:
        chip = self.chip
        if self.motor_enable is None:
            yield Wire(header.logic, (chip, "SLP"), "orange")
        else:
            yield Wire(header.gpio("motor_enable"), (chip, "SLP"), "violet")
            yield from across("R3 4.7 kohm", (chip, "SLP"), (chip, "GND"))
        # The motors face opposite ways, so the right one has its leads crossed.
        for side, order, bridge in zip(SIDES, (1, -1), "AB", strict=True):
            leads = (("M1", "red"), ("M2", "black"))[::order]
            for at, colour in enumerate(("green", "blue")):
                lead, lead_colour = leads[at]
                gpio, motor = header.gpio(f"motor_{side} {WAYS[at]}"), f"{side.capitalize()} motor"
                yield Wire(gpio, (chip, f"{bridge}IN{at + 1}"), colour)
                yield Wire((chip, f"{bridge}OUT{at + 1}"), (motor, lead), lead_colour)


class _Inputs(Bridges):
    """The bridges pull their inputs down."""

    def duties(self) -> tuple[float, float]:
        output, part = self.pads.gpio.output, self.part
        if part.motor_enable is not None and not output(part.motor_enable):
            return 0, 0
        pairs = part.motor_left, part.motor_right
        left, right = ((output(ahead) or 0) - (output(back) or 0) for ahead, back in pairs)
        return left, right
