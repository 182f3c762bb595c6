"""A run's figures, added up batch by batch so that memory stays flat."""

import msgspec
import numpy as np
from numpy.typing import NDArray

from foreflex_base.arrays import Floats

Flags = NDArray[np.bool_]

BUMP_GAP_S = 0.2
CELL_M = 0.2
RECENT_S = 120


class Attempt(msgspec.Struct, frozen=True):
    """From the start of a search until it docked or was given up."""

    start_s: float
    duration_s: float
    docked: bool


class Score:
    """`corner_m` anchors the floor squares. Without it, positions are too rough to count them."""

    def __init__(self, rate_hz: int, corner_m: tuple[float, float] | None) -> None:
        self.rate_hz = rate_hz
        self.corner_m = corner_m
        self.ticks = 0
        self.bumps_at_s: list[float] = []
        self.contact_s = 0.0
        self.distance_m = 0.0
        self.searching_s = 0.0
        self.attempts: list[Attempt] = []
        self._last_touch = -np.inf
        self._last_m: Floats | None = None
        self._last_visit: dict[int, int] = {}
        self._search_began: int | None = None

    def add(
        self,
        ticks: NDArray[np.int64],
        at_m: Floats,
        touching: Flags,
        searching: Flags,
        on_pad: Flags,
    ) -> None:
        """Score these ticks. `at_m` has a row of x and y for each."""
        if not len(ticks):
            return
        self.ticks = int(ticks[-1]) + 1
        touched = ticks[touching]
        if len(touched):
            clear_ticks = np.diff(touched, prepend=self._last_touch) - 1
            fresh = touched[clear_ticks >= BUMP_GAP_S * self.rate_hz - 1e-9]
            self.bumps_at_s += (fresh / self.rate_hz).tolist()
            self.contact_s += len(touched) / self.rate_hz
            self._last_touch = touched[-1]

        path_m = at_m if self._last_m is None else np.vstack((self._last_m, at_m))
        self.distance_m += float(np.hypot(*np.diff(path_m, axis=0).T).sum())
        self._last_m = at_m[-1]
        if self.corner_m:
            cells = ((at_m - self.corner_m) // CELL_M).astype(np.int64) @ (1 << 20, 1)
            leaving = np.append(cells[1:] != cells[:-1], True)
            self._last_visit.update(
                zip(cells[leaving].tolist(), ticks[leaving].tolist(), strict=True)
            )

        self.searching_s += int(searching.sum()) / self.rate_hz
        for turn in np.flatnonzero(np.diff(searching, prepend=self._search_began is not None)):
            tick = int(ticks[turn])
            if self._search_began is None:
                self._search_began = tick
            else:
                began, self._search_began = self._search_began, None
                self.attempts.append(
                    Attempt(began / self.rate_hz, (tick - began) / self.rate_hz, bool(on_pad[turn]))
                )

    def lift(self) -> None:
        """The robot is carried to its next place, which adds nothing to the distance."""
        self._last_m = None

    @property
    def cells_last_2min(self) -> int | None:
        since = self.ticks - RECENT_S * self.rate_hz
        return sum(tick >= since for tick in self._last_visit.values()) if self.corner_m else None
