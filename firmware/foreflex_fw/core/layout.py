"""Which readings a robot has, as its parts describe them."""

import json

from foreflex_fw.portable import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

LEFT, AHEAD, RIGHT, BEHIND = range(4)
_AHEAD_DEG = 20
_BEHIND_DEG = 100


class Layout:
    """`lines()` gives a row of JSON for each reading, and those of one sense follow each other.

    A row is: name, scale, unit, help, sense, the value that means no news, and the mount.
    The text stays where it is, which on a chip is the flash.
    """

    def __init__(self, lines: "Callable[[], Iterator[str]]") -> None:
        self.lines = lines
        self.count = 0
        self.spans: dict[str, Any] = {}  # for each sense: start, end, scale, and its no news
        self.bearings_deg: list[int] = []
        for line in lines():
            _, scale, _, _, sense, no_news, mount = json.loads(line)
            start = self.spans.get(sense, (self.count,))[0]
            self.count += 1
            self.spans[sense] = start, self.count, scale, no_news
            self.bearings_deg.append(round(mount.get("bearing_deg", 0)))

    def bearings_of(self, sense: str) -> "list[int]":
        start, end = self.spans.get(sense, (0, 0))[:2]
        return self.bearings_deg[start:end]

    def places_um(self, sense: str, key: str) -> "list[int]":
        """From each sensor's mount, to 0.1 mm, which a chip's floats hold exactly enough."""
        rows = map(json.loads, self.lines())
        return [100 * round(10_000 * row[6].get(key, 0)) for row in rows if row[4] == sense]


def sectors(bearings_deg: "list[int]") -> "list[int]":
    """The sector of each sensor. Only the most central look AHEAD, and a pair is never both."""
    offsets = [abs(bearing) for bearing in bearings_deg]
    found = []
    for bearing, offset in zip(bearings_deg, offsets):
        inner = offset < max(offsets) or len(offsets) == 1 or not offset
        if inner and offset == min(offsets) <= _AHEAD_DEG:
            found.append(AHEAD)
        else:
            found.append(BEHIND if offset > _BEHIND_DEG else LEFT if bearing > 0 else RIGHT)
    return found
