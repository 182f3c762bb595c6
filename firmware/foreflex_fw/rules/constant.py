"""A control for reward learning: always the same action.

Where it does as well as a learner, the credit belongs to how the actions are wired.
"""

from foreflex_fw.core.context import Context
from foreflex_fw.core.declarations import Param, Refusal
from foreflex_fw.learning.reward import Problem, RewardRule
from foreflex_fw.portable import Ints

ACTION = Param(
    "constant.action", 0, (0, 15), "", "The constant rule's action", whole=True, live=False
)


class Constant(RewardRule):
    role = "baseline"
    tiled = False

    def __init__(self, context: Context, name: str, problem: Problem) -> None:
        super().__init__(context, name, problem)
        self.choice = context.settings.scaled(ACTION)
        if self.choice >= self.actions:
            last = self.actions - 1
            raise Refusal("constant.action is no action of this task; give 0 to %d" % last)

    def act(self, x: Ints, reward: int) -> None:
        self.action = self.choice
