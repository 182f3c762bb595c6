"""Setting a robot up for Wi-Fi. The password and the key cross only its USB cable."""

import ipaddress
import re
import time
from typing import Any

import msgspec

from foreflex.control.robot import Robot
from foreflex.device import keys, wireless
from foreflex.device.builds import DOWNLOADS
from foreflex.device.devices import locate
from foreflex.device.flash import BOOT_S
from foreflex.device.ports import connect_at, require_cable
from foreflex.device.repl import interrupted
from foreflex.link.connection import Refused
from foreflex_base.errors import ForeflexError
from foreflex_fw.link.frames import WIFI_FILE

JOIN_S = 30
_FIND_RADIO = """
try:
    from network import WLAN
except ImportError:
    WLAN = None
"""
_CURES = {
    "wrong password": "the network refused the password; type it again",
    "no such network": "the robot finds no such network; check its name, that it is on 2.4 GHz, "
    "and for channels 12 and 13 give --country",
}


class WifiState(msgspec.Struct, frozen=True):
    state: str  # "off", "joining", "up", or why it is not
    network: str | None = None
    access_point: bool = False
    address: str | None = None
    hostname: str | None = None
    name: str | None = None  # what --port takes: its name, or else its serial number
    key_file: str | None = None  # None if this computer has no key to it


def wifi_state(port: str | None = None) -> WifiState:
    """Ask a robot how its Wi-Fi is, and remember its present address."""
    with connect_at(port := locate(port)) as robot:
        state = _state(robot)
    if wireless.is_wireless(port):
        if state.state == "off":
            raise ForeflexError(f"{port}: a virtual robot has no radio; see `foreflex devices`")
    elif state.address:
        keys.amend(robot.identity["about"].get("serial"), address=state.address)
    return state


def set_up_wifi(
    network: str,
    password: str,
    port: str | None = None,
    *,
    access_point: bool = False,
    country: str = "XX",
) -> WifiState:
    """Have the robot join `network`, or be it, under a new key. If that fails, nothing changes."""
    check_network(network, country)
    _check_password(password, access_point)
    port, identity = _idle_on_cable(port)
    about, key = identity["about"], keys.new_key()
    setup = {
        "format": 1,
        "network": network,
        "password": password,
        "access_point": access_point,
        "country": country.upper(),
        "hostname": f"foreflex-{about['serial']}",
        "port": wireless.UDP_PORT,
        "key": key.hex(),
    }
    before = _replace_setup(port, msgspec.json.encode(setup))
    try:
        with connect_at(port, BOOT_S) as robot:
            address = _await_address(robot)
            # A name is looked up by multicast, which cannot find what is inside this computer.
            local = ipaddress.ip_address(address.partition(":")[0]).is_loopback
            hostname = None if local or access_point else f"{setup['hostname']}.local"
            facts = identity["name"] or None, about.get("profile"), about.get("board")
            keys.remember(keys.Known(1, about["serial"], key, address, hostname, *facts))
            return _state(robot)
    except (ForeflexError, KeyboardInterrupt):
        _replace_setup(port, before)
        raise


def switch_wifi_off(port: str | None = None) -> None:
    """Take the password and the key off the robot, and the key off this computer."""
    port, identity = _idle_on_cable(port)
    _replace_setup(port, None)
    keys.forget(identity["about"]["serial"])
    connect_at(port, BOOT_S).close()


def forget_robot(name: str) -> None:
    """Drop this computer's key to a robot that is not at hand."""
    robots = [known for known in keys.known_robots()[0] if known.is_called(name.strip())]
    if len(robots) != 1:
        raise ForeflexError(
            f"{len(robots) or 'no'} robots on Wi-Fi are called {name[:60]!r}; "
            "give a serial number from `foreflex devices`"
        )
    keys.forget(robots[0].serial)


def check_network(network: str, country: str) -> None:
    if not network.isprintable() or not 0 < len(network.encode()) <= 32:
        raise ForeflexError("a network's name has 1 to 32 bytes of plain text; check it")
    if not re.fullmatch("[A-Za-z]{2}", country):
        raise ForeflexError("a country is given by two letters, such as GB or US; check it")


def _check_password(password: str, access_point: bool) -> None:
    if (password or access_point) and not re.fullmatch("[ -~]{8,63}", password):
        raise ForeflexError(
            "a Wi-Fi password has 8 to 63 letters, digits, spaces or signs, with no accents; "
            "type it again"
        )


def _idle_on_cable(wanted: str | None) -> tuple[str, dict[str, Any]]:
    port = locate(wanted)
    require_cable(port)
    with connect_at(port) as robot:
        _state(robot)
        robot.require_idle("change its Wi-Fi")
        if "serial" not in robot.identity["about"]:
            raise ForeflexError(f"{port}: this robot is virtual; use `foreflex sim --wifi NAME`")
        return port, robot.identity


def _replace_setup(port: str, setup: bytes | None) -> bytes | None:
    """Through the REPL, which neither radio reaches. Returns the set-up that was there."""
    with interrupted(port) as board:
        board.run(_FIND_RADIO)
        has_radio = board.value("bool(WLAN)")
        if setup and not has_radio:
            board.restart()
            raise ForeflexError(
                f"{port}: {board.machine} has no Wi-Fi; use an XRP, a Pico W or a Pico 2 W, with "
                f"that very board's MicroPython from {DOWNLOADS}"
            )
        before = board.read(WIFI_FILE)
        if setup:
            board.write({WIFI_FILE: setup})
        else:
            board.remove(WIFI_FILE)
        if has_radio:  # it outlives a restart
            board.run("for side in 0, 1:\n if WLAN(side).active(): WLAN(side).active(False)")
        board.restart()
    return before


def _await_address(robot: Robot) -> str:
    give_up_s = time.monotonic() + JOIN_S
    failures = 0
    while not (state := _state(robot)).address:
        # The driver may report a failure, and then succeed by itself.
        failures = 0 if state.state == "joining" else failures + 1
        if failures > 10 or time.monotonic() > give_up_s:
            other = f"the robot could not join ({state.state}); move it nearer, and try again"
            raise ForeflexError(f"{robot.connection.name}: {_CURES.get(state.state, other)}")
        time.sleep(0.2)
    return state.address


def _state(robot: Robot) -> WifiState:
    try:
        fields = robot.call("wifi")
    except Refused:
        raise ForeflexError(
            f"{robot.connection.name}: its firmware is of another release; run `foreflex flash`"
        ) from None
    serial = robot.identity["about"].get("serial")
    path = keys.key_file(str(serial))
    return WifiState(
        **fields,
        name=robot.identity["name"] or serial,
        key_file=str(path) if path.exists() else None,
    )
