"""A simulated robot, behind the same protocol as a real one."""

from pathlib import Path

from foreflex.control.robot import Robot
from foreflex_base.errors import ForeflexError, unknown
from foreflex_build.rule_files import rule_files
from foreflex_sim.arenas.arena import Arena
from foreflex_sim.arenas.layouts import load_arena
from foreflex_sim.body import Body, Physics
from foreflex_sim.profile import Profile, load_profile, profile_defaults
from foreflex_sim.runtimes.launchers import RUNTIMES, Launcher
from foreflex_sim.simulator import Simulator


def simulate(
    arena: str | Path | Arena = "random",
    robot: str | Path | Profile = "pico",
    seed: int = 1,
    *,
    runtime: str | Launcher = "cpython",
    noise: bool = True,
    gui: bool = False,
    physics: Physics | None = None,
    rule: str | Path | None = None,
) -> Robot:
    """A robot in a new world. `seed` draws the arena, the start, the parts and the noise.

    If `rule` is a file, the robot has that rule too, as if it had been flashed.
    """
    files = rule_files(rule)
    if isinstance(runtime, str):
        if runtime not in RUNTIMES:
            raise ForeflexError(unknown("runtime", runtime, RUNTIMES))
        runtime = RUNTIMES[runtime]
    profile = robot if isinstance(robot, Profile) else load_profile(robot)
    defaults = profile_defaults(profile)
    world = arena if isinstance(arena, Arena) else load_arena(arena, seed)
    body = Body(world, profile, seed, noise=noise, gui=gui, physics=physics or Physics())
    simulator = Simulator(body, runtime, defaults, files)
    return Robot(simulator, "the simulator", simulator)
