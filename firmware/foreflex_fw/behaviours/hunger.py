"""Hunger, from a virtual battery that the dock refills, or from the real voltage."""

from foreflex_fw.core.context import Context
from foreflex_fw.core.declarations import RATE, Param, Settings, Signal
from foreflex_fw.core.senses import Senses
from foreflex_fw.exact import MILLION, divide

SOURCE = Param(
    "battery.source", "virtual", ("virtual", "voltage"), "", "Where hunger comes from", live=False
)
LIFE = Param("battery.life_s", 180, (10, 7200), "s", "Driving time on a full virtual battery")
REFILL = Param("battery.charge_s", 20, (1, 7200), "s", "Time to charge an empty virtual battery")
HUNGRY = Param("battery.hungry", 0.45, (0.05, 0.95), "", "Go home below this share of charge")
EMPTY = Param("battery.empty_v", 4.4, (1, 30), "V", "With source voltage: no charge left")
FULL_AT = Param("battery.full_v", 5.6, (1, 30), "V", "With source voltage: fully charged")

FULL = 1 << 29
STATE = (
    Signal("charge", FULL, "", "Share of the battery left"),
    Signal("flat_batteries", 1, "", "Times that the virtual battery has run out"),
)


class Hunger:
    def __init__(self, context: Context, senses: Senses) -> None:
        self.battery_mv = senses.battery_mv
        self.state = context.signals.claim(*STATE)
        self.state[0] = FULL
        context.on_settings(self.configure)

    def configure(self, settings: Settings) -> None:
        self.virtual = settings[SOURCE] == "virtual"
        self.drain_a_tick = divide(FULL * MILLION * MILLION, settings[LIFE] * settings[RATE])
        self.gain_a_tick = divide(FULL * MILLION * MILLION, settings[REFILL] * settings[RATE])
        self.hungry_below = settings.scaled(HUNGRY, FULL)
        self.empty_mv = settings.scaled(EMPTY, 1000)
        self.span_mv = max(settings.scaled(FULL_AT, 1000) - self.empty_mv, 1)
        self.smoothing_ticks = 5 * settings.scaled(RATE)

    def drain(self) -> bool:
        """One tick of driving. Returns True if the virtual battery is flat."""
        if not self.virtual:
            self._measure()
            return False
        left = self.state[0] - self.drain_a_tick
        self.state[0] = left if left > 0 else 0
        return left <= 0

    def revive(self) -> None:
        """Count a flat battery and refill it, so that nobody has to pick the robot up."""
        self.state[0] = FULL
        self.state[1] += 1

    def charge(self) -> bool:
        """One tick on the dock. Returns True once full."""
        if not self.virtual:
            self._measure()
            return self.state[0] > FULL - FULL // 100
        self.state[0] = min(self.state[0] + self.gain_a_tick, FULL)
        return self.state[0] == FULL

    def _measure(self) -> None:
        # The voltage sags with every turn of the wheels, so it is smoothed.
        above_mv = max(0, min(self.battery_mv[0] - self.empty_mv, self.span_mv))
        level = above_mv * (FULL // self.span_mv)
        self.state[0] += (level - self.state[0]) // self.smoothing_ticks
