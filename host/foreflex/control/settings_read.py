"""Which settings a run reads, found by building it."""

from collections.abc import Mapping
from typing import Any

from foreflex.control.simulation import usual_place
from foreflex_base.settings import Parameter, to_robot
from foreflex_build.user_files import catalog_with, short_name
from foreflex_fw.core import catalog
from foreflex_fw.core.brain import Brain
from foreflex_fw.core.context import Context
from foreflex_fw.core.layout import Layout
from foreflex_sim.image import about
from foreflex_sim.profile import load_profile


def parameters_read(
    task: str, rule: str, settings: Mapping[str, object], layout: Layout | None = None
) -> set[str]:
    """The names that the firmware looks up as it builds this run.

    With no `layout` of readings, it is built for the task's usual robot.
    """
    names = set()

    class Watched(dict[str, Any]):
        def get(self, name: str, default: Any = None, /) -> Any:
            names.add(name)
            return super().get(name, default)

    tasks, added = catalog_with(rule, task)
    params = catalog.parameters() | added
    parameters = {name: Parameter.from_row(p.row(p.default)) for name, p in params.items()}
    context = Context(Watched(to_robot(settings, parameters)), 0)
    Brain(1, short_name(task), short_name(rule), context, tasks, layout or _layout(task))
    return names


def _layout(task: str) -> Layout:
    text = about(load_profile(usual_place(task)[1]))["readings"]
    return Layout(lambda: iter(text.splitlines()))


def unread(task: str, rule: str, settings: Mapping[str, object]) -> set[str]:
    """The names in `settings` that can make no difference to this run."""
    outside_the_brain = "safety.", "button.", "motor.supply_v"
    names = {name for name in settings if not name.startswith(outside_the_brain)}
    return names and names - parameters_read(task, rule, settings)
