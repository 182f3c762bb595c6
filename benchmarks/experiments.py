"""The speed of `compare` on two cores, and of the Gymnasium environments. Use an idle machine."""

import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

import gymnasium

import foreflex
from benchmarks.table import Plan, Row, main
from foreflex.study import stats

STEPPING_MINUTES = 10


def cores(plan: Plan) -> Iterator[Row]:
    """The whole command as typed, with its start-up and its figures."""

    def wall_s(jobs: int, *more: str) -> float:
        with tempfile.TemporaryDirectory() as folder:
            command = [sys.executable, "-m", "foreflex", "compare", "dock", "--out", folder]
            command += [f"--jobs={jobs}", f"--first-seed={plan.seeds[0]}", *more]
            began_s = time.perf_counter()
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
            return time.perf_counter() - began_s

    wall_s(1, "--seeds=1", "--rule=random")  # fills numba's and matplotlib's caches
    one_s, two_s = (wall_s(jobs, f"--seeds={len(plan.seeds)}") for jobs in (1, 2))
    measured = f"{one_s / two_s:.2f}x ({one_s:.0f} s against {two_s:.0f} s)"
    yield Row("`compare dock` on two cores", measured, "1.8x one core", one_s / two_s >= 1.8)


def stepping(plan: Plan) -> Iterator[Row]:
    """Random actions through `gymnasium.make`, against `run` by the task's default rule.

    Neither writes a log. They take turns, and each is timed in CPU seconds.
    """
    foreflex.run("avoid", minutes=STEPPING_MINUTES, log=False)  # compiles the kernels
    for task in "avoid", "dock", "forage":
        speeds = [(_stepping_speed(task, seed), _run_speed(task, seed)) for seed in plan.seeds]
        share = stats.ratio(*zip(*speeds, strict=True))
        what = f"stepping `{task}`, as a share of `run`'s speed"
        yield Row(what, f"{share:.0%}", "80%", share.value >= 0.8)


def _run_speed(task: str, seed: int) -> float:
    began_s = time.process_time()
    robot_s = foreflex.run(task, minutes=STEPPING_MINUTES, seed=seed, log=False).robot_s
    return robot_s / (time.process_time() - began_s)


def _stepping_speed(task: str, seed: int) -> float:
    rng = random.Random(seed)
    began_s = time.process_time()
    with gymnasium.make(f"foreflex.gym:foreflex/{task.capitalize()}-v0") as env:
        _, info = env.reset(seed=seed)
        while info["robot_s"] < 60 * STEPPING_MINUTES:
            _, _, terminated, truncated, info = env.step(rng.randrange(3))
            if terminated or truncated:
                _, info = env.reset()
    return float(info["robot_s"]) / (time.process_time() - began_s)


if __name__ == "__main__":
    main(__doc__, {"cores": cores, "stepping": stepping})
