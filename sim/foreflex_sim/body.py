"""The simulated board: motor duty in, raw readings out, and the truth on the side."""

import math
import random
from dataclasses import dataclass

from msgspec.structs import replace

from foreflex_base.errors import ForeflexError
from foreflex_fw.core.board import FULL_DUTY
from foreflex_sim.arenas.arena import PAD_RADIUS_M, Arena, Change
from foreflex_sim.arenas.starts import Pose, Starts
from foreflex_sim.modelling.sensor import Scene
from foreflex_sim.profile import Profile
from foreflex_sim.sensing import Sensing, check_changes
from foreflex_sim.world.motors import Motors
from foreflex_sim.world.world import SOLVER_ITERATIONS, World

Truth = tuple[float, float, float, bool, bool]  # x_m, y_m, heading_rad, touching, on the pad
WHEEL_TOLERANCE = 0.005
MOST_STRIDE = 0.5  # of the body's radius in one step; past 1, it could jump a thin wall
TIPPED_COSINE = math.cos(math.radians(30))
TIPPED, ESCAPED = "tipped over", "left the arena"
MISHAPS = {
    TIPPED: "it tipped over; give its profile a wider body, smaller wheels or less speed",
    ESCAPED: "it left the arena; give its profile less speed",
}


@dataclass(frozen=True)
class Physics:
    """How finely the world is stepped. A tick is a whole number of steps."""

    least_step_hz: float = 50
    solver_iterations: int = SOLVER_ITERATIONS


