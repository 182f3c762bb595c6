"""A simulated robot, behind the same protocol as a real one."""

from pathlib import Path

from foreflex.control.robot import Robot
from foreflex.records.tasks import declared
from foreflex_base.errors import ForeflexError, unknown
from foreflex_build.user_files import user_files
from foreflex_sim.arenas.arena import Arena
from foreflex_sim.arenas.layouts import load_arena
from foreflex_sim.body import Body, Physics
from foreflex_sim.profile import Profile, load_profile, profile_defaults
from foreflex_sim.runtimes.launchers import RUNTIMES, Launcher
from foreflex_sim.simulator import Simulator


def usual_place(task: str | Path | None) -> tuple[str, str]:
    """The arena and the robot that are simulated unless others are asked for."""
    wanted = declared(task) if task else None
    return (wanted and wanted.arena) or "random", (wanted and wanted.robot) or "pico"


def simulate(
    arena: str | Path | Arena | None = None,
    robot: str | Path | Profile | None = None,
    seed: int = 1,
    *,
    runtime: str | Launcher = "cpython",
    noise: bool = True,
    gui: bool = False,
    physics: Physics | None = None,
    rule: str | Path | None = None,
    task: str | Path | None = None,
) -> Robot:
    """A robot in a new world. `seed` draws the arena, the start, the parts and the noise.

    If `rule` or `task` is a file, the robot has it too, as if it had been flashed. The arena and
    the robot are by default those that `task` declares, or else "random" and "pico".
    """
    files = user_files(rule, task)
    usual_arena, usual_robot = usual_place(task)
    arena, robot = arena or usual_arena, robot or usual_robot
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
