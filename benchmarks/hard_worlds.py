"""Learning where the world is hard, the dock is hidden, or the body changes. Default settings."""

import math
import random
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from msgspec.structs import replace

import foreflex
from benchmarks.table import Plan, Row, Section, main, reported
from benchmarks.trials import docked, evaluated, fewer, late_bumps, run, runs, traced, trapped
from foreflex.records.result import Result
from foreflex.study import stats
from foreflex_sim.arenas.arena import Arena, Box, Change, Dock
from foreflex_sim.arenas.layouts import load_arena
from foreflex_sim.profile import Profile, load_profile

HARD = "posts", "dead-ends", "corridor", "clutter", "two-rooms", "large"
CHANGE_MIN = 5


def avoid_run(rule: str, arena: str, seed: int) -> tuple[int, int, bool]:
    """Late bumps, cells, and whether it ever stayed within one small square for long."""
    result, ticks = traced("avoid", rule, 10, seed, arena=arena)
    return late_bumps(result), result.cells_last_2min or 0, trapped(ticks)


def avoid(plan: Plan) -> Iterator[Row]:
    for arena in HARD:
        learned, fixed, reflex = (
            np.array(plan.each(partial(avoid_run, rule, arena))).T
            for rule in ("ico", "fixed", "reflex")
        )
        target = 0.75 if arena == "posts" else 0.9
        yield from _avoiding(f"`{arena}`, `ico`", learned, reflex, target)
        yield from map(reported, _avoiding(f"`{arena}`, `fixed`", fixed, reflex, target))


def _avoiding(what: str, mine: Any, reflex: Any, target: float) -> Iterator[Row]:
    less, cells = fewer(mine[0], reflex[0]), stats.ratio(mine[1], reflex[1])
    yield Row(f"{what}: fewer bumps", f"{less:.0%}", f"{target:.0%}", less.value >= target)
    yield Row(f"{what}: cells", f"{cells:.0%}", "80%", cells.value >= 0.8)
    seeds = f"{mine[2].sum()} of {len(mine[2])}"
    yield Row(f"{what}: seeds ever trapped", seeds, "under 5%", mine[2].mean() < 0.05)


def rooms_run(rule: str, mapping: bool, seed: int) -> tuple[int, int, int, int]:
    """In minutes 30 to 60: failures and attempts, then the same from the far room."""
    result, ticks = traced("dock", rule, 60, seed, {"places.enabled": mapping}, arena="two-rooms")
    late = [attempt for attempt in result.attempts if attempt.start_s >= 1800]
    far = [attempt for attempt in late if ticks["truth_x_m"][round(50 * attempt.start_s)] < 0]
    return sum(not a.docked for a in late), len(late), sum(not a.docked for a in far), len(far)


def rooms(mapping: bool, plan: Plan) -> Iterator[Row]:
    """The learner's target is half of the failures of `braitenberg`, with the same aids."""
    rates = {}
    for rule in "braitenberg", "actor-critic", "constant":
        counts = np.array(plan.each(partial(rooms_run, rule, mapping))).T
        for where, (failed, tried) in ("all", counts[:2]), ("far-room", counts[2:]):
            rates[rule, where] = rate = stats.ratio(failed, tried)
            target = rates["braitenberg", where].value / 2
            row = Row(
                f"`{rule}`, {'with' if mapping else 'without'} the map: {where} attempts that fail",
                f"{failed.sum()} of {tried.sum()}: {rate:.1%}",
                f"{target:.1%}",
                rate.value <= target,
            )
            yield row if rule == "actor-critic" else reported(row)


def recovery_run(rule: str, change: dict[str, Any], seed: int) -> Result:
    """Learn, suffer the change, go on for five minutes, then be evaluated on the changed body."""
    arena = load_arena("random", seed)
    during, after = (
        replace(arena, change=(Change(at_s, **change),)) for at_s in (60 * CHANGE_MIN, 0)
    )
    weights = run("dock", rule, CHANGE_MIN + 5, seed, arena=during).weights
    return foreflex.evaluate("dock", rule, weights=weights, seed=seed, arena=after)


def recovery(plan: Plan) -> Iterator[Row]:
    changes: dict[str, dict[str, Any]] = {
        "receivers swapped": {"swap_receivers": True},
        "one motor at 60%": {"motor_left": 0.6},
    }
    for name, change in changes.items():
        for rule in "actor-critic", "constant", "braitenberg":
            share = docked(plan.each(partial(recovery_run, rule, change)), 30)
            what = f"{name}, `{rule}`: docked 5 min later"
            row = Row(what, f"{share:.1%}", "90%", share.value >= 0.9)
            yield row if rule == "actor-critic" else reported(row)


def rewired_run(swapped: bool, seed: int) -> Result:
    arena = replace(load_arena("random", seed), change=(Change(0, swap_receivers=swapped),))
    return evaluated("constant", 3, seed, arena=arena, settings={"constant.action": 2})


def rewired(plan: Plan) -> Iterator[Row]:
    """The constant action that suits swapped receivers, if somebody knows to choose it."""
    for wiring, swapped in ("swapped", True), ("not swapped", False):
        share = docked(plan.each(partial(rewired_run, swapped)), 30)
        yield Row(f"receivers {wiring}, `constant.action=2`: docked", f"{share:.1%}")


