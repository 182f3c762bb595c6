"""Every wire of each robot and of the dock."""

from collections.abc import Iterator

from foreflex_base.errors import ForeflexError
from foreflex_sim.image import buildable
from foreflex_sim.modelling.motor_driver import MotorDriver
from foreflex_sim.modelling.wires import POWER, Header, Sheets, Wire, across
from foreflex_sim.profile import Profile
from foreflex_sim.wiring import DOCK_BEACON_PIN


def robot_sheets(profile: Profile) -> Sheets:
    built = buildable(profile)
    assert built.pins
    controller = built.pins.controller.lower()
    if controller not in ("pico", "xrp"):
        raise ForeflexError(f"there are no plans for controller {controller!r}; use pico or xrp")
    if built.body.size_m:
        raise ForeflexError(
            f"the plans are for round robots, and {built.name!r} is not; see docs/robots/"
        )
    board = Header(controller, built.signals())
    (driver,) = (part for part in built.part if isinstance(part, MotorDriver))
    sheets = {"power": [*_power(board, driver.chip)]} if controller == "pico" else {}
    for part in built.part:
        for name, wires in part.wires(board).items():
            sheets.setdefault(name, []).extend(wires)
    if built.pins.uart:
        sheets["radio"] = [*_radio(board)]
    ends = {end for wires in sheets.values() for wire in wires for end in (wire.start, wire.end)}
    for signal in board.signals:
        if board.needs_wire(signal) and board.gpio(signal) not in ends:
            raise ForeflexError(
                f"the plans have no circuit for {signal}; take it out of the profile"
            )
    return {name: wires for name, wires in sheets.items() if wires}


def dock_sheets() -> Sheets:
    board = Header("pico", {"beacon": DOCK_BEACON_PIN})
    gate, drain, source = (("Q1 TN0702", pin) for pin in ("gate", "drain", "source"))
    wires = [
        Wire(board.gpio("beacon"), ("R5 100 ohm", "a"), "yellow"),
        Wire(("R5 100 ohm", "b"), gate, "yellow"),
        Wire(board.ground, source, "black"),
        *across("R6 4.7 kohm", gate, source),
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


def _power(board: Header, motor_driver: str) -> Iterator[Wire]:
    switched, ground = POWER, ("Power switch", "GND")
    yield Wire(("Battery", "+"), ("Fuse", "a"), "red")
    yield Wire(("Fuse", "b"), ("Power switch", "VIN"), "red")
    yield Wire(("Battery", "-"), ground, "black")
    for part, pin in ((motor_driver, "VM"), ("C1 220 uF", "+"), ("Regulator", "VIN")):
        yield Wire(switched, (part, pin), "red")
        yield Wire(ground, (part, "-" if pin == "+" else "GND"), "black")
    yield Wire(("Regulator", "VOUT"), ("D1 1N5817", "anode"), "red")
    yield Wire(("D1 1N5817", "cathode (band)"), board.supply, "red")
    yield Wire(("Regulator", "GND"), board.ground, "black")


def _radio(board: Header) -> Iterator[Wire]:
    yield Wire(board.supply, ("HC-05", "VCC"), "red")
    yield Wire(board.ground, ("HC-05", "GND"), "black")
    yield Wire(board.gpio("uart TX"), ("HC-05", "RXD"), "blue")
    yield Wire(board.gpio("uart RX"), ("HC-05", "TXD"), "yellow")
