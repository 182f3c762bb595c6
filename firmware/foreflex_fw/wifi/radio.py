"""The link's port on a CYW43 radio, as on the Pico W, the Pico 2 W and the XRP.

It is UDP because MicroPython's TCP write sleeps for up to 10 s when lwIP is short of memory, even
on a socket that is set not to block.
"""

import gc
import json
import select
import socket
from time import ticks_diff, ticks_ms, ticks_us

import network

from foreflex_fw.core.board import Port
from foreflex_fw.kernels.framing import copy
from foreflex_fw.link.frames import BEAT, WIFI_FILE
from foreflex_fw.portable import TYPE_CHECKING, Any
from foreflex_fw.wifi.cmac import Cmac
from foreflex_fw.wifi.datagrams import (
    DATAGRAM_BYTES,
    DOOR_BYTES,
    HEADER_BYTES,
    PAYLOAD_BYTES,
    TO_ROBOT,
)
from foreflex_fw.wifi.door import Door

if TYPE_CHECKING:
    from foreflex_fw.robot import Robot

_UP = 3
_WPA2_AES = 0x400004  # MicroPython names only the mode that also allows the broken TKIP
_STATES = ("wrong password", "no such network", "failed", "joining", "joining", "joining", "up")
_REJOIN_MS = 15_000
_ANSWERS_A_GAP = 2
_DATAGRAM_US, _ANSWER_US = 2000, 3000  # each is begun only with this long to go
_ADDRESS_BYTES, _SESSION_BYTES = 160, 1200  # about how much garbage each leaves
_MOST_GARBAGE_BYTES = 16_000
_LIVELY_MS = 250  # for so long after a request or a step of a call, the next is looked for often
_LIVELY_WAIT_MS = 2
_QUIET_WAIT_MS = 1000


