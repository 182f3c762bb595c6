"""What is measured of a run. Each figure is an amount over a total, so that seeds pool."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from foreflex.records.result import Result
from foreflex.records.tasks import Task
from foreflex.study.jobs import Outcome
from foreflex_sim.laps import Lap
from foreflex_sim.scoring import RECENT_S, Attempt

Share = tuple[float, float]
QUICK_S = 15
RECENTLY = ", last 2 min"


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

    @property
    def laps(self) -> list[Lap]:
        """The whole ones, likewise."""
        every = [lap for lap in self.result.laps or () if lap.whole]
        return [lap for lap in every if self.from_s <= lap.start_s + lap.duration_s < self.to_s]

    def lap_s(self) -> Share:
        return sum(lap.duration_s for lap in self.laps), len(self.laps)

    def reflex_events(self) -> Share:
        return sum(lap.reflex_events for lap in self.laps), len(self.laps)

    def line_error_mm(self) -> Share:
        return sum(1000 * lap.rms_error_m for lap in self.laps), len(self.laps)

    def bumps_per_min(self) -> Share:
        bumps = sum(self.from_s <= at_s < self.to_s for at_s in self.result.bumps_at_s)
        return bumps, max(min(self.to_s, self.result.robot_s) - self.from_s, 0) / 60

    def docked_percent(self) -> Share:
        return 100 * sum(a.docked for a in self.attempts), len(self.attempts)

    def quick_percent(self) -> Share:
        quick = sum(a.docked and a.duration_s <= QUICK_S for a in self.attempts)
        return 100 * quick, len(self.attempts)

    def mean(self, signal: str) -> Share:
        return self.result.means[signal].share(self.from_s, self.to_s)

    def search_s(self) -> Share:
        return sum(a.duration_s for a in self.attempts), len(self.attempts)


@dataclass(frozen=True)
class Curve:
    name: str
    label: str
    of: Callable[[Stretch], Share]
    form: str = ".1f"


@dataclass(frozen=True)
class Measure:
    name: str
    label: str
    of: Callable[[Outcome], Share]
    form: str = ".1f"


def _recent_bumps(outcome: Outcome) -> Share:
    return Stretch(outcome.result, max(outcome.result.robot_s - RECENT_S, 0)).bumps_per_min()


def _of_last_lap(figure: Callable[[Lap], float]) -> Callable[[Outcome], Share]:
    return lambda o: (figure(laps[-1]), 1) if (laps := Stretch(o.result).laps) else (0, 0)


# A task's declaration names these. Any other name is that of a signal, whose mean is taken.
CURVES = {
    curve.name: curve
    for curve in (
        Curve("bumps_per_min", "Bumps a minute", Stretch.bumps_per_min),
        Curve("docked_percent", "Docked, %", Stretch.docked_percent, ".0f"),
        Curve("docked_in_15s_percent", f"Docked in {QUICK_S} s, %", Stretch.quick_percent, ".0f"),
        Curve("search_s", "Mean search, s", Stretch.search_s),
        Curve("lap_s", "Mean lap, s", Stretch.lap_s, ".2f"),
        Curve("reflex_events_per_lap", "Reflex events a lap", Stretch.reflex_events),
        Curve("line_error_mm", "Error, mm RMS", Stretch.line_error_mm),
    )
}
OF_WHOLE_RUNS = {
    measure.name: measure
    for measure in (
        Measure("bumps", "Bumps", lambda o: (len(o.result.bumps_at_s), 1)),
        Measure("contact_s", "Contact, s", lambda o: (o.result.contact_s, 1)),
        Measure("bumps_per_min_last_2min", "Bumps a minute" + RECENTLY, _recent_bumps),
        Measure(
            "cells_last_2min", "Cells" + RECENTLY, lambda o: (o.result.cells_last_2min or 0, 1)
        ),
        Measure("distance_m", "Distance, m", lambda o: (o.result.distance_m, 1)),
        Measure("laps", "Laps", lambda o: (len(Stretch(o.result).laps), 1)),
        Measure("lost_laps", "Lost laps", lambda o: (sum(x.lost for x in o.result.laps or ()), 1)),
        Measure("last_lap_s", "Last lap, s", _of_last_lap(lambda lap: lap.duration_s), ".2f"),
        Measure(
            "last_lap_error_mm", "Last lap, mm RMS", _of_last_lap(lambda x: 1e3 * x.rms_error_m)
        ),
        Measure("flat_batteries", "Flat batteries", lambda o: (o.result.flat_batteries, 1)),
    )
}


def curve_named(name: str) -> Curve:
    return CURVES.get(name) or Curve(name, f"Mean {name}", lambda part: part.mean(name), ".3g")


def measure_named(name: str) -> Measure:
    return OF_WHOLE_RUNS.get(name) or _in_run(curve_named(name))


def measures(task: Task, trials: bool, minutes: float) -> list[Measure]:
    """The task's scores and then, with `trials`, those of them that a trial has too."""
    in_trials = [name for name in task.scores if trials and name not in OF_WHOLE_RUNS]
    in_run = list(map(measure_named, task.scores))
    if 60 * minutes <= RECENT_S:
        in_run = [replace(each, label=each.label.removesuffix(RECENTLY)) for each in in_run]
    return [*in_run, *(_in_trials(curve_named(n)) for n in in_trials)]


def _in_run(curve: Curve) -> Measure:
    return Measure(
        curve.name, curve.label, lambda outcome: curve.of(Stretch(outcome.result)), curve.form
    )


def _in_trials(curve: Curve) -> Measure:
    return Measure(
        f"trials_{curve.name}",
        f"Trials: {curve.label.lower()}",
        lambda outcome: curve.of(Stretch(outcome.trials)) if outcome.trials else (0, 0),
        curve.form,
    )
