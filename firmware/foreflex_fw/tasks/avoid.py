"""`avoid`: roam, and learn from the bump reflex to turn before it fires."""

from foreflex_fw.behaviours.avoidance import GAIN, REFLEX
from foreflex_fw.behaviours.roaming import Roaming
from foreflex_fw.core.context import Context
from foreflex_fw.core.declarations import Param, Settings, Signal
from foreflex_fw.core.senses import Senses
from foreflex_fw.core.task import Task, declare
from foreflex_fw.core.wheels import Wheels
from foreflex_fw.kernels import ONE
from foreflex_fw.kernels.fixed_point import times
from foreflex_fw.learning.reward_loop import RewardLoop
from foreflex_fw.portable import Any
from foreflex_fw.rules.reflex import Reflex

TASK = declare(
    "Roams, and learns to turn before it bumps.",
    needs=("ranges",),
    loops={
        "correlation": "behaviours.avoidance.CorrelationAvoider",
        "reward": "tasks.avoid.RewardAvoider",
    },
    default_rule="ico",
    reference="reflex",
    scores=("bumps", "contact_s", "bumps_per_min_last_2min", "cells_last_2min", "distance_m"),
    curves=("bumps_per_min",),
    cost="unseen_floor",
    episode_steps=300,  # an agent could circle beside an obstacle for ever
)

TURN = Param("avoid.turn_rad_s", 4, (0, 12), "rad/s", "Turn rate of the turning actions")
DECISIONS = Param("avoid.decisions_hz", 5, (0.5, 25), "Hz", "Decisions a second")
TILINGS = Param("avoid.tilings", 4, (1, 8), "", "Tilings; 1 is a table", whole=True, live=False)
NOTICE = Param("avoid.notice", 0.2, (0.01, 1), "", "Nearness from which a reward rule steers")
CRASH = Param("reward.crash", -1, (-2, 0), "", "Reward for a bump in the avoid task")

OBSERVED = (
    Signal("seen_flank", ONE, "", "How near the obstacle is at the side"),
    Signal("seen_ahead", ONE, "", "How near it is ahead"),
)
ACTION = Signal("action", 1, "", "0 turns from the obstacle, 1 goes straight, 2 turns to it")


class Avoid(Task):
    def __init__(self, context: Context, senses: Senses, wheels: Wheels, make_loop: Any) -> None:
        super().__init__(context, senses, wheels, make_loop)
        self.roaming = Roaming(context, senses, wheels, make_loop())
        self.ticks = 0

    def step(self) -> None:
        self.roaming.step(0, False)
        self.ticks = ticks = (self.ticks + 1) & 3
        if not ticks:
            self.roaming.avoider.show()


class RewardAvoider(RewardLoop):
    """An episode is one encounter: it begins when something is near, and ends clear or in a bump.

    The bump reflex is the baseline's own. Left and right are mirror images.
    """

    block = "avoid"
    observed = OBSERVED
    bins = 2, 2
    actions = 3
    action_signal = ACTION
    idle_action = 1
    tilings = TILINGS
    decisions_hz = DECISIONS

    def __init__(self, context: Context, name: str, rule: Any) -> None:
        self.reflex = Reflex(context, "avoid.reflex", 0)
        self.shown_reflex = context.signals.claim(REFLEX)
        super().__init__(context, name, rule)
        self.bump_side = 0
        context.on_settings(self.configure)

    def configure(self, settings: Settings) -> None:
        self.gain_mrad_s = settings.scaled(GAIN, 1000)
        self.turn_mrad_s = settings.scaled(TURN, 1000)
        self.notice = settings.scaled(NOTICE, ONE)
        self.crash = settings.scaled(CRASH, ONE)

    def step(self, side: int, flank: int, ahead: int, reflex: int, plastic: bool) -> int:
        if (self.due() or reflex) and not self.busy:
            self.wait_ticks = 0
            if not reflex and (flank >= self.notice or ahead >= self.notice):
                self.observation[0] = flank
                self.observation[1] = ahead
                self.decide()
            elif self.deciding:
                self.finish(self.crash if reflex else 0)
        self.bump_side = reflex or self.bump_side
        self.reflex.x[0] = ONE if reflex else 0
        self.shown_reflex[0] = u0 = self.bump_side * self.reflex.step(False)
        turn_mrad_s = times(-u0, self.gain_mrad_s)
        if self.deciding and not reflex:
            turn_mrad_s += (self.rule.action - 1) * side * self.turn_mrad_s
        return turn_mrad_s
