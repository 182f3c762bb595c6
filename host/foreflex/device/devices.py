"""The boards attached to this computer, the robots that it knows on Wi-Fi, and their names."""

import os
import re
from concurrent.futures import ThreadPoolExecutor

import msgspec
from serial.tools.list_ports import comports

from foreflex.control.robot import Robot
from foreflex.device.keys import Known, amend, known_robots
from foreflex.device.ports import DockFound, connect_at, is_address
from foreflex.device.wireless import is_running, ports_of
from foreflex.link.connection import LinkError
from foreflex_base.errors import ForeflexError
from foreflex_sim.wiring import CONTROLLERS

MORE_PORTS = "FOREFLEX_PORTS"  # radios and the like, with commas between
_USB_IDS = {
    (0x2E8A, 0x0005): None,  # MicroPython on a Pico and many others, such as the XRP Beta
    (0x1B4F, 0x0046): CONTROLLERS["xrp"].title,
    (0x1FFB, 0x2043): CONTROLLERS["3pi"].title,
}
_PATIENCE_S = 0.9


class Device(msgspec.Struct, frozen=True):
    port: str
    serial: str | None
    state: str  # "running", why the last run ended, or why nothing could be asked
    name: str | None = None
    robot: str | None = None  # the profile that it was flashed with
    board: str | None = None
    answers: bool = False


def attached() -> dict[str, str | None]:
    """Serial numbers by port. Other devices than MicroPython boards are never opened."""
    found: dict[str, str | None] = {
        port.device: port.serial_number and port.serial_number.lower()
        for port in sorted(comports())
        if (port.vid, port.pid) in _USB_IDS or port.manufacturer == "MicroPython"
    }
    for port in filter(None, map(str.strip, os.environ.get(MORE_PORTS, "").split(","))):
        found.setdefault(port, None)
    return found


def devices() -> list[Device]:
    """Ask each attached board, and each robot whose key is here. That disturbs no run."""
    robots, faults = known_robots()
    ports = ports_of(robots)
    unread = [Device("-", None, str(fault)) for fault in faults]
    with ThreadPoolExecutor(len(ports) or 1) as pool:
        on_wifi = pool.map(_ask_on_wifi, ports, ports.values())
        return [*_ask_attached(), *on_wifi, *unread]


def _ask_on_wifi(port: str, known: Known) -> Device:
    try:
        state, answers = "running" if is_running(port, 2 * _PATIENCE_S) else "idle", True
    except LinkError as error:
        state, answers = str(error).removeprefix(f"{port}: ").partition(";")[0], False
    return Device(port, known.serial, state, known.name, known.robot, known.board, answers)


def _ask_attached() -> list[Device]:
    ports = attached()
    with ThreadPoolExecutor(len(ports) or 1) as pool:
        return list(pool.map(_ask, ports, ports.values()))


def _ask(port: str, serial: str | None) -> Device:
    try:
        with connect_at(port, _PATIENCE_S) as robot:
            about = robot.identity["about"]
            return Device(
                port,
                about.get("serial", serial),
                robot.status()["state"],
                robot.identity["name"] or None,
                about.get("profile"),
                about.get("board"),
                answers=True,
            )
    except DockFound:
        return Device(port, serial, "shining", robot="dock", answers=True)
    except LinkError as error:
        boards = {each.device: _USB_IDS.get((each.vid, each.pid)) for each in comports()}
        return Device(port, serial, str(error).removeprefix(f"{port}: "), board=boards.get(port))


def connect(port: str | None = None) -> Robot:
    """The robot with this port, name or serial number, or else the only one attached.

    Connecting moves nothing, and disturbs no run.
    """
    return connect_at(locate(port))


def locate(wanted: str | None) -> str:
    """The port that a port, a name or a serial number stands for; for None, the only one."""
    if wanted is None:
        return _only_port()
    wanted = wanted.strip()
    if is_address(wanted):
        return wanted
    key = wanted.casefold()
    for port, serial in attached().items():
        if serial == key:
            return port
    found = _ask_attached()  # first, so a robot that is on its cable is reached by that
    for port, known in ports_of(known_robots()[0]).items():
        found.append(Device(port, known.serial, "", known.name, answers=True))
    matches = [d for d in found if key in (d.serial, d.name and d.name.casefold())]
    if len({device.serial or device.port for device in matches}) > 1:
        serials = " or ".join(device.serial or device.port for device in matches)
        raise LinkError(f"several robots are named {wanted!r}; give {serials}, and rename one")
    if matches:
        return matches[0].port  # one robot may be both on its cable and on its radio
    if os.path.lexists(wanted):
        return wanted
    names = ", ".join(dict.fromkeys(device.name for device in found if device.name))
    unasked = "; ".join(f"{d.port} was not asked: {d.state}" for d in found if not d.answers)
    cure = unasked or (f"choose from {names}" if names else "see `foreflex devices`")
    raise LinkError(f"no attached robot has the name or serial number {wanted[:60]!r}; {cure}")


def _only_port() -> str:
    ports = list(attached())
    if not ports:
        raise LinkError("no robot is attached; plug one in with a data cable, or give --port")
    if len(ports) > 1:
        raise LinkError(f"several boards are attached ({', '.join(ports)}); choose one with --port")
    return ports[0]


def check_name(name: str) -> None:
    if not re.fullmatch(r"[^\W\d_][\w-]{0,23}", name) or is_address(name):
        raise ForeflexError(
            f"a robot cannot be named {name[:60]!r}; use up to 24 letters, digits, - or _, "
            "starting with a letter, and no port's name"
        )


def name_robot(name: str, port: str | None = None) -> None:
    """Store `name` on the robot. Every `--port` then accepts it."""
    check_name(name)
    others, port = devices(), locate(port)
    with connect_at(port) as robot:
        serial = robot.identity["about"].get("serial")
        serial = serial or next((other.serial for other in others if other.port == port), None)
        for other in others:
            if other.name and other.name.casefold() == name.casefold() and other.serial != serial:
                raise ForeflexError(f"the robot on {other.port} is named {name!r}; choose another")
        robot.call("name", name=name)
    amend(serial, name=name)
