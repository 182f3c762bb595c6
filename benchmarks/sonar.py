"""Learning on the robots that have one sonar and no bumper, with their profiles' settings.

`avoid` runs in a room of 3 by 3 m, with three to six obstacles half as large again as usual. The
learner is measured in minutes 5 to 10. A baseline does not change, so it lives for five minutes.
"""

import random
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np

import foreflex
from benchmarks.table import Plan, Row, main, reported
from benchmarks.trials import TRAP_S, fewer, run, runs, trapped, wired
from foreflex.control.run import RunFailed
from foreflex.study import stats
from foreflex_sim.arenas.arena import Arena
from foreflex_sim.arenas.layouts import load_arena, scattered
from foreflex_sim.runtimes.compiled import compile_kernels
from foreflex_sim.scoring import CELL_M, Score

RATE_HZ, MEASURED_MIN = 50, 5
FEWER = {"xrp-kit": 0.8, "car": 0.7}
FIXED_WEIGHT = {"xrp-kit": 0.9, "car": 0.35}  # set by hand, within the bound on `ico`'s
TRIALS = 10


class Life(NamedTuple):
    contacts: int
    contact_s: float
    cells: int
    stuck: bool  # at any time; so is one that the motor gate stopped


def room(seed: int) -> Arena:
    rng = random.Random(f"arena {seed}")
    return scattered(rng, 3, rng.randint(3, 6), 1.5, 0)


def life(robot: str, rule: str, minutes: float, seed: int) -> Life:
    compile_kernels()
    settings = wired({"fixed.weight": FIXED_WEIGHT[robot]} if rule == "fixed" else {})
    with foreflex.simulate(room(seed), robot, seed) as simulated:
        setup = simulated.prepare("avoid", rule, seed=seed, settings=settings)
        running = simulated.start(setup, minutes)
        ticks = running.advance(60 * minutes + 1)
        stuck = True
        with suppress(RunFailed):
            running.wait()
            stuck = trapped(ticks)
    late = slice(-MEASURED_MIN * 60 * RATE_HZ, None)
    at_m = np.column_stack((ticks["truth_x_m"], ticks["truth_y_m"]))[late]
    never = np.zeros(len(at_m), bool)
    score = Score(RATE_HZ, None)
    score.add(np.arange(len(at_m)), at_m, ticks["truth_touching"][late] > 0, never, never)
    cells = len(np.unique((at_m + 1.5) // CELL_M, axis=0))
    return Life(len(score.bumps_at_s), score.contact_s, cells, stuck)


def avoid(robot: str, plan: Plan) -> Iterator[Row]:
    learned, fixed, reflex = (
        np.array(plan.each(partial(life, robot, rule, minutes))).T
        for rule, minutes in (("ico", 10), ("fixed", MEASURED_MIN), ("reflex", MEASURED_MIN))
    )
    yield from _rows(robot, "ico", learned, reflex)
    yield from map(reported, _rows(robot, "fixed", fixed, reflex))
    yield from map(reported, _rows(robot, "reflex", reflex, reflex))


def _rows(robot: str, rule: str, mine: Any, reflex: Any) -> Iterator[Row]:
    who, target = f"`{robot}`, `{rule}`", FEWER[robot]
    yield Row(f"{who}: contacts, and cells", f"{mine[0].mean():.1f} and {mine[2].mean():.0f}")
    if mine is not reflex:
        less, cells = fewer(mine[0], reflex[0]), stats.ratio(mine[2], reflex[2])
        yield Row(f"{who}: fewer contacts", f"{less:.0%}", f"{target:.0%}", less.value >= target)
        yield Row(f"{who}: cells, of `reflex`'s", f"{cells:.0%}", "85%", cells.value >= 0.85)
    contact_s = stats.median(mine[1])
    yield Row(f"{who}: median s in contact", f"{contact_s:.1f}", "under 3", contact_s.value < 3)
    stuck = f"{mine[3].sum():g} of {len(mine[3])}"
    yield Row(f"{who}: ever stuck for {TRAP_S} s", stuck, "under 5%", mine[3].mean() < 0.05)


def docking_life(rule: str, seed: int) -> tuple[int, int, float]:
    """Trials that docked, trials that the motor gate stopped, and the time in contact."""
    given: dict[str, Any] = {"robot": "xrp-kit", "arena": load_arena("random", seed)}
    given["weights"] = run("dock", rule, 5, seed, **given).weights
    trials = []
    for each in range(seed * TRIALS, (seed + 1) * TRIALS):
        try:
            trial = foreflex.evaluate("dock", rule, trials=1, seed=each, **given)
        except RunFailed as failure:
            assert failure.result
            trial = failure.result
        trials.append(trial)
    return (
        sum(trial.docked_within(30) > 0 for trial in trials),
        sum(trial.ended != "finished" for trial in trials),
        sum(trial.contact_s for trial in trials),
    )


def dock(rule: str, plan: Plan) -> Iterator[Row]:
    """`braitenberg` learns only to avoid, as every rule does underneath."""
    docked, stopped, contact_s = np.array(plan.each(partial(docking_life, rule))).T / TRIALS
    share = stats.mean(docked)
    row = Row(f"`{rule}`, 5 min: docked in 30 s", f"{share:.1%}", "90%", share.value >= 0.9)
    yield row if rule == "actor-critic" else reported(row)
    yield Row(f"`{rule}`: s in contact a trial", f"{contact_s.mean():.1f}")
    yield Row(f"`{rule}`: trials that the motor gate stopped", f"{stopped.mean():.1%}")


def forage(plan: Plan) -> Iterator[Row]:
    lives = runs(plan, "forage", None, 10, robot="xrp-kit")
    charges = sum(attempt.docked for life in lives for attempt in life.attempts)
    flat = sum(life.flat_batteries for life in lives)
    yield Row("`forage`, 10 min: charges, and flat batteries", f"{charges} and {flat}")


if __name__ == "__main__":
    avoiding = {robot: partial(avoid, robot) for robot in FEWER}
    docking = {rule: partial(dock, rule) for rule in ("actor-critic", "braitenberg")}
    main(__doc__, {**avoiding, **docking, "forage": forage})
