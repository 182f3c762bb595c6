"""A virtual robot's Wi-Fi: the firmware's own door, on a UDP port of this computer alone."""

import select
import socket
import time
from collections.abc import Callable
from contextlib import suppress

from foreflex_base.cmac import Cmac, datagrams_of
from foreflex_base.framing import sealed
from foreflex_fw.link.frames import STOP
from foreflex_fw.wifi.datagrams import DATAGRAM_BYTES, HEADER_BYTES, TO_ROBOT
from foreflex_fw.wifi.door import Door


class LoopbackWifi:
    def __init__(self, key: bytes, running: Callable[[], bool]) -> None:
        self.socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self.socket.bind(("127.0.0.1", 0))
        self.socket.setblocking(False)
        self.port = "{}:{}".format(*self.socket.getsockname())
        self.running = running
        self.door = Door(key, Cmac, self._halt)
        self.heard = b""
        self.read_at_ms = 0

    def read(self, wait_s: float) -> bytes:
        select.select([self.socket], [], [], wait_s)
        now_ms = round(1000 * time.monotonic())
        self.door.pass_time(now_ms - self.read_at_ms, self.running())
        self.heard, self.read_at_ms = b"", now_ms
        with suppress(OSError):
            datagram, sender = self.socket.recvfrom(DATAGRAM_BYTES)
            size = len(datagram)
            if size and datagram[0] == TO_ROBOT:
                length = self.door.admit(datagram, size)
                self.heard = datagram[HEADER_BYTES : HEADER_BYTES + length]
            elif to := self.door.consider(bytearray(datagram), size, sender, self.running()):
                self.socket.sendto(self.door.answer, to)
        return self.heard

    def write(self, data: bytes) -> int:
        if session := self.door.session:
            with suppress(OSError):
                for datagram in datagrams_of(session, data):
                    self.socket.sendto(datagram, self.door.peer)
        return len(data)

    def close(self) -> None:
        self.socket.close()

    def _halt(self) -> None:
        self.heard = sealed(STOP.to_bytes(4, "little"))
