"""One direction of a serial line or a network, and what can happen to its bytes."""

import random
from bisect import insort
from typing import Any

CHATTER = (
    b"AT\r",
    b"~\x00x\xf0~",  # a probe for Qualcomm's protocol, which has the same flag byte
    b"+++",
    b"\r\nNO CARRIER\r\n",
    b"MicroPython v1.29.0\r\n>>> ",
    b"}",
)
AILMENTS = ("lost", "flipped", "doubled", "delayed", "chatter", "endless line", "dead")


class Line:
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.ailments: dict[str, float] = {}  # the share of writes that each one hits
        self.under_way: list[tuple[float, int, bytes, bool, Any]] = []
        self.marked_s = 0.0  # when a marked write last arrived
        self._free_s = 0.0
        self._writes = 0

    def write(self, now_s: float, data: bytes, marked: bool = False, route: Any = None) -> None:
        rng = self.rng
        for ailment, share in self.ailments.items():
            if ailment == "dead":
                return
            if rng.random() > share:
                continue
            start, end = sorted(rng.randrange(len(data) + 1) for _ in range(2))
            if rng.random() < 0.4:
                start, end = 0, len(data)
            if ailment == "lost":
                data = data[:start] + data[end:]
            elif ailment == "flipped" and data:
                at = rng.randrange(len(data))
                data = data[:at] + bytes([data[at] ^ 1 << rng.randrange(8)]) + data[at + 1 :]
            elif ailment == "doubled":  # at once, or after later bytes have overtaken it
                due_s = now_s + rng.choice((0, rng.uniform(0, 0.5)))
                self.put(due_s, data[start:end], marked, route)
            elif ailment == "delayed":
                self._free_s = max(self._free_s, now_s + rng.expovariate(4))
            elif ailment == "chatter":
                data = data[:start] + rng.choice(CHATTER) + data[start:]
            elif ailment == "endless line" and rng.random() < 0.2:
                data = rng.randbytes(rng.randrange(1500)).replace(b"~", b"") + data[start:]
        self.put(max(now_s, self._free_s), data, marked, route)

    def read(self, now_s: float) -> list[tuple[bytes, Any]]:
        """Each write that has arrived, with its route."""
        arrived = []
        while self.has_arrived(now_s):
            _, _, data, marked, route = self.under_way.pop(0)
            arrived.append((data, route))
            if marked:
                self.marked_s = now_s
        return arrived

    def has_arrived(self, now_s: float) -> bool:
        return bool(self.under_way) and self.under_way[0][0] <= now_s

    def clear_s(self, now_s: float) -> float:
        """When all that was written so far will have arrived."""
        return max(now_s, self.under_way[-1][0]) if self.under_way else now_s

    def heal(self) -> None:
        self.ailments, self.under_way, self._free_s = {}, [], 0.0

    def put(self, due_s: float, data: bytes, marked: bool = False, route: Any = None) -> None:
        self._writes += 1
        insort(self.under_way, (due_s, self._writes, data, marked, route))
