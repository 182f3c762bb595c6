"""Hunger, from a virtual battery that the dock refills, or from the real voltage.

If the way home is predicted to take V seconds, the robot keeps a reserve of

    spare + margin V

V is a mean, and the worst search in a hundred takes about three times as long.
"""

from foreflex_fw.behaviours.way_home import BLOCK, FIRST_GUESS, SECOND, WayHome
from foreflex_fw.core.context import Context
from foreflex_fw.core.declarations import RATE, Param, Settings, Signal
from foreflex_fw.core.senses import Senses
from foreflex_fw.core.task import SEARCHING
from foreflex_fw.exact import MILLION, divide
from foreflex_fw.portable import TYPE_CHECKING, Ints, inlined

if TYPE_CHECKING:
    from collections.abc import Callable

SOURCE = Param(
    "battery.source", "virtual", ("virtual", "voltage"), "", "Where hunger comes from", live=False
)
LIFE = Param("battery.life_s", 180, (10, 7200), "s", "Driving time on a full battery")
REFILL = Param("battery.charge_s", 20, (1, 7200), "s", "Time to charge an empty simulated battery")
HUNGRY = Param("battery.hungry", 0, (0, 0.95), "", "Go home below this share; 0 learns when to")
MARGIN = Param(
    "battery.margin", 2.5, (0, 20), "", "Reserve, as a multiple of the predicted way home"
)
SPARE = Param("battery.spare_s", 10, (0, 600), "s", "Driving time that is added to that reserve")
EMPTY = Param("battery.empty_v", 4.4, (1, 30), "V", "With source voltage: no charge left")
FULL_AT = Param("battery.full_v", 5.6, (1, 30), "V", "With source voltage: fully charged")

FULL = 1 << 29
STATE = (
    Signal("charge", FULL, "", "Share of the battery left"),
    Signal("flat_batteries", 1, "", "Times that the virtual battery has run out"),
)
FORECAST = (
    Signal("way_home_s", SECOND, "s", "How long the way home is predicted to take"),
    Signal("reserve", FULL, "", "The share of the battery below which it goes home"),
)
PLATEAU_S = 600  # cells that gain no LEAST_RISE in this time are as full as this dock makes them
LEAST_RISE = FULL // 500
LARGEST_RESERVE = FULL // 100 * 95  # so that it always leaves the dock


class Hunger:
    def __init__(self, context: Context, senses: Senses, mode: Ints) -> None:
        self.battery_mv = senses.battery_mv
        self.state = context.signals.claim(*STATE)
        self.state[0] = FULL
        self.context, self.mode = context, mode
        self.peak = self.level_ticks = 0
        self.driven_ticks = 0
        self.expected = FIRST_GUESS
        self.way_home = None
        if not context.settings[HUNGRY] or BLOCK in context.weights.offered:
            self.way_home = WayHome(context, senses.beacon)
            self.forecast = context.signals.claim(*FORECAST)
        context.on_settings(self.configure)

    def chores(self) -> "tuple[Callable[[], None], ...]":
        return (self._predict,) if self.way_home else ()

    def configure(self, settings: Settings) -> None:
        self.virtual = settings[SOURCE] == "virtual"
        if not self.virtual:
            self.context.cells_s = settings.scaled(LIFE), settings.scaled(REFILL)
        self.drain_a_tick = divide(FULL * MILLION * MILLION, settings[LIFE] * settings[RATE])
        self.gain_a_tick = divide(FULL * MILLION * MILLION, settings[REFILL] * settings[RATE])
        self.fixed_reserve = settings.scaled(HUNGRY, FULL)
        self.margin_tenths = settings.scaled(MARGIN, 10)
        self.spare = settings.scaled(SPARE, SECOND)
        self.rate_hz = settings.scaled(RATE)
        self.empty_mv = settings.scaled(EMPTY, 1000)
        self.span_mv = max(settings.scaled(FULL_AT, 1000) - self.empty_mv, 1)
        self.smoothing_ticks = 5 * self.rate_hz
        self._set_reserve()

    @inlined
    def drain(self) -> bool:
        """One tick of driving. Returns True if the virtual battery is flat."""
        self.driven_ticks += 1
        if not self.virtual:
            self._measure()
            self.peak = 0
            return False
        left = self.state[0] - self.drain_a_tick
        self.state[0] = left if left > 0 else 0
        return left <= 0

    def revive(self) -> None:
        """Count a flat battery and refill it, so that nobody has to pick the robot up."""
        self.state[0] = FULL
        self.state[1] += 1
        if self.way_home:
            self.way_home.abandon()

    def charge(self) -> bool:
        """One tick on the dock. Returns True once full."""
        if not self.virtual:
            self._measure()
            self.level_ticks += 1
            if self.state[0] >= self.peak + LEAST_RISE or not self.peak:
                self.peak, self.level_ticks = self.state[0] or 1, 0
            level = self.level_ticks == PLATEAU_S * self.rate_hz
            return level or self.state[0] > FULL - FULL // 100
        self.state[0] = min(self.state[0] + self.gain_a_tick, FULL)
        return self.state[0] == FULL

    def _predict(self) -> None:
        way_home = self.way_home
        if way_home and way_home.follow(self.driven_ticks, self.mode[0] == SEARCHING):
            self.expected = max(way_home.expected, 0)
            self._set_reserve()

    def _set_reserve(self) -> None:
        ticks = (self.margin_tenths * self.expected // 10 + self.spare) // SECOND * self.rate_hz
        learned = min(ticks, LARGEST_RESERVE // self.drain_a_tick) * self.drain_a_tick
        self.hungry_below = self.fixed_reserve or learned
        if self.way_home:
            self.forecast[0] = self.expected
            self.forecast[1] = self.hungry_below

    def _measure(self) -> None:
        # The voltage sags with every turn of the wheels, so it is smoothed.
        above_mv = max(0, min(self.battery_mv[0] - self.empty_mv, self.span_mv))
        level = above_mv * (FULL // self.span_mv)
        self.state[0] += (level - self.state[0]) // self.smoothing_ticks
