"""The tasks and rules that this firmware has: one for each file in `tasks/` and `rules/`.

Each is a row of plain data, which names its classes by text. So a host can read the rows, and the
chip holds in memory only what a run uses. Linked, it reads them from a file on flash.
"""

import json
import os
import sys

from foreflex_fw.core.declarations import Param, ParamRow, Refusal, Settings
from foreflex_fw.core.wiring import WIRING
from foreflex_fw.portable import LINKED, TYPE_CHECKING, Any

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    Row = dict[str, Any]

PACKAGE = "foreflex_fw."
CATALOG_FILE = "catalog.txt"


class Catalog:
    def __init__(self) -> None:
        self.added: list[Row] = []  # by users' files, with their `classes`
        self.classes: dict[str, Any] = {}

    def rows(self) -> "Iterator[Row]":
        if LINKED:
            with open(_folder() + CATALOG_FILE) as file:
                for line in file:
                    yield json.loads(line)
        else:
            yield from built_in_rows()
        yield from self.added

    def add(self, row: "Row", classes: "dict[str, Any]") -> None:
        self.added.append(row)
        self.classes.update(classes)

    def look_up(self, task: str, rule: str, settings: Settings) -> "tuple[Row, list[Any]]":
        """The task's row, and the classes of the task, its loop, the rule and the loop underneath.

        Unless `settings` name a wiring, the one that the rule was written for is put in them.
        """
        task_row = rule_row = None
        for row in self.rows():
            task_row = row if row.get("task") == task else task_row
            rule_row = row if row.get("rule") == rule else rule_row
        loop = task_row and task_row["controllers"].get(rule)
        if task_row and rule_row and not loop:
            loop = task_row["loops"].get(rule_row["family"])
        if not (task_row and loop):
            raise Refusal("this firmware has no task %s with rule %s; flash it" % (task, rule))
        if rule_row and rule_row["wiring"]:
            settings.values.setdefault(WIRING.name, rule_row["wiring"])
        loop, underneath = (
            wired(loop, settings),
            wired(task_row["loops"].get("underneath"), settings),
        )
        names = task_row["class"], loop, rule_row and rule_row["class"], underneath
        kinds = [name and (self.classes.get(name) or class_named(name)) for name in names]
        return task_row, kinds


def wired(loop: Any, settings: Settings) -> Any:
    """The name of a declared loop's class, in the wiring that is set if there is a choice."""
    return loop[settings[WIRING]] if isinstance(loop, dict) else loop


def rules_of(task_row: "Row", rows: "Iterable[Row]") -> "dict[str, str]":
    """The role of each rule that goes with this task, by its name."""
    roles = {r["rule"]: r["role"] for r in rows if r.get("family") in task_row["loops"]}
    return roles | dict.fromkeys(task_row["controllers"], "baseline")


def built_in_rows() -> "Iterator[Row]":
    for name in _modules_in("tasks"):
        declaration = _module("tasks." + name).TASK
        yield {"task": name.replace("_", "-"), "class": class_name("tasks", name)} | declaration
    for name in _modules_in("rules"):
        kind = class_named(class_name("rules", name))
        yield {
            "rule": name.replace("_", "-"),
            "class": class_name("rules", name),
            "family": kind.family,
            "role": kind.role,
            "wiring": getattr(kind, "wiring", None),
        }


def class_names(row: "Row") -> "list[str]":
    """Each class that a row names."""
    named = [row["class"]] + list(row.get("controllers", {}).values())
    for loop in row.get("loops", {}).values():
        named += loop.values() if isinstance(loop, dict) else [loop]
    return named


def parameters() -> "dict[str, ParamRow]":
    """Every parameter, by name. This imports the whole firmware."""
    _module("robot")
    for name in _modules_in("behaviours"):  # some are imported only by the robots that need them
        _module("behaviours." + name)
    for row in built_in_rows():
        for name in class_names(row):
            class_named(name)
    # Users' files bring parameters that a robot without them does not have.
    names = [n for n in sys.modules if n.startswith(PACKAGE) and not n.startswith(PACKAGE + "own")]
    found = [value for name in sorted(names) for value in sys.modules[name].__dict__.values()]
    return {value.name: value for value in found if isinstance(value, Param)}


def _folder() -> str:
    return __file__[: max(__file__.rfind("/"), __file__.rfind("\\")) + 1]


def _modules_in(package: str) -> "list[str]":
    files = sorted(os.listdir(_folder() + "../" + package))
    return [name[:-3] for name in files if name.endswith(".py") and name[0] not in "._"]


def class_name(package: str, module: str) -> str:
    camel = "".join(word[0].upper() + word[1:] for word in module.split("_"))
    return "%s.%s.%s" % (package, module, camel)


def _module(name: str) -> Any:
    __import__(PACKAGE + name)
    return sys.modules[PACKAGE + name]


def class_named(name: str) -> Any:
    module, member = name.rsplit(".", 1)
    if LINKED and member in globals():
        return globals()[member]
    return getattr(_module(module), member)
