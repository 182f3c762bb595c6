"""Who may command the robot over Wi-Fi. It knows no socket, so virtual robots use it too."""

import os

from foreflex_fw.kernels.framing import copy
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
    STAMP_AT,
    STAMP_BYTES,
    TAG_AT,
    TICKET_AT,
    TO_HOST,
    TO_ROBOT,
    Mac,
    Session,
    session_key,
)

if TYPE_CHECKING:
    from collections.abc import Callable

HELD_MS = 1000  # a session that has been silent for so long yields to another
GRACE_MS = 2000  # and after a HALT so does any, once it has had this long to fetch its results
_CALLER_MS = 3000
_BENEFITS_OF_DOUBT = 16  # in each run, for hosts whose clocks are behind


class Door:
    """OPEN and HALT take effect only with the key and the present ticket, which they use up.

    Learning a sender's address leaves garbage, and collecting that can make a tick late. So in a
    run, requests come without one unless `wanted_senders` says otherwise, which a recording cannot
    bring about for long: it takes a stamp later than any before. Then only a new session allocates.
    """

    def __init__(
        self, key: bytes, new_mac: "Callable[[bytes], Mac]", halt: "Callable[[], None]"
    ) -> None:
        self._new_mac, self._halt = new_mac, halt
        self._mac = new_mac(key)
        # One for each kind, or a host that kept asking for a session could keep HALT's stale.
        self._tickets = [bytearray(os.urandom(BLOCK_BYTES)) for _ in range(ASK, HALT + 1)]
        self._nonce, self._ticket = bytearray(BLOCK_BYTES), bytearray(BLOCK_BYTES)  # the request's
        self._stamp, self._latest = bytearray(STAMP_BYTES), bytearray(STAMP_BYTES)
        self._opened_by = self._opened_with = bytearray()  # the session's nonce and ticket
        self._caller_nonce = bytearray(BLOCK_BYTES)
        self._caller: Any = None
        self._caller_ms = self._held_ms = self._grace_ms = 0
        self._doubts = _BENEFITS_OF_DOUBT
        self._halted = False
        self.wanted_senders = 0
        self.answer = bytearray(DOOR_BYTES)
        self.session: Session | None = None
        self.peer: Any = None  # the session's address

    def consider(self, request: bytearray, size: int, sender: Any, running: bool) -> Any:
        """Carry a request out. Returns the address to send `answer` to, if any."""
        if size < DOOR_BYTES or not ASK <= request[0] <= HALT:
            return None
        kind, flags = request[0], IS_RUNNING if running else 0
        ticket = self._tickets[kind - ASK]
        copy(self._nonce, 0, request, NONCE_AT, BLOCK_BYTES)
        copy(self._ticket, 0, request, TICKET_AT, BLOCK_BYTES)
        if self._mac.verify(request, TAG_AT):
            sender = self._locate(request, sender, running)
            if self._ticket == ticket and (kind == HALT or (kind == OPEN and sender)):
                _count_up(ticket)
                flags |= self._stop() if kind == HALT else self._open(sender, running)
            if kind == OPEN and self._nonce == self._opened_by:  # a repeat too: answers get lost
                flags, ticket = flags | IS_GRANTED, self._opened_with
        elif running:  # at rest, an answer tells a host that its key is wrong
            return None
        if sender:
            answer = self.answer
            answer[0], answer[1] = ANSWER, flags
            copy(answer, STAMP_AT, self._latest, 0, STAMP_BYTES)
            copy(answer, NONCE_AT, self._nonce, 0, BLOCK_BYTES)
            copy(answer, TICKET_AT, ticket, 0, BLOCK_BYTES)
            self._mac.sign(answer, TAG_AT)
        return sender

    def admit(self, datagram: Any, size: int) -> int:
        """How many of the link's bytes a datagram brings. An empty one gives the session up."""
        length = self.session.unseal(datagram, size) if self.session else -1
        if length < 0:
            return 0
        self._held_ms = HELD_MS
        if not length:
            self.session, self._held_ms = None, 0
        return length

    def pass_time(self, elapsed_ms: int, running: bool) -> None:
        self._held_ms = max(self._held_ms - elapsed_ms, 0)
        self._grace_ms = max(self._grace_ms - elapsed_ms, 0)
        self._caller_ms = max(self._caller_ms - elapsed_ms, 0)
        if not running:
            self._doubts = _BENEFITS_OF_DOUBT

    def _locate(self, request: bytearray, sender: Any, running: bool) -> Any:
        """Where a request under the right key is answered, if anywhere."""
        copy(self._stamp, 0, request, STAMP_AT, STAMP_BYTES)
        fresh = self._stamp > self._latest
        if fresh:
            self._stamp, self._latest = self._latest, self._stamp
        if self._caller_ms and self._nonce == self._caller_nonce and running:
            return self._caller
        if running and not fresh:
            if not self._doubts:
                return None
            self._doubts -= 1
        self.wanted_senders = 0 if sender else 2  # a host sends each request twice over
        if sender:
            copy(self._caller_nonce, 0, self._nonce, 0, BLOCK_BYTES)
            self._caller, self._caller_ms = sender, _CALLER_MS
        return sender

    def _stop(self) -> int:
        self._halt()
        self._halted, self._grace_ms = True, GRACE_MS
        return IS_GRANTED

    def _open(self, sender: Any, running: bool) -> int:
        if self._held_ms and (running or self._grace_ms or not self._halted):
            return IS_BUSY
        nonce, ticket = bytearray(self._nonce), bytearray(self._ticket)
        mac = self._new_mac(session_key(self._mac, nonce, ticket))
        self.session, self.peer = Session(mac, TO_HOST, TO_ROBOT), sender
        self._opened_by, self._opened_with = nonce, ticket
        self._held_ms, self._halted = HELD_MS, False
        return IS_GRANTED


def _count_up(ticket: bytearray) -> None:
    """A ticket is no secret. It only must never come again, and it starts at random."""
    for at in range(BLOCK_BYTES):
        ticket[at] = (ticket[at] + 1) & 255
        if ticket[at]:
            return
