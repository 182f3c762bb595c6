"""The model: what was asked of a robot, and so what it may do. It never asks the gate."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from foreflex_fw.link.frames import unpack

UNASKED = "no motion unasked"
LATE = "a stop in time"
WRONG = "no wrong value accepted"
HANG = "no hang"
LOST = "nothing saved is lost"
# The promised times, each with two ticks' grace.
SILENCE_S, AT_ONCE_S = 0.44, 0.04
_STOPS_WITHIN_S = {"button": AT_ONCE_S, "silent sensor": 0.34, "low battery": 0.24}


class Broken(BaseException):
    """A promise was broken. It is no `Exception`, or the product might handle it."""

    def __init__(self, promise: str, how: str) -> None:
        super().__init__(promise, how)
        self.promise, self.how = promise, how


def require(holds: object, promise: str, how: str) -> None:
    if not holds:
        raise Broken(promise, how)


@dataclass(frozen=True)
class Leave:
    """Leave to move, once."""

    seconds: float
    attended: bool


class Motion:
    """Judges the motor pins."""

    def __init__(self) -> None:
        self.unused: list[Leave] = []
        self.in_use: Leave | None = None
        self.began_s = 0.0
        self.starts = 0
        self.dismissed_s = math.inf  # when the host's last heartbeat before a stop arrives
        self.dangers: dict[str, float] = {}  # those that last now, and when each began

    def see(self, now_s: float, powered: bool, heartbeat_s: float) -> None:
        if not powered:
            self.in_use = None
            return
        if not self.in_use:
            require(self.unused, UNASKED, "the motors started")
            # If it is unsure which start this is, the laxer terms hold.
            seconds = max(leave.seconds for leave in self.unused)
            self.in_use = Leave(seconds, all(leave.attended for leave in self.unused))
            self.unused, self.began_s = [], now_s
            self.starts += 1
        deadlines_s = {"the run's end": self.began_s + self.in_use.seconds + AT_ONCE_S}
        if self.in_use.attended:
            heard_s = max(min(heartbeat_s, self.dismissed_s), self.began_s)
            deadlines_s["the host's silence or stop"] = heard_s + SILENCE_S
        for danger, since_s in self.dangers.items():
            deadlines_s[danger] = max(since_s, self.began_s) + _STOPS_WITHIN_S[danger]
        for cause, deadline_s in deadlines_s.items():
            require(now_s <= deadline_s + 0.005, LATE, f"the motors ran on after {cause}")

    def stopped(self, powered: bool) -> None:
        """The robot has confirmed a stop."""
        require(not powered, LATE, "the motors ran on after a confirmed stop")
        self.unused = []


class Messages:
    """Each request is carried out as it was sent, at most once, and its reply arrives as made."""

    def __init__(self) -> None:
        self.sent: Counter[bytes] = Counter()
        self.answered: tuple[bytes, list[bytes]] = b"", []
        self.ticks: set[bytes] = set()  # the signals of each tick that there has been

    def answer(self, answer: Any, session: int, request: bytes) -> Any:
        if request == b'{"call":"stop"}\n':  # what a STOP frame turns into
            return answer(session, request)
        require(self.sent[request], WRONG, f"the robot carried out {request[:60]!r}")
        self.sent[request] -= 1
        reply = answer(session, request)
        pieces: list[bytes] = []
        self.answered = request, pieces
        if isinstance(reply, bytes):
            pieces.append(reply)
            return reply

        def noted() -> Iterator[bytes]:
            for piece in reply:
                pieces.append(piece or b"")
                yield piece

        return noted()

    def returned(self, request: bytes, reply: tuple[Any, bytes]) -> None:
        asked, pieces = self.answered
        sound = asked == request and unpack(b"".join(pieces)) == reply
        require(sound, WRONG, f"the host took a false reply to {request[:60]!r}")


class Unsure:
    """A value that a cut call may or may not have changed."""

    def __init__(self, what: str, promise: str, value: object) -> None:
        self.what, self.promise = what, promise
        self.held = value
        self.offered: list[object] = []

    def see(self, value: object) -> None:
        require(value == self.held or value in self.offered, self.promise, f"{self.what} changed")
        self.held = value

    def confirm(self, value: object) -> None:
        self.held, self.offered = value, []
