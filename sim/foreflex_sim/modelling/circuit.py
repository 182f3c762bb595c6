"""A part at the level of pins, where its real driver runs against it."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol, TypeVar

SIDES = ("left", "right")
T = TypeVar("T")


class Levels(Protocol):
    outside: dict[int, int]  # at which parts hold pins

    def output(self, gpio: int) -> float | None:
        """The share of the time that the chip drives a pin high; None if it lets it float."""


class Pulse(NamedTuple):
    """A part's answer on one pin, each time that a state machine stops driving `trigger` high."""

    trigger: int
    after_us: float
    high_us: float
    emitter: int | None = None  # unless this pin is then high, the pulse lasts as in the dark


class Pads(Protocol):
    """The chip, modelled or emulated, as a part sees it."""

    now_us: int
    volts: dict[int, float]  # on analogue pins
    pulses: dict[int, Pulse]  # by the pin that answers
    i2c_devices: dict[int, list[Any]]  # by SDA pin; each has `answers`, `write` and `read`

    @property
    def gpio(self) -> Levels: ...

    def hold(self, levels: dict[int, int], seconds: float) -> None:
        """Keep some pins at `levels` for so long, for a state machine to see."""


class Circuit:
    def __init__(self, pads: Pads, faults: set[str], part: Any) -> None:
        self.pads, self.part = pads, part
        self.faults = faults  # those that are planted now

    def show(self, readings: Mapping[str, int], step_s: float) -> None:
        """Make the pins such that the driver gives these readings, over the next `step_s`."""

    def follow_outputs(self) -> None:
        """The chip has changed what it drives."""

    def power_off(self) -> None:
        """Forget whatever needs power."""

    def switch(self, gpio: int, closed: int) -> None:
        """A switch to ground. While it is open, the pin is left to the chip's own pull."""
        if closed:
            self.pads.gpio.outside[gpio] = 0
        else:
            self.pads.gpio.outside.pop(gpio, None)

    def at_least(self, gpio: int, volts: float) -> None:
        """For an analogue pin that two parts read: the higher voltage of this step stands."""
        self.pads.volts[gpio] = max(volts, self.pads.volts.get(gpio, 0))

    def crossed(self, parts: str, wires: Sequence[T]) -> Sequence[T]:
        """In reverse, under the fault "PARTS swapped"."""
        return wires[::-1] if f"{parts} swapped" in self.faults else wires

    def through(self, part: str, side: int, value: float) -> float:
        """What is left of `value` under the faults "SIDE PART dead" and "SIDE PART reversed"."""
        if not self.faults:
            return value
        if f"{SIDES[side]} {part} dead" in self.faults:
            return 0
        return -value if f"{SIDES[side]} {part} reversed" in self.faults else value


def paired_faults(part: str, *kinds: str) -> list[str]:
    """The faults of a left and a right `part`, as `crossed` and `through` know them."""
    return [f"{part}s swapped", *(f"{side} {part} {kind}" for kind in kinds for side in SIDES)]
