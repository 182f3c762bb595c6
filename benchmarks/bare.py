"""The baseline for the simulator's speed: the same robot and world, and no controller.

Fifty times a second it drives the wheels and, if the robot has range sensors, casts three rays.
As a program, `python -m benchmarks.bare MINUTES SEED`, it runs at PyBullet's default settings.
"""

import sys

from msgspec.structs import replace

from foreflex_sim.arenas.layouts import load_arena
from foreflex_sim.arenas.starts import Starts
from foreflex_sim.body import Physics
from foreflex_sim.profile import load_profile
from foreflex_sim.world.world import World

DEFAULTS = Physics(least_step_hz=240, solver_iterations=50)
RAYS = [(0.05, 0.0, 0.0)] * 3, [(0.92, 0.77, 0.0), (1.2, 0.0, 0.0), (0.92, -0.77, 0.0)]


def run(minutes: float, seed: int, robot: str = "pico", layout: str = "random") -> None:
    """It circles where there is room."""
    arena, profile = load_arena(layout, seed), load_profile(robot)
    casts = layout == "random" and profile.readings("ranges")
    wheel_m = profile.body.wheel_diameter_m / 2
    world = World(arena, profile, (wheel_m, wheel_m), False, DEFAULTS.solver_iterations)
    circle_m = profile.body.radius_m + profile.body.track_m
    x_m, y_m = Starts(replace(arena, dock=None), circle_m).points_m[0]
    world.place((x_m, y_m, 0))
    world.set_step(1 / DEFAULTS.least_step_hz)
    more_steps = range(round(DEFAULTS.least_step_hz / 50) - 1)
    step, client = world.bullet.stepSimulation, world.client
    for _ in range(round(60 * minutes * DEFAULTS.least_step_hz / (1 + len(more_steps)))):
        if casts:
            world.cast(*RAYS)
        world.step((0, 15), (0.02, 0.02))
        for _ in more_steps:
            step(client)
    world.close()


if __name__ == "__main__":
    run(float(sys.argv[1]), int(sys.argv[2]))
