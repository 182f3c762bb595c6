"""The other rules on the robot: default settings, noise on, from zero weights, `--arena random`."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import foreflex
from benchmarks.table import Plan, Row, Section, main, reported
from benchmarks.trials import docked, evaluated, fewer, late_bumps, run, runs, wired
from foreflex.records.result import Result
from foreflex.study import stats
from foreflex_fw.core.wiring import WIRING
from foreflex_fw.learning.banks import LIMIT, SOFT_LIMIT


def iso3(plan: Plan) -> Iterator[Row]:
    bumps = float(np.median([len(result.bumps_at_s) for result in runs(plan, "avoid", "iso3", 5)]))
    yield Row("avoid, `iso3`, 5 min: median bumps", f"{bumps:g}", "3 or fewer", bumps <= 3)


def avoid(plan: Plan) -> Iterator[Row]:
    reflex = runs(plan, "avoid", "reflex", 10)
    for rule in "actor-critic", "sarsa", "q", "dqn", "constant":
        lives = runs(plan, "avoid", rule, 10)
        less = fewer(*([late_bumps(r) for r in group] for group in (lives, reflex)))
        cells = stats.ratio(*([r.cells_last_2min or 0 for r in g] for g in (lives, reflex)))
        what = f"avoid, `{rule}`, last 2 of 10 min: "
        rows = (
            Row(what + "fewer bumps than `reflex`", f"{less:.0%}", "80%", less.value >= 0.8),
            Row(what + "cells, of `reflex`'s", f"{cells:.0%}", "80%", cells.value >= 0.8),
        )
        yield from map(reported, rows) if rule == "constant" else rows


def docking(rule: str, minutes: float, target: float | None, sparse: bool = False) -> Section:
    def section(plan: Plan) -> Iterator[Row]:
        settings = {"reward.shaping": 0} if sparse else {}
        trials = plan.each(partial(evaluated, rule, minutes, settings=settings))
        yield _docking_row(f"`{rule}`{', sparse' * sparse}, {minutes:g} min", trials, target)

    return section


def _docking_row(what: str, trials: list[Result], target: float | None) -> Row:
    share, quick = docked(trials, 30), docked(trials, 15)
    return Row(
        f"dock, {what}: within 30 s",
        f"{share:.1%}; {quick.value:.0%} within 15 s",
        f"{target:.0%}" if target else "",
        share.value >= target if target else None,
    )


def attraction_life(seed: int) -> tuple[Result, list[list[float]]]:
    """The trials after 10 minutes, and the weights after 10, 20 and 30."""
    lives = [run("dock", "ico", 10, seed)]
    trials = foreflex.evaluate("dock", weights=lives[0].weights, seed=seed)
    for more in 1, 2:
        with foreflex.simulate(seed=seed) as robot:
            setup = robot.prepare("dock", seed=seed + more * 10**6, weights=lives[-1].weights)
            lives.append(robot.start(setup, 10).wait())
    return trials, [
        block
        for life in lives
        if life.weights
        for name, block in life.weights.blocks.items()
        if name.endswith("seek.ico")
    ]


def attraction(plan: Plan) -> Iterator[Row]:
    trials, weights = zip(*plan.each(attraction_life), strict=True)
    yield _docking_row("`ico`, 10 min", list(trials), 0.95)
    sums = np.sum(weights, axis=2)
    late = stats.ratio(abs(sums[:, 2] - sums[:, 1]), abs(sums[:, 0]))
    what = "dock, `ico`: weight change in minutes 20 to 30, over that in the first 10"
    yield Row(what, f"{late:.0%}", "under 20%", late.value < 0.2)
    limit = LIMIT if wired({}).get(WIRING.name, WIRING.default) == "mirrored" else SOFT_LIMIT
    bound = int((np.abs(weights)[:, 2].max(axis=1) > 0.99e-6 * limit.default).sum())
    yield Row("dock, `ico`, 30 min: seeds with a weight at its bound", f"{bound} of {len(sums)}")


SECTIONS: dict[str, Section] = {
    "iso3": iso3,
    "avoid": avoid,
    **{rule: docking(rule, 3, 0.95) for rule in ("sarsa", "q", "ico-ac")},
    "ico": attraction,
    "iso": docking("iso", 10, None),
    **{
        f"sparse-{rule}": docking(rule, 20, 0.9, sparse=True)
        for rule in ("actor-critic", "sarsa", "q", "ico-ac")
    },
}

if __name__ == "__main__":
    main(__doc__, SECTIONS)
