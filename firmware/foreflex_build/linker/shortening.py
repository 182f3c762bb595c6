"""Short names for what is private. MicroPython keeps every distinct name in RAM for good."""

import ast
import itertools
from collections import defaultdict

from foreflex_build.linker.classes import (
    assigned_in,
    families,
    methods,
    own_uses,
    reached_otherwise,
)
from foreflex_build.linker.names import walk
from foreflex_build.linker.slots import WORDS


def shorten(body: list[ast.stmt], public: list[ast.stmt]) -> None:
    """Rename, in place, each attribute that is only ever reached through `self`.

    Unrelated classes reuse the same few names. `public` is code that users build on: it is not in
    `body`, and the names in it are left alone.
    """
    uses: dict[str, list[ast.AST]] = defaultdict(list)
    users: dict[str, set[int]] = defaultdict(set)  # the families that have each name
    pinned: set[object] = {WORDS, *reached_otherwise(body)}
    for family, kinds in enumerate(families(body)):
        for kind in kinds:
            pinned.update(assigned_in(kind))
            named = [(m.name, m) for m in methods(kind)] + [(n.attr, n) for n in own_uses(kind)]
            for name, use in named:
                uses[name].append(use)
                users[name].add(family)

    for node in walk(ast.Module(public, [])):
        pinned |= {getattr(node, "attr", None), getattr(node, "name", None)}
    taken: dict[int, set[int]] = defaultdict(set)
    for name, places in uses.items():
        # A method that `self` never names is called by MicroPython, by a user, or by a host.
        reached = any(isinstance(use, ast.Attribute) for use in places)
        if name in pinned or not reached or name.startswith(("__", "call_")):
            continue
        busy = set().union(*(taken[family] for family in users[name]))
        number = next(number for number in itertools.count() if number not in busy)
        for family in users[name]:
            taken[family].add(number)
        for place in places:
            setattr(place, "attr" if isinstance(place, ast.Attribute) else "name", f"_{number}")


def shorten_parameters(body: list[ast.stmt], callers: list[ast.stmt]) -> None:
    """Rename, in place, each parameter in `body` that no host and none of `callers` names."""
    calls = [node for node in walk(ast.Module(callers, [])) if isinstance(node, ast.Call)]
    named = {keyword.arg for call in calls for keyword in call.keywords}
    given_a_dict = {ast.unparse(c.func) for c in calls if any(not k.arg for k in c.keywords)}
    for statement in body:
        if getattr(statement, "name", None) in given_a_dict:
            continue
        for function in methods(statement) if isinstance(statement, ast.ClassDef) else [statement]:
            if not isinstance(function, ast.FunctionDef) or function.name.startswith("call_"):
                continue
            kept = named | {"self"}
            parameters = function.args.args
            short = {p.arg: f"_{at}" for at, p in enumerate(parameters) if p.arg not in kept}
            for node in *parameters, *walk(ast.Module(function.body, [])):
                if isinstance(node, ast.arg):
                    node.arg = short.get(node.arg, node.arg)
                elif isinstance(node, ast.Name):
                    node.id = short.get(node.id, node.id)
