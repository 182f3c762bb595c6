"""The host's end of the link over Wi-Fi: requests at a robot's door, and then a session."""

import secrets
import select
import socket
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import cycle
from typing import NamedTuple

from foreflex_base.cmac import Cmac, datagrams_of
from foreflex_fw.wifi import datagrams
from foreflex_fw.wifi.datagrams import (
    BLOCK_BYTES,
    DATAGRAM_BYTES,
    HEADER_BYTES,
    NONCE_AT,
    STAMP_AT,
    TAG_AT,
    TICKET_AT,
)

KNOCK_EVERY_S = 0.05  # often, as junk may crowd most requests out of the robot's short queue
READ_WAIT_S = 0.02
OVERTAKEN_S = 0.15  # how long later datagrams wait for one that is missing
_MOST_AT_ONCE = 64


class Answer(NamedTuple):
    key: bytes | None  # None if it is signed with none of ours
    flags: int = 0
    ticket: bytes = b""


class WifiStream:
    """`knock` with OPEN until that is granted, then `begin`; from then on it is a `Stream`."""

    def __init__(self, address: tuple[str, int]) -> None:
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._socket.setblocking(False)
        # Connecting sends nothing. It binds to the one interface that leads to the robot.
        try:
            self._socket.connect(address)
        except OSError:
            self._socket.close()
            raise
        self._nonce = secrets.token_bytes(BLOCK_BYTES)
        self._session: datagrams.Session | None = None
        self._next = 1
        self._early: dict[int, tuple[float, bytes]] = {}  # by number: when it came, and its bytes

    def knock(self, kind: int, keys: Sequence[bytes], patience_s: float) -> Iterator[Answer]:
        """Repeat a request for so long, under each key in turn until one is known to fit."""
        macs = {key: Cmac(key) for key in keys}
        turns, ticket, stamp = cycle(macs.values()), bytes(BLOCK_BYTES), 0
        again_s = time.monotonic()
        give_up_s = again_s + patience_s
        while (now_s := time.monotonic()) < give_up_s:
            if now_s >= again_s:
                mac = next(turns)
                for _ in range(2):  # a running robot looks at the address only of the second
                    stamp = max(time.time_ns(), stamp + 1)
                    self._send(datagrams.signed(mac, kind, stamp, self._nonce, ticket))
                again_s = now_s + KNOCK_EVERY_S
            for heard in self._receive(again_s - now_s):
                if heard[NONCE_AT:TICKET_AT] != self._nonce or heard[0] != datagrams.ANSWER:
                    continue
                key = next((key for key, mac in macs.items() if mac.verify(heard, TAG_AT)), None)
                if key:
                    turns, ticket = cycle([macs[key]]), heard[TICKET_AT:TAG_AT]
                    stamp = max(stamp, int.from_bytes(heard[STAMP_AT:NONCE_AT]))
                yield Answer(key, heard[1], ticket) if key else Answer(None)

    def begin(self, granted: Answer) -> None:
        assert granted.key
        key = datagrams.session_key(Cmac(granted.key), self._nonce, granted.ticket)
        self._session = datagrams.Session(Cmac(key), datagrams.TO_ROBOT, datagrams.TO_HOST)

    def read(self) -> bytes:
        """The robot's bytes, put back in order."""
        assert self._session
        for heard in self._receive(READ_WAIT_S):
            length = self._session.unseal(heard, len(heard))
            if length >= 0 and self._session.number >= self._next:
                payload = heard[HEADER_BYTES : HEADER_BYTES + length]
                self._early[self._session.number] = time.monotonic(), payload
        data = b""
        for number, (came_s, payload) in sorted(self._early.items()):
            if number > self._next and time.monotonic() < came_s + OVERTAKEN_S:
                break
            del self._early[number]
            data, self._next = data + payload, number + 1
        return data

    def write(self, data: bytes) -> None:
        assert self._session
        for datagram in datagrams_of(self._session, data):
            self._send(datagram)

    def close(self) -> None:
        if self._session:
            self.write(b"")  # which gives the session up
        self._socket.close()

    def _send(self, datagram: bytearray) -> None:
        with suppress(OSError):  # the network may come back; if not, the silence tells
            self._socket.send(datagram.ljust(DATAGRAM_BYTES, b"\0"))

    def _receive(self, wait_s: float) -> list[bytes]:
        heard: list[bytes] = []
        select.select([self._socket], [], [], wait_s)
        with suppress(OSError):
            while len(heard) < _MOST_AT_ONCE:
                heard.append(self._socket.recv(DATAGRAM_BYTES))
        return heard
