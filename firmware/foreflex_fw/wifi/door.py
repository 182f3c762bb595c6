"""Who may command the robot over Wi-Fi. It knows no socket, so virtual robots use it too."""

import os

from foreflex_fw.portable import TYPE_CHECKING, Any
from foreflex_fw.wifi.datagrams import (
    ANSWER,
    ASK,
    BLOCK_BYTES,
    DOOR_BYTES,
    HALT,
    IS_BUSY,
    IS_GRANTED,
    IS_RUNNING,
    NONCE_AT,
    OPEN,
    TAG_AT,
    TICKET_AT,
    TO_HOST,
    TO_ROBOT,
    Mac,
    Session,
    session_key,
    signed,
)

if TYPE_CHECKING:
    from collections.abc import Callable

HELD_MS = 1000  # a session that has been silent for so long yields to another


class Door:
    """OPEN and HALT take effect only with the key and the present ticket, which they use up.

    So a recording of one is worthless, and nothing is kept for a caller until it has proved itself.
    """

    def __init__(
        self, key: bytes, new_mac: "Callable[[bytes], Mac]", halt: "Callable[[], None]"
    ) -> None:
        self._new_mac, self._halt = new_mac, halt
        self._mac = new_mac(key)
        # One each, or a host that kept asking for a session could keep HALT's ticket stale.
        self._tickets = {OPEN: os.urandom(BLOCK_BYTES), HALT: os.urandom(BLOCK_BYTES)}
        self._nonce = self._ticket = b""  # those that opened the session
        self._held_ms = 0
        self._halted = False
        self.session: Session | None = None
        self.peer: Any = None  # the session's address

    def answer(self, request: bytes, sender: Any, running: bool) -> "bytearray | None":
        if len(request) < DOOR_BYTES or not ASK <= request[0] <= HALT:
            return None
        kind, nonce = request[0], request[NONCE_AT:TICKET_AT]
        keyed = self._mac.verify(request, TAG_AT)
        if running and not keyed:  # at rest, an answer tells a host that its key is wrong
            return None
        flags = IS_RUNNING if running else 0
        if keyed and request[TICKET_AT:TAG_AT] == self._tickets.get(kind):
            ticket, self._tickets[kind] = self._tickets[kind], os.urandom(BLOCK_BYTES)
            if kind == HALT:
                self._halt()
                self._halted = True  # so whoever holds the session cannot keep the owner out
                flags |= IS_GRANTED
            elif self._held_ms and (running or not self._halted):
                flags |= IS_BUSY
            else:
                mac = self._new_mac(session_key(self._mac, nonce, ticket))
                self.session, self.peer = Session(mac, TO_HOST, TO_ROBOT), sender
                self._nonce, self._ticket = nonce, ticket
                self._held_ms, self._halted = HELD_MS, False
        if keyed and kind == OPEN and nonce == self._nonce:  # a repeat too: answers get lost
            return signed(self._mac, ANSWER, flags | IS_GRANTED, nonce, self._ticket)
        return signed(self._mac, ANSWER, flags, nonce, self._tickets.get(kind, bytes(BLOCK_BYTES)))

    def admit(self, datagram: Any, size: int) -> int:
        """How many of the link's bytes a datagram brings. An empty one gives the session up."""
        length = self.session.unseal(datagram, size) if self.session else -1
        if length < 0:
            return 0
        self._held_ms = HELD_MS
        if not length:
            self.session, self._held_ms = None, 0
        return length

    def pass_time(self, elapsed_ms: int) -> None:
        self._held_ms = max(self._held_ms - elapsed_ms, 0)
