"""A task as a robot declares it. `foreflex_fw.core.task.declare` says what each field means."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from foreflex_base.errors import ForeflexError, unknown
from foreflex_build.user_files import catalog_with, is_user_file, short_name
from foreflex_fw.core.catalog import built_in_rows, rules_of


class Trial(msgspec.Struct, frozen=True):
    settings: dict[str, float | str | bool]
    limit: str
    grace_s: float = 0
    from_dock_m: float = 0


class Task(msgspec.Struct, frozen=True):
    name: str
    rules: dict[str, str]  # the role of each: "learner", "baseline", or "agent" on the host
    summary: str
    default_rule: str
    reference: str
    loops: dict[str, Any]
    needs: tuple[str, ...]
    scores: tuple[str, ...]
    curves: tuple[str, ...]
    cost: str
    minutes: float
    tune_minutes: float
    bin_s: float
    conditions: tuple[str, ...]
    trial: Trial | None
    episode_steps: int | None
    robot: str | None
    arena: str | None
    tunes: tuple[str, ...] = ()


def tasks_in(catalog: Iterable[dict[str, Any]]) -> dict[str, Task]:
    rows = list(catalog)
    return {
        row["task"]: msgspec.convert(
            row | {"name": row["task"], "rules": rules_of(row, rows)}, Task
        )
        for row in rows
        if "task" in row
    }


@cache
def built_in_tasks() -> dict[str, Task]:
    """Those of the firmware that ships in this package."""
    return tasks_in(built_in_rows())


def task_named(task: str | Path, tasks: dict[str, Task]) -> Task:
    if short_name(task) in tasks:
        return tasks[short_name(task)]
    if Path(f"{task}.py").is_file():
        raise ForeflexError(f"no built-in task is named {task}; give {task}.py")
    raise ForeflexError(unknown("task", str(task), tasks))


def declared(task: str | Path) -> Task:
    """A built-in task, or the one in a file. The files that it names are found beside it."""
    if not is_user_file(task):
        return task_named(task, built_in_tasks())
    own = tasks_in(catalog_with(task=task)[0].rows())[short_name(task)]
    robot, arena = (
        str(Path(task).parent / name) if name and Path(name).suffix else name
        for name in (own.robot, own.arena)
    )
    return msgspec.structs.replace(own, robot=robot, arena=arena)


def with_trials() -> list[str]:
    """The built-in tasks that can be evaluated."""
    return [task.name for task in built_in_tasks().values() if task.trial]
