"""What a rule of the course family has learned of each place of a lap."""

from dataclasses import dataclass

import numpy as np

from foreflex.records.weights import Weights
from foreflex_base.arrays import Floats
from foreflex_fw.behaviours.racing import PLACE, RACING, SHOWN, STAGE
from foreflex_fw.kernels.course import CELL_UM
from foreflex_fw.rules.ilc import LENGTH

CELL_M = CELL_UM / 1e6
LENGTH_UNIT_M = 10
# The meaning of each of its blocks, by the last word of the block's name.
BLOCKS = {
    "bends": "The turn in each 4 cm of the lap, as it was surveyed",
    "steering": "The turn that it has learned for each 4 cm",
    "speeds": "The speed that it plans for each 4 cm",
    "lap": "The lap's length, the grip that it dares to use, its boldness and its last error",
}


@dataclass(frozen=True)
class LearnedCourse:
    """A number for each cell, or none before a lap is surveyed. Curvature is positive to the left.

    The robot is at `place_signal` along it in the ticks in which `stage_signal` is `racing`.
    """

    along_m: Floats
    surveyed_per_m: Floats
    steering_per_m: Floats
    speed_m_s: Floats
    place_signal: str = SHOWN[PLACE].name
    stage_signal: str = SHOWN[STAGE].name
    racing: int = RACING


def learned_course(weights: Weights) -> LearnedCourse | None:
    """None if the weights are not of such a rule."""
    blocks = {name.rpartition(".")[2]: np.array(block) for name, block in weights.blocks.items()}
    if not BLOCKS.keys() <= blocks.keys():
        return None
    cells = round(blocks["lap"][LENGTH] * LENGTH_UNIT_M / CELL_M)
    bends, steering, speeds = (blocks[n][: max(cells, 0)] for n in ("bends", "steering", "speeds"))
    along_m = np.arange(len(bends), dtype=np.float64) * CELL_M
    return LearnedCourse(along_m, bends / CELL_M, steering / CELL_M, speeds)
