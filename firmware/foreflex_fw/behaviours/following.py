"""Following a line: calibrate on it, let a loop steer, search when it is lost, and give up."""

from foreflex_fw.behaviours.floor_view import BLIND_UM, SIDE, FloorView
from foreflex_fw.behaviours.roaming import CRUISE
from foreflex_fw.core.context import Context
from foreflex_fw.core.declarations import RATE, Param, Refusal, Settings, Signal
from foreflex_fw.core.senses import TRACK, Senses
from foreflex_fw.core.task import Task
from foreflex_fw.core.wheels import Wheels
from foreflex_fw.kernels.fixed_point import limited
from foreflex_fw.portable import Any, hot, inlined

ACCELERATION = Param("line.accel_m_s2", 4, (0.2, 30), "m/s2", "How fast it gathers speed on a line")
GAP = Param("line.gap_m", 0.06, (0.01, 0.2), "m", "Way driven without the line before it searches")
STAGE = Signal("line_stage", 1, "", "0 calibrating, 1 following, 2 searching")
CALIBRATING, FOLLOWING, SEARCHING = range(3)

NO_LINE = "its floor sensors found no line; stand it on the tape, facing along it"
LOST = "it lost the line and a short search did not find it; mend the tape, or drive slower"
MOST_TURN_CRAD_S = 6000
MOST_SWEEP_MRAD = 1150  # any further, and the sensors would be over the start mark
SWEEP_MM_S = 120  # of the furthest sensor, or of the wheels
SEARCH_MM_S = 150  # of the wheels
OVERSHOOT_UM = 40_000
WARY_UM = 120_000  # driven slowly after a search
MOST_SEARCHES = 4  # in a row


class Pace:
    """The forward speed. It falls at once, and rises by a ramp so that the tyres hold."""

    def __init__(self, context: Context) -> None:
        self.speed_mm_s = 0
        context.on_settings(self.configure)

    def configure(self, settings: Settings) -> None:
        self.cruise_mm_s = settings.scaled(CRUISE, 1000)
        self.rise_mm_s = settings.per_tick(ACCELERATION, 1000)

    @inlined
    def toward(self, speed_mm_s: int, rise_mm_s: int) -> int:
        most_mm_s = self.speed_mm_s + rise_mm_s
        self.speed_mm_s = speed_mm_s = speed_mm_s if speed_mm_s < most_mm_s else most_mm_s
        return speed_mm_s


class Following(Task):
    """Its loop has `step(view, pace)`, which sets the pace and returns a turn in centiradians/s."""

    def __init__(self, context: Context, senses: Senses, wheels: Wheels, make_loop: Any) -> None:
        super().__init__(context, senses, wheels, make_loop)
        self.view, self.pace = FloorView(context), Pace(context)
        self.stage = context.signals.claim(STAGE)
        self.loop = make_loop()
        self.no_line, self.lost = Refusal(NO_LINE), Refusal(LOST)
        self.wary_um = self.searches = 0
        context.on_settings(self.configure)
        self._begin(self.sweep, 1)

    def configure(self, settings: Settings) -> None:
        """A manoeuvre is a list of legs: speed in mm/s, turn in mrad/s, and ticks."""
        self.rate_hz = rate_hz = settings.scaled(RATE)
        self.gap_um: int = settings[GAP]
        half_track_um, view = settings[TRACK] // 2, self.view

        def turn(speed_mm_s: int, turn_mrad_s: int, angle_mrad: int) -> "tuple[int, int, int]":
            return speed_mm_s, turn_mrad_s, angle_mrad * rate_hz // abs(turn_mrad_s) + 1

        slow = SWEEP_MM_S * 1_000_000 // max(half_track_um, view.furthest_um)
        out = turn(0, slow, min(view.sweep_mrad, MOST_SWEEP_MRAD))
        back = 0, -slow, out[2]
        self.sweep = [out, back, back, out, (0, 0, rate_hz // 8)]
        # Neither search turns so far that it would find the tape behind it, and drive back.
        quick = SEARCH_MM_S * 1_000_000 // half_track_um
        both_ways = [turn(0, quick, 1550), turn(0, -quick, 3100)]
        # Back until the axle is where the line vanished, which may have been a corner.
        past_um = self.gap_um + OVERSHOOT_UM - view.ahead_um
        self.look_round = [(-SEARCH_MM_S, 0, past_um * rate_hz // (1000 * SEARCH_MM_S))] + both_ways
        self.veer = both_ways + [
            turn(0, quick, 2550),
            (SEARCH_MM_S, 0, rate_hz * 2 // 3),
            turn(SEARCH_MM_S // 2, quick, 1000),
            (SEARCH_MM_S, 0, rate_hz * 2),
        ]

    @hot
    def step(self) -> None:
        view, stage = self.view, self.stage[0]
        if stage == CALIBRATING:
            self._calibrate()
            return
        pace = self.pace
        step_um, gap_um = pace.speed_mm_s * 1000 // self.rate_hz, self.gap_um
        view.look(step_um)
        if self.wary_um > 0:  # it may have met the line at any angle
            pace.speed_mm_s = min(pace.speed_mm_s, SEARCH_MM_S)
            self.wary_um -= step_um if stage == FOLLOWING else 0
            gap_um //= 2
        if view.state[BLIND_UM] <= gap_um:
            self.stage[0] = FOLLOWING
            turn_crad_s: int = self.loop.step(view, pace)
            self.wheels.drive(pace.speed_mm_s, 10 * limited(turn_crad_s, MOST_TURN_CRAD_S))
        else:
            self._search()

    def _calibrate(self) -> None:
        self.view.sample()
        if not self._manoeuvre():
            self.stage[0] = FOLLOWING
            if not self.view.calibrate():
                self.done, self.failure = True, self.no_line

    def _search(self) -> None:
        if self.stage[0] == FOLLOWING:
            self.stage[0] = SEARCHING
            self.loop.abandon()
            again = self.wary_um > 0
            side = self.view.state[SIDE] or (-self.side if again else 0)
            self._begin(self.veer if side else self.look_round, side or 1)
            self.wary_um, self.searches = WARY_UM, self.searches + 1 if again else 1
        if not self._manoeuvre() or self.searches > MOST_SEARCHES:
            self.done, self.failure = True, self.lost

    def _begin(self, legs: "list[tuple[int, int, int]]", side: int) -> None:
        self.legs, self.side = legs, side
        self.leg = self.ticks = 0

    def _manoeuvre(self) -> bool:
        """Drive on, and return whether there is more to come."""
        speed_mm_s, turn_mrad_s, ticks = self.legs[self.leg]
        self.pace.speed_mm_s = max(speed_mm_s, 0)
        self.wheels.drive(speed_mm_s, self.side * turn_mrad_s)
        self.ticks += 1
        if self.ticks >= ticks:
            self.leg += 1
            self.ticks = 0
        return self.leg < len(self.legs)
