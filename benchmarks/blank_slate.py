"""Learning with no knowledge of the body: shuffled range sensors, and receivers in either order.

A shuffled body has two to five range sensors in any order, and after five minutes in another. The
seeds take turns among LAYOUTS and a random body. That has one sensor 20 to 55 degrees to each side.
Each of its others points anywhere ahead, or with one chance in four backwards, and with one in four
it is dead. The section random-bodies has only those, many of which are blind straight ahead.
"""

import random
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

import foreflex
from benchmarks.table import Plan, Row, main, reported
from benchmarks.trials import docked, either_order, run, traced
from foreflex.records.result import Result
from foreflex.records.telemetry import Columns
from foreflex.study import stats
from foreflex.study.tune import tune
from foreflex_sim.arenas.arena import Change
from foreflex_sim.arenas.layouts import load_arena
from foreflex_sim.profile import Profile, load_profile
from foreflex_sim.scoring import CELL_M, RECENT_S

HALF_S, RATE_HZ = 300, 50
SIDES_WITHIN_S = 30
RESTING = 0.99  # of its bound
TRIALS = 20
BLANK = {"learn.wiring": "blank"}
TUNED = {"fixed.weight": (0.05, 1), "avoid.reach_m": (0.08, 0.4), "avoid.brake": None}
DEAD = 20  # in LAYOUTS, the bearing of a dead sensor
LAYOUTS = (40, -40), (40, 0, -40), (40, 0, -40, 180, DEAD), (70, 35, 0, -35, -70)
LEARNERS = {"actor-critic": 3, "sarsa": 3, "q": 3, "ico-ac": 3, "dqn": 5}  # minutes


class Shuffled(NamedTuple):
    bearings_deg: list[int]
    dead: list[bool]
    order: list[int]  # after the reshuffle, input i hears sensor order[i]


class Half(NamedTuple):
    bumps: int
    late_bumps: int
    cells: int
    sides_s: float  # from then on, the left sensors' mean side is above the right sensors'


def shuffled(seed: int, all_random: bool) -> Shuffled:
    rng = random.Random(f"shuffled {seed}")
    sensors = [(rng.randint(20, 55), False), (-rng.randint(20, 55), False)]
    for _ in range(seed % 4):
        backwards = rng.random() < 0.25
        bearing = rng.choice((-1, 1)) * rng.randint(*((120, 180) if backwards else (0, 90)))
        sensors.append((bearing, rng.random() < 0.25))
    if not all_random and (turn := seed % (len(LAYOUTS) + 1)) < len(LAYOUTS):
        sensors = [(bearing, bearing == DEAD) for bearing in LAYOUTS[turn]]
    rng.shuffle(sensors)
    order = list(range(len(sensors)))
    while order == sorted(order):
        rng.shuffle(order)
    return Shuffled([bearing for bearing, _ in sensors], [dead for _, dead in sensors], order)


def body(plan: Shuffled, working_only: bool = False) -> Profile:
    bearings_deg, dead, _ = plan
    kept = [b for b, gone in zip(bearings_deg, dead, strict=True) if not (gone and working_only)]
    return load_profile("pico").with_keys("vl53l4cd", bearings_deg=tuple(kept), range_xshut=None)


def shuffled_life(
    rule: str, settings: Mapping[str, object], seed: int, all_random: bool = False
) -> tuple[Half, Half, dict[str, list[float]]]:
    """Before the reshuffle, after it, and the weights at the end."""
    profile = body(plan := shuffled(seed, all_random))
    names = [reading.name.removesuffix("_m") for reading in profile.readings("ranges")]
    changes = [Change(0, blind=name) for name, dead in zip(names, plan.dead, strict=True) if dead]
    changes.append(Change(HALF_S, range_order=tuple(plan.order)))
    arena = replace(load_arena("random", seed), change=tuple(changes))
    result, ticks = traced(
        "avoid", rule, HALF_S / 30, seed, BLANK | dict(settings), arena=arena, robot=profile
    )
    ahead = np.where(np.array(plan.dead) | (np.abs(plan.bearings_deg) > 90), 0, plan.bearings_deg)
    assert result.weights
    before = _half(result, ticks, 0, ahead)
    return before, _half(result, ticks, HALF_S, ahead[plan.order]), result.weights.blocks


