"""Keeping an estimate of the heading true, by the walls of a room with right angles.

Unequal wheels bend the odometry by several degrees a metre. Each flat wall seen nearly head-on
shows the error, modulo 90 degrees; from those errors the bend itself is learned.
"""

from foreflex_fw.core.context import Context
from foreflex_fw.core.declarations import Param, Settings
from foreflex_fw.core.senses import Senses
from foreflex_fw.exact import MILLION, PI, UNIT, divide, sin
from foreflex_fw.kernels import ONE
from foreflex_fw.kernels.mapping import wall_angle
from foreflex_fw.portable import Ints, zeros

RADIUS = Param("body.radius_m", 0.05, (0.03, 0.25), "m", "From the centre to the range sensors")
BEARING = Param("body.side_sensor_deg", 40, (10, 80), "deg", "Bearing of the side range sensors")
CONE = Param("body.cone_deg", 18, (0, 60), "deg", "A range sensor's field of view")

TURN_URAD = 6_283_185
QUARTER_MRAD = 1571
NO_WALL = 9999
STEADY_MM_S = 90  # between the wheels: in a faster turn, a range is out of date on arrival
NOISE_MRAD = 70
SURE_MRAD = 450
MOST_UNCERTAINTY = 160  # in mrad a metre, as is `bend`
LEAST_UNCERTAINTY = 25


class Compass:
    def __init__(self, context: Context, senses: Senses, pose: Ints) -> None:
        self.pose = pose
        self.driven_um = zeros(1)  # forwards, since the last step
        senses.track(pose, self.driven_um)
        self.speeds = senses.speeds
        self.ranges_mm = senses.held_mm
        self.locked = False
        self.bend = 0  # in microradians a millimetre, times 64
        self.uncertainty = MOST_UNCERTAINTY
        self.unchecked_mm = 0
        context.on_settings(self.configure)

    def configure(self, settings: Settings) -> None:
        bearing = PI * settings[BEARING] // (180 * MILLION)
        edge = max(bearing - PI * settings[CONE] // (360 * MILLION), 0)
        self.radius_mm = settings.scaled(RADIUS, 1000)
        self.rim_x = divide(self.radius_mm * sin(PI // 2 - bearing), UNIT)
        self.rim_y = divide(self.radius_mm * sin(bearing), UNIT)
        self.cos = divide(ONE * sin(PI // 2 - edge), UNIT)
        self.sin = divide(ONE * sin(edge), UNIT)

    def step(self) -> None:
        """Correct the heading for the distance just driven, and by a wall if one is in view."""
        driven_mm = self.driven_um[0] + 512 >> 10
        self.driven_um[0] = 0
        turn_urad = -(self.bend * driven_mm + 32 >> 6)
        self.unchecked_mm = min(self.unchecked_mm + abs(driven_mm), 50_000)
        if abs(self.speeds[0] - self.speeds[1]) < STEADY_MM_S:
            facing_mrad = wall_angle(
                self.ranges_mm, self.rim_x, self.rim_y, self.cos, self.sin, self.radius_mm
            )
            if facing_mrad != NO_WALL:
                turn_urad -= 1000 * self._correction_mrad(self.pose[2] // 1000 - facing_mrad)
        self.pose[2] = (self.pose[2] + turn_urad) % TURN_URAD

    def _correction_mrad(self, wall_mrad: int) -> int:
        error_mrad = (wall_mrad + QUARTER_MRAD // 2) % QUARTER_MRAD - QUARTER_MRAD // 2
        if not self.locked:
            self.locked = True
            self.unchecked_mm = 0
            return error_mrad
        plausible_mrad = self.uncertainty * self.unchecked_mm // 1000
        if abs(error_mrad) > NOISE_MRAD + plausible_mrad:
            self.uncertainty = min(self.uncertainty + 4, MOST_UNCERTAINTY)
            return 0
        # As in a Kalman filter, the longer it went unchecked, the more a sighting counts.
        correction_mrad = error_mrad * (plausible_mrad + 8) // (plausible_mrad + 40)
        # After a long way it may have slipped past an eighth of a turn, and so seem to bend the
        # other way. Learning that would make the next slip longer still.
        if plausible_mrad < SURE_MRAD:
            bend = 64_000 * correction_mrad // (self.unchecked_mm + 1000)
            self.bend = max(
                -20_000, min(self.bend + bend * self.uncertainty // (2 * MOST_UNCERTAINTY), 20_000)
            )
            if self.unchecked_mm > 500:
                self.uncertainty = max(self.uncertainty * 7 // 8, LEAST_UNCERTAINTY)
        self.unchecked_mm = 0
        return correction_mrad
