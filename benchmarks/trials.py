"""Single simulated runs, as the learning benchmarks use them."""

import math
import os
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.lib.stride_tricks import sliding_window_view

import foreflex
from benchmarks.table import WIRING_VARIABLE, Plan
from foreflex.records.result import Result
from foreflex.records.telemetry import Columns
from foreflex.study import stats
from foreflex_sim.arenas.arena import Arena, Change
from foreflex_sim.arenas.layouts import load_arena
from foreflex_sim.body import Physics
from foreflex_sim.runtimes.compiled import compile_kernels

TRAP_M, TRAP_S = 0.2, 30

_done: dict[tuple[Any, ...], list[Result]] = {}


def wired(settings: Mapping[str, object] | None) -> dict[str, object]:
    """With the wiring that was asked for on the command line."""
    asked = os.environ.get(WIRING_VARIABLE)
    return {**({"learn.wiring": asked} if asked else {}), **(settings or {})}


def run(task: str, rule: str | None, minutes: float, seed: int, **more: Any) -> Result:
    compile_kernels()
    more["settings"] = wired(more.get("settings"))
    return foreflex.run(task, rule, minutes=minutes, seed=seed, log=False, **more)


def runs(plan: Plan, task: str, rule: str | None, minutes: float, **more: Any) -> list[Result]:
    """One run a seed. Rows that need the same runs share them."""
    key = plan.seeds, task, rule, minutes, repr(more)
    if key not in _done:
        _done[key] = plan.each(partial(run, task, rule, minutes, **more))
    return _done[key]


def traced(
    task: str,
    rule: str | None,
    minutes: float,
    seed: int,
    settings: Mapping[str, object] | None = None,
    **where: Any,
) -> tuple[Result, Columns]:
    """A run, with every tick of it."""
    compile_kernels()
    with foreflex.simulate(seed=seed, **where) as robot:
        setup = robot.prepare(task, rule, seed=seed, settings=wired(settings))
        running = robot.start(setup, minutes)
        ticks = running.advance(60 * minutes + 1)
        return running.wait(), ticks


def evaluated(rule: str | None, minutes: float, seed: int, **where: Any) -> Result:
    """Learn to dock, then 50 trials with the weights frozen."""
    weights = run("dock", rule, minutes, seed, **where).weights if minutes else None
    where["settings"] = wired(where.get("settings"))
    return foreflex.evaluate("dock", rule, weights=weights, seed=seed, **where)


def either_order(seed: int, *swaps_s: float) -> Arena:
    """The seed's random arena. The receivers are swapped at these times, and on odd seeds at 0."""
    changes = [Change(at_s, swap_receivers=True) for at_s in (0,) * (seed % 2) + swaps_s]
    return replace(load_arena("random", seed), change=tuple(changes))


def late_bumps(result: Result) -> int:
    """In the last two minutes."""
    return sum(at_s >= result.robot_s - 120 for at_s in result.bumps_at_s)


def trapped(ticks: Columns) -> bool:
    """Whether it ever stayed within one small square for long, at 50 ticks a second."""
    path_m = np.column_stack((ticks["truth_x_m"], ticks["truth_y_m"]))[::10]
    spans_m = np.ptp(sliding_window_view(path_m, 5 * TRAP_S, axis=0), axis=2).max(axis=1)
    return bool(spans_m.min() < TRAP_M)


def fewer(learned: Sequence[float], baseline: Sequence[float]) -> stats.Estimate:
    """By what share the first sum is the smaller."""
    return stats.bootstrap(lambda a, b: 1 - stats.pooled(a, b), learned, baseline)


def docked(results: Sequence[Result], within_s: float) -> stats.Estimate:
    totals = [len(result.attempts) for result in results]
    return stats.ratio([r.docked_within(within_s) * len(r.attempts) for r in results], totals)


def driving_errors(robot: str, headings: int, physics: Physics | None = None) -> list[float]:
    """Relative errors of true speed and turn rate, driving straight, on an arc and on the spot."""
    errors = []
    with foreflex.simulate(Arena((4, 4)), robot, noise=False, physics=physics) as simulated:
        assert simulated.simulator
        for heading_rad in np.arange(headings) * math.tau / headings + 0.1 * (headings % 2):
            for speed_m_s, turn_rad_s in (0.25, 0), (0.2, 2), (0, 3):
                simulated.simulator.body.place((0, 0, heading_rad))
                command = {"manual.speed_m_s": speed_m_s, "manual.turn_rad_s": turn_rad_s}
                running = simulated.start(simulated.prepare("drive", settings=command), 2 / 60)
                running.advance(1)
                ticks = running.advance(2)
                running.close()
                speed = np.hypot(np.diff(ticks["truth_x_m"]), np.diff(ticks["truth_y_m"]))
                turn = np.diff(np.unwrap(ticks["truth_heading_rad"]))
                errors.append(abs(50 * speed.mean() - speed_m_s) / (speed_m_s or 0.25))
                errors.append(abs(50 * turn.mean() - turn_rad_s) / (turn_rad_s or 1))
    return errors
