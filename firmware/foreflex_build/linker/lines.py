"""Where each line of the linked code came from, as the table that `tracebacks.py` reads."""

import ast
from collections.abc import Iterator
from itertools import groupby

from foreflex_build.linker.names import walk


def mark_origin(body: list[ast.stmt], source: str) -> None:
    for statement in _statements(ast.Module(body, [])):
        if hasattr(statement, "lineno"):  # the linker's own have none
            vars(statement)["origin"] = source, statement.lineno


def line_table(path: str, body: list[ast.stmt], text: bytes) -> str:
    """The rows for the module `path`, whose `body` was written out as `text`."""
    pairs = zip(_statements(ast.parse(text)), _statements(ast.Module(body, [])), strict=True)
    origins = {written.lineno: vars(read).get("origin") for written, read in pairs}
    lines = []
    origin = path, 0
    for number in range(1, text.count(b"\n") + 2):
        origin = origins.get(number) or origin
        lines.append((number, *origin))
    rows = ""
    for source, group in groupby(lines, lambda line: line[1]):
        numbers, _, originals = zip(*group, strict=True)
        rows += f"{path} {numbers[0]} {source} {' '.join(map(str, originals))}\n"
    return rows


def _statements(tree: ast.AST) -> Iterator[ast.stmt | ast.ExceptHandler]:
    return (node for node in walk(tree) if isinstance(node, ast.stmt | ast.ExceptHandler))
