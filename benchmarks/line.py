"""Line following and racing, against the reflex alone and against PD controllers."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial

import numpy as np

from benchmarks.chip_trials import Replayed, replayed
from benchmarks.line_trials import (
    SPEED,
    Settings,
    best_pd,
    confirmed_s,
    drive,
    is_safe,
    limit_s,
    on_track,
)
from benchmarks.stock import on_chip
from benchmarks.table import Plan, Row, main
from foreflex.records.tasks import built_in_tasks
from foreflex.study import stats
from foreflex_sim.arenas.layouts import load_arena
from foreflex_sim.body import Body, Physics
from foreflex_sim.laps import Lap
from foreflex_sim.pins.plant import Floor
from foreflex_sim.profile import load_profile

LAPS = 50
TRIES = 22, 12  # for the PD at one speed, and then for the one that slows
FINE = Physics(least_step_hz=1000, solver_iterations=100)


def _follow(robot: str, laps: int, seed: int) -> list[list[Lap]]:
    with on_track(robot, seed) as simulated:
        counts = {"ico": laps, "reflex": 2, "pd": 2}
        return [drive(simulated, "line", rule, count) for rule, count in counts.items()]


def _mm(laps: Sequence[Lap]) -> float:
    return 1000 * float(np.sqrt(np.mean([lap.rms_error_m**2 for lap in laps])))


def following(robot: str, plan: Plan, laps: int = LAPS) -> Iterator[Row]:
    runs = plan.each(partial(_follow, robot, laps))
    judged = laps == LAPS
    quiet = [
        len(ico) >= 8 and 10 * ico[7].reflex_events <= r[-1].reflex_events for ico, r, _ in runs
    ]
    kept = [len(ico) == laps and is_safe(ico[7:], laps - 7, 0) for ico, _, _ in runs]
    both = sum(map(min, quiet, kept))
    learned, alone, pd = ([run[at][:8][-1] for run in runs] for at in range(3))
    events = [float(np.mean([lap.reflex_events for lap in each])) for each in (learned, alone, pd)]
    yield Row(
        f"`{robot}`: tracks with 90% fewer reflex events in lap 8, and no lost line up to {laps}",
        f"{both} of {len(runs)} ({sum(quiet)} and {sum(kept)})",
        "90%" * judged,
        both >= 0.9 * len(runs) if judged else None,
    )
    yield Row(
        "reflex events a lap: `ico`, `reflex`, `pd`", "{:.1f}, {:.1f}, {:.1f}".format(*events)
    )
    yield Row(
        "mm RMS: `ico` (its worst track), `reflex`, `pd`",
        f"{_mm(learned):.1f} ({max(_mm([lap]) for lap in learned):.1f}), {_mm(alone):.1f}, "
        f"{_mm(pd):.1f}",
        "6 mm, and 40% of `reflex`" * judged,
        _mm(learned) <= min(6, 0.4 * _mm(alone)) if judged else None,
    )
    lost = [sum(any(lap.lost for lap in run[at][:2]) for run in runs) for at in range(3)]
    yield Row("tracks with a lost line in laps 1 and 2, likewise", "{}, {}, {}".format(*lost))


def _eight_laps(rule: str, seed: int) -> list[Lap]:
    with on_track("3pi", seed) as robot:
        return drive(robot, "line", rule, 8)


def rules(plan: Plan) -> Iterator[Row]:
    for rule, role in built_in_tasks()["line"].rules.items():
        if role == "learner":
            runs = plan.each(partial(_eight_laps, rule))
            last = [laps[7] for laps in runs if is_safe(laps, 8, 8)]
            measured = f"{len(last)} of {len(runs)} get there"
            if last:
                events = np.mean([lap.reflex_events for lap in last])
                measured += f"; {events:.1f} reflex events, {_mm(last):.1f} mm RMS"
            yield Row(f"`{rule}` on `3pi`, lap 8", measured)


def _race(rate_hz: int, grip: float | None, confirm: bool, seed: int) -> tuple[float, ...]:
    """Lap 20, whether it was safe, the two PDs' laps, and the limit."""
    rate = {"tick.rate_hz": rate_hz}
    with on_track("3pi", seed, grip) as robot:
        laps = drive(robot, "race", "ilc", LAPS, rate)
        start = (
            {SPEED: 0.8, "pd.kp": 6, "pd.kd": 1.4}
            if grip
            else {SPEED: 1, "pd.kp": 11, "pd.kd": 3.5}
        )
        steady_s, steady = best_pd(robot, start, rate, TRIES[0], seed)
        start = {**steady, SPEED: 1.1 * steady[SPEED], "pd.slowing": 0.25, "line.accel_m_s2": 5}
        slowing_s, slowing = best_pd(robot, start, rate, TRIES[1], seed)
        if confirm:
            steady_s, slowing_s = (
                confirmed_s(robot, rate | {**s}, LAPS) for s in (steady, slowing)
            )
        # A run that has stopped by then counts as no faster than its slow laps.
        lap_s = laps[19].duration_s if is_safe(laps[:20], 20, 20) else laps[1].duration_s
        return lap_s, is_safe(laps, LAPS, 1), steady_s, min(steady_s, slowing_s), limit_s(robot)


