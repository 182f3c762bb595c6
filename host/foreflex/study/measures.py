"""What is measured of a life. Each figure is an amount over a total, so that seeds pool."""

from collections.abc import Callable
from dataclasses import dataclass

from foreflex.records.result import Result
from foreflex.study.jobs import Outcome
from foreflex_sim.scoring import RECENT_S, Attempt

Share = tuple[float, float]
QUICK_S = 15


@dataclass(frozen=True)
class Stretch:
    """Part of a run. An attempt belongs to the stretch in which it ends."""

    result: Result
    from_s: float = 0
    to_s: float = float("inf")

    @property
    def attempts(self) -> list[Attempt]:
        every = self.result.attempts
        return [a for a in every if self.from_s <= a.start_s + a.duration_s < self.to_s]

    def bumps_per_min(self) -> Share:
        bumps = sum(self.from_s <= at_s < self.to_s for at_s in self.result.bumps_at_s)
        return bumps, max(min(self.to_s, self.result.robot_s) - self.from_s, 0) / 60

    def docked_percent(self) -> Share:
        return 100 * sum(a.docked for a in self.attempts), len(self.attempts)

    def quick_percent(self) -> Share:
        quick = sum(a.docked and a.duration_s <= QUICK_S for a in self.attempts)
        return 100 * quick, len(self.attempts)

    def search_s(self) -> Share:
        return sum(a.duration_s for a in self.attempts), len(self.attempts)


@dataclass(frozen=True)
class Curve:
    name: str
    label: str
    of: Callable[[Stretch], Share]


@dataclass(frozen=True)
class Measure:
    name: str
    label: str
    of: Callable[[Outcome], Share]

    @property
    def form(self) -> str:
        return ".0f" if self.name.endswith("percent") else ".1f"


BUMPS = Curve("bumps_per_min", "Bumps a minute", Stretch.bumps_per_min)
DOCKED = Curve("docked_percent", "Docked, %", Stretch.docked_percent)
QUICK = Curve("docked_in_15s_percent", f"Docked in {QUICK_S} s, %", Stretch.quick_percent)
SEARCH = Curve("search_s", "Mean search, s", Stretch.search_s)
CURVES = {"avoid": [BUMPS], "dock": [QUICK, SEARCH, BUMPS], "forage": [SEARCH, BUMPS]}


def measures(task: str, trials: bool) -> list[Measure]:
    found = [
        Measure("bumps", "Bumps", lambda o: (len(o.life.bumps_at_s), 1)),
        Measure("contact_s", "Contact, s", lambda o: (o.life.contact_s, 1)),
    ]
    if task == "avoid":
        return [
            *found,
            Measure("bumps_per_min_last_2min", "Bumps a minute, last 2 min", _recent_bumps),
            Measure("cells_last_2min", "Cells, last 2 min", _cells),
            Measure("distance_m", "Distance, m", lambda o: (o.life.distance_m, 1)),
        ]
    found += [_in_life(curve) for curve in (DOCKED, QUICK, SEARCH)]
    if task == "forage":
        found += [Measure("flat_batteries", "Flat batteries", lambda o: (o.life.flat_batteries, 1))]
    if trials:
        found += [_in_trials(curve) for curve in (DOCKED, QUICK, SEARCH)]
    return found


def _recent_bumps(outcome: Outcome) -> Share:
    return Stretch(outcome.life, max(outcome.life.robot_s - RECENT_S, 0)).bumps_per_min()


def _cells(outcome: Outcome) -> Share:
    return outcome.life.cells_last_2min or 0, 1


def _in_life(curve: Curve) -> Measure:
    return Measure(curve.name, curve.label, lambda outcome: curve.of(Stretch(outcome.life)))


def _in_trials(curve: Curve) -> Measure:
    return Measure(
        f"trials_{curve.name}",
        f"Trials: {curve.label.lower()}",
        lambda outcome: curve.of(Stretch(outcome.trials)) if outcome.trials else (0, 0),
    )
