"""The raw readings, and what the robot makes of them: nearness, wheel speeds and odometry."""

from array import array

from foreflex_fw.core.board import (
    BATTERY,
    BEACON_LEFT,
    BUMPER_LEFT,
    DOCK,
    ENCODER_LEFT,
    RANGE_LEFT,
    RANGE_NOTHING,
)
from foreflex_fw.core.context import Context
from foreflex_fw.core.declarations import RATE, Param, Settings, Signal
from foreflex_fw.exact import MILLION, PI, UNIT, divide, sin
from foreflex_fw.kernels import ONE
from foreflex_fw.kernels.motion import nearness, reckon, travel
from foreflex_fw.portable import Ints, zeros

WHEEL = Param("body.wheel_diameter_m", 0.032, (0.02, 0.15), "m", "Wheel diameter")
TRACK = Param("body.track_m", 0.078, (0.04, 0.5), "m", "Distance between the wheels")
COUNTS = Param("body.counts_per_turn", 617.4, (100, 10_000), "", "Encoder counts a wheel turn")
REACH = Param("avoid.reach_m", 0.18, (0.02, 1.2), "m", "Range at which an obstacle is noticed")

RANGE_HELP = "2: nothing in reach; -0.001: no news; -0.002: invalid"
RAW = (
    Signal("encoder_left", 1, "counts", "Left encoder, modulo 65536"),
    Signal("encoder_right", 1, "counts", "Right encoder, modulo 65536"),
    Signal("range_left_m", 1000, "m", RANGE_HELP),
    Signal("range_centre_m", 1000, "m", RANGE_HELP),
    Signal("range_right_m", 1000, "m", RANGE_HELP),
    Signal("bumper_left", 1, "", "1 while pressed"),
    Signal("bumper_right", 1, "", "1 while pressed"),
    Signal("beacon_left", 1, "", "Bursts heard, 0 to 8"),
    Signal("beacon_right", 1, "", "Bursts heard, 0 to 8"),
    Signal("on_dock", 1, "", "1 on the dock"),
    Signal("battery_v", 1000, "V", "Real battery voltage"),
    Signal("button", 1, "", "1 while pressed"),
)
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
    def __init__(self, context: Context, readings: Ints) -> None:
        self.readings = readings
        self.encoders = readings[ENCODER_LEFT : ENCODER_LEFT + 2]
        self.ranges_mm = readings[RANGE_LEFT : RANGE_LEFT + 3]
        self.bumpers = readings[BUMPER_LEFT : BUMPER_LEFT + 2]
        self.beacon = readings[BEACON_LEFT : BEACON_LEFT + 2]
        self.on_dock = readings[DOCK : DOCK + 1]
        self.battery_mv = readings[BATTERY : BATTERY + 1]
        self.near = zeros(3)  # left, centre, right: 0 when clear, ONE when touching
        self.held_mm = array("i", [RANGE_NOTHING] * 4)  # and then the least of them
        self.ages = zeros(3)
        self.counted = zeros(2)
        self.moved_um = zeros(2)
        self.driven_um = zeros(1)
        self.speeds = context.signals.claim(*SPEEDS)
        self.pose = context.signals.claim(*POSE)
        self.estimate: tuple[Ints, Ints] | None = None
        self.most_counts = 0  # so the first tick only notes where the encoders stand
        context.on_settings(self.configure)

    def configure(self, settings: Settings) -> None:
        self.rate_hz = settings.scaled(RATE)
        self.count_um = divide(PI * settings[WHEEL] * MILLION << 8, UNIT * settings[COUNTS])
        self.counts_limit = (FASTEST_UM_S << 8) // (self.count_um * self.rate_hz)
        self.urad_per_um = divide(MILLION << 8, settings[TRACK])
        self.reach_mm = settings.scaled(REACH, 1000)

    def track(self, pose: Ints, driven_um: Ints) -> None:
        """Advance this pose too, which its owner corrects, and add up the way driven forwards."""
        self.estimate = pose, driven_um

    def scaled(self, sense: str) -> "tuple[Ints, int]":
        """A sense's readings, and what they are divided by to give its unit."""
        return {
            "ranges": (memoryview(self.held_mm)[:3], 1000),
            "contact": (self.bumpers, 1),
            "beacon": (self.beacon, 1),
            "dock": (self.on_dock, 1),
            "battery": (self.battery_mv, 1000),
            "wheel_speed": (self.speeds, 1000),
        }[sense]

    def step(self) -> int:
        """Returns the ticks since the quietest range sensor last answered."""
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
        reckon(self.pose, self.driven_um, moved_um, SINE, self.urad_per_um)
        if self.estimate:
            pose, driven_um = self.estimate
            reckon(pose, driven_um, moved_um, SINE, self.urad_per_um)
        return nearness(self.near, self.held_mm, self.ages, self.ranges_mm, 3, self.reach_mm)
