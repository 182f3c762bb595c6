"""Where everything sits, in millimetres: x forwards, y left, z up from the floor under the axle."""

import math
from dataclasses import dataclass

from foreflex_sim.profile import Profile
from hardware.plans.kits import Kit

Point = tuple[float, float]

PLATE_MM = 2.4
FIT_MM = 0.2  # play on each side of a part that slides in or turns
PILOT_MM = 1.7  # an M2 screw cuts its own thread in this
CLEAR_MM = 2.3  # and passes through this
POST_MM = 6.0
PIN_MM = 4.4
TAPE_MM = 1.0
HOOK_AND_LOOP_MM = 2.0
STANDOFF_MM = 5.0

CHASSIS_Z_MM = 6.0  # leaves the floor sensor's lens 3.5 mm up; Pololu advises 3, and 6 at most
CHASSIS_TOP_MM = CHASSIS_Z_MM + PLATE_MM
SKID_LIFT_MM = 0.4  # so that the wheels always carry the weight
SETBACK_MM = 5.0  # all else stays this far inside the bumper
RANGE_TILT_DEG = 5.0  # upwards, to keep most of the cone off the floor

BUMPER_Z_MM = CHASSIS_TOP_MM + FIT_MM
BUMPER_HEIGHT_MM = 12.0
BUMPER_TRAVEL_MM = 3.0  # at the switch
# A hinge behind the wheel turns the same way for a push anywhere from dead ahead to the side.
HINGE_DEG = 120.0
SWITCH_DEG = 45.0
STOP_DEG = 24.0

BEACON_CLEARANCE_MM = 115.0  # under the dock's head


def polar(radius_mm: float, bearing_deg: float) -> Point:
    angle = math.radians(bearing_deg)
    return radius_mm * math.cos(angle), radius_mm * math.sin(angle)


def both_sides(*points: Point) -> list[Point]:
    return [(x, side * y) for x, y in points for side in (1, -1)]


@dataclass(frozen=True)
class Layout:
    profile: Profile
    kit: Kit

    @property
    def stamp(self) -> str:
        """The profile's figures that shape the parts. Each STL file carries it in its header."""
        bearings = ",".join(f"{bearing:g}" for bearing in self.mounts("ranges"))
        return (
            f"foreflex r={self.radius_mm:g} wheel={2 * self.axle_z_mm:g} "
            f"track={2 * self.wheel_y_mm:g} ranges={bearings} "
            f"beacon={max(self.mounts('beacon'), default=0):g}"
        )

    def mounts(self, sense: str, key: str = "bearing_deg") -> list[float]:
        """That figure, for each sensor of this sense."""
        return [reading.mount.get(key, 0) for reading in self.profile.readings(sense)]

    @property
    def radius_mm(self) -> float:
        return 1000 * self.profile.body.radius_m

    @property
    def plate_radius_mm(self) -> float:
        return self.radius_mm - SETBACK_MM

    @property
    def axle_z_mm(self) -> float:
        return 500 * self.profile.body.wheel_diameter_m

    @property
    def wheel_y_mm(self) -> float:
        return 500 * self.profile.body.track_m

    @property
    def motor_face_y_mm(self) -> float:
        return self.wheel_y_mm - self.kit.wheel_width_mm / 2 - self.kit.wheel_gap_mm

    @property
    def motor_z_mm(self) -> float:
        return self.axle_z_mm - self.kit.axle_rise_mm

    @property
    def bumper_wall_mm(self) -> float:
        """Thicker on a longer arc, so that the switch gives way before the arc bends."""
        return self.radius_mm / 25

    @property
    def bumper_pad_mm(self) -> float:
        """From the centre to the flat that presses the switch's lever."""
        return self.radius_mm - self.bumper_wall_mm - 1.6

    @property
    def hinge(self) -> Point:
        return polar(self.plate_radius_mm, HINGE_DEG)

    @property
    def stop(self) -> Point:
        return polar(self.radius_mm - self.bumper_wall_mm - 6.5, STOP_DEG)

    @property
    def swing_deg(self) -> float:
        arm_mm = self.plate_radius_mm * math.sin(math.radians(HINGE_DEG - SWITCH_DEG))
        return math.degrees(BUMPER_TRAVEL_MM / arm_mm)

    @property
    def skids(self) -> list[Point]:
        return [(side * (self.plate_radius_mm - 7), 0) for side in (1, -1)]

    @property
    def deck_z_mm(self) -> float:
        """Above the encoders' plugs, unless the motors stand up through the deck."""
        plugs_mm = 0 if self.kit.motor_upright else self.motor_z_mm + self.kit.encoder.z
        return max(35, plugs_mm + 1)

    @property
    def deck_top_mm(self) -> float:
        return self.deck_z_mm + PLATE_MM

    @property
    def deck_posts(self) -> list[Point]:
        radius = self.radius_mm
        return both_sides((0.3 * radius, 0.45 * radius), (-0.7 * radius, 0.38 * radius))

    @property
    def battery_x_mm(self) -> float:
        return -8.0  # clears the range sensors, and settles the robot on its rear skid

    @property
    def lid_posts(self) -> list[Point]:
        y = self.kit.battery.y / 2 + 1 + POST_MM / 2
        return both_sides(*((self.battery_x_mm + x, y) for x in (-16, 16)))

    @property
    def lid_z_mm(self) -> float:
        """High enough to lift the holder off its tape and slide it out at the back."""
        return self.deck_top_mm + HOOK_AND_LOOP_MM + self.kit.battery.z + 5

    @property
    def lid_top_mm(self) -> float:
        return self.lid_z_mm + PLATE_MM

    @property
    def controller_x_mm(self) -> float:
        return -12.0

    @property
    def beacon_x_mm(self) -> float:
        return self.controller_x_mm + self.kit.controller.x / 2 + 14
