"""A control for reward learning: every action is as likely as any other, for ever."""

from foreflex_fw.kernels import ONE
from foreflex_fw.kernels.sampling import draw
from foreflex_fw.learning.reward import RewardRule
from foreflex_fw.portable import Ints


class Random(RewardRule):
    role = "baseline"
    tiled = False

    def act(self, x: Ints, reward: int) -> None:
        # The same split of the random numbers as an untrained softmax makes.
        self.action = min(draw(self.rng) // (ONE // self.actions), self.actions - 1)
