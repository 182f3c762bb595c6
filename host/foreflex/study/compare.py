"""`compare`: rules x arenas x swept settings, each on the same seeds."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import product
from pathlib import Path

from foreflex.control.settings_read import unread
from foreflex.logs.writer import FOLDER
from foreflex.study.ablation import Changes, ablations
from foreflex.study.comparison import Comparison, Condition
from foreflex.study.design import Design, Names, rehearse, seed_range
from foreflex.study.folder import Folder
from foreflex.study.jobs import check_size, clean, digest, distinct
from foreflex.study.measures import curve_named, measures
from foreflex.study.pool import Pool, workers
from foreflex.study.publishing import publish
from foreflex_base.errors import ForeflexError
from foreflex_base.progress import progress_bar
from foreflex_base.settings import Value
from foreflex_sim.profile import Profile

MAX_CONDITIONS = 500


def compare(
    task: str | Path,
    rules: Names | None = None,
    *,
    arenas: Names | None = None,
    sweep: Mapping[str, Iterable[object]] | None = None,
    ablate: bool = False,
    seeds: int = 20,
    first_seed: int = 1,
    minutes: float | None = None,
    trials: int = 0,
    robot: str | Path | Profile | None = None,
    settings: Mapping[str, object] | None = None,
    config: str | Path | None = None,
    out: str | Path | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    progress: bool = False,
) -> Comparison:
    """Run every combination from zero weights, and write tables and figures into the folder `out`.

    By default all the task's rules take part, baselines first. `sweep` gives the values of each
    swept setting. With `trials`, each run ends with `evaluate`. Runs in `out` are reused.
    With `ablate`, one rule, or else the task's default, stands beside its controls.
    """
    design = Design(task, rules, robot, arenas, config, settings)
    minutes = float(design.task.minutes if minutes is None else minutes)
    numbers = seed_range(first_seed, seeds)
    contenders: list[tuple[str, Changes]] = [(rule, ()) for rule in design.rules]
    if ablate:
        if rules and len(design.rules) > 1:
            raise ForeflexError("--ablate chooses the other rules itself; give one --rule")
        contenders = ablations(design, design.rules[0] if rules else design.task.default_rule)
    conditions = _conditions(design, contenders, sweep or {})
    check_size(len(conditions) * seeds)
    rehearse(
        design.job(c.rule, c.arena, first_seed, minutes, c.changes, trials) for c in conditions
    )
    conditions = _as_read(design, conditions)
    work = [
        design.job(c.rule, c.arena, seed, minutes, c.changes, trials)
        for c, seed in product(conditions, numbers)
    ]
    name = f"compare-{Path(design.task.name).stem}-{digest([job.key for job in work])[:8]}"
    with (
        workers(jobs, cluster) as spread,
        progress_bar(f"compare {design.task.name}", len(work), "runs", progress) as show,
    ):
        folder = Folder(Path(out) if out else FOLDER / name)
        pool = Pool(folder, spread, minutes * len(work), show)
        outcomes = pool.outcomes(work)
    comparison = Comparison(
        design.task.name,
        minutes,
        numbers,
        {c: outcomes[n * seeds : (n + 1) * seeds] for n, c in enumerate(conditions)},
        measures(design.task, trials > 0, minutes),
        folder.path,
        pool.ran,
        list(map(curve_named, design.task.curves)),
        design.task.bin_s,
    )
    return replace(comparison, html=publish(comparison, design, folder))


def _conditions(
    design: Design, contenders: list[tuple[str, Changes]], sweep: Mapping[str, Iterable[object]]
) -> list[Condition]:
    axes: list[list[tuple[str, Value]]] = [
        distinct(
            f"value of {name}",
            (clean({name: value}, design.parameters).popitem() for value in values),
        )
        for name, values in sweep.items()
    ]
    count = len(contenders) * len(design.arenas) * math.prod(map(len, axes))
    if count > MAX_CONDITIONS:
        raise ForeflexError(f"that makes {count} conditions; ask for at most {MAX_CONDITIONS}")
    return [
        Condition(rule, arena, swept, ablated)
        for arena, (rule, ablated), swept in product(design.arenas, contenders, product(*axes))
    ]


def _as_read(design: Design, conditions: list[Condition]) -> list[Condition]:
    """Each without the swept settings that its rule does not read, and then only once."""
    if not conditions[0].swept:
        return conditions
    kept, idle = [], {name for name, _ in conditions[0].swept}
    for condition in conditions:
        given = design.job(condition.rule, condition.arena, 1, 1, condition.changes, 0).settings
        read = given.keys() - unread(design.task_given, condition.rule, given)
        swept = tuple((name, value if name in read else None) for name, value in condition.swept)
        kept.append(replace(condition, swept=swept))
        idle -= read
    if idle:  # such a sweep would pass for a finding that the setting does not matter
        raise ForeflexError(
            f"none of these rules uses {min(idle)} in {design.task_given}; check --rule"
        )
    return list(dict.fromkeys(kept))
