"""Searching for the dock, and the reward that teaches it.

| The beacon is | The map has a way | Who steers                                   |
| heard         |                   | the seeker                                   |
| lost          | yes               | the map                                      |
| lost          | no                | the seeker or, if it goes straight, openness |

For `seek.detour_s` after a bump nobody steers, or it would turn back into the same obstacle.
Underneath, roaming adds its wander, learned avoidance and the bump reflex.
"""

from foreflex_fw.behaviours.chores import Chores
from foreflex_fw.behaviours.roaming import Roaming
from foreflex_fw.core.context import Context
from foreflex_fw.core.declarations import Param, Settings
from foreflex_fw.core.senses import Senses
from foreflex_fw.core.task import MODE, SEARCHING, Task
from foreflex_fw.core.wheels import Wheels
from foreflex_fw.kernels import ONE
from foreflex_fw.navigation.places import Places
from foreflex_fw.portable import TYPE_CHECKING, Any, hot, inlined
from foreflex_fw.rules.ico import Ico

if TYPE_CHECKING:
    from foreflex_fw.behaviours.seeking import Seeker

DOCKED = Param("reward.dock", 1, (0, 2), "", "Reward for reaching the dock")
BUMPED = Param("reward.bump", -0.1, (-2, 0), "", "Reward for a bump during a search")
CLOSE = Param(
    "seek.close_counts", 12, (1, 17), "", "From this beacon sum on, walls are not avoided", True
)
LOOK = Param("seek.look_s", 1.5, (0, 60), "s", "Unheard this long, the map of places takes over")
DETOUR = Param("seek.detour_s", 0, (0, 10), "s", "After a bump in a search, it drives on this long")
CAUTION = Param(
    "seek.caution", 1, (0.3, 1), "", "Share of its clearance and reflex that it keeps in a search"
)


class Homing(Task):
    def __init__(self, context: Context, senses: Senses, wheels: Wheels, make_loop: Any) -> None:
        super().__init__(context, senses, wheels, make_loop)
        self.mode = context.signals.claim(MODE)
        self.beacon, self.on_dock = senses.beacon, senses.on_dock
        avoider = context.underneath(context, "ico", Ico)
        self.roaming = Roaming(context, senses, wheels, avoider, self.mode)
        self.seeker: Seeker = make_loop()
        self.map: Places = getattr(self.seeker, "guide", Places)(context, senses)
        self.chores = Chores(*self.map.chores() + (avoider.show,))
        if avoider.view.sides:
            self.map.check_against(avoider.view.sides)
        # Bound once, for speed.
        self.seek, self.steer, self.drive_on = self.seeker.step, self.map.steer, self.roaming.step
        self.unheard_ticks = self.detour_ticks = 0
        self.bold = False
        self.overruled = False  # whether the seeker has stood aside
        context.on_settings(self.configure)

    def configure(self, settings: Settings) -> None:
        self.dock_reward = settings.scaled(DOCKED, ONE)
        self.bump_reward = settings.scaled(BUMPED, ONE)
        self.close = settings.scaled(CLOSE)
        self.look_ticks = settings.ticks(LOOK)
        self.caution = settings.scaled(CAUTION, ONE)
        self.whole_detour_ticks = settings.ticks(DETOUR)

    def chart(self) -> "tuple[dict[str, Any], bytes]":
        return self.map.chart()

    @inlined
    def roam(self) -> None:
        if self.bold:
            self.bold = False
            self.roaming.set_caution(ONE)
        self.drive_on(0, False)
        self.chores.step()

    def coast(self) -> None:
        """Repeat the last command: a tick that ends a search has no time for more."""
        self.wheels.drive(self.wheels.command[0], self.wheels.command[1])

    def begin_search(self) -> None:
        self.mode[0] = SEARCHING
        self.unheard_ticks = self.detour_ticks = 0
        self.overruled = False
        self.bold = True
        self.roaming.set_caution(self.caution)
        self.seeker.begin()
        self.map.begin()

    @hot
    def search(self) -> bool:
        """Drive one tick of the search, or return True on the dock."""
        seeker, beacon = self.seeker, self.beacon
        if self.on_dock[0] and seeker.can_end():
            seeker.finish(self.dock_reward)
            self.map.arrive()
            return True
        seeker.busy = False
        left, right = beacon[0], beacon[1]
        # The dock stands by a wall, which learned avoidance would keep the robot away from.
        turn_mrad_s = self._turn_mrad_s(left, right)
        self.drive_on(turn_mrad_s, left + right >= self.close)
        if not seeker.busy:
            self.chores.step()
        return False

    @inlined
    def _turn_mrad_s(self, left: int, right: int) -> int:
        self.unheard_ticks = 0 if left + right > 1 else self.unheard_ticks + 1
        lost = self.unheard_ticks > self.look_ticks
        reflex = self.roaming.reflex
        if reflex.side:
            self.detour_ticks = self.whole_detour_ticks
        elif self.detour_ticks:
            self.detour_ticks -= 1
        turn = 0 if self.detour_ticks else self.steer() if lost else None
        if turn is not None and (self.overruled or self._overrule()):
            return turn
        if self.overruled:
            self.overruled = False
            self.seeker.begin()
        sought: int = self.seek(left, right, self.bump_reward if reflex.began else 0)
        if sought or not lost:
            return sought
        # Make for open floor: plain wandering lingers in the pockets behind obstacles.
        return 2 * self.roaming.view.openness_mm()

    def _overrule(self) -> bool:
        """The learner must not take credit for steps that it does not choose."""
        if self.seeker.can_end():
            self.seeker.abandon()
            self.overruled = self.seeker.busy = True
        return self.overruled
