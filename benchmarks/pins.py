"""Each profile, flashed over a pty into real MicroPython, learns on the pin-level models."""

import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.table import Plan, Row, main
from foreflex.control.robot import Robot
from foreflex.device.flash import flash
from foreflex.records.tasks import declared
from foreflex.session.evaluate import trial_of
from foreflex_sim.arenas.layouts import load_arena
from foreflex_sim.body import Body
from foreflex_sim.pins.plant import Floor
from foreflex_sim.pins.rig import Rig, SteppedStream
from foreflex_sim.profile import load_profile
from foreflex_sim.scoring import Score

MINUTES = 5
TRIALS = 20


@contextmanager
def flashed(name: str, seed: int) -> Iterator[tuple[Robot, Floor]]:
    profile = load_profile(name)
    with (
        closing(Body(load_arena("random", seed), profile, seed)) as body,
        tempfile.TemporaryDirectory() as folder,
        Rig(profile, Path(folder), plant=(floor := Floor(body))) as rig,
    ):
        with rig.running(speed=10):
            flash(rig.port, profile)
        assert not rig.motor_pins_high_s, "flashing powered a motor"
        with Robot(SteppedStream(rig, rig.port), name) as robot:
            yield robot, floor


def late_bumps(name: str, rule: str, seed: int) -> int:
    """True bumps in the last two minutes."""
    with flashed(name, seed) as (robot, floor):
        setup = robot.prepare("avoid", rule, seed=seed)
        floor.truth.clear()
        robot.start(setup, MINUTES).wait()
        truth = np.array(floor.truth)
    score, never = Score(1_000_000 // floor.step_us, None), np.zeros(len(truth), bool)
    score.add(np.arange(len(truth)), truth[:, :2], truth[:, 3] > 0, never, never)
    return sum(at_s >= 60 * (MINUTES - 2) for at_s in score.bumps_at_s)


def dockings(name: str, seed: int) -> int:
    """How many trials, with the weights then frozen, truly reach the pad within 30 s."""
    docked = 0
    with flashed(name, seed) as (robot, floor):
        robot.start(robot.prepare("dock", seed=seed), MINUTES).wait()
        for trial in range(TRIALS):
            setup = robot.prepare(
                "dock", seed=trial, settings={"dock.once": True}, weights="kept", freeze=True
            )
            from_dock_m = trial_of(declared("dock")).from_dock_m
            floor.body.place(floor.body.starts.draw(floor.body.start_rng, from_dock_m))
            floor.truth.clear()
            robot.start(setup, 0.5).wait()
            docked += any(row[4] for row in floor.truth[: 30_000_000 // floor.step_us])
    return docked


def rows(name: str, plan: Plan) -> Iterator[Row]:
    reflex, ico = (sum(plan.each(partial(late_bumps, name, rule))) for rule in ("reflex", "ico"))
    yield Row(
        f"`{name}` on the pin models: `avoid`, bumps in the last 2 of 5 min",
        f"{ico} against `reflex`'s {reflex}",
        "90% fewer",
        reflex > 0 and ico <= reflex / 10,
    )
    docked, trials = sum(plan.each(partial(dockings, name))), TRIALS * len(plan.seeds)
    yield Row(
        f"`{name}` on the pin models: `dock` within 30 s, after 5 min",
        f"{docked} of {trials}",
        "90%",
        docked >= 0.9 * trials,
    )


if __name__ == "__main__":
    main(__doc__, {name: partial(rows, name) for name in ("pico", "xrp")}, seeds=3)