def _half(result: Result, ticks: Columns, from_s: int, bearings_deg: Any) -> Half:
    end_s = from_s + HALF_S
    late = slice((end_s - RECENT_S) * RATE_HZ, end_s * RATE_HZ)
    cells = zip(*(ticks[f"truth_{axis}_m"][late] // CELL_M for axis in "xy"), strict=True)
    sides_s = np.inf
    if "side_range_0" in ticks:
        sides = np.array([ticks[f"side_range_{i}"] for i in range(len(bearings_deg))])
        sides = sides[:, from_s * RATE_HZ : end_s * RATE_HZ]
        right = sides[bearings_deg > 0].mean(axis=0) > sides[bearings_deg < 0].mean(axis=0)
        if right[-1]:
            sides_s = np.flatnonzero(np.append(True, ~right))[-1] / RATE_HZ
    return Half(
        sum(from_s <= at_s < end_s for at_s in result.bumps_at_s),
        sum(end_s - RECENT_S <= at_s < end_s for at_s in result.bumps_at_s),
        len(set(cells)),
        sides_s,
    )


def passes(mine: Half, reflex: Half) -> bool:
    return mine.late_bumps <= 0.1 * reflex.late_bumps and mine.cells >= 0.8 * reflex.cells


def best_fixed(plan: Plan) -> dict[str, Any]:
    """By `tune`, on other seeds. With equal weights, a dead sensor is as good as none."""
    with tempfile.TemporaryDirectory() as folder:
        given: dict[str, Any] = {"candidates": 15, "seeds": 5, "check_seeds": 2, "body_spread": 0}
        given |= {"settings": BLANK, "minutes": 2.5}
        given["bodies"] = lambda seed: body(shuffled(seed, False), working_only=True)
        jobs = plan.jobs if plan.jobs > 0 else None
        return dict(tune("avoid", "fixed", params=TUNED, out=folder, jobs=jobs, **given).winner)


def bodies(plan: Plan) -> Iterator[Row]:
    reflex = plan.each(partial(shuffled_life, "reflex", {}))
    best = best_fixed(plan)
    listed = ", ".join(f"`{name}={value}`" for name, value in best.items()) or "its defaults"
    lives = plan.each(partial(shuffled_life, "ico", {}))
    yield from _shuffled_rows("`ico`", lives, reflex)
    yield from _learning_rows(lives)
    fixed = plan.each(partial(shuffled_life, "fixed", best))
    yield from map(reported, _shuffled_rows(f"the best `fixed` ({listed})", fixed, reflex))
    gap = stats.mean(np.mean(np.subtract(_passed(lives, reflex), _passed(fixed, reflex)), axis=1))
    what = "lives that `ico` passes, over the best `fixed`, before and after together"
    yield Row(what, f"{gap:+.0%}", "20 points", gap.value >= 0.2 - 1e-9)
    wired = plan.each(partial(shuffled_life, "fixed", {"learn.wiring": "mirrored"}))
    yield from map(reported, _shuffled_rows("hand-wired for the first order", wired, reflex))


def random_bodies(plan: Plan) -> Iterator[Row]:
    lives, reflex = (
        plan.each(partial(shuffled_life, rule, {}, all_random=True)) for rule in ("ico", "reflex")
    )
    yield from _shuffled_rows("`ico`", lives, reflex)
    yield from _learning_rows(lives)


def _passed(lives: Sequence[Any], reflex: Sequence[Any]) -> Any:
    pairs = zip(lives, reflex, strict=True)
    return np.array(
        [[passes(mine[half], base[half]) for half in (0, 1)] for mine, base in pairs], int
    )


def _shuffled_rows(who: str, lives: Sequence[Any], reflex: Sequence[Any]) -> Iterator[Row]:
    for half, when in enumerate(("before", "after")):
        bumps = stats.median([life[half].bumps for life in lives])
        yield Row(f"{who}, {when}: median bumps", f"{bumps:g}", "4 or fewer", bumps.value <= 4)
        share = stats.mean(_passed(lives, reflex)[:, half])
        yield Row(f"{who}, {when}: lives that pass", f"{share:.0%}", "85%", share.value >= 0.85)


def _learning_rows(lives: Sequence[Any]) -> Iterator[Row]:
    for half, when in enumerate(("before", "after")):
        seconds = [life[half].sides_s for life in lives]
        share = stats.mean(np.less_equal(seconds, SIDES_WITHIN_S))
        what = f"`ico`, {when}: sides right for good within {SIDES_WITHIN_S} s"
        measured = f"{share:.0%}; median {np.median(seconds):.0f} s"
        yield Row(what, measured, "90%", share.value >= 0.9)
    with foreflex.simulate() as robot:
        bounds = {"ico": float(robot.settings()["bank.soft_limit"]), "sides": 1}
    for block, bound in bounds.items():
        most = max(max(map(abs, life[2][f"blank-avoid.{block}"])) for life in lives) / bound
        what = f"largest weight in `blank-avoid.{block}`, of its bound"
        yield Row(what, f"{most:.1%}", f"under {RESTING:.0%}", most < RESTING)


def _trials(rule: str, life: Result, arena: Any, settings: Mapping[str, object]) -> Result:
    given: dict[str, Any] = {"seed": life.seed, "arena": arena, "settings": settings}
    return foreflex.evaluate("dock", rule, weights=life.weights, trials=TRIALS, **given)


def docking_life(rule: str, minutes: float, more: Mapping[str, object], seed: int) -> Result:
    settings, arena = BLANK | dict(more), either_order(seed)
    life = run("dock", rule, minutes, seed, arena=arena, settings=settings)
    return _trials(rule, life, arena, settings)


def swapped_life(rule: str, minutes: float, seed: int) -> tuple[Result, Result]:
    """Trials after `minutes`, when the receivers are swapped, and five minutes later."""
    arena = either_order(seed, 60 * minutes)
    with foreflex.simulate(arena, seed=seed) as robot:
        running = robot.start(robot.prepare("dock", rule, seed=seed, settings=BLANK), minutes + 5)
        running.advance(60 * minutes)
        early = robot.weights()
        life = running.wait()
    before = _trials(rule, replace(life, weights=early), either_order(seed), BLANK)
    return before, _trials(rule, life, arena.as_left_at(life.robot_s), BLANK)


def docking(rule: str, plan: Plan) -> Iterator[Row]:
    minutes = LEARNERS[rule]
    halves = zip(*plan.each(partial(swapped_life, rule, minutes)), strict=True)
    whens = (f"{minutes} min", 0.95), ("5 min after a swap", 0.9)
    for results, (when, target) in zip(halves, whens, strict=True):
        share = docked(results, 30)
        measured = f"{share:.1%}; {docked(results, 15).value:.0%} within 15 s"
        what = f"`{rule}`, {when}: docked in 30 s"
        yield Row(what, measured, f"{target:.0%}", share.value >= target)


def controls(plan: Plan) -> Iterator[Row]:
    """In their 3 minutes they learn only to avoid, as every rule does underneath."""
    for action in range(3):
        life = partial(docking_life, "constant", 3, {"constant.action": action})
        share = docked(plan.each(life), 30)
        what = f"`constant.action={action}`: docked in 30 s"
        yield Row(what, f"{share:.1%}", "under 50%", share.value < 0.5)
    results = plan.each(partial(docking_life, "braitenberg", 3, {}))
    for order in 0, 1:
        share = docked([result for result in results if result.seed % 2 == order], 30)
        what = f"`braitenberg`, receivers {'swapped' if order else 'in order'}: docked in 30 s"
        yield Row(what, f"{share:.1%}")


def crossed_run(mapping: bool, seed: int) -> Result:
    arena = load_arena("two-rooms", seed)
    arena = replace(arena, change=(Change(HALF_S, range_order=(2, 1, 0)),))
    return run("dock", None, 15, seed, arena=arena, settings=BLANK | {"places.enabled": mapping})


def crossed(plan: Plan) -> Iterator[Row]:
    """The map reads the bearings, so with crossed wires it must do no harm."""
    shares = []
    for mapping in True, False:
        lives = plan.each(partial(crossed_run, mapping))
        late = [replace(r, attempts=[a for a in r.attempts if a.start_s > HALF_S]) for r in lives]
        shares.append(docked(late, 30))
    what = "`two-rooms`, range wires crossed: docked with the map, and without"
    mapped, plain = shares
    yield Row(what, f"{mapped:.1%} and {plain:.1%}", "no worse", mapped.high >= plain.value)


SECTIONS = {f.__name__.replace("_", "-"): f for f in (bodies, random_bodies, controls, crossed)}

if __name__ == "__main__":
    main(__doc__, SECTIONS | {rule: partial(docking, rule) for rule in LEARNERS})
