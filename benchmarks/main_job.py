"""The main job: default settings, noise on, from zero weights, in `--arena random`."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

import numpy as np

from benchmarks import extremes
from benchmarks.table import Plan, Row, main, reported
from benchmarks.trials import (
    docked,
    driving_errors,
    evaluated,
    fewer,
    late_bumps,
    run,
    runs,
    traced,
)
from foreflex.records.result import Result
from foreflex.study import stats
from tests.support import oracles

SETTLING_S = 2.5  # the reflex's filter has died away by then


def ico_run(seed: int) -> tuple[Result, float]:
    """A run, and how far any summed weight moved while nothing was being hit."""
    result, ticks = traced("avoid", "ico", 5, seed)
    hit = np.convolve(ticks["truth_touching"], np.ones(round(50 * SETTLING_S)))[
        : len(ticks["tick"])
    ]
    moved = np.abs(np.diff([ticks[n] for n in ticks if n.startswith("weight_")])).sum(axis=0)
    return result, float(moved[hit[1:] == 0].sum())


def avoid(plan: Plan) -> Iterator[Row]:
    reflex = runs(plan, "avoid", "reflex", 5)
    rate = stats.mean([len(result.bumps_at_s) / 5 for result in reflex])
    yield Row("`reflex`, 5 min: bumps a minute", f"{rate:.1f}", "10 or more", rate.value >= 10)

    ico, drifts = zip(*plan.each(ico_run), strict=True)
    yield Row("`ico`: weight change while nothing is hit", f"{max(drifts):g}", "0", not max(drifts))
    yield from _avoiding("ico", ico, reflex)
    yield from map(reported, _avoiding("fixed", runs(plan, "avoid", "fixed", 5), reflex))


def _avoiding(rule: str, lives: Sequence[Result], reflex: Sequence[Result]) -> Iterator[Row]:
    bumps = float(np.median([len(result.bumps_at_s) for result in lives]))
    yield Row(f"`{rule}`, 5 min: median bumps in all", f"{bumps:g}", "2 or fewer", bumps <= 2)
    yield _seeds(f"`{rule}`: no bump in the last 2 min", [not late_bumps(r) for r in lives], 0.9)
    roams = [
        mine.distance_m >= base.distance_m
        and (mine.cells_last_2min or 0) >= 0.85 * (base.cells_last_2min or 0)
        for mine, base in zip(lives, reflex, strict=True)
    ]
    yield _seeds(f"`{rule}`: all of `reflex`'s distance, and 85% of its cells", roams, 0.9)


def iso(plan: Plan) -> Iterator[Row]:
    late = [[late_bumps(r) for r in runs(plan, "avoid", rule, 10)] for rule in ("iso", "reflex")]
    less = fewer(*late)
    what = "`iso`, 10 min: fewer bumps than `reflex` in the last 2"
    yield Row(what, f"{less:.0%}", "80%", less.value >= 0.8)


def frozen(plan: Plan) -> Iterator[Row]:
    reflex = [len(result.bumps_at_s) for result in runs(plan, "avoid", "reflex", 5)]
    for rule in "ico", "iso":
        bumps = [len(r.bumps_at_s) for r in runs(plan, "avoid", rule, 5, freeze=True)]
        share = stats.ratio(bumps, reflex)
        what = f"`{rule}` frozen at zero: bumps over `reflex`'s"
        yield Row(what, f"{share.value:.2f}", "no better", not share.high < 1)
    naive, chance = (
        runs(plan, "dock", rule, 5, freeze=True) for rule in ("actor-critic", "random")
    )
    mine, base = docked(naive, 30), docked(chance, 30)
    what = "`actor-critic` frozen at zero, and `random`: docked in 30 s"
    yield Row(
        what, f"{mine.value:.0%} and {base.value:.0%}", "no better", mine.value <= base.value + 0.02
    )


def dock(plan: Plan) -> Iterator[Row]:
    """In their 3 minutes the controls learn only to avoid, as every rule does underneath."""
    for rule, minutes in (
        ("actor-critic", 3),
        ("constant", 3),
        ("constant", 0),
        ("braitenberg", 3),
        ("random", 3),
    ):
        results = plan.each(partial(evaluated, rule, minutes))
        for within_s, target in (30, 0.95), (15, 0.85):
            share = docked(results, within_s)
            what = f"`{rule}`, {minutes} min, then `evaluate`: docked in {within_s} s"
            if rule == "actor-critic":
                yield Row(what, f"{share:.1%}", f"{target:.0%}", share.value >= target)
            else:
                yield Row(what, f"{share:.1%}")


def forage(plan: Plan) -> Iterator[Row]:
    lives, cells, gaps_s = zip(*plan.each(forage_run), strict=True)
    yield _seeds("`forage`, 30 min: no flat battery", [not r.flat_batteries for r in lives], 0.95)
    wired = [not r.flat_batteries for r in runs(plan, "forage", "constant", 30)]
    yield reported(_seeds("`forage` by `constant`, 30 min: no flat battery", wired, 0.95))
    what = "`forage`: shortest time between charges"
    yield Row(what, f"{min(gaps_s):.0f} s", "90 s", min(gaps_s) >= 90)
    share = stats.ratio(cells, [r.cells_last_2min or 0 for r in runs(plan, "avoid", "ico", 5)])
    yield Row("`forage`: cells, as a share of `avoid`'s", f"{share:.0%}", "70%", share.value >= 0.7)


def forage_run(seed: int) -> tuple[Result, int, float]:
    result = run("forage", None, 30, seed)
    arrivals_s = [a.start_s + a.duration_s for a in result.attempts if a.docked]
    gap_s = min((later - earlier for earlier, later in pairwise(arrivals_s)), default=0)
    return result, result.cells_last_2min or 0, gap_s


def runtimes(plan: Plan) -> Iterator[Row]:
    for task in "avoid", "dock", "forage":
        crcs = [
            run(task, None, 3, plan.seeds[0], runtime=runtime).weights_crc32
            for runtime in ("cpython", "micropython")
        ]
        what = f"`{task}`: `weights_crc32` on CPython, and on MicroPython with its heap locked"
        yield Row(what, f"{crcs[0]} and {crcs[1]}", "the same", crcs[0] == crcs[1])


def kernels(plan: Plan) -> Iterator[Row]:
    for rule, error in oracles.worst_errors().items():
        yield Row(f"`{rule}` against float64: largest error", f"{error:.2%}", "1%", error < 0.01)
    yield from extremes.all_together(Plan(plan.seeds[:3]))


def driving(plan: Plan) -> Iterator[Row]:
    worst = max(driving_errors("pico", 24))
    what = "noise off: worst error of speed or turn rate, 24 headings"
    yield Row(what, f"{worst:.1%}", "3%", worst < 0.03)


def xrp(plan: Plan) -> Iterator[Row]:
    def avoiding(rule: str) -> Row:
        lives = (runs(plan, "avoid", each, 5, robot="xrp") for each in (rule, "reflex"))
        less = fewer(*([late_bumps(r) for r in group] for group in lives))
        what = f"`xrp`, `{rule}`, 5 min: fewer bumps than `reflex` in the last 2"
        return Row(what, f"{less:.0%}", "90%", less.value >= 0.9)

    def docking(rule: str) -> Row:
        share = docked(plan.each(partial(evaluated, rule, 5, robot="xrp")), 30)
        what = f"`xrp`, `{rule}`, 5 min, then `evaluate`: docked in 30 s"
        return Row(what, f"{share:.1%}", "90%", share.value >= 0.9)

    yield avoiding("ico")
    yield reported(avoiding("fixed"))
    yield docking("actor-critic")
    yield reported(docking("constant"))


def _seeds(what: str, passed: list[bool], target: float) -> Row:
    measured = f"{sum(passed)} of {len(passed)} seeds"
    return Row(what, measured, f"{target:.0%}", sum(passed) >= target * len(passed) - 1e-9)


SECTIONS = {
    f.__name__: f for f in (avoid, iso, frozen, dock, forage, runtimes, kernels, driving, xrp)
}

if __name__ == "__main__":
    main(__doc__, SECTIONS)
