"""The mirrored view: nearness at the flank and ahead, whichever side the obstacle is on."""

from foreflex_fw.behaviours.view import View, further_mm
from foreflex_fw.core.context import Context
from foreflex_fw.core.declarations import Param, Settings
from foreflex_fw.kernels import ONE
from foreflex_fw.portable import Ints, hot

TIGHT = Param("avoid.tight", 0.25, (0, 1), "", "Nearness on both sides that makes a gap too tight")

CLEAR = ONE // 20


class Mirror(View):
    def __init__(self, context: Context, near: Ints) -> None:
        super().__init__(near)
        self.sectors: Ints = context.senses.near
        self.held_mm: Ints = context.senses.held_mm
        context.on_settings(self.configure)

    def configure(self, settings: Settings) -> None:
        self.tight = settings.scaled(TIGHT, ONE)

    @hot
    def look(self, ignore_ranges: bool) -> int:
        sectors, near = self.sectors, self.near
        left, ahead, right = sectors[0], sectors[1], sectors[2]
        flank = left if left > right else right
        other = left + right - flank
        # In corners and head-on the side stays latched, since dithering there means a bump.
        if ahead < CLEAR and other < self.tight:
            flank -= other
            if flank:
                self.side = 1 if left > right else -1
        if ignore_ranges:
            flank = ahead = 0
        near[0] = flank
        near[1] = ahead
        return self.side

    def openness_mm(self) -> int:
        return further_mm(self.held_mm[0], self.held_mm[2])
