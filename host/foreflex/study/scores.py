"""What `tune` makes small. A run that ended early costs more than any other."""

from collections.abc import Callable
from dataclasses import dataclass

from foreflex.records.result import Result
from foreflex.records.tasks import Task
from foreflex.study.jobs import Job, Outcome
from foreflex.study.measures import Share, Stretch, measure_named
from foreflex_base.errors import ForeflexError
from foreflex_sim.scoring import CELL_M

FAILED_S = 600
FAILED = 2**30  # beyond any signal


@dataclass(frozen=True)
class Cost:
    meaning: str
    of: Callable[[Job, Outcome], float]
    wants_trials: bool = False  # if the task has them


def _bumps_per_min(result: Result) -> float:
    return len(result.bumps_at_s) / (result.robot_s / 60)


def _unseen_floor(job: Job, outcome: Outcome) -> float:
    """Circling on the spot avoids every bump, so the floor that was seen counts too."""
    result = outcome.result
    if result.ended != "finished":
        return 1
    floor_cells = job.arena.size_m[0] * job.arena.size_m[1] / CELL_M**2
    return 1 - min((result.cells_last_2min or 0) / floor_cells, 1) / (1 + _bumps_per_min(result))


def _search_and_bumps(job: Job, outcome: Outcome) -> float:
    seconds, searches = Stretch(outcome.trials or outcome.result).search_s()
    if outcome.result.ended != "finished" or not searches:
        return FAILED_S
    return seconds / searches + _bumps_per_min(outcome.result)


def _late_and_safe(figure: Callable[[Stretch], Share]) -> Callable[[Job, Outcome], float]:
    def of(job: Job, outcome: Outcome) -> float:
        result = outcome.result
        amount, laps = figure(Stretch(result, result.robot_s / 2))
        if result.ended != "finished" or not laps:
            return FAILED_S
        return amount / laps * (1 + sum(lap.lost for lap in result.laps or ()) / 10)

    return of


# These come from the simulator's truth, and not from the reward.
COSTS = {
    "unseen_floor": Cost(
        "1 - share of the floor seen in the last 2 min / (1 + bumps a minute)", _unseen_floor
    ),
    "search_and_bumps": Cost(
        "mean search in s, over the trials if there are any, + bumps a minute while learning",
        _search_and_bumps,
        wants_trials=True,
    ),
    "line_error": Cost(
        "mm RMS from the line in the second half, + 10% for each lap with a lost line",
        _late_and_safe(Stretch.line_error_mm),
    ),
    "lap_time": Cost(
        "mean lap in s in the second half, + 10% for each lap with a lost line",
        _late_and_safe(Stretch.lap_s),
    ),
}


def cost_of(task: Task) -> Cost:
    """One of COSTS, or a score, or with "-" before it the negative of a score."""
    if not task.cost:
        raise ForeflexError(f"{task.name} has no score to tune for; name a signal in its scores")
    if task.cost in COSTS:
        return COSTS[task.cost]
    measure = measure_named(task.cost.removeprefix("-"))
    sign = 1 if measure.name == task.cost else -1

    def of(job: Job, outcome: Outcome) -> float:
        amount, total = measure.of(outcome)
        return sign * amount / total if total and outcome.result.ended == "finished" else FAILED

    return Cost("minus " * (sign < 0) + measure.label.lower(), of)
