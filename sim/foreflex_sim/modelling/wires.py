"""A part's wires, from which the plans for a builder are drawn."""

from collections.abc import Iterator
from typing import NamedTuple

End = tuple[str, str]  # a part, and one of its pins
POWER: End = "Power switch", "VOUT"

_PICO_GROUNDS = (3, 8, 13, 18, 23, 28)
_PICO_PINS = {
    **dict(enumerate(pin for pin in range(1, 30) if pin not in _PICO_GROUNDS)),
    **{26: 31, 27: 32, 28: 34},
}
_XRP_FITTED = {
    **dict.fromkeys((30, 31, 34, 35), "Motor L socket"),
    **dict.fromkeys((24, 25, 32, 33), "Motor R socket"),
    36: "USER button",
    37: "RGB LED",
    46: "the board's own divider",
}


class Wire(NamedTuple):
    """Drawn with `start` on the left."""

    start: End
    end: End
    colour: str


Sheets = dict[str, list[Wire]]


def place(controller: str, gpio: int) -> str:
    """Where to find a GPIO on the board."""
    if controller == "xrp":
        return _XRP_FITTED.get(gpio, f"IO{gpio}")
    return f"GP{gpio} (pin {_PICO_PINS[gpio]})"


class Header:
    """The controller's pins, as ends of wires."""

    def __init__(self, controller: str, signals: dict[str, int]) -> None:
        self.controller, self.signals = controller, signals
        pico = controller == "pico"
        self.name = "Pico" if pico else "XRP header"
        self.ground = (self.name, "GND")
        self.logic = (self.name, "3V3 (pin 36)" if pico else "3V3")
        self.supply = (self.name, "VSYS (pin 39)" if pico else "5V")

    def gpio(self, signal: str) -> End:
        return self.name, place(self.controller, self.signals[signal])

    def needs_wire(self, signal: str) -> bool:
        gpio = self.signals.get(signal)
        return gpio is not None and not (self.controller == "xrp" and gpio in _XRP_FITTED)

    def feed(self, part: str, supply_pin: str, ground_pin: str = "GND") -> Iterator[Wire]:
        """Parts run on 3.3 V, so that no output can exceed what a GPIO takes."""
        yield Wire(self.ground, (part, ground_pin), "black")
        yield Wire(self.logic, (part, supply_pin), "orange")

    def switch(self, signal: str, part: str, contact: str, common: str) -> Iterator[Wire]:
        if self.needs_wire(signal):
            yield Wire(self.gpio(signal), (part, contact), "green")
            yield Wire(self.ground, (part, common), "black")


def across(part: str, high: End, low: End) -> Iterator[Wire]:
    yield Wire(high, (part, "a"), "grey")
    yield Wire(low, (part, "b"), "black")
