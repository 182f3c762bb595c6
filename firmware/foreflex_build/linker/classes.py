"""What the linker knows of the program's classes, and of how their attributes are reached."""

import ast
from collections.abc import Iterator
from typing import TypeAlias, TypeGuard

from foreflex_build.linker.names import walk

Family: TypeAlias = "dict[ast.ClassDef, ast.ClassDef | None]"  # each class's base; the oldest first


def families(body: list[ast.stmt]) -> list[Family]:
    """The classes, grouped by their oldest ancestor in `body`."""
    found: list[Family] = []
    named: dict[str, tuple[ast.ClassDef, Family]] = {}
    for kind in body:
        if isinstance(kind, ast.ClassDef):
            assert len(kind.bases) < 2, kind.name
            base, family = named.get("".join(map(ast.unparse, kind.bases)), (None, {}))
            if not family:
                found.append(family)
            family[kind] = base
            named[kind.name] = kind, family
    return found


def is_own(node: ast.AST) -> TypeGuard[ast.Attribute]:
    return isinstance(node, ast.Attribute) and getattr(node.value, "id", None) == "self"


def own_uses(code: ast.AST) -> list[ast.Attribute]:
    return [node for node in walk(code) if is_own(node)]


def methods(kind: ast.ClassDef) -> list[ast.FunctionDef]:
    return [member for member in kind.body if isinstance(member, ast.FunctionDef)]


def assigned_in(kind: ast.ClassDef) -> list[str]:
    """The names that the class's own body assigns."""
    targets = [t for member in kind.body if isinstance(member, ast.Assign) for t in member.targets]
    return [node.id for t in targets for node in walk(t) if isinstance(node, ast.Name)]


def reached_otherwise(body: list[ast.stmt]) -> Iterator[str]:
    """Names that follow some other dot than that of `self`, or that `getattr` may be given."""
    for node in walk(ast.Module(body, [])):
        match node:
            case ast.Attribute(attr=name) | ast.Constant(value=str(name)) if not is_own(node):
                yield name
