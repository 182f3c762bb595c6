"""Short names for private attributes. MicroPython keeps every distinct name in RAM for good."""

import ast
import itertools
from collections import defaultdict
from collections.abc import Iterator
from typing import TypeGuard


def shorten(body: list[ast.stmt], public: list[ast.stmt]) -> None:
    """Rename, in place, each attribute that is only ever reached through `self`.

    Unrelated classes reuse the same few names. `public` is code that users build on: it is not in
    `body`, and the names in it are left alone.
    """
    uses: dict[str, list[ast.AST]] = defaultdict(list)
    families: dict[str, set[str]] = defaultdict(set)
    for family, kind in _with_families(body):
        members = [member for member in kind.body if isinstance(member, ast.FunctionDef)]
        own = [node for node in ast.walk(kind) if _is_own(node)]
        for name, use in [(m.name, m) for m in members] + [(node.attr, node) for node in own]:
            uses[name].append(use)
            families[name].add(family)

    pinned = set(_reached_otherwise(body))
    for node in ast.walk(ast.Module(public, [])):
        pinned |= {getattr(node, "attr", None), getattr(node, "name", None)}
    taken: dict[str, set[int]] = defaultdict(set)
    for name, places in uses.items():
        # A method that `self` never names is called by MicroPython, by a user, or by a host.
        reached = any(isinstance(use, ast.Attribute) for use in places)
        if name in pinned or not reached or name.startswith(("__", "call_")):
            continue
        busy = set().union(*(taken[family] for family in families[name]))
        number = next(number for number in itertools.count() if number not in busy)
        for family in families[name]:
            taken[family].add(number)
        for place in places:
            setattr(place, "attr" if isinstance(place, ast.Attribute) else "name", f"_{number}")


def _with_families(body: list[ast.stmt]) -> Iterator[tuple[str, ast.ClassDef]]:
    """Each class, after the name of its oldest ancestor. A base comes before its subclasses."""
    roots: dict[str, str] = {}
    for kind in body:
        if isinstance(kind, ast.ClassDef):
            bases = [ast.unparse(base) for base in kind.bases if ast.unparse(base) != "Exception"]
            assert len(bases) < 2 and kind.name not in roots, kind.name
            roots[kind.name] = roots[bases[0]] if bases else kind.name
            yield roots[kind.name], kind


def _is_own(node: ast.AST) -> TypeGuard[ast.Attribute]:
    return isinstance(node, ast.Attribute) and getattr(node.value, "id", None) == "self"


def _reached_otherwise(body: list[ast.stmt]) -> Iterator[object]:
    """Names that follow some other dot, that `getattr` may be given, or that a class assigns."""
    for node in ast.walk(ast.Module(body, [])):
        match node:
            case ast.Attribute(attr=name) | ast.Constant(value=str(name)) if not _is_own(node):
                yield name
            case ast.ClassDef(body=members):
                assigned = [t for m in members if isinstance(m, ast.Assign) for t in m.targets]
                yield from map(ast.unparse, assigned)