def other_body(seed: int) -> Profile:
    """Motor speed and lag, noise and delay each 30% up or down. The firmware is not told."""
    pico, rng = load_profile("pico"), random.Random(f"body {seed}")

    def off(part: Any, *names: str) -> Any:
        return replace(part, **{n: getattr(part, n) * rng.choice((0.7, 1.3)) for n in names})

    more = {"vl53l4cd": ("invalid_share",)}
    return replace(
        pico,
        motor=off(pico.motor, "free_speed_rpm", "lag_s", "dead_band_v"),
        part=tuple(off(part, *part.varies, *more.get(part.kind, ())) for part in pico.part),
        settings=dict(pico.firmware_defaults()),
    )


def transfer_run(seeker: str, avoider: str, seed: int) -> tuple[Result, int, int]:
    body = other_body(seed)
    weights = run("dock", seeker, 5, seed).weights
    docking = foreflex.evaluate("dock", seeker, weights=weights, seed=seed, robot=body)
    weights = run("avoid", avoider, 5, seed).weights
    avoiding = run("avoid", avoider, 5, seed, robot=body, weights=weights, freeze=True)
    reflex = run("avoid", "reflex", 5, seed, robot=body)
    return docking, len(avoiding.bumps_at_s), len(reflex.bumps_at_s)


def transfer(plan: Plan) -> Iterator[Row]:
    def rows(seeker: str, avoider: str) -> Iterator[Row]:
        docking, bumps, reflex = zip(
            *plan.each(partial(transfer_run, seeker, avoider)), strict=True
        )
        share, less = docked(docking, 30), fewer(bumps, reflex)
        what = "frozen, on another body"
        yield Row(f"{what}, `{seeker}`: docked", f"{share:.1%}", "90%", share.value >= 0.9)
        yield Row(f"{what}, `{avoider}`: fewer bumps", f"{less:.1%}", "90%", less.value >= 0.9)

    yield from rows("actor-critic", "ico")
    yield from map(reported, rows("constant", "fixed"))


def hexagon(seed: int) -> Arena:
    """A room with no right angles, and a screen that hides the dock."""
    turn_deg = random.Random(seed).uniform(0, 60)
    sides = [math.radians(turn_deg + 60 * side) for side in range(6)]
    walls = [
        Box((1.05 * math.cos(a), 1.05 * math.sin(a)), (0.1, 1.3), math.degrees(a) % 180)
        for a in sides
    ]
    towards = math.cos(sides[0]), math.sin(sides[0])
    screen = Box((0.2 * towards[0], 0.2 * towards[1]), (0.04, 1), turn_deg)
    return Arena((2.6, 2.6), Dock((0.85 * towards[0], 0.85 * towards[1])), (*walls, screen))


def crooked_run(mapping: bool, seed: int) -> Result:
    return run("dock", None, 20, seed, arena=hexagon(seed), settings={"places.enabled": mapping})


def crooked(plan: Plan) -> Iterator[Row]:
    results = [plan.each(partial(crooked_run, mapping)) for mapping in (True, False)]
    mapped, plain = (docked(each, 30) for each in results)
    what = "walls not square: docked with the map, and without"
    yield Row(what, f"{mapped:.1%} and {plain:.1%}", "no worse", mapped.high >= plain.value)


def long_life(plan: Plan) -> Iterator[Row]:
    """A quarter of the plan's seeds."""
    plan = Plan(plan.seeds[: max(1, len(plan.seeds) // 4)], plan.jobs)
    for arena in "random", "clutter", "two-rooms":
        lives = runs(plan, "forage", None, 480, arena=arena)
        flat, trips = sum(r.flat_batteries for r in lives), sum(len(r.attempts) for r in lives)
        yield Row(
            f"`{arena}`, 8 h: flat batteries", f"{flat} in {trips} trips", "1%", 100 * flat <= trips
        )
        for what, figure in ("seconds home", _seconds_home), ("bumps", _bumps):
            second, last = ([figure(r, hour) for r in lives] for hour in (2, 8))
            growth = stats.mean(np.subtract(last, second))
            measured = f"{np.mean(second):.1f}, then {np.mean(last):.1f}; change {growth:+.1f}"
            yield Row(
                f"`{arena}`: {what}, second and last hour", measured, "no worse", not growth.low > 0
            )


def _seconds_home(result: Result, hour: int) -> float:
    return float(np.mean([a.duration_s for a in result.attempts if a.start_s // 3600 == hour - 1]))


def _bumps(result: Result, hour: int) -> float:
    return sum(at_s // 3600 == hour - 1 for at_s in result.bumps_at_s)


SECTIONS: dict[str, Section] = {
    "avoid": avoid,
    "rooms": partial(rooms, True),
    "rooms-no-map": partial(rooms, False),
    **{f.__name__: f for f in (recovery, rewired, transfer, crooked, long_life)},
}

if __name__ == "__main__":
    main(__doc__, SECTIONS)
