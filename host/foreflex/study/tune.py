"""`tune`: Optuna proposes settings, truth scores them, and fresh seeds check the winner."""

import math
import random
from collections.abc import Callable, Iterable, Mapping
from itertools import cycle
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from foreflex.logs.writer import FOLDER
from foreflex.study import stats
from foreflex.study.bodies import varied
from foreflex.study.design import Design, Names, rehearse, seed_range
from foreflex.study.folder import Folder
from foreflex.study.jobs import Job, check_size, digest
from foreflex.study.pool import Pool, workers
from foreflex.study.scores import cost_of
from foreflex.study.space import Axis, Span, axes
from foreflex.study.tuned import CONFIG, Tuned
from foreflex_base.arrays import Floats
from foreflex_base.errors import ForeflexError
from foreflex_base.extras import require
from foreflex_base.outputs import check_file, check_new
from foreflex_base.progress import progress_bar
from foreflex_base.settings import Value
from foreflex_sim.profile import Profile

# Candidates proposed before any is scored. Fixed, so the number of workers changes nothing.
BATCH = 5
OPENING = 10  # candidates round the defaults, before Optuna takes over
TRIALS = 15
Settings = dict[str, Value]


def tune(
    task: str | Path,
    rule: str | Path | None = None,
    *,
    params: Mapping[str, Span] | Iterable[str] | None = None,
    candidates: int = 50,
    seeds: int = 8,
    check_seeds: int = 20,
    first_seed: int = 1,
    minutes: float | None = None,
    arenas: Names | None = None,
    robot: str | Path | Profile | None = None,
    body_spread: float = 0.2,
    bodies: Callable[[int], Profile] | None = None,
    settings: Mapping[str, object] | None = None,
    config: str | Path | None = None,
    save: str | Path | None = None,
    out: str | Path | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    progress: bool = False,
) -> Tuned:
    """Search the learner's settings, or `params` (names, each with (low, high) or None).

    Every candidate runs on the same `seeds`, each with its own body and the next of `arenas`.
    `bodies` gives each seed's profile, if they are to differ by more than `body_spread`.
    The `--config` file goes to `save`, or into the folder `out`, whose runs are reused.
    """
    require("optuna", "tune")
    design = Design(task, rule, robot, arenas, config, settings)
    learner = design.rules[0] if rule else design.task.default_rule
    cost = cost_of(design.task)
    run_minutes = design.task.tune_minutes if minutes is None else minutes
    searched = seed_range(first_seed, seeds)
    fresh = seed_range(searched.stop, check_seeds)
    total = candidates * seeds + 2 * check_seeds
    check_size(total)
    if candidates < 2 or check_seeds < 2:
        raise ForeflexError("there is nothing to choose or check with; give 2 or more of each")
    if min(seeds, check_seeds) < len(design.arenas):
        raise ForeflexError(f"each arena needs a seed; give {len(design.arenas)} or more seeds")
    if not 0 <= body_spread <= 0.5:
        raise ForeflexError(f"bodies cannot spread by {body_spread:g}; give 0 to 0.5")
    if save:
        check_file(save)
        check_new(Path(save))

    def jobs_for(changes: Settings, numbers: range) -> list[Job]:
        trials = TRIALS if design.task.trial and cost.wants_trials else 0
        return [
            replace(
                design.job(learner, arena, seed, run_minutes, changes, trials),
                profile=varied(bodies(seed) if bodies else design.profile, seed, body_spread),
            )
            for seed, arena in zip(numbers, cycle(design.arenas))
        ]

    rehearse(jobs_for({}, searched[: len(design.arenas)]))
    space = axes(design, learner, params)
    spans = {name: (axis.low, axis.high) for name, axis in space.items()}
    key = digest([jobs_for({}, searched), spans, candidates, check_seeds])
    name = f"tune-{Path(design.task.name).stem}-{key[:8]}"
    with (
        workers(jobs, cluster) as spread,
        progress_bar(f"tune {design.task.name}", total, "runs", progress) as show,
    ):
        folder = Folder(Path(out) if out else FOLDER / name)
        pool = Pool(folder, spread, run_minutes * total, show)

        def costs(batch: list[Settings], numbers: range) -> Floats:
            """A row for each candidate, and a column for each seed."""
            work = [job for changes in batch for job in jobs_for(changes, numbers)]
            return np.reshape(list(map(cost.of, work, pool.outcomes(work))), (len(batch), -1))

        tried = _search(space, candidates, first_seed, lambda batch: costs(batch, searched))
        winner = min(tried, key=lambda candidate: candidate[1])[0]
        before, after = costs([{}, winner], fresh)
    tuned = Tuned(
        task=design.task.name,
        cost=cost.meaning,
        rule=learner,
        fixed=design.settings,
        start={name: axis.start for name, axis in space.items()},
        winner=winner,
        tried=tried,
        fresh=fresh,
        defaults_cost=stats.mean(before),
        winner_cost=stats.mean(after),
        difference=stats.mean(after - before),
        folder=folder.path,
        config=Path(save) if save else folder.path / CONFIG,
        ran=pool.ran,
    )
    return tuned.write(folder)


def _search(
    space: dict[str, Axis], count: int, seed: int, costs: Callable[[list[Settings]], Floats]
) -> list[tuple[Settings, float]]:
    """Each candidate's changes and mean cost. The first is the starting point."""
    optuna = require("optuna", "tune")
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    kinds = optuna.distributions
    distributions = {
        name: kinds.CategoricalDistribution(axis.choices)
        if axis.choices
        else kinds.FloatDistribution(0, 1)
        for name, axis in space.items()
    }
    study = optuna.create_study(
        sampler=optuna.samplers.TPESampler(n_startup_trials=OPENING, seed=seed % 2**32)
    )
    study.enqueue_trial({name: axis.home for name, axis in space.items()})
    # Among many settings a uniform guess nearly always breaks the learner, and teaches little.
    rng, reach = random.Random(seed), 0.5 / math.sqrt(len(space))
    for _ in range(OPENING - 1):
        study.enqueue_trial({name: axis.nearby(rng, reach) for name, axis in space.items()})
    tried: list[tuple[Settings, float]] = []
    while len(tried) < count:
        asked = [study.ask(distributions) for _ in range(min(BATCH, count - len(tried)))]
        batch = [
            {
                name: value
                for name, axis in space.items()
                if (value := axis.value(trial.params[name])) != axis.start
            }
            for trial in asked
        ]
        for trial, changes, mean in zip(asked, batch, costs(batch).mean(axis=1), strict=True):
            study.tell(trial, mean)
            tried.append((changes, float(mean)))
    return tried
