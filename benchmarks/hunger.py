"""Learned hunger in `forage`, beside a fixed share of the battery and a fixed reserve in seconds.

The seeds take the batteries and arenas in turn, so give a multiple of nine. A trip is the roaming
after a charge, and the search that ends it. The first ten trips of a life are not counted.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

import foreflex
from benchmarks.table import Plan, Row, main
from foreflex.study import stats
from foreflex_sim.runtimes.compiled import compile_kernels

ARENAS = "random", "two-rooms", "large"
# Trips that count, by the battery's seconds. Flat batteries are rare, and short trips are cheap.
TRIPS = {60: 50, 180: 20, 600: 6}
FIRST_TRIPS = 10
CHARGE_S = 1
MOST_FLAT = 0.01
SHARES = [percent / 100 for percent in range(30, 100, 5)]  # tried in turn, until one is safe
RESERVE_S = 40


class Life(NamedTuple):
    seed: int
    arena: str
    life_s: int
    trips: int
    flats: int
    roaming_s: float  # the mean between two charges


def life(seed: int, arena: str, life_s: int, trips: int, settings: Mapping[str, float]) -> Life:
    compile_kernels()
    battery = {"battery.life_s": life_s, "battery.charge_s": CHARGE_S, "learn.wiring": "blank"}
    roaming_ticks: list[int] = [0]
    flats: list[int] = []
    with foreflex.simulate(arena, seed=seed) as robot:
        setup = robot.prepare("forage", seed=seed, settings={**battery, **settings})
        run, last_mode = robot.start(setup, 24 * 60), 0
        while len(flats) < FIRST_TRIPS + trips:
            ticks = run.advance(10)
            modes = np.append(last_mode, ticks["mode"])
            ends = np.flatnonzero((modes[:-1] == 1) & (modes[1:] != 1))
            first, *later = (int(np.sum(part == 0)) for part in np.split(ticks["mode"], ends))
            roaming_ticks[-1:] = roaming_ticks[-1] + first, *later
            flats += (ticks["mode"][ends] == 0).tolist()
            last_mode = modes[-1]
        run.close()
    counted = slice(FIRST_TRIPS, FIRST_TRIPS + trips)
    roaming_s = float(np.mean(roaming_ticks[counted])) / setup.rate_hz
    return Life(seed, arena, life_s, trips, sum(flats[counted]), roaming_s)


def battery_s(seed: int) -> int:
    return list(TRIPS)[seed // len(ARENAS) % len(TRIPS)]


def seeds_life(share: float, reserve_s: float, seed: int) -> Life:
    """With a fixed share, or a fixed reserve, or with neither."""
    life_s = battery_s(seed)
    hungry = {"battery.hungry": min(share + reserve_s / life_s, 0.95)}
    return life(seed, ARENAS[seed % len(ARENAS)], life_s, TRIPS[life_s], hungry)


def flat_share(lives: Sequence[Life]) -> stats.Estimate:
    return stats.ratio([each.flats for each in lives], [each.trips for each in lives])


def safety(name: str, lives: Sequence[Life], target: str = "") -> Row:
    flat = flat_share(lives)
    by_arena = ", ".join(
        f"`{arena}` {sum(each.flats for each in lives if each.arena == arena)}" for arena in ARENAS
    )
    measured = f"{flat:.1%} of {sum(each.trips for each in lives)} trips; {by_arena}"
    return Row(
        f"{name}: flat batteries", measured, target, flat.value <= MOST_FLAT if target else None
    )


def roaming(name: str, lives: Sequence[Life]) -> Row:
    means_s = [np.mean([e.roaming_s for e in lives if e.life_s == life_s]) for life_s in TRIPS]
    what = f"{name}: roaming between charges, with batteries of 1, 3 and 10 min"
    return Row(what, ", ".join(f"{mean_s:.0f} s" for mean_s in means_s))


def gain(learned: Sequence[Life], control: Sequence[Life]) -> stats.Estimate:
    return stats.ratio(*([each.roaming_s for each in lives] for lives in (learned, control)))


def hunger(plan: Plan) -> Iterator[Row]:
    learned = plan.each(partial(seeds_life, 0, 0))
    yield safety("learned", learned, "1%")
    yield roaming("learned", learned)
    most_flats = MOST_FLAT * sum(each.trips for each in learned)
    shortest = Plan([seed for seed in plan.seeds if battery_s(seed) == min(TRIPS)], plan.jobs)
    longer = Plan([seed for seed in plan.seeds if seed not in shortest.seeds], plan.jobs)
    for share in SHARES:
        # The shortest batteries are quick to run, and may rule a share out by themselves.
        fixed, name = shortest.each(partial(seeds_life, share, 0)), f"a share of {share:.0%}"
        if sum(each.flats for each in fixed) > most_flats:
            yield safety(f"{name}, on the shortest battery", fixed)
            continue
        fixed = sorted(fixed + longer.each(partial(seeds_life, share, 0)))
        yield safety(name, fixed)
        yield roaming(name, fixed)
        if flat_share(fixed).value <= MOST_FLAT:
            break
    times = gain(learned, fixed)
    yield Row(f"learned roaming over that of {name}", f"{times:.2f}", "1.3", times.value >= 1.3)
    fixed, name = plan.each(partial(seeds_life, 0, RESERVE_S)), f"a reserve of {RESERVE_S} s"
    yield safety(name, fixed)
    yield roaming(name, fixed)
    yield Row(f"learned roaming over that of {name}", f"{gain(learned, fixed):.2f}")


if __name__ == "__main__":
    main(__doc__, {"hunger": hunger}, seeds=18)
