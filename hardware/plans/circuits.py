"""Every wire of each robot and of the dock."""

from collections.abc import Iterator
from typing import NamedTuple

from foreflex_base.errors import ForeflexError
from foreflex_sim.wiring import ADC_FULL_SCALE_V, DOCK_BEACON_PIN, Wiring

HIGHEST_BATTERY_V = 6.6  # four new alkaline cells, fitted in place of NiMH
DIVIDER_FOOT_KOHM = 10

# The motors face opposite ways, so the right one has its leads and its outputs crossed.
_SIDES = (("left", 1), ("right", -1))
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
    """Drawn with `start` on the left. Each end is a part and one of its pins."""

    start: tuple[str, str]
    end: tuple[str, str]
    colour: str


Sheets = dict[str, list[Wire]]


def place(controller: str, gpio: int) -> str:
    """Where to find a GPIO on the board."""
    if controller == "xrp":
        return _XRP_FITTED.get(gpio, f"IO{gpio}")
    return f"GP{gpio} (pin {_PICO_PINS[gpio]})"


def robot_sheets(pins: Wiring) -> Sheets:
    controller = pins.controller.lower()
    if controller not in ("pico", "xrp"):
        raise ForeflexError(f"there are no plans for controller {controller!r}; use pico or xrp")
    board = _Board(controller, pins.signals())
    sheets = {"ranges": [*_ranges(board)], "switches": [*_switches(board)]}
    if controller == "pico":
        sheets = {
            "power": [*_power(board, pins.battery_divider)],
            "motors": [*_motors(board)],
            "encoders": [*_encoders(board)],
            **sheets,
        }
    if pins.beacon or pins.floor is not None:
        sheets["docking"] = [*_docking(board)]
    if pins.uart:
        sheets["radio"] = [*_radio(board)]
    ends = {end for wires in sheets.values() for wire in wires for end in (wire.start, wire.end)}
    for signal in board.signals:
        if board.needs_wire(signal) and board.gpio(signal) not in ends:
            raise ForeflexError(f"the plans have no circuit for {signal}; take it out of [pins]")
    return sheets


def dock_sheets() -> Sheets:
    board = _Board("pico", {"beacon": DOCK_BEACON_PIN})
    gate, drain, source = (("Q1 TN0702", pin) for pin in ("gate", "drain", "source"))
    wires = [
        Wire(board.gpio("beacon"), ("R5 100 ohm", "a"), "yellow"),
        Wire(("R5 100 ohm", "b"), gate, "yellow"),
        Wire(board.ground, source, "black"),
        *_across("R6 4.7 kohm", gate, source),
    ]
    for string in range(1, 5):
        resistor = f"R{string} 180 ohm"
        first, second = (f"LED {2 * string - offset}" for offset in (1, 0))
        wires += [
            Wire((board.name, "VBUS (pin 40)"), (resistor, "a"), "red"),
            Wire((resistor, "b"), (first, "anode"), "red"),
            Wire((first, "cathode"), (second, "anode"), "grey"),
            Wire((second, "cathode"), drain, "blue"),
        ]
    return {"beacon": wires}


class _Board:
    def __init__(self, controller: str, signals: dict[str, int]) -> None:
        self.controller, self.signals = controller, signals
        pico = controller == "pico"
        self.name = "Pico" if pico else "XRP header"
        self.ground = (self.name, "GND")
        self.logic = (self.name, "3V3 (pin 36)" if pico else "3V3")
        self.supply = (self.name, "VSYS (pin 39)" if pico else "5V")

    def gpio(self, signal: str) -> tuple[str, str]:
        return self.name, place(self.controller, self.signals[signal])

    def needs_wire(self, signal: str) -> bool:
        gpio = self.signals.get(signal)
        return gpio is not None and not (self.controller == "xrp" and gpio in _XRP_FITTED)

    def feed(self, part: str, supply_pin: str, ground_pin: str = "GND") -> Iterator[Wire]:
        """Parts run on 3.3 V, so that no output can exceed what a GPIO takes."""
        yield Wire(self.ground, (part, ground_pin), "black")
        yield Wire(self.logic, (part, supply_pin), "orange")


def _across(part: str, high: tuple[str, str], low: tuple[str, str]) -> Iterator[Wire]:
    yield Wire(high, (part, "a"), "grey")
    yield Wire(low, (part, "b"), "black")


