"""One end of the serial link: it answers the host's calls and streams telemetry."""

import struct

from foreflex_fw.core.board import Port
from foreflex_fw.core.declarations import Refusal, Signals
from foreflex_fw.kernels.framing import enframe, unstuff
from foreflex_fw.link.frames import (
    BEAT,
    CALL,
    CRC_TABLE,
    DONE,
    HELLO,
    MAX_MESSAGE_BYTES,
    MORE,
    PAGE,
    PAGE_BYTES,
    PART,
    SEQUENCE_MASK,
    STOP,
    STRANGER,
    TELEMETRY,
    pack,
)
from foreflex_fw.portable import TYPE_CHECKING, inlined, zeros

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    # A call is carried out in steps of a few milliseconds, so that it holds up no tick. Each gives
    # a piece of the reply, which may be empty, or None if the next needs a whole gap between ticks.
    Pieces = Iterator[bytes | None]

# The time that there is before the next tick, and that a step needs.
NO_TIME, SOME_TIME, WHOLE_GAP = range(3)

# A USB write blocks once the host's buffers are full, and those hold at least 4096 bytes.
# So each heartbeat lets this much telemetry out, and no more.
CREDIT_BYTES = 3800
OUT_BYTES = 2048
_SHORT_REQUEST_BYTES = 120  # which a chip can parse in SOME_TIME
FRAME_BYTES = PAGE_BYTES + 8
STUFFED_BYTES = 2 * FRAME_BYTES + 2
# Stands in for a request that outgrew the heap, and is then its reply.
_UNFIT = b'{"refused": "that is too large for the robot\'s memory; send less"}\n'
_NO_MEMORY = b'{"refused": "the robot ran out of memory; use fewer tilings or filters"}\n'


