"""Testing frozen weights: a task's trials, each from a new start."""

import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Unpack

from msgspec.structs import replace

from foreflex.control.robot import MAX_SEED, Robot, StartingWeights
from foreflex.control.run import Run
from foreflex.records.means import pooled
from foreflex.records.result import Result
from foreflex.records.setup import Setup
from foreflex.records.tasks import Task, Trial, with_trials
from foreflex.session.run import Where, check_kept, log_path, open_robot
from foreflex_base.errors import ForeflexError
from foreflex_base.progress import count_down, progress_bar
from foreflex_sim.runtimes import compiled

MAX_TRIALS = 10_000


def evaluate(
    task: str | Path | None = None,
    rule: str | Path | None = None,
    *,
    weights: StartingWeights = None,
    trials: int = 50,
    seed: int = 1,
    settings: Mapping[str, object] | None = None,
    config: str | Path | None = None,
    log: str | Path | bool = False,
    progress: bool = False,
    attend: Callable[[Run], None] | None = None,
    **where: Unpack[Where],
) -> Result:
    """Place the robot `trials` times and let it try, with learning off and exploration on.

    The task is by default the first that has trials.
    The result has the trials end to end. With `log`, each trial has its own numbered file.
    An arena's clock starts from zero in each trial. `attend` may read and steer each trial.
    """
    task = task or with_trials()[0]
    if not 1 <= trials <= MAX_TRIALS:
        raise ForeflexError(f"cannot make {trials} trials; give 1 to {MAX_TRIALS}")
    began_s = time.monotonic()
    results: list[Result] = []
    with (
        open_robot(seed, task, rule, **where) as robot,
        progress_bar("trials", trials, "", progress) as show,
    ):
        check_kept(robot, weights)
        terms = trial_of(robot.task(task))
        settings = {**robot.merged_settings(config, settings), **terms.settings}
        if robot.simulator and robot.identity["runtime"] == "cpython" and trials >= 20:
            compiled.compile_kernels()
        for trial in range(trials):
            setup = robot.prepare(
                task,
                rule,
                seed=(seed * MAX_TRIALS + trial) % MAX_SEED,
                settings=settings,
                weights=weights,
                freeze=True,
            )
            if trial == 0:
                _check_whole(setup)
                rule, weights, base = rule or setup.rule, "kept", log_path(log, setup)
                paths = [  # all checked now, and not after many a trial
                    base and log_path(base.with_stem(f"{base.stem}-{number + 1:03}"), setup)
                    for number in range(trials)
                ]
            _place(robot, trial, trials, terms.from_dock_m)
            minutes = (float(setup.settings[terms.limit]) + terms.grace_s) / 60
            running = robot.start(setup, minutes, log=paths[trial])
            if attend:
                attend(running)
            results.append(running.wait())
            show(trial + 1)
            if results[-1].ended != "finished":
                break
    return replace(_end_to_end(results), seed=seed, wall_s=round(time.monotonic() - began_s, 3))


def _check_whole(setup: Setup) -> None:
    """Nothing is learned in a trial, so a missing block would pass for one that failed to learn."""
    missing = [name for name, _ in setup.weights.layout if name not in setup.blocks_taken]
    if setup.blocks_taken and missing:
        raise ForeflexError(
            f"the weights lack {', '.join(missing)}, which {setup.task} by {setup.rule} uses; "
            "give the task and rule that learned them"
        )


def trial_of(task: Task) -> Trial:
    if not task.trial:
        raise ForeflexError(
            f"only {', '.join(with_trials())} and task files can be evaluated; "
            f"for {task.name}, use `run --freeze`"
        )
    return task.trial


def _place(robot: Robot, trial: int, trials: int, from_dock_m: float) -> None:
    if robot.simulator:
        body = robot.simulator.body
        body.rewind()
        body.place(body.starts.draw(body.start_rng, from_dock_m))
        return
    place = f"at least {from_dock_m} m from the dock" if from_dock_m else "in a new place"
    print(
        f"Trial {trial + 1} of {trials}: put the robot {place}, at any heading, then press Enter.",
        file=sys.stderr,
    )
    if not sys.stdin.readline():
        raise ForeflexError("nobody confirmed the placement; run evaluate in a terminal")
    count_down()


def _end_to_end(results: list[Result]) -> Result:
    """The trials end to end, on one clock."""
    clock_s, bumps_at_s, attempts = 0.0, [], []
    for result in results:
        bumps_at_s += [round(clock_s + at_s, 3) for at_s in result.bumps_at_s]
        attempts += [replace(a, start_s=round(clock_s + a.start_s, 3)) for a in result.attempts]
        clock_s += result.robot_s
    return replace(
        results[-1],
        robot_s=round(clock_s, 3),
        bumps_at_s=bumps_at_s,
        contact_s=round(sum(result.contact_s for result in results), 3),
        distance_m=round(sum(result.distance_m for result in results), 3),
        cells_last_2min=None,
        attempts=attempts,
        frames_dropped=sum(result.frames_dropped for result in results),
        log=results[0].log,
        blocks_taken=results[0].blocks_taken,
        means={name: pooled(r.means[name] for r in results) for name in results[0].means},
        invalid_sensors=tuple(
            name
            for name in results[0].invalid_sensors
            if all(name in result.invalid_sensors for result in results)
        ),
    )
