"""The raw readings, and what the robot makes of them: nearness, wheel speeds and odometry.

A sense that the robot lacks reads as if there were nothing to sense.
"""

from array import array

from foreflex_fw.core.board import RANGE_NOTHING
from foreflex_fw.core.context import Context
from foreflex_fw.core.declarations import RATE, Param, Settings, Signal
from foreflex_fw.core.layout import AHEAD, BEHIND, LEFT, RIGHT, Layout, sectors
from foreflex_fw.exact import MILLION, PI, UNIT, divide, sin
from foreflex_fw.kernels import ONE
from foreflex_fw.kernels.motion import nearness, reckon, travel
from foreflex_fw.portable import Any, Ints, inlined, zeros

WHEEL = Param("body.wheel_diameter_m", 0.032, (0.02, 0.15), "m", "Wheel diameter")
TRACK = Param("body.track_m", 0.078, (0.04, 0.5), "m", "Distance between the wheels")
COUNTS = Param("body.counts_per_turn", 617.4, (100, 10_000), "", "Encoder counts a wheel turn")
REACH = Param("avoid.reach_m", 0.18, (0.02, 1.2), "m", "Range at which an obstacle is noticed")
SUPPLY = Param("motor.supply_v", 4.8, (1, 30), "V", "Battery voltage, if no part measures it")

SPEEDS = (
    Signal("wheel_left_m_s", 1000, "m/s", "Left wheel's speed"),
    Signal("wheel_right_m_s", 1000, "m/s", "Right wheel's speed"),
)
POSE = (
    Signal("odometry_x_m", MILLION, "m", "Ahead of where the run began"),
    Signal("odometry_y_m", MILLION, "m", "Left of where the run began"),
    Signal("odometry_heading_rad", MILLION, "rad", "Anticlockwise from the first heading"),
)

FASTEST_UM_S = 2_000_000


def _sine_table() -> "array[int]":
    half_turn = [divide(sin(PI * i // 128) * ONE, UNIT) for i in range(128)]
    return array("i", half_turn + [-value for value in half_turn])


SINE = _sine_table()


class Senses:
    def __init__(self, context: Context, layout: Layout) -> None:
        self.layout = layout
        placeholders: Any = [None] * layout.count  # the layout describes them
        self.readings = context.signals.claim(*placeholders)
        self.held: dict[str, Ints] = {}
        self.jobs: list[Any] = []
        for sense, (start, end, _, no_news) in layout.spans.items():
            if no_news is not None and sense != "ranges":
                from foreflex_fw.core.conditioning import Held

                held = Held(self.readings[start:end], no_news)
                self.held[sense] = held.values
                self.jobs.append(held.step)
        self.encoders = self.values("wheel_speed", 2)
        self.ranges_mm = self.values("ranges")
        self.beacon = self.values("beacon", 2)
        self.on_dock = self.values("dock", 1)
        self.battery_mv = self.values("battery", 1)
        self.button = self.values("button", 1)
        self.bumpers = self.values("contact", 2)  # left, right
        bearings_deg = layout.bearings_of("contact")
        if bearings_deg and not (
            len(bearings_deg) == 2 and 90 >= bearings_deg[0] > 0 > bearings_deg[1] >= -90
        ):
            from foreflex_fw.core.conditioning import Contacts

            sides = Contacts(self.bumpers, bearings_deg)
            self.bumpers = sides.values
            self.jobs.append(sides.step)

        bearings_deg = layout.bearings_of("ranges")
        self.range_count = count = len(bearings_deg)
        self.sectors = array("i", sectors(bearings_deg))
        self.nearness = zeros(count)  # of each sensor, in input order: 0 when clear, ONE touching
        self.each_mm = array("i", [RANGE_NOTHING] * count)
        self.near = zeros(3)  # the nearest on the left, ahead and on the right
        self.held_mm = array("i", [RANGE_NOTHING] * 4)  # likewise, and then the least of them
        self.ages = zeros(count)

        self.has_odometry = self.has("wheel_speed")
        # The compass needs one sensor straight ahead, and one at the same angle to either side.
        front = sorted([(s, b) for s, b in zip(self.sectors, bearings_deg) if s != BEHIND])
        side_deg = front[0][1] if front else 0
        fan = [(LEFT, side_deg), (AHEAD, 0), (RIGHT, -side_deg)]
        self.suits_map = self.has_odometry and front == fan and 10 <= side_deg <= 80
        self.counted = zeros(2)
        self.moved_um = zeros(2)
        self.driven_um: Ints = zeros(1)
        self.speeds = context.signals.claim(*SPEEDS) if self.has_odometry else zeros(2)
        self.pose = context.signals.claim(*POSE) if self.has_odometry else zeros(3)
        self.sine = SINE
        self.tracks = False
        self.estimate: Ints = self.pose
        self.estimate_driven_um: Ints = self.driven_um
        self.most_counts = 0  # so the first tick only notes where the encoders stand
        context.on_settings(self.configure)

    def configure(self, settings: Settings) -> None:
        self.rate_hz = settings.scaled(RATE)
        self.count_um = divide(PI * settings[WHEEL] * MILLION << 8, UNIT * settings[COUNTS])
        self.counts_limit = (FASTEST_UM_S << 8) // (self.count_um * self.rate_hz)
        self.urad_per_um = divide(MILLION << 8, settings[TRACK])
        self.reach_mm = settings.scaled(REACH, 1000)
        if not self.has("battery"):
            self.battery_mv[0] = settings.scaled(SUPPLY, 1000)

    def track(self, pose: Ints, driven_um: Ints) -> None:
        """Advance this pose too, which its owner corrects, and add up the way driven forwards."""
        self.tracks, self.estimate, self.estimate_driven_um = True, pose, driven_um

    def has(self, sense: str) -> bool:
        return sense in self.layout.spans

    def values(self, sense: str, absent: int = 0) -> Ints:
        """A sense's integers, renewed in each tick. If the robot lacks it, `absent` zeros."""
        if sense in self.held:
            return self.held[sense]
        span = self.layout.spans.get(sense)
        return self.readings[span[0] : span[1]] if span else zeros(absent)

    def scaled(self, sense: str) -> "tuple[Ints, int]":
        """A sense's values in input order, and what they are divided by to give its unit."""
        if sense == "wheel_speed":
            return self.speeds, 1000
        values = self.each_mm if sense == "ranges" else self.values(sense)
        return values, self.layout.spans[sense][2] if self.has(sense) else 1

    @inlined
    def step(self) -> int:
        """Returns the ticks since the quietest sensor last answered."""
        stale_ticks: int = nearness(
            self.near,
            self.held_mm,
            self.nearness,
            self.each_mm,
            self.ages,
            self.ranges_mm,
            self.sectors,
            self.range_count,
            self.reach_mm,
        )
        for job in self.jobs:
            stale_ticks = max(stale_ticks, job())
        if self.has_odometry:
            moved_um = self.moved_um
            travel(
                moved_um,
                self.speeds,
                self.counted,
                self.encoders,
                self.count_um,
                self.most_counts,
                self.rate_hz,
            )
            self.most_counts = self.counts_limit
            pose, driven_um = self.pose, self.driven_um
            for _ in range(1 + self.tracks):
                reckon(pose, driven_um, moved_um, self.sine, self.urad_per_um)
                pose, driven_um = self.estimate, self.estimate_driven_um
        return stale_ticks
