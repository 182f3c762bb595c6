"""`forage`: roam while the battery drains, go home when hungry, charge, and leave."""

from foreflex_fw.behaviours.homing import Homing
from foreflex_fw.behaviours.hunger import Hunger
from foreflex_fw.behaviours.seeking import CONTROLLERS, LOOPS
from foreflex_fw.core.context import Context
from foreflex_fw.core.declarations import Param, Settings
from foreflex_fw.core.senses import Senses
from foreflex_fw.core.task import CHARGING, ROAMING, declare
from foreflex_fw.core.wheels import Wheels
from foreflex_fw.kernels import ONE
from foreflex_fw.portable import Any, hot

TASK = declare(
    "Roams while its battery drains, goes home when hungry, charges, and leaves.",
    needs=("beacon", "dock"),
    loops=LOOPS,
    controllers=CONTROLLERS,
    default_rule="actor-critic",
    reference="reflex",
    scores=(
        "bumps",
        "contact_s",
        "docked_percent",
        "docked_in_15s_percent",
        "search_s",
        "flat_batteries",
    ),
    curves=("search_s", "bumps_per_min"),
    cost="search_and_bumps",
    minutes=20,
    tune_minutes=15,
    bin_s=120,  # about one search
    conditions=("battery",),
)

FLAT = Param("reward.flat", -1, (-2, 0), "", "Reward for running the battery flat")


class Forage(Homing):
    def __init__(self, context: Context, senses: Senses, wheels: Wheels, make_loop: Any) -> None:
        super().__init__(context, senses, wheels, make_loop)
        self.hunger = Hunger(context, senses, self.mode)
        self.chores.add(*self.hunger.chores())
        self.flat_batteries = self.hunger.state[1:]
        context.on_settings(self.set_flat_reward)

    def set_flat_reward(self, settings: Settings) -> None:
        self.flat_reward = settings.scaled(FLAT, ONE)

    @hot
    def step(self) -> None:
        mode, hunger = self.mode, self.hunger
        if mode[0] == CHARGING:
            if self.on_dock[0] and not hunger.charge():
                self.wheels.drive(0, 0)
                return
            mode[0] = ROAMING
        if hunger.drain() and self.seeker.can_end():
            hunger.revive()
            self.seeker.finish(self.flat_reward)
            mode[0] = ROAMING
            self.coast()
            return
        if mode[0] == ROAMING:
            if hunger.state[0] >= hunger.hungry_below:
                self.roam()
                return
            self.begin_search()
        if self.search():
            mode[0] = CHARGING
            self.wheels.drive(0, 0)
