"""Predicting how long the way home would take from here, by TD(lambda) with no discount.

    V(s) = FIRST_GUESS + w . x(s)
    delta = seconds since the last step + V(s') - V(s),  where V is 0 on the dock

The state is how remote the dock seems: how faint its beacon is, or how long ago it was heard. It
learns during each search, and predicts all the time.
"""

from foreflex_fw.core.board import BEACON_MAX
from foreflex_fw.core.context import Context
from foreflex_fw.core.declarations import RATE, Param, Settings
from foreflex_fw.kernels import ONE
from foreflex_fw.learning.td import Td
from foreflex_fw.learning.tiles import Tiles
from foreflex_fw.portable import Ints, zeros

ALPHA = Param("battery.td_rate", 0.08, (0, 1), "", "Step size of the predicted way home")
LAMBDA = Param("battery.td_lambda", 0.9, (0, 1), "", "Trace decay a second of that prediction")

BLOCK = "way-home.td"
SECOND = ONE // 64  # so values reach about four minutes
FIRST_GUESS = 15 * SECOND
LONG_AGO_S = 12
FAINTEST = ONE // 3  # a beacon that is heard is no more remote than this
BINS, TILINGS = (3,), 2


class WayHome(Td):
    discounts = False

    def __init__(self, context: Context, beacon: Ints) -> None:
        self.tiles = Tiles(BINS, TILINGS)
        super().__init__(context, BLOCK, self.tiles.features, TILINGS)
        self.beacon = beacon
        self.remoteness, self.x = zeros(1), zeros(TILINGS)
        self.rate_hz = context.settings.scaled(RATE)
        self.expected = FIRST_GUESS
        self.loudest = self.unheard_s = self.stepped_at = 0

    def configure(self, settings: Settings) -> None:
        self.set_rates(settings, ALPHA, LAMBDA)

    def follow(self, driven_ticks: int, searching: bool) -> bool:
        """Call it a few times a second. Returns whether `expected` is new."""
        self.loudest = max(self.loudest, self.beacon[0] + self.beacon[1])
        ticks = min(driven_ticks - self.stepped_at, LONG_AGO_S * self.rate_hz)
        if ticks < self.rate_hz:
            return False
        self.stepped_at = driven_ticks
        self._observe()
        if searching:
            self.step(self.x, ticks * SECOND // self.rate_hz)
            self.expected = FIRST_GUESS + self.value
        elif self.begun:
            self.finish(SECOND // 2 - FIRST_GUESS)  # it arrived at some time in the last step
        else:
            self.expected = FIRST_GUESS + self.evaluate(self.x)
        return True

    def abandon(self) -> None:
        """The battery ran flat, so the rest of the way stays a prediction."""
        self.end(0)
        self.begun = False

    def _observe(self) -> None:
        if self.loudest > 1:  # a lone count may be stray light
            self.unheard_s = 0
            self.remoteness[0] = FAINTEST - self.loudest * FAINTEST // (2 * BEACON_MAX)
        else:
            self.unheard_s = min(self.unheard_s + 1, LONG_AGO_S)
            self.remoteness[0] = FAINTEST + self.unheard_s * (ONE - FAINTEST) // LONG_AGO_S
        self.loudest = 0
        self.tiles.encode(self.remoteness, self.x)
