"""A control for reward learning: always the same action.

Where it does as well as a learner, the credit belongs to how the actions are wired.
"""

from foreflex_fw.kit import Kit
from foreflex_fw.link.table import Param, Refusal
from foreflex_fw.portable import Ints
from foreflex_fw.rules.reward import RewardRule

ACTION = Param(
    "constant.action", 0, (0, 15), "", "The constant rule's action", whole=True, live=False
)


class Constant(RewardRule):
    def __init__(self, kit: Kit, name: str, features: int, n: int, actions: int) -> None:
        super().__init__(kit, name, features, n, actions)
        self.action = kit.settings.scaled(ACTION)
        if self.action >= actions:
            raise Refusal("constant.action is no action of this task; give 0 to %d" % (actions - 1))

    def step(self, active: Ints, reward: int) -> int:
        return self.action
