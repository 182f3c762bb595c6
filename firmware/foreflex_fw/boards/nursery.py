"""Room at the start of the heap, which is kept for the short-lived objects of a run.

MicroPython searches the heap from its start for each new object. Behind 130 kB of lasting ones,
that takes up to 0.4 ms an object. So the room is filled with ballast while lasting ones are made.
"""

import gc

_PIECES = 12  # small ones, to fit around whatever the last run left there
_PIECE_WORDS = 252
_LEAST_FREE_BYTES = 76_000  # with less, the next run may need the room to be built at all


class Nursery:
    def __init__(self) -> None:
        self.is_open = True
        self._ballast: list[list[int]] = []
        self.shut()

    def shut(self) -> None:
        self.is_open = False
        if self.free_bytes() >= _LEAST_FREE_BYTES:
            try:
                for _ in range(_PIECES):
                    self._ballast.append([0] * _PIECE_WORDS)
            except MemoryError:
                pass

    def open(self) -> None:
        self.is_open = True
        self._drop_ballast()

    def give_way_if_few(self, free_bytes: int) -> None:
        if free_bytes < _LEAST_FREE_BYTES:
            self._drop_ballast()

    def free_bytes(self) -> int:
        """After a collection, with the room counted as free."""
        gc.collect()
        free: int = gc.mem_free()
        return free + 4 * _PIECE_WORDS * len(self._ballast)

    def _drop_ballast(self) -> None:
        while self._ballast:
            self._ballast.pop().clear()  # which frees it now, with no collection
