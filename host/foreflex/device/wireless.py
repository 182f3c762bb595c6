"""Reaching a robot over Wi-Fi. Nothing is broadcast: only known or given addresses are asked."""

import re
import socket
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress

from foreflex.control.robot import Robot
from foreflex.device.keys import Known, amend, known_robots
from foreflex.link.connection import LinkError, PortBusy
from foreflex.link.wifi import Answer, WifiStream
from foreflex_base.errors import ForeflexError
from foreflex_fw.wifi.datagrams import ASK, HALT, IS_BUSY, IS_GRANTED, IS_RUNNING, OPEN

SCHEME = "wifi://"
UDP_PORT = 7170
PATIENCE_S = 3.0
_BARE = re.compile(r"(\d+\.\d+\.\d+\.\d+|[\w-]+\.local)(:\d+)?", re.IGNORECASE)
_URL = re.compile(SCHEME + r"(?:([\w-]+)@)?([a-z0-9.-]+)(?::(\d{1,5}))?/?", re.IGNORECASE)


def is_wireless(port: str) -> bool:
    return port.lower().startswith(SCHEME) or bool(_BARE.fullmatch(port))


def ports_of(robots: list[Known]) -> dict[str, Known]:
    """Each port names its robot too: another may have its address by now, and must not obey."""
    ports = {}
    for known in robots:
        alone = known.name and sum(other.is_called(known.name) for other in robots) == 1
        address = known.address.removesuffix(f":{UDP_PORT}")
        ports[f"{SCHEME}{known.name if alone else known.serial}@{address}"] = known
    return ports


def is_running(port: str, patience_s: float = PATIENCE_S) -> bool:
    """Asking takes no session, so it disturbs no other host."""
    with _knocking(port, ASK, patience_s, lambda flags: True) as (stream, answer, _):
        stream.close()
        return bool(answer.flags & IS_RUNNING)


def halt(port: str) -> None:
    """Stop it, whoever holds its session, and hear that it has stopped."""
    granted = False

    def stopped(flags: int) -> bool:
        nonlocal granted
        granted |= bool(flags & IS_GRANTED)
        return granted and not flags & IS_RUNNING

    with _knocking(port, HALT, PATIENCE_S, stopped) as (stream, _, _):
        stream.close()


def connect_wireless(port: str, patience_s: float = PATIENCE_S) -> Robot:
    with _knocking(port, OPEN, patience_s, lambda flags: bool(flags & IS_GRANTED)) as found:
        stream, answer, known = found
        stream.begin(answer)
        robot = Robot(stream, port)
        with suppress(ForeflexError):  # the keys may be on a drive that is only read
            profile = robot.identity["about"].get("profile")
            amend(known.serial, name=robot.identity["name"] or None, robot=profile)
        return robot


@contextmanager
def _knocking(
    port: str, kind: int, patience_s: float, enough: Callable[[int], bool]
) -> Iterator[tuple[WifiStream, Answer, Known]]:
    """Knock until an answer's flags are `enough`. The stream is closed only on failure."""
    robots, hosts, number = _parse(port)
    keys = {known.key: known for known in robots}
    failure = LinkError(
        f"{port}: no answer over Wi-Fi; check that the robot is on and on this computer's network "
        "(`foreflex wifi` over USB tells), and that no other computer has set it up since"
    )
    for host in hosts:
        with ExitStack() as stack:
            try:
                address = socket.gethostbyname(host), number
                stream = stack.enter_context(closing(WifiStream(address)))
            except (OSError, UnicodeError):
                continue
            for answer in stream.knock(kind, list(keys), patience_s):
                if not answer.key:
                    failure = LinkError(
                        f"{port}: the robot there has another key; check the address, or plug "
                        "it in and set it up again with `foreflex wifi`"
                    )
                elif enough(answer.flags):
                    with suppress(ForeflexError):
                        amend(keys[answer.key].serial, address="{}:{}".format(*address))
                    yield stream, answer, keys[answer.key]
                    stack.pop_all()
                    return
                elif answer.flags & IS_BUSY:
                    failure = PortBusy(
                        f"{port}: another program is using this robot; close it, or run "
                        "`foreflex stop` first"
                    )
        if isinstance(failure, PortBusy):
            break
    raise failure


def _parse(port: str) -> tuple[list[Known], list[str], int]:
    """The robots that it may be, the hosts to try in turn, and the UDP port."""
    match = _URL.fullmatch(SCHEME + port if _BARE.fullmatch(port) else port)
    if not match or not 0 < (number := int(match[3] or UDP_PORT)) < 1 << 16:
        raise LinkError(f"{port[:60]}: not an address; give one such as 192.168.1.20, or a name")
    wanted, host = match[1], match[2]
    robots, faults = known_robots()
    robots = [known for known in robots if not wanted or known.is_called(wanted)]
    if not robots:
        cure = faults[0] if faults else "plug it in and run `foreflex wifi`, or copy its key file"
        raise LinkError(f"{port}: this computer has no key to that robot; {cure}")
    robots.sort(key=lambda known: known.address != f"{host}:{number}")
    return robots, [host, *filter(None, [wanted and robots[0].hostname])], number
