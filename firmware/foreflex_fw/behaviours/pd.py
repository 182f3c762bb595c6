"""The hand-tuned line follower, which the learners are measured against.

    turn = kp b + kd db/dt

where b is the line's bearing from the axle: its offset over the sensor row's distance ahead.
"""

from foreflex_fw.behaviours.floor_view import OFFSET, SLOPE, SLOPES_A_SECOND, FloorView
from foreflex_fw.behaviours.following import Pace
from foreflex_fw.core.context import Context
from foreflex_fw.core.declarations import RATE, Param, Settings
from foreflex_fw.exact import share_followed
from foreflex_fw.kernels import ONE
from foreflex_fw.kernels.fixed_point import limited, times, times_large
from foreflex_fw.learning.loop import Loop
from foreflex_fw.portable import hot

KP = Param("pd.kp", 8, (0, 60), "1/s", "Turn rate for each radian of the line's bearing")
KD = Param("pd.kd", 0.8, (0, 12), "", "Turn rate for each rad/s of that bearing's change")
SLOWING = Param("pd.slowing", 0, (0, 5), "", "Share of the speed that a turn of 10 rad/s takes off")
TURN_LAG_US = 60_000


class Gains:
    """The two gains, in the tick's units."""

    def __init__(self, context: Context, kp: Param, kd: Param) -> None:
        self.params = kp, kd
        context.on_settings(self.configure)

    def configure(self, settings: Settings) -> None:
        kp, kd = self.params
        self.kp, self.kd = settings.scaled(kp, 100), settings.scaled(kd, 100 * SLOPES_A_SECOND)

    @hot
    def turn_crad_s(self, view: FloorView) -> int:
        turn = times(view.shown[OFFSET], self.kp) + times_large(view.state[SLOPE], self.kd)
        return turn * (view.half_um // 100) // (view.ahead_um // 100)


class Pd(Loop):
    def __init__(self, context: Context, name: str, rule: None) -> None:
        super().__init__(context, name, rule)
        self.gains = Gains(context, KP, KD)
        self.turning_crad_s = 0
        context.on_settings(self.configure)

    def configure(self, settings: Settings) -> None:
        self.slowing = settings.scaled(SLOWING, ONE)
        self.follow = share_followed(TURN_LAG_US, settings.scaled(RATE), ONE)

    @hot
    def step(self, view: FloorView, pace: Pace) -> int:
        turn_crad_s = self.gains.turn_crad_s(view)
        self.turning_crad_s += times(self.follow, limited(turn_crad_s, 3000) - self.turning_crad_s)
        share = max(ONE - self.slowing * abs(self.turning_crad_s) // 1000, ONE // 5)
        pace.toward(times(share, pace.cruise_mm_s), pace.rise_mm_s)
        return turn_crad_s