def _power(board: _Board, divider: float) -> Iterator[Wire]:
    if HIGHEST_BATTERY_V / divider > ADC_FULL_SCALE_V:
        raise ForeflexError(
            f"battery_divider {divider:g} puts over {ADC_FULL_SCALE_V} V on the pin with new "
            f"cells; use {HIGHEST_BATTERY_V / ADC_FULL_SCALE_V:g} or more"
        )
    switched, ground = ("Power switch", "VOUT"), ("Power switch", "GND")
    top, foot = f"R1 {(divider - 1) * DIVIDER_FOOT_KOHM:g} kohm", f"R2 {DIVIDER_FOOT_KOHM} kohm"
    yield Wire(("Battery", "+"), ("Fuse", "a"), "red")
    yield Wire(("Fuse", "b"), ("Power switch", "VIN"), "red")
    yield Wire(("Battery", "-"), ground, "black")
    for part, pin in (("DRV8833", "VM"), ("C1 220 uF", "+"), ("Regulator", "VIN")):
        yield Wire(switched, (part, pin), "red")
        yield Wire(ground, (part, "-" if pin == "+" else "GND"), "black")
    yield Wire(("Regulator", "VOUT"), ("D1 1N5817", "anode"), "red")
    yield Wire(("D1 1N5817", "cathode (band)"), board.supply, "red")
    yield Wire(("Regulator", "GND"), board.ground, "black")
    yield Wire(switched, (top, "a"), "red")
    yield Wire((top, "b"), board.gpio("battery"), "yellow")
    for part in (foot, "C2 100 nF"):
        yield from _across(part, board.gpio("battery"), board.ground)


def _motors(board: _Board) -> Iterator[Wire]:
    if "motor_enable" in board.signals:
        yield Wire(board.gpio("motor_enable"), ("DRV8833", "SLP"), "violet")
        yield from _across("R3 4.7 kohm", ("DRV8833", "SLP"), ("DRV8833", "GND"))
    else:
        yield Wire(board.logic, ("DRV8833", "SLP"), "orange")
    for (side, order), bridge in zip(_SIDES, "AB", strict=True):
        leads = (("M1", "red"), ("M2", "black"))[::order]
        for number, (way, colour) in enumerate((("forward", "green"), ("backward", "blue")), 1):
            lead, lead_colour = leads[number - 1]
            motor = (f"{side.capitalize()} motor", lead)
            yield Wire(
                board.gpio(f"motor_{side} {way}"), ("DRV8833", f"{bridge}IN{number}"), colour
            )
            yield Wire(("DRV8833", f"{bridge}OUT{number}"), motor, lead_colour)


def _encoders(board: _Board) -> Iterator[Wire]:
    for side, order in _SIDES:
        motor = f"{side.capitalize()} motor"
        outputs = (("OUT A", "yellow"), ("OUT B", "white"))[::order]
        for channel, (output, colour) in zip("AB", outputs, strict=True):
            yield Wire(board.gpio(f"encoder_{side} {channel}"), (motor, output), colour)
        yield Wire(board.logic, (motor, "VCC"), "blue")
        yield Wire(board.ground, (motor, "GND"), "green")


def _ranges(board: _Board) -> Iterator[Wire]:
    for side in ("left", "centre", "right"):
        sensor = f"{side.capitalize()} VL53L4CD"
        yield from board.feed(sensor, "VIN")
        yield Wire(board.gpio("i2c SDA"), (sensor, "SDA"), "blue")
        yield Wire(board.gpio("i2c SCL"), (sensor, "SCL"), "yellow")
        yield Wire(board.gpio(f"range_xshut {side}"), (sensor, "XSHUT"), "violet")


def _switches(board: _Board) -> Iterator[Wire]:
    for signal, part, contact, common in (
        ("bumpers left", "Left bumper switch", "NO", "COM"),
        ("bumpers right", "Right bumper switch", "NO", "COM"),
        ("button", "Button", "one leg", "diagonal leg"),
    ):
        if board.needs_wire(signal):
            yield Wire(board.gpio(signal), (part, contact), "green")
            yield Wire(board.ground, (part, common), "black")


def _docking(board: _Board) -> Iterator[Wire]:
    for side in ("left", "right"):
        if board.needs_wire(f"beacon {side}"):
            receiver = f"{side.capitalize()} TSSP58038"
            yield Wire(board.gpio(f"beacon {side}"), (receiver, "1 OUT"), "green")
            yield from board.feed(receiver, "3 VS", "2 GND")
    if board.needs_wire("floor"):
        yield Wire(board.gpio("floor"), ("QTR-1A", "OUT"), "yellow")
        yield from board.feed("QTR-1A", "VIN")


def _radio(board: _Board) -> Iterator[Wire]:
    yield Wire(board.supply, ("HC-05", "VCC"), "red")
    yield Wire(board.ground, ("HC-05", "GND"), "black")
    yield Wire(board.gpio("uart TX"), ("HC-05", "RXD"), "blue")
    yield Wire(board.gpio("uart RX"), ("HC-05", "TXD"), "yellow")
