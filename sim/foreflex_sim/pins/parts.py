"""A robot's parts, between the chip's pins and a plant, with the faults a builder might make."""

from foreflex_base.errors import unknown
from foreflex_sim.image import buildable
from foreflex_sim.modelling.circuit import Pads
from foreflex_sim.modelling.motor_driver import Bridges, MotorDriver
from foreflex_sim.pins.plant import Plant
from foreflex_sim.profile import Profile


def wiring_faults(profile: Profile) -> list[str]:
    """All that `Parts.break_` takes for this robot."""
    return [fault for part in profile.as_built().part for fault in part.faults()]


class Parts:
    def __init__(self, pads: Pads, profile: Profile, plant: Plant) -> None:
        parts = buildable(profile).part
        self.faults: set[str] = set()
        self.forced: dict[str, int] = {}  # raw readings, by name
        self.duties = (0.0, 0.0)  # as the left and right motor feel them
        self.motor_pins_low = True  # each is at its safe level, or floats
        self.circuits = [part.circuit(pads, self.faults) for part in parts]
        self._pads, self._plant, self._known = pads, plant, wiring_faults(profile)
        (self._bridges,) = (each for each in self.circuits if isinstance(each, Bridges))
        pins = (pin for part in parts if isinstance(part, MotorDriver) for pin in part.pins())
        self._safe = [(p.gpio, p.safe) for p in pins if p.gpio is not None and p.safe is not None]
        self.sense()

    def break_(self, fault: str) -> None:
        if fault not in self._known:
            raise ValueError(unknown("fault", fault, self._known))
        self.faults.add(fault)

    def follow_outputs(self) -> None:
        """Act on what the chip drives."""
        output = self._pads.gpio.output
        self.motor_pins_low = all(output(gpio) in (None, level) for gpio, level in self._safe)
        for circuit in self.circuits:
            circuit.follow_outputs()
        self.duties = self._bridges.felt()

    def sense(self) -> None:
        """Put the plant's present state on the pins."""
        readings, step_s = self._plant.readings | self.forced, self._plant.step_us / 1e6
        self._pads.volts.clear()
        for circuit in self.circuits:
            circuit.show(readings, step_s)

    def power_off(self) -> None:
        for circuit in self.circuits:
            circuit.power_off()
