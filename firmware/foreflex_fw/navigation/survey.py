"""A slow lap's record of how the way bends, by which a course is learned or known again."""

from foreflex_fw.core.senses import Senses
from foreflex_fw.kernels import ONE
from foreflex_fw.kernels.course import CELL_UM, add_at, copy_ring, unlikeness
from foreflex_fw.portable import Ints, hot, inlined, zeros

CELLS = 400
SHORTEST_CELLS = 25
TURN_URAD = 6_283_185
CLOSED_URAD = 900_000  # a crossing is passed twice, but on headings that differ by more
ALIKE = ONE // 4  # radians
RESTART_UM = 500_000_000


class Survey:
    """The `ring` holds the turn in each cell of the last 16 m, in radians.

    The first cross-bar becomes the anchor. A lap is closed by a bar that odometry puts there again.
    """

    def __init__(self, senses: Senses) -> None:
        self.pose = senses.pose
        self.ring, self.anchor_pose = zeros(CELLS), zeros(3)
        self.restart()

    def restart(self) -> None:
        self.way_um = self.cleared = 0
        self.anchor = -1
        self.heading_urad = -1

    @hot
    def record(self, moved_um: int) -> None:
        if not -CELL_UM < self.way_um < RESTART_UM:
            self.restart()
        self.way_um += moved_um
        while self.cleared <= self.way_um // CELL_UM + 1:
            self.ring[self.cleared % CELLS] = 0
            self.cleared += 1
        if self.heading_urad >= 0:
            turned_urad = _turned_urad(self.heading_urad, self.pose[2])
            add_at(self.ring, CELLS, self.way_um, (turned_urad + 30) // (1_000_000 // ONE))
        self.heading_urad = self.pose[2]

    @hot
    def leads_like(self, bends: Ints, n: int) -> bool:
        """At a bar: whether the way here, for nearly a whole lap, was that of the n `bends`."""
        end = (self.way_um + CELL_UM // 2) // CELL_UM
        count = min(end, n, CELLS - 2)
        return (
            10 * count >= 9 * n > 0 and unlikeness(bends, n, self.ring, CELLS, end, count) < ALIKE
        )

    @hot
    def closed_um(self) -> int:
        """At a bar: the length of the lap that it closes, or 0."""
        pose, then = self.pose, self.anchor_pose
        length_um = self.way_um - self.anchor * CELL_UM
        if self.anchor < 0 or length_um > (CELLS - 2) * CELL_UM:
            self.anchor = (self.way_um + CELL_UM // 2) // CELL_UM
            self.way_um = self.anchor * CELL_UM
            for axis in range(3):
                then[axis] = pose[axis]
            return 0
        apart_um = max(abs(pose[0] // 2 - then[0] // 2), abs(pose[1] // 2 - then[1] // 2))
        near = apart_um < (200_000 + length_um // 10) // 2
        aligned = abs(_turned_urad(then[2], pose[2])) < CLOSED_URAD
        return length_um if near and aligned and length_um > SHORTEST_CELLS * CELL_UM else 0

    @hot
    def copy_lap(self, bends: Ints, n: int) -> None:
        copy_ring(bends, CELLS, self.ring, CELLS, self.anchor, n)


@inlined
def _turned_urad(before: int, after: int) -> int:
    return (after - before + TURN_URAD // 2) % TURN_URAD - TURN_URAD // 2
