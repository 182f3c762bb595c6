"""What a laboratory's page may choose from. A file is on the menu only if the command named it."""

from pathlib import Path

import msgspec
from msgspec.structs import replace

from foreflex.control.robot import MAX_SEED
from foreflex.control.simulation import usual_place
from foreflex.records.tasks import Task, built_in_tasks, declared, tasks_in
from foreflex_base.errors import ForeflexError, unknown
from foreflex_base.files import shipped_in
from foreflex_build.user_files import catalog_with, is_user_file, short_name
from foreflex_sim.arenas.layouts import ARENAS, DRAWN
from foreflex_sim.profile import PROFILES

NOBODY = "none"


class Choice(msgspec.Struct, frozen=True):
    """Each is a built-in name or the path of a file. `beside` is the second robot's rule."""

    task: str
    rule: str
    beside: str
    robot: str
    arena: str
    seed: int


class Menu:
    def __init__(
        self,
        task: str | Path | None,
        rule: str | Path | None,
        beside: str | Path | None,
        robot: str | Path | None,
        arena: str | Path | None,
        seed: int,
    ) -> None:
        self.tasks = [name for name, each in built_in_tasks().items() if each.scores]
        self.robots = shipped_in(PROFILES)
        self.arenas = sorted([*DRAWN, *shipped_in(ARENAS)])
        self.rule_files = [str(file) for file in (rule, beside) if is_user_file(file)]
        task = _entered(task or self.tasks[0], self.tasks)
        usual_arena, usual_robot = usual_place(task)
        self.first = Choice(
            task=task,
            rule=_entered(rule or declared(task).default_rule, list(self.rules(task))),
            beside=_entered(beside or NOBODY, [NOBODY, *self.rules(task)]),
            robot=_entered(robot or usual_robot, self.robots),
            arena=_entered(arena or usual_arena, self.arenas),
            seed=seed,
        )

    def rules(self, task: str) -> dict[str, str]:
        """The role of each rule that can drive this task by itself."""
        roles = {name: role for name, role in declared(task).rules.items() if role != "agent"}
        own = [file for file in self.rule_files if short_name(file) in _with(file, task).rules]
        return dict(sorted(roles.items())) | dict.fromkeys(own, "learner")

    def options(self, choice: Choice) -> dict[str, list[str]]:
        rules = list(self.rules(choice.task))
        others = {"robot": self.robots, "arena": self.arenas}
        return {"task": self.tasks, "rule": rules, "beside": [NOBODY, *rules], **others}

    def changed(self, choice: Choice, wanted: dict[str, str]) -> Choice:
        """Another task brings its own rule, and its own robot and arena if it needs others."""
        for what, name in wanted.items():
            if what == "seed":
                if not (name.isdecimal() and len(name) < 20 and int(name) <= MAX_SEED):
                    raise ForeflexError(
                        f"a seed cannot be {name[:60]!r}; give a whole number from 0"
                    )
                choice = replace(choice, seed=int(name))
            elif name not in (offered := self.options(choice).get(what, [])):
                raise ForeflexError(unknown(what[:60], name, offered))
            elif what == "task":
                choice = self._for_task(choice, name)
            else:
                choice = replace(choice, **{what: name})
        return choice

    def _for_task(self, choice: Choice, task: str) -> Choice:
        if (place := usual_place(task)) != usual_place(choice.task):
            arena, robot = _entered(place[0], self.arenas), _entered(place[1], self.robots)
            choice = replace(choice, arena=arena, robot=robot)
        wanted, beside = declared(task), choice.beside
        if beside not in (NOBODY, *self.rules(task)):
            beside = wanted.reference or NOBODY
        return replace(choice, task=task, rule=wanted.default_rule, beside=beside)


def _with(rule: str, task: str) -> Task:
    return tasks_in(catalog_with(rule, task)[0].rows())[short_name(task)]


def _entered(given: str | Path, names: list[str]) -> str:
    """As it stands among `names`, to which it is added if it is new."""
    if not str(given).isprintable():
        raise ForeflexError(f"{str(given)!a} cannot be shown on a page; rename the file")
    if isinstance(given, str) and given.lower() in names:
        return given.lower()
    if str(given) not in names:
        names.append(str(given))
    return str(given)
