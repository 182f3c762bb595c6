"""The map of places that a robot has learned in a run."""

import struct
from typing import Any

import msgspec


class Places(msgspec.Struct, frozen=True):
    """In the frame of the robot's odometry. A value is 1 at the dock, and falls with each step."""

    cell_m: float
    cells: list[tuple[int, int, float]]  # column, row and value of each cell that was visited

    @classmethod
    def from_robot(cls, fields: Any, data: bytes) -> "Places | None":
        """The robot's map repeats; the copy that lies round the robot itself is taken."""
        if not data:
            return None
        side, cells = fields["side"], []
        for cell, (value,) in enumerate(struct.iter_unpack("<i", data)):
            if value:
                column, row = (
                    (at - here + side // 2) % side - side // 2 + here
                    for at, here in zip(divmod(cell, side)[::-1], fields["centre"], strict=True)
                )
                cells.append((column, row, round(value / fields["one"], 4)))
        return cls(fields["cell_um"] / 1e6, cells)
