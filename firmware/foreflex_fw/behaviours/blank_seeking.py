"""Learning from reward to steer by two receivers, without being told which is on the left."""

from foreflex_fw.behaviours.roaming import STEERING
from foreflex_fw.behaviours.seeking import LOUDNESS, RewardSeeker
from foreflex_fw.core.declarations import Signal
from foreflex_fw.kernels import ONE

BALANCE = Signal(
    "seen_balance", ONE, "", "1 if only the first receiver hears, or last did; 0 for the second"
)
BINS = 3, 0  # tiling the loudness too would only slow the learning


class BlankRewardSeeker(RewardSeeker):
    """It is told which two inputs are receivers, as its reward must be anyway."""

    block = "blank-seek"
    observed = BALANCE, LOUDNESS
    bins = BINS
    action_signal = STEERING
    fixed_side = 1
