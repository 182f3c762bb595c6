"""Which settings a run reads, found by building it."""

from collections.abc import Mapping
from typing import Any

import msgspec

from foreflex_base.settings import Parameter, to_robot
from foreflex_build.rule_files import rule_files, rule_name
from foreflex_fw.core import catalog
from foreflex_fw.core.brain import Brain
from foreflex_fw.core.context import Context
from foreflex_fw.own.rule_file import RuleFile


def parameters_read(task: str, rule: str, settings: Mapping[str, object]) -> set[str]:
    """The names that the firmware looks up as it builds this run."""
    names = set()

    class Watched(dict[str, Any]):
        def get(self, name: str, default: Any = None, /) -> Any:
            names.add(name)
            return super().get(name, default)

    tasks, params = catalog.Catalog(), catalog.parameters()
    for record in rule_files(rule).values():
        RuleFile(msgspec.json.decode(record)).add_to(tasks, params)
    parameters = {name: Parameter.from_row(p.row(p.default)) for name, p in params.items()}
    Brain(1, task, rule_name(rule), Context(Watched(to_robot(settings, parameters)), 0), tasks)
    return names


def unread(task: str, rule: str, settings: Mapping[str, object]) -> set[str]:
    """The names in `settings` that can make no difference to this run."""
    outside_the_brain = "safety.", "button."
    names = {name for name in settings if not name.startswith(outside_the_brain)}
    return names and names - parameters_read(task, rule, settings)
