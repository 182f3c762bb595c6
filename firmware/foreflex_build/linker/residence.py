"""Which modules stay in the chip's memory, and which are loaded only when a run needs them."""

import ast
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from foreflex_build.linker.modules import PACKAGE, source_path
from foreflex_build.linker.names import walk
from foreflex_fw.core.catalog import wired
from foreflex_fw.core.declarations import Settings


def shared_by_tasks(rows: list[dict[str, Any]]) -> list[str]:
    """The modules that more than one task needs, when each runs with its default rule.

    A task that names a robot of its own does not count, as most robots cannot run it.
    """
    rules = {row["rule"]: row for row in rows if "rule" in row}
    uses: Counter[str] = Counter()
    for row in rows:
        if (rule := rules.get(row.get("default_rule"))) and not row["robot"]:
            loops = [row["loops"].get(key) for key in (rule["family"], "underneath")]
            classes = row["class"], rule["class"], *(wired(x, Settings({})) for x in loops if x)
            uses.update(sorted(imported_by(name.rpartition(".")[0] for name in classes)))
    return [name for name, count in uses.items() if count > 1]


def imported_late(modules: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each module and name that the code reached from `modules` imports inside a function."""
    for name in sorted(imported_by(modules)):
        for function in walk(_parsed(name)):
            if isinstance(function, ast.FunctionDef):
                yield from _ours(walk(function))


def imported_by(names: Iterable[str]) -> set[str]:
    """These modules, and all that importing them loads."""
    found, waiting = set(), set(names)
    while waiting:
        found.add(name := waiting.pop())
        waiting |= {source for source, _ in _ours(_parsed(name).body)} - found
    return found


def _ours(nodes: Iterable[ast.AST]) -> Iterator[tuple[str, str]]:
    for node in nodes:
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith(PACKAGE + "."):
            source = str(node.module).removeprefix(PACKAGE + ".")
            yield from ((source, alias.name) for alias in node.names)


@cache
def _parsed(name: str) -> ast.Module:
    return ast.parse(source_path(name).read_bytes())
