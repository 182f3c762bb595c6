"""Tile coding: overlapping grids turn a few numbers into a few active features."""

from array import array

from foreflex_fw.kernels import ONE
from foreflex_fw.kernels.traces import tile
from foreflex_fw.portable import Ints, hot


class Tiles:
    """`features` tiles in all. With one tiling it is a plain table of bins + 1 levels."""

    def __init__(self, bins: "tuple[int, ...]", tilings: int) -> None:
        self.dims = len(bins)
        self.bins = array("i", bins)
        self.tilings = tilings
        # Odd strides keep the tilings off the diagonal (Miller and Glanz, 1996).
        shifts = [t * (2 * d + 1) % tilings for t in range(tilings) for d in range(self.dims)]
        self.offsets = array("i", [(2 * shift + 1) * ONE // (2 * tilings) for shift in shifts])
        self.features = tilings
        for levels in bins:
            self.features *= levels + 1

    @hot
    def encode(self, observation: Ints, active: Ints) -> None:
        """List in `active` the tiles that hold `observation`, whose numbers run from 0 to ONE."""
        tile(active, observation, self.bins, self.offsets, self.dims, self.tilings)
