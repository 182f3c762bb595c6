"""`avoid`: roam, and learn from the bump reflex to turn before it fires."""

from foreflex_fw.behaviours.roaming import AVOIDERS, Roaming
from foreflex_fw.core.context import Context
from foreflex_fw.core.senses import Senses
from foreflex_fw.core.task import Task, declare
from foreflex_fw.core.wheels import Wheels
from foreflex_fw.portable import Any

TASK = declare(
    "Roams, and learns to turn before it bumps.",
    needs=("ranges",),
    loops={
        "correlation": AVOIDERS,
        "reward": {
            "blank": "behaviours.reward_avoidance.BlankRewardAvoider",
            "mirrored": "behaviours.reward_avoidance.RewardAvoider",
        },
    },
    default_rule="ico",
    reference="reflex",
    scores=("bumps", "contact_s", "bumps_per_min_last_2min", "cells_last_2min", "distance_m"),
    curves=("bumps_per_min",),
    cost="unseen_floor",
    episode_steps=300,  # an agent could circle beside an obstacle for ever
)


class Avoid(Task):
    def __init__(self, context: Context, senses: Senses, wheels: Wheels, make_loop: Any) -> None:
        super().__init__(context, senses, wheels, make_loop)
        self.roaming = Roaming(context, senses, wheels, make_loop(), self.mode)
        self.ticks = 0

    def step(self) -> None:
        self.roaming.step(0, False)
        self.ticks = ticks = (self.ticks + 1) & 3
        if not ticks:
            self.roaming.avoider.show()
