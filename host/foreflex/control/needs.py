"""Whether a robot, and its arena, have what a task needs."""

from collections.abc import Collection, Mapping

from foreflex.records.setup import Setup
from foreflex.records.tasks import Task
from foreflex.records.telemetry import TRUTH
from foreflex_base.errors import ForeflexError
from foreflex_sim.arenas.arena import SOURCES
from foreflex_sim.body import Body
from foreflex_sim.modelling.kinds import kinds_giving


def check_senses(task: Task, senses: Collection[str], tasks: Mapping[str, Task]) -> None:
    if not (lacking := [sense for sense in task.needs if sense not in senses]):
        return
    parts = [
        f"a [[part]] of kind {' or '.join(kinds)}"
        if (kinds := kinds_giving(sense))
        else f"a part of your own that gives {sense} (see docs/add-a-part.md)"
        for sense in lacking
    ]
    able = [name for name, each in tasks.items() if each.scores and {*each.needs} <= {*senses}]
    raise ForeflexError(
        f"{task.name} needs the sense{'s' * (len(lacking) > 1)} {' and '.join(lacking)}, which "
        f"this robot lacks; add to its profile {' and '.join(parts)}, or run a task that it can "
        f"do: {', '.join(able) or 'there is none yet'}"
    )


def check_names(setup: Setup) -> None:
    """A reading must not hide one of the run's other signals."""
    others = {signal.name for signal in (*setup.signals, *TRUTH) if not signal.sense}
    for signal in setup.readings():
        if signal.name in others:
            raise ForeflexError(
                f"the name {signal.name} is taken; give that part's reading another"
            )


def check_arena(task: Task, body: Body) -> None:
    for part in body.profile.part:
        needed = any(reading.sense in task.needs for reading in part.readings())
        if needed and part.seeks and not body.arena.has(part.seeks):
            raise ForeflexError(f"arena: {task.name} needs {SOURCES[part.seeks]}")