def racing(
    rate_hz: int, grip: float | None, gains: Sequence[float], plan: Plan, confirm: bool = False
) -> Iterator[Row]:
    runs = np.array(plan.each(partial(_race, rate_hz, grip, confirm)))
    lap_s, safe, steady_s, slowing_s, least_s = runs.T
    what = f"{rate_hz} Hz" + (f", grip {grip}" if grip else "")
    means = "{:.2f}, {:.2f}, {:.2f}, {:.2f}".format(*runs.mean(axis=0)[[0, 2, 3, 4]])
    yield Row(f"{what}: seconds for lap 20, the best `pd`, that slows, and the limit", means)
    for name, pd_s, gain in zip(
        ("`pd`", "slowing `pd`"), (steady_s, slowing_s), gains, strict=True
    ):
        less = stats.bootstrap(lambda a, b: 1 - stats.pooled(a, b), lap_s, pd_s)
        measured = f"{less.value:.1%} ({less.low:.1%} to {less.high:.1%}); "
        measured += f"slower on {np.sum(lap_s > pd_s)} tracks"
        yield Row(f"less time than the best {name}", measured, f"{gain:.0%}", less.value >= gain)
    yield Row("more time than the limit", f"{lap_s.sum() / least_s.sum() - 1:.1%}")
    measured = f"{safe.sum():.0f} of {len(safe)}"
    yield Row(f"runs with at most 1 lost line in {LAPS} laps", measured, "90%", safe.mean() >= 0.9)


def _at_both_steps(seed: int) -> list[list[Lap]]:
    runs = []
    for physics in None, FINE:
        with on_track("3pi", seed, physics=physics) as robot:
            runs.append(drive(robot, "race", "ilc", 14))
    return runs


def physics(plan: Plan) -> Iterator[Row]:
    runs = plan.each(_at_both_steps)
    off = max(abs(usual[-1].duration_s / fine[-1].duration_s - 1) for usual, fine in runs)
    yield Row(
        "lap 14 of `race`, against a step of 1 ms: worst track", f"{off:.1%}", "3%", off < 0.03
    )
    errors = (_mm([run[at][-1] for run in runs]) for at in range(2))
    yield Row("its mm RMS at our step and at that", "{:.1f}, {:.1f}".format(*errors))
    lost = (sum(lap.lost for run in runs for lap in run[at]) for at in range(2))
    yield Row("laps with a lost line, likewise", "{}, {}".format(*lost))


def on_the_chip(task: str, seconds: float, settings: Settings) -> Replayed:
    """On the oval, through the 3pi+'s real drivers."""
    profile = load_profile("3pi")
    with (
        closing(Body(load_arena("oval", 1), profile, 1)) as body,
        on_chip(profile, Floor(body)) as (pico, robot),
    ):
        rule = robot.tasks[task].default_rule
        return replayed(pico, robot, task, rule, seconds, settings=settings)


if __name__ == "__main__":
    main(
        __doc__,
        {
            **{robot: partial(following, robot) for robot in ("3pi", "xrp-kit", "research")},
            "car": partial(following, "car", laps=8),
            "rules": rules,
            "race": partial(racing, 100, None, (0.1, 0.07)),
            "race-200": partial(racing, 200, None, (0.04, 0.04)),
            "race-slippery": partial(racing, 100, 0.5, (0.05, 0.05)),
            "race-confirmed": partial(racing, 100, None, (0.1, 0.07), confirm=True),
            "physics": physics,
        },
    )
