"""The ways from the host to the robot: a cable or a serial radio, and Wi-Fi."""

import json
import random
from collections.abc import Callable
from contextlib import ExitStack
from types import SimpleNamespace
from typing import Any
from unittest import mock

from benchmarks.faulty.chip import Chip
from benchmarks.faulty.line import Line
from benchmarks.faulty.network import ROBOT, Address
from foreflex.control.robot import Robot
from foreflex.device import wireless
from foreflex.device.keys import Known
from foreflex.link import wifi
from foreflex.link.connection import LinkError
from foreflex_fw.link.frames import BEAT, WIFI_FILE
from foreflex_fw.wifi.datagrams import HEADER_BYTES, TO_ROBOT

_KEY = bytes(range(16))
_PORT = "wifi://{}:{}".format(*ROBOT)
_NETWORKS = {"lab": "password"}
_SETUP = {"network": "lab", "password": "password", "access_point": False, "country": "XX"}


class Serial:
    """It is the host's stream. `listen` lets time pass until the robot may have sent something."""

    files: dict[str, bytes] = {}  # noqa: RUF012 (what it needs on the robot's flash)

    def __init__(
        self, kind: str, rng: random.Random, now_s: Callable[[], float], listen: Callable[[], None]
    ) -> None:
        self.kind, self.rng, self.now_s, self.listen = kind, rng, now_s, listen
        self.up, self.down = Line(rng), Line(rng)
        self.plugged, self.echoing = True, False

    def patch_host(self, stack: ExitStack) -> None:
        pass

    def attach(self, chip: Chip) -> None:
        """To a robot that is about to boot."""
        self.chip = chip
        self.port: Any = (chip.mcu.usb if self.kind == "USB" else chip.mcu.uart).terminal

    def connect(self) -> Robot:
        return Robot(self, "robot")

    def halt(self) -> None:
        """As `foreflex stop` does, from another program."""
        self.connect().stop()

    @property
    def is_up(self) -> bool:
        return self.plugged

    def carry_up(self) -> None:
        self.port.incoming += b"".join(data for data, _ in self.up.read(self.now_s()))
        self.chip.mcu.plugged = self.plugged or self.kind != "USB"

    def carry_down(self) -> None:
        if self.port.outgoing and self.plugged and not self.echoing:
            self.down.write(self.now_s(), bytes(self.port.outgoing))
        self.port.outgoing.clear()

    def write(self, data: bytes) -> None:
        self._require_cable()
        if self.echoing:
            self.down.write(self.now_s(), data)
        else:
            self.up.write(self.now_s(), data, marked=data[1] == BEAT)

    def read(self) -> bytes:
        self._require_cable()
        self.listen()
        return b"".join(data for data, _ in self.down.read(self.now_s()))

    def close(self) -> None:
        pass

    def _require_cable(self) -> None:
        if not self.plugged:
            raise LinkError("the connection was lost")


class Wifi(Serial):
    """Its lines carry datagrams. Unplugged, it is the access point that is gone."""

    files = {  # noqa: RUF012
        f"/{WIFI_FILE}": json.dumps(
            _SETUP | {"hostname": "robot", "port": ROBOT[1], "key": _KEY.hex()}
        ).encode()
    }

    def patch_host(self, stack: ExitStack) -> None:
        self.recording: list[tuple[bytes, Address, Address]] = []
        sockets = SimpleNamespace(socket=Chip.network.host_socket, AF_INET=0, SOCK_DGRAM=0)
        clock = SimpleNamespace(monotonic=self.now_s, time_ns=lambda: round(1e9 * self.now_s()))
        waiting = SimpleNamespace(select=lambda *_: self.listen())
        stack.enter_context(mock.patch.multiple(wifi, socket=sockets, time=clock, select=waiting))
        stack.enter_context(
            mock.patch.multiple(
                wireless,
                socket=SimpleNamespace(gethostbyname=str),
                known_robots=lambda: ([Known(1, "0", _KEY, "")], []),
                amend=lambda *_, **__: None,
            )
        )

    def attach(self, chip: Chip) -> None:
        self.chip = chip
        chip.network.drop_robot()

    def connect(self) -> Robot:
        return wireless.connect_wireless(_PORT)

    def halt(self) -> None:
        wireless.halt(_PORT)

    def replay(self) -> None:
        """Send again a stretch of what hosts have sent: handshakes, starts and heartbeats."""
        first = self.rng.choice((0, self.rng.randrange(len(self.recording) + 1)))
        for count, (data, *route) in enumerate(self.recording[first : first + 300]):
            self.up.put(self.now_s() + 0.01 * count, data, route=route)

    @property
    def is_up(self) -> bool:
        return self.chip.mcu.wlan.wlan_status(0) == 3

    def carry_up(self) -> None:
        self.chip.mcu.wlan.networks = _NETWORKS if self.plugged else {}
        self._carry(self.up)

    def carry_down(self) -> None:
        self._carry(self.down)

    def _carry(self, line: Line) -> None:
        network, now_s = self.chip.network, self.now_s()
        for data, sender, to in network.sent if self.is_up else ():
            if to != ROBOT:
                if not self.echoing:
                    self.down.write(now_s, data, route=(sender, to))
            elif self.echoing:
                self.down.write(now_s, data, route=(to, sender))
            else:
                self.recording.append((data, sender, to))
                beats = data[0] == TO_ROBOT and data[HEADER_BYTES + 1] == BEAT
                self.up.write(now_s, data, marked=beats, route=(sender, to))
        network.sent.clear()
        for data, route in line.read(now_s):
            network.deliver(data, *route)