class Radio(Port):
    """The tick only fills a buffer. `tend` sends it, between ticks.

    Two sockets share one port. The line is connected to the session's host, so lwIP gives it a
    queue of its own, which no stranger fills, and it is read without allocating.
    """

    def __init__(self, robot: "Robot") -> None:
        self._robot = robot
        with open("/" + WIFI_FILE) as file:
            self._setup = setup = json.loads(file.read())
        self._door = Door(bytes.fromhex(setup["key"]), Cmac, robot.stop)
        self._incoming, self._outgoing = bytearray(DATAGRAM_BYTES), bytearray(DATAGRAM_BYTES)
        self._read_at = self._read_end = self._filled = self._answers = self._lively_ms = 0
        self._request = bytearray(DOOR_BYTES)
        self._more = self._short = self._was_running = False
        self._wlan: Any = self._switch_on()
        self._entrance = self._bound()
        self._line: Any = None
        self._answered: Any = None
        self._poller = select.poll()
        self._poller.register(self._entrance, select.POLLIN)
        self._tended_ms = ticks_ms()
        self._due_us: Any = ticks_us()
        self._down_ms = self._garbage_bytes = 0

    def describe(self) -> "dict[str, Any]":
        """Neither the key nor the password."""
        shown = {name: self._setup[name] for name in ("network", "access_point", "hostname")}
        address = "%s:%d" % (self._wlan.ipconfig("addr4")[0], self._setup["port"])
        status = self._wlan.status()
        return shown | {"state": _STATES[status + 3], "address": address if status == _UP else None}

    def read(self, into: bytearray) -> int:
        count = min(len(into), self._read_end - self._read_at)
        if count:
            copy(into, 0, self._incoming, self._read_at, count)
            self._read_at += count
            self._more = True
        return count

    def write(self, data: bytearray, start: int, end: int) -> int:
        count = min(end - start, PAYLOAD_BYTES - self._filled)
        if self._filled and count < end - start:
            return 0  # a frame that spans two datagrams is twice as easily lost
        copy(self._outgoing, HEADER_BYTES + self._filled, data, start, count)
        self._filled += count
        return count

    def tend(self, due_us: Any) -> int:
        """Send, receive and answer, as far as there is time before the next tick is due.

        Returns how many milliseconds it can then be left alone.
        """
        running = self._robot.gate.is_open
        if running and not self._was_running:
            gc.collect()  # before the first tick, so that callers' garbage has room
            self._garbage_bytes = 0
        self._was_running = running
        overdue = due_us != self._due_us and self._begin_gap(due_us, running)
        regardless = overdue or not running
        try:
            if self._filled and (regardless or self._has_time(_DATAGRAM_US)):
                self._send()
            if self._read_at == self._read_end and (regardless or self._has_time(_DATAGRAM_US)):
                self._receive()
            if regardless or self._has_time(_ANSWER_US):
                for _ in self._poller.ipoll(0):
                    self._take_request(running)
        except (OSError, MemoryError):  # to the link, it is one more lost datagram
            self._litter(_ADDRESS_BYTES)
        more, self._more = self._more, False
        return 0 if more else _LIVELY_WAIT_MS if self._lively_ms else _QUIET_WAIT_MS

    def _has_time(self, needed_us: int) -> bool:
        return ticks_diff(self._due_us, ticks_us()) > needed_us

    def _litter(self, garbage_bytes: int) -> None:
        """MicroPython's own count includes the frames of calls, and would ask far too soon."""
        if self._was_running:
            self._garbage_bytes += garbage_bytes
            if self._garbage_bytes > _MOST_GARBAGE_BYTES:
                self._garbage_bytes, self._robot.littered = 0, True

    def _send(self) -> None:
        length, self._filled = self._filled, 0
        session = self._door.session
        # With the network gone, the radio's queue could fill, and its driver would wait for room.
        if session and self._line and self._wlan.status() == _UP:
            self._line.write(self._outgoing, session.seal(self._outgoing, length))

    def _receive(self) -> None:
        incoming = self._incoming
        size = self._line and self._line.readinto(incoming)
        if not size:
            return
        self._more = True
        if incoming[0] == TO_ROBOT:
            length = self._door.admit(incoming, size)
            self._read_at, self._read_end = HEADER_BYTES, HEADER_BYTES + length
            if length and incoming[HEADER_BYTES + 1] != BEAT:
                self._lively_ms = _LIVELY_MS
        else:
            self._answer(incoming, size, self._door.peer)

    def _take_request(self, running: bool) -> None:
        door, request = self._door, self._request
        self._more, self._lively_ms = True, _LIVELY_MS  # lwIP queues only four
        if running and not door.wanted_senders:
            self._answer(request, self._entrance.readinto(request) or 0, None)
            return
        door.wanted_senders = max(door.wanted_senders - 1, 0)
        self._litter(_ADDRESS_BYTES)
        data, sender = self._entrance.recvfrom(DOOR_BYTES)
        self._answer(request, copy(request, 0, data, 0, len(data)), sender)

    def _answer(self, request: bytearray, size: int, sender: Any) -> None:
        door = self._door
        before = door.session
        address = door.consider(request, size, sender, self._robot.gate.is_open)
        if door.session is not before:
            self._litter(_SESSION_BYTES)
            self._line = self._line or self._bound()
            self._line.connect(door.peer)
            self._filled = 0
        if address and address != self._answered:  # one caller must not use up another's share
            self._answered, self._answers = address, 0
        if address and self._answers < _ANSWERS_A_GAP:
            self._answers += 1
            self._entrance.sendto(door.answer, address)

    def _begin_gap(self, due_us: Any, running: bool) -> bool:
        """Returns whether this gap and the last were both too short. A stop must get through."""
        self._due_us, self._answers = due_us, 0
        was_short, self._short = self._short, not self._has_time(_ANSWER_US)
        now_ms = ticks_ms()
        elapsed_ms = ticks_diff(now_ms, self._tended_ms)
        self._tended_ms = now_ms
        self._door.pass_time(elapsed_ms, running)
        self._lively_ms = max(self._lively_ms - elapsed_ms, 0)
        self._keep_joined(elapsed_ms, running)
        return was_short and self._short

    def _keep_joined(self, elapsed_ms: int, running: bool) -> None:
        # Joining waits for the radio's answers, so a run never tries it.
        if running or self._setup["access_point"] or self._wlan.status() == _UP:
            self._down_ms = 0
            return
        self._down_ms += elapsed_ms
        if self._down_ms > _REJOIN_MS:
            self._down_ms = 0
            try:
                self._wlan.connect(self._setup["network"], self._setup["password"])
            except OSError:
                pass  # it is tried again

    def _switch_on(self) -> Any:
        setup = self._setup
        network.country(setup["country"])
        network.hostname(setup["hostname"])
        wlan: Any = network.WLAN(int(setup["access_point"]))
        if setup["access_point"]:
            wlan.config(ssid=setup["network"], key=setup["password"], security=_WPA2_AES)
        wlan.active(True)
        wlan.config(pm=wlan.PM_NONE)  # a dozing radio hears heartbeats late
        if not setup["access_point"]:
            wlan.connect(setup["network"], setup["password"])
        return wlan

    def _bound(self) -> Any:
        end = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        end.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        end.setblocking(False)
        end.bind(("0.0.0.0", self._setup["port"]))
        return end
