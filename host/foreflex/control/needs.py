"""Whether a robot, and its arena, have what a task needs."""

from collections.abc import Collection, Mapping

from foreflex.records.tasks import Task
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


def check_arena(task: Task, body: Body) -> None:
    for part in body.profile.part:
        needed = any(reading.sense in task.needs for reading in part.readings())
        if needed and part.seeks in SOURCES and not getattr(body.arena, part.seeks):
            raise ForeflexError(f"arena: {task.name} needs {SOURCES[part.seeks]}")