class Link:
    """`answer` turns a session and its request into a reply; `hear` learns of each heartbeat."""

    def __init__(
        self,
        port: Port,
        answer: "Callable[[int, bytes], bytes | Pieces]",
        hear: "Callable[[int, int], None]",
    ) -> None:
        self.port = port
        self.write = port.write  # bound once, for speed
        self.crc_table = CRC_TABLE
        self.answer = answer
        self.hear = hear
        self.received = bytearray(256)
        self.frame = self.scratch = self.out = bytearray()  # until it is first spoken to
        self.progress = zeros(2)
        self.sent = self.queued = 0
        self.session = self.sequence = -1
        self.request = self.reply = b""
        self.reply_at = 0
        self.pieces: Pieces | None = None
        self.called = False  # the request is whole, and has not been looked at
        self.needs = NO_TIME  # any other time means that the host awaits a page
        self.last_answer = bytearray(4)
        self.credit = self.reported = 0
        self.watched = False
        self.dropped = self.garbled = 0

    def serve(self) -> int:
        """Between ticks: take in some of what the host has sent. Returns how many bytes."""
        count = self.port.read(self.received)
        if count and not self.out:
            self.frame, self.scratch = bytearray(FRAME_BYTES), bytearray(STUFFED_BYTES + 8)
            self.out = bytearray(OUT_BYTES)
        at = 0
        while at < count:
            at = unstuff(self.frame, FRAME_BYTES, self.progress, self.received, at, count) + 1
            if at <= count and self.progress[0]:
                self._take(self.progress[0] - 4)
        if self.queued:
            self.flush()
        return count

    def work(self) -> None:
        """Between ticks, given the time that it `needs`: one step towards the awaited page."""
        self.needs = SOME_TIME
        try:
            if self.called:
                request, self.request, self.called = self.request, b"", False
                reply = _UNFIT if request is _UNFIT else self.answer(self.session, request)
                del request  # it may be large
                if isinstance(reply, bytes):
                    self.reply = reply
                else:
                    self.pieces = reply
            if self.pieces and len(self.reply) - self.reply_at <= PAGE_BYTES:
                for piece in self.pieces:
                    if piece is None:
                        self.needs = WHOLE_GAP
                    elif piece:
                        self.reply, self.reply_at = self.reply[self.reply_at :] + piece, 0
                    return
        except Exception as error:
            self.reply, self.reply_at, self.pieces = refusal(error), 0, None
        page = self.reply[self.reply_at : self.reply_at + PAGE_BYTES]
        self.reply_at += PAGE_BYTES
        if self.reply_at >= len(self.reply):
            self.reply, self.pieces = b"", None
        self.needs = NO_TIME
        self.last_answer = _body(PAGE if self.reply else DONE, self.sequence, page)
        self._send(self.last_answer)
        self.flush()

    @inlined
    def report(self, signals: Signals) -> None:
        """In the tick, if it is `watched`: send the signals, or count them as dropped."""
        self.reported = sequence = (self.reported + 1) & SEQUENCE_MASK
        length = signals.length
        queued = self.queued
        # An answer must always find room, so telemetry stops short of the buffer's end.
        if self.credit < length or queued + 2 * length > OUT_BYTES - STUFFED_BYTES - 10:
            self.dropped = (self.dropped + 1) & 0x3FFFFFFF
            if not queued:
                return
        else:
            signals.words[0] = sequence << 8 | TELEMETRY
            self.queued = end = enframe(self.out, queued, signals.frame, length, self.crc_table)
            self.credit -= end - queued
        self.flush()

    @inlined
    def flush(self) -> None:
        self.sent = sent = self.sent + self.write(self.out, self.sent, self.queued)
        if sent == self.queued:
            self.sent = self.queued = 0

    def _take(self, length: int) -> None:
        frame = self.frame
        self.progress[0] = 0
        if not 4 <= length <= FRAME_BYTES - 4 or not self._sound(length + 4):
            self.garbled = (self.garbled + 1) & 0x3FFFFFFF
            return
        kind = frame[0]
        sequence = (frame[1] | frame[2] << 8 | frame[3] << 16) & SEQUENCE_MASK
        if kind == BEAT:
            if sequence == self.session:
                self.credit = CREDIT_BYTES
                self.watched = True
                self.hear(sequence, frame[4] if length > 4 else -1)
        elif kind == HELLO:
            if sequence != self.session:
                self.session = self.sequence = sequence
                self.request = self.reply = b""
                self.pieces = None
                self.watched = self.called = False
                self.needs = NO_TIME
                self.dropped = 0
            self._send(_body(DONE, sequence, b""))
        elif kind == STOP:
            self.answer(sequence, b'{"call":"stop"}\n')
        elif PART <= kind <= MORE:
            # A repeat gets the same answer again, so nothing is ever done twice.
            if self.session >= 0 and sequence == (self.sequence + 1) & SEQUENCE_MASK:
                self.sequence = sequence
                self._accept(kind, bytes(frame[4:length]))
            elif sequence != self.sequence:
                self._send(_body(STRANGER, sequence, b""))
            elif not self.needs:
                self._send(self.last_answer)

    def _accept(self, kind: int, payload: bytes) -> None:
        if self.called:  # the host has given that one up
            self.request = b""
        self.called = kind == CALL
        is_long = self.called and len(self.request) + len(payload) > _SHORT_REQUEST_BYTES
        self.needs = WHOLE_GAP if is_long else SOME_TIME
        if kind == MORE:
            self.request = b""
        else:
            self.reply = b""
            self.reply_at = 0
            self.pieces = None
            if self.request is not _UNFIT and len(self.request) <= MAX_MESSAGE_BYTES:
                try:
                    self.request += payload
                except MemoryError:
                    self.request = _UNFIT

    def _send(self, body: bytearray) -> None:
        if self.queued + 2 * len(body) + 10 <= OUT_BYTES:
            self.queued = enframe(self.out, self.queued, body, len(body), CRC_TABLE)

    def _sound(self, length: int) -> bool:
        """Any bytes followed by their own CRC-32 have the CRC-32 0x2144DF1C."""
        out = self.scratch
        at = enframe(out, 0, self.frame, length, CRC_TABLE) - 5
        return (
            out[at] == 0x1C and out[at + 1] == 0xDF and out[at + 2] == 0x44 and out[at + 3] == 0x21
        )


def refusal(error: Exception) -> bytes:
    """The reply to a call that failed."""
    if isinstance(error, MemoryError):
        return _NO_MEMORY
    if isinstance(error, Refusal):
        return pack({"refused": str(error), "code": error.code})
    return pack({"refused": "the robot could not do that: " + repr(error)})


def _body(kind: int, sequence: int, payload: bytes) -> bytearray:
    return bytearray(struct.pack("<I", sequence << 8 | kind) + payload)