class Body:
    """`sense` and `advance` take turns. Without `noise`, every part is as its profile says."""

    def __init__(
        self,
        arena: Arena,
        profile: Profile,
        seed: int,
        *,
        noise: bool = True,
        gui: bool = False,
        physics: Physics = Physics(),
    ) -> None:
        self.arena = arena
        self.profile = profile
        self.physics = physics
        self.starts = Starts(arena, profile.body.radius_m)
        _check_changes(arena, profile.body.radius_m)
        check_changes(arena, profile)
        self.start_rng = random.Random(f"starts {seed}")
        start = self.starts.draw(self.start_rng)
        rng = random.Random(f"parts {seed}")

        def off_by(tolerance: float) -> float:
            return 1 + noise * rng.uniform(-tolerance, tolerance)

        wheel_m = profile.body.wheel_diameter_m / 2
        radii_m = wheel_m * off_by(WHEEL_TOLERANCE), wheel_m * off_by(WHEEL_TOLERANCE)
        self.world = World(arena, profile, radii_m, gui, physics.solver_iterations)
        gains = [strength * off_by(profile.motor.mismatch) for strength in profile.motor.strengths]
        self.motors = Motors(self.world, profile, gains)
        self.scene = Scene(profile, self.world, self.motors, rng, arena)
        try:
            self.sensing = Sensing(profile, self.scene, noise)
        except BaseException:
            self.close()
            raise
        self.layout = arena
        self.coming = arena.changes
        self.sound_gains = list(self.motors.gains)
        self.now_s = 0.0
        self.began_s = 0.0  # when the arena's clock read zero
        self.half_size_m = arena.size_m[0] / 2, arena.size_m[1] / 2
        self.set_rate(50)
        self.place(start)

    def close(self) -> None:
        self.world.close()

    def set_rate(self, rate_hz: int) -> None:
        """Make `advance` last one tick at this rate."""
        self.rate_hz = rate_hz
        body = self.profile.body
        flat_out_m_s = self.profile.flat_out_rad_s * body.wheel_diameter_m / 2
        step_hz = max(self.physics.least_step_hz, flat_out_m_s / (MOST_STRIDE * body.radius_m))
        self.steps = range(math.ceil(step_hz / rate_hz))
        self.motors.set_step(1 / (rate_hz * len(self.steps)))

    def place(self, pose: Pose) -> None:
        self.world.place(pose)
        self.motors.states = self.world.wheel_states()
        self.sensing.place()
        self.mishap: str | None = None  # one of MISHAPS, until the robot is placed again

    def fits(self, pose: Pose) -> bool:
        """Whether the robot could be put down there, clear of walls and obstacles."""
        x_m, y_m, _ = pose
        gaps_m = [self.half_size_m[0] - abs(x_m), self.half_size_m[1] - abs(y_m)]
        gaps_m += [float(obstacle.distance_m(x_m, y_m)) for obstacle in self.layout.obstacles]
        return min(gaps_m) >= self.profile.body.radius_m

    def check_edit(self, change: Change) -> None:
        """Refuse a change that cannot be made now, or that those still to come would not fit."""
        try:
            layout = replace(self.layout.after(change), change=tuple(self.coming))
        except ValueError as error:
            raise ForeflexError(str(error)) from None
        if self._crushes(layout, *self.world.attitude()[0][:2]):
            raise ForeflexError("that would stand on the robot; put it somewhere else")
        Starts(layout, self.profile.body.radius_m)
        _check_changes(layout, self.profile.body.radius_m)
        check_changes(Arena(layout.size_m, change=(change,)), self.profile)

    def edit(self, change: Change) -> None:
        """Make a change at once, whatever its time."""
        self.check_edit(change)
        self._lay_out(self.layout.after(change))
        self._change_parts(change)

    def rewind(self) -> None:
        """Set the arena's clock to zero, and its world to what it is then. Place the robot next."""
        self.began_s = self.now_s
        changes = self.arena.changes
        later = [change for change in changes if change.at_s > 0]
        if self.coming == later:
            return
        self.coming = later
        self.motors.gains[:] = self.sound_gains
        self.sensing.mend()
        self._lay_out(self.arena.at(0))
        for change in changes[: len(changes) - len(later)]:
            self._change_parts(change)

    def sense(self) -> list[int]:
        """The readings, in the profile's order. It renews `truth` and `mishap`."""
        pose, upright = self.world.attitude()
        x_m, y_m, heading_rad = pose
        if upright < TIPPED_COSINE:
            self.mishap = TIPPED
        elif not (abs(x_m) < self.half_size_m[0] and abs(y_m) < self.half_size_m[1]):
            self.mishap = ESCAPED
        if self.coming and self.coming[0].at_s <= self.now_s - self.began_s + 1e-6:
            self._change(x_m, y_m)
        scene, dock = self.scene, self.layout.dock
        scene.now_s, scene.pose = self.now_s, pose
        scene.touches = touches = self.world.touches()
        scene.on_pad = dock is not None and math.dist(dock.at_m, (x_m, y_m)) <= PAD_RADIUS_M
        self.truth: Truth = x_m, y_m, heading_rad, bool(touches), scene.on_pad
        return self.sensing.read()

    def advance(self, left: int, right: int) -> None:
        """Let one tick pass at these duties, in units of FULL_DUTY."""
        duties = left / FULL_DUTY, right / FULL_DUTY
        for _ in self.steps:
            self.motors.step(duties)
        self.now_s += 1 / self.rate_hz

    def _change(self, x_m: float, y_m: float) -> None:
        """Make the next change, unless that would stand an obstacle on the robot."""
        change = self.coming[0]
        layout = self.layout.after(change)
        if self._crushes(layout, x_m, y_m):
            return
        del self.coming[0]
        self._lay_out(layout)
        self._change_parts(change)

    def _crushes(self, layout: Arena, x_m: float, y_m: float) -> bool:
        arriving = set(layout.obstacles) - set(self.layout.obstacles)
        return any(each.distance_m(x_m, y_m) < self.profile.body.radius_m for each in arriving)

    def _lay_out(self, layout: Arena) -> None:
        self.layout = layout
        self.world.furnish(layout)
        self.starts = Starts(layout, self.profile.body.radius_m)
        self.scene.arena = layout

    def _change_parts(self, change: Change) -> None:
        for side, strength in enumerate((change.motor_left, change.motor_right)):
            if strength is not None:
                self.motors.gains[side] = self.sound_gains[side] * strength
        self.sensing.change(change)


def _check_changes(arena: Arena, radius_m: float) -> None:
    """Refuse now a layout that would end the run when its time came."""
    layout = replace(arena, change=())
    for change in arena.changes:
        before, layout = layout, layout.after(change)
        try:
            if layout != before:
                Starts(layout, radius_m)
        except ForeflexError as error:
            raise ForeflexError(f"after the change at {change.at_s:g} s, {error}") from None
