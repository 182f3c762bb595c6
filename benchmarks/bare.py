"""The baseline for the simulator's speed: the same world, three rays a tick, and no controller.

As a program, `python -m benchmarks.bare MINUTES SEED`, it runs at PyBullet's default settings.
"""

import sys

from foreflex_sim.arenas.layouts import load_arena
from foreflex_sim.body import Physics
from foreflex_sim.profile import load_profile
from foreflex_sim.world.world import World

DEFAULTS = Physics(least_step_hz=240, solver_iterations=50)
RAYS = [(0.05, 0.0, 0.0)] * 3, [(0.92, 0.77, 0.0), (1.2, 0.0, 0.0), (0.92, -0.77, 0.0)]


def run(minutes: float, seed: int, physics: Physics = DEFAULTS) -> None:
    """It circles by the dock, where there is always room."""
    arena, profile = load_arena("random", seed), load_profile("pico")
    wheel_m = profile.body.wheel_diameter_m / 2
    world = World(arena, profile, (wheel_m, wheel_m), False, physics.solver_iterations)
    assert arena.dock
    world.place((*arena.dock.at_m, 0))
    world.set_step(1 / physics.least_step_hz)
    more_steps = range(round(physics.least_step_hz / 50) - 1)
    step, client = world.bullet.stepSimulation, world.client
    for _ in range(round(60 * minutes * physics.least_step_hz / (1 + len(more_steps)))):
        world.cast(*RAYS)
        world.step((0, 15), (0.02, 0.02))
        for _ in more_steps:
            step(client)
    world.close()


if __name__ == "__main__":
    run(float(sys.argv[1]), int(sys.argv[2]))
