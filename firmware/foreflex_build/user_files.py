"""A user's rule file and task file, made into the records that a robot loads at boot."""

import ast
import hashlib
import json
from pathlib import Path
from typing import Any, TypeGuard

from foreflex_base.errors import ForeflexError
from foreflex_base.files import read_text
from foreflex_fw.core.catalog import Catalog
from foreflex_fw.core.declarations import ParamRow, Refusal
from foreflex_fw.own.loading import FORMAT
from foreflex_fw.robot import load_user_file

# What the chip has too, and which neither waits nor differs from run to run.
IMPORTS = ("array", "collections", "math", "foreflex_fw.own")
# The methods whose results are checked, so that a bad one is told with the line that returned it.
CHECKED = {"rule": ("step",), "task": ("observe", "reward", "reflex", "act")}
MAX_CODE_CHARACTERS = 20_000  # the chip compiles it in its own heap


def is_user_file(given: object) -> TypeGuard[str | Path]:
    return isinstance(given, str | Path) and Path(given).suffix.lower() == ".py"


def short_name(given: str | Path) -> str:
    """What a robot calls a rule or a task, built in or in a file."""
    return Path(given).name.lower() if is_user_file(given) else str(given).lower()


def file_hash(path: str | Path) -> str:
    """Tells one version of a file from another, without running it."""
    return hashlib.sha256(read_text(Path(path)).encode()).hexdigest()[:16]


def user_files(rule: str | Path | None = None, task: str | Path | None = None) -> dict[str, bytes]:
    """What a rule and a task add to a robot's flash: nothing, unless they are files.

    Their top levels are run here, so that most faults show before a robot is touched.
    """
    records = _records(rule, task)
    _taken_in(records)
    return {
        f"{noun}.json": json.dumps(record, ensure_ascii=False).encode()
        for noun, record in records.items()
    }


def catalog_with(
    rule: str | Path | None = None, task: str | Path | None = None
) -> tuple[Catalog, dict[str, ParamRow]]:
    """The catalog of a robot that has these too, and the parameters that they add."""
    return _taken_in(_records(rule, task))


def _records(rule: str | Path | None, task: str | Path | None) -> dict[str, dict[str, Any]]:
    records = {}
    for noun, given in ("rule", rule), ("task", task):
        if is_user_file(given):
            code, lines = _guarded(path := Path(given), noun)
            records[noun] = {
                "format": FORMAT,
                "name": short_name(path),
                "file": path.name,
                "hash": file_hash(path),
                "code": code,
                "lines": lines,
            }
    return records


def _taken_in(records: dict[str, dict[str, Any]]) -> tuple[Catalog, dict[str, ParamRow]]:
    catalog = Catalog()
    params: dict[str, ParamRow] = {}
    try:
        for noun, record in records.items():
            load_user_file(noun, record).add_to(catalog, params)
    except Refusal as refusal:
        raise ForeflexError(str(refusal)) from None
    return catalog, params


def put_files(files: dict[str, bytes], folder: str) -> None:
    """Write `user_files` into the folder that stands for a robot's flash."""
    for name, content in files.items():
        Path(folder, name).write_bytes(content)


def _guarded(path: Path, noun: str) -> tuple[str, list[int]]:
    """The code with the guard's calls put in, and the user's line for each of its lines."""
    try:
        text = read_text(path)
        compile(text, path.name, "exec")  # finds more than parsing does
        tree = ast.fix_missing_locations(_Guarding(path.name, noun).visit(ast.parse(text)))
        code = ast.unparse(tree)
    except SyntaxError as error:
        place = f" line {error.lineno}" if error.lineno else ""
        raise ForeflexError(f"{path.name}{place}: {error.msg}; correct the Python") from None
    except (ValueError, RecursionError, MemoryError):
        raise ForeflexError(f"{path.name}: cannot be read as Python; check the file") from None
    if len(code) > MAX_CODE_CHARACTERS:
        raise ForeflexError(f"{path.name}: over {MAX_CODE_CHARACTERS} characters; shorten it")
    lines = [1] * (code.count("\n") + 1)
    # Outer statements come first, so each line ends up with its innermost one.
    for written, run in zip(_statements(tree), _statements(ast.parse(code)), strict=True):
        for line in range(run.lineno, (run.end_lineno or run.lineno) + 1):
            lines[line - 1] = written.lineno
    return code, lines


def _statements(tree: ast.AST) -> list[ast.stmt]:
    return [node for node in ast.walk(tree) if isinstance(node, ast.stmt)]


def _call(method: str, place: ast.stmt | ast.expr, *arguments: ast.expr) -> ast.Call:
    """A call on the guard, whose last argument is the line of `place`."""
    function = ast.Attribute(ast.Name("_guard", ast.Load()), method, ast.Load())
    return ast.Call(function, [*arguments, ast.Constant(place.lineno)], [])


class _Guarding(ast.NodeTransformer):
    """Count every loop turn and call, and note the line of each return from a checked method."""

    def __init__(self, file: str, noun: str) -> None:
        self.file = file
        self.noun = noun
        self.function = ""
        self.counted: set[ast.AST] = set()  # iterables whose turns a loop counts already

    def visit_While(self, node: ast.While) -> ast.AST:
        return self._count(node, "loop")

    def visit_For(self, node: ast.For) -> ast.AST:
        self.counted.add(node.iter)
        return self._count(node, "turn")

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        outer, self.function = self.function, node.name
        if node.name in CHECKED[self.noun]:
            node.body.append(ast.copy_location(ast.Return(None), node))
        self._count(node, "turn")
        self.function = outer
        return node

    def visit_Return(self, node: ast.Return) -> ast.AST:
        self.generic_visit(node)
        if self.function in CHECKED[self.noun]:
            node.value = _call("leave", node, node.value or ast.Constant(None))
        return node

    def visit_Lambda(self, node: ast.Lambda) -> ast.AST:
        node.body = ast.BoolOp(ast.And(), [_call("turn", node), self.visit(node.body)])
        return node

    def visit_comprehension(self, node: ast.comprehension) -> ast.AST:
        self.counted.add(node.iter)
        self.generic_visit(node)
        node.ifs.insert(0, _call("turn", node.target))
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        is_range = isinstance(node.func, ast.Name) and node.func.id == "range"
        return _call("span", node, node) if is_range and node not in self.counted else node

    def visit_Import(self, node: ast.Import) -> ast.AST:
        for alias in node.names:
            self._check_import(alias.name, node.lineno)
        return node

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.AST:
        self._check_import("." * node.level + (node.module or ""), node.lineno)
        return node

    def _check_import(self, module: str, line: int) -> None:
        if module not in IMPORTS:
            cure = "use self.random()" if module == "random" else f"keep to {', '.join(IMPORTS)}"
            raise ForeflexError(
                f"{self.file} line {line}: a {self.noun} cannot import {module}; {cure}"
            )

    def _count(self, node: Any, method: str) -> ast.AST:
        self.generic_visit(node)
        node.body.insert(0, ast.copy_location(ast.Expr(_call(method, node)), node))
        return node  # type: ignore[no-any-return]
