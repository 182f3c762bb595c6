"""A task as a robot declares it. `foreflex_fw.core.task.declare` says what each field means."""

from collections.abc import Iterable
from functools import cache
from typing import Any

import msgspec

from foreflex_fw.core.catalog import built_in_rows, rules_of


class Trial(msgspec.Struct, frozen=True):
    settings: dict[str, float | str | bool]
    limit: str


class Task(msgspec.Struct, frozen=True):
    name: str
    rules: dict[str, str]  # the role of each: "learner", "baseline", or "agent" on the host
    summary: str
    default_rule: str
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
