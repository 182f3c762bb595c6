"""`dock`: wander for a while, search for the dock, and again."""

from foreflex_fw.behaviours.homing import Homing
from foreflex_fw.behaviours.seeking import CONTROLLERS, LOOPS
from foreflex_fw.core.context import Context
from foreflex_fw.core.declarations import Param, Settings
from foreflex_fw.core.senses import Senses
from foreflex_fw.core.task import ROAMING, declare
from foreflex_fw.core.wheels import Wheels
from foreflex_fw.kernels.fixed_point import times
from foreflex_fw.kernels.sampling import draw
from foreflex_fw.portable import Any

TASK = declare(
    "Wanders for a while, searches for the dock, and again.",
    needs=("beacon", "dock"),
    loops=LOOPS,
    controllers=CONTROLLERS,
    default_rule="actor-critic",
    reference="reflex",
    scores=("bumps", "contact_s", "docked_percent", "docked_in_15s_percent", "search_s"),
    curves=("docked_in_15s_percent", "search_s", "bumps_per_min"),
    cost="search_and_bumps",
    minutes=10,
    bin_s=60,  # about one search
    conditions=("dock",),
    trial={
        "settings": {"dock.once": True},
        "limit": "dock.give_up_s",
        "grace_s": 1,
        "from_dock_m": 0.6,
    },
)

SHORTEST = Param("dock.wander_min_s", 15, (0, 300), "s", "Shortest wander between searches")
LONGEST = Param("dock.wander_max_s", 40, (0, 300), "s", "Longest wander between searches")
PATIENCE = Param("dock.give_up_s", 30, (1, 600), "s", "A search is given up after this")
ONCE = Param("dock.once", False, None, "", "Search at once, and stop when that search ends")


class Dock(Homing):
    def __init__(self, context: Context, senses: Senses, wheels: Wheels, make_loop: Any) -> None:
        super().__init__(context, senses, wheels, make_loop)
        context.on_settings(self.set_times)
        self.rng = context.rng("dock")
        self.left_ticks = 0 if self.once else self._wander_ticks()

    def set_times(self, settings: Settings) -> None:
        self.shortest = settings.ticks(SHORTEST)
        self.longest = settings.ticks(LONGEST)
        self.patience = settings.ticks(PATIENCE)
        self.once = settings[ONCE]

    def step(self) -> None:
        self.left_ticks -= 1
        if self.mode[0] == ROAMING:
            if self.left_ticks > 0 or self.on_dock[0]:
                self.roam()
                return
            self.left_ticks = self.patience
            self.begin_search()
        if self.left_ticks <= 0 and not self.on_dock[0]:
            self.seeker.abandon()
        elif not self.search():
            return
        self.mode[0] = ROAMING
        self.left_ticks = self._wander_ticks()
        self.done = self.once
        self.coast()

    def _wander_ticks(self) -> int:
        return self.shortest + times(draw(self.rng), max(self.longest - self.shortest, 0))
