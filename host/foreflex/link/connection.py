"""A session with a robot over any byte stream: calls, the heartbeat, and telemetry."""

import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import Any, Protocol

from foreflex.link.frames import Decoder, encode, sequence_of
from foreflex_base.errors import ForeflexError
from foreflex_fw.link import frames

BEAT_S = 0.1
BEAT_BYTES = 500
RETRY_S = 0.25
PATIENCE_S = 3.0
MAX_REPLY_BYTES = 200_000


class Stream(Protocol):
    def read(self) -> bytes:
        """All that is waiting. It may wait a few hundredths of a second for something."""

    def write(self, data: bytes) -> None: ...

    def close(self) -> None: ...


class LinkError(ForeflexError):
    """The robot cannot be reached."""


class PortBusy(LinkError):
    """Another program holds the port."""


class Refused(ForeflexError):
    """The robot would not carry out a call. `code` is that of the firmware's `Refusal`."""

    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(message)
        self.code = code


class Connection:
    """Nothing happens in the background: the heartbeat lasts only while `pump` is being called.

    So a host that hangs falls silent, and the robot stops.
    """

    def __init__(self, stream: Stream, name: str) -> None:
        self.stream = stream
        self.name = name
        self.decoder = Decoder()
        self.watching = False
        self.telemetry: list[bytes] = []  # whole frames; the reader takes them away
        self._unheard_s = self._beat_at_s = 0.0
        self._bytes_since_beat = 0
        self._cut_short = self._hushed = self._just_watching = False
        self._answers: dict[int, bytes] = {}
        self._session = self._sequence = secrets.randbelow(frames.SEQUENCE_MASK)
        self._beat = encode(frames.BEAT, self._session)
        self._exchange(frames.HELLO)

    def call(self, call: str, data: bytes = b"", /, **arguments: Any) -> tuple[Any, bytes]:
        """Have the robot do something, exactly once. Returns its reply's fields and data."""
        request = frames.pack({"call": call, **arguments}, data)
        if len(request) > frames.MAX_MESSAGE_BYTES:
            raise ForeflexError(f"a robot takes at most {frames.MAX_MESSAGE_BYTES} bytes at once")
        if self._cut_short:
            # The first takes the place of the last step, if that never arrived. The second makes
            # the robot drop what it has of that request, which would run into this one.
            self._exchange(frames.MORE)
            self._step(frames.MORE)
        self._cut_short = True
        while len(request) > frames.PAGE_BYTES:
            self._step(frames.PART, request[: frames.PAGE_BYTES])
            request = request[frames.PAGE_BYTES :]
        kind, reply = self._step(frames.CALL, request)
        while kind == frames.PAGE and len(reply) < MAX_REPLY_BYTES:
            kind, page = self._step(frames.MORE)
            reply += page
        self._cut_short = False
        if kind == frames.DONE:
            with suppress(ValueError):
                fields, data = frames.unpack(reply)
                if "refused" in fields:
                    raise Refused(fields["refused"], fields.get("code", ""))
                return fields, data
        raise LinkError(f"{self.name}: its answer makes no sense; run `foreflex flash`")

    @contextmanager
    def hushed(self) -> Iterator[None]:
        """Send no heartbeat meanwhile, so that a run stops even if no call gets through."""
        before, self._hushed = self._hushed, True
        try:
            yield
        finally:
            self._hushed = before

    def watch(self, watching: bool) -> None:
        """Start or end the heartbeat, and with it the telemetry."""
        self.watching = watching
        self._beat = encode(frames.BEAT, self._session)
        self.telemetry = []
        self._unheard_s, self._beat_at_s = 0.0, time.monotonic()
        self._just_watching = watching
        if watching:
            self.stream.write(self._beat)

    @property
    def silent(self) -> bool:
        """Whether the robot has long sent nothing. Time spent not listening does not count."""
        return self._unheard_s > PATIENCE_S

    def await_telemetry(self, count: float) -> None:
        """Read until `telemetry` holds so many frames."""
        while len(self.telemetry) < count:
            self.pump()
            if self.silent:
                raise LinkError(f"{self.name}: the robot fell silent; check it and the link")

    def carry(self, action: int) -> None:
        """Send the `external` rule's action now and in each later heartbeat, so none is lost."""
        self._beat = _beat_with(self._session, action)
        self.stream.write(self._beat)
        self._bytes_since_beat = 0

    def pump(self) -> None:
        """Read once, and send a heartbeat if one is due."""
        began_s, self._just_watching = time.monotonic(), False
        data = self.stream.read()
        now_s = time.monotonic()
        self._unheard_s += min(now_s - began_s, RETRY_S)
        for frame in self.decoder.feed(data):
            if not frames.TELEMETRY <= frame[0] <= frames.STRANGER:
                continue  # our own, echoed by a modem or a REPL
            self._unheard_s = 0.0
            if frame[0] != frames.TELEMETRY:
                self._answers[sequence_of(frame)] = frame
            elif self.watching:
                self.telemetry.append(frame)
        self._bytes_since_beat += len(data)
        due = self._bytes_since_beat >= BEAT_BYTES or now_s - self._beat_at_s >= BEAT_S
        if due and self.watching and not self._hushed:
            self.stream.write(self._beat)
            self._beat_at_s = now_s
            self._bytes_since_beat = 0

    def _step(self, kind: int, payload: bytes = b"") -> tuple[int, bytes]:
        self._sequence = (self._sequence + 1) & frames.SEQUENCE_MASK
        return self._exchange(kind, payload)

    def _exchange(self, kind: int, payload: bytes = b"") -> tuple[int, bytes]:
        frame = encode(kind, self._sequence, payload)
        if self._just_watching and not self._hushed:
            frame = self._beat + frame  # or a start could outrun it, and lose its first ticks
        self._answers.clear()
        for _ in range(round(PATIENCE_S / RETRY_S)):
            self.stream.write(frame)
            again_at_s = time.monotonic() + RETRY_S
            while time.monotonic() < again_at_s:
                self.pump()
                if answer := self._answers.get(self._sequence):
                    if answer[0] == frames.STRANGER:
                        raise LinkError(
                            f"{self.name}: the robot restarted, or another program took it over; "
                            "connect again"
                        )
                    return answer[0], answer[4:-4]
        raise LinkError(
            f"{self.name}: no foreflex robot answers; check the port and the cable or network, "
            "or run `foreflex flash`"
        )


@lru_cache
def _beat_with(session: int, action: int) -> bytes:
    return encode(frames.BEAT, session, bytes([action]))
