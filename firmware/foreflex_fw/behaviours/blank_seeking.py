"""Learning from reward to steer by two receivers, without being told which is on the left."""

from foreflex_fw.behaviours.seeking import LOUDNESS, RewardSeeker
from foreflex_fw.core.declarations import Signal
from foreflex_fw.kernels import ONE

BALANCE = Signal(
    "seen_balance", ONE, "", "1 if only the first receiver hears, or last did; 0 for the second"
)
STEERING = Signal("action", 1, "", "0 turns left, 1 goes straight, 2 turns right")


class BlankRewardSeeker(RewardSeeker):
    """It is told which two inputs are receivers, as its reward must be anyway."""

    block = "blank-seek"
    observed = BALANCE, LOUDNESS
    bins = 4, 1
    action_signal = STEERING

    def _observe(self, first: int, second: int) -> None:
        RewardSeeker._observe(self, first, second)
        self.observation[0] = (ONE + self.last_side * self.observation[0]) // 2
        self.towards_mrad_s = self.turn_mrad_s
