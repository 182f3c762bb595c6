"""Private data in a list, where MicroPython finds it in half the time that a name takes.

`self.speed` becomes `self.SLOTS[3]`, and a method with several such looks the list up once.
"""

import ast
from collections.abc import Collection, Iterable, Mapping

from foreflex_build.linker.classes import (
    assigned_in,
    families,
    is_own,
    methods,
    own_uses,
    reached_otherwise,
)
from foreflex_build.linker.declarations import Declarations
from foreflex_build.linker.modules import Program

# MicroPython's hash of this name is 1. So it has the same place in every object's table, and the
# interpreter's cache of places is right about it, whichever object came last.
SLOTS = "_kzj"
_LEAST_SLOTS = 3  # with fewer, the list costs more than it saves


def give_slots(modules: Iterable[list[ast.stmt]], offered: Collection[str]) -> None:
    """In place, for data that no code reaches but through `self`.

    A module comes after those that it imports. Users build on the classes named in `offered`.
    """
    modules = list(modules)
    whole = [statement for body in modules for statement in body]
    pinned = set(reached_otherwise(whole))
    roots = []
    for family in families(whole):
        root = next(iter(family))
        unfit = pinned.union(*([m.name for m in methods(k)] + assigned_in(k) for k in family))
        places: dict[ast.ClassDef | None, dict[str, int]] = {None: {}}
        for kind, base in family.items():
            mine = places[kind] = dict(places[base])
            for use in own_uses(kind):
                if use.attr not in unfit and not use.attr.startswith("__"):
                    mine.setdefault(use.attr, len(mine))
        if root.bases or any(kind.name in offered for kind in family):
            continue
        if max(map(len, places.values())) >= _LEAST_SLOTS:
            roots.append(root)
            root.body += ast.parse("__new__ = with_slots").body
            for kind, base in family.items():
                for method in methods(kind):
                    _use_slots(method, places[kind])
                if not base or places[kind] != places[base]:
                    kind.body += ast.parse(f"_slot_count = {len(places[kind])}").body
    for body in modules:
        if any(root in body for root in roots):
            slotted = Program("slotted", Declarations()).read("slotted", joined=False)
            body[:0] = [each for each in slotted.body if isinstance(each, ast.FunctionDef)]


def _use_slots(method: ast.FunctionDef, places: Mapping[str, int]) -> None:
    several = sum(use.attr in places for use in own_uses(method)) > 1
    slots = ast.parse("_s" if several else f"self.{SLOTS}", mode="eval").body

    class Indexing(ast.NodeTransformer):
        def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
            if is_own(node) and node.attr in places:
                return ast.Subscript(slots, ast.Constant(places[node.attr]), node.ctx)
            return self.generic_visit(node)

    Indexing().visit(method)
    if several:
        method.body[:0] = ast.parse(f"_s = self.{SLOTS}").body
