"""Private data in a list, where MicroPython finds it in half the time that a name takes.

`self.speed` becomes `self.SLOTS[3]`, and a method with several such looks the list up once.
"""

import ast
from collections.abc import Collection, Mapping

from foreflex_build.linker.classes import (
    assigned_in,
    families,
    is_own,
    methods,
    own_uses,
    reached_otherwise,
)

# MicroPython's hashes of these names are 1 and 2. So each has the same place in every object's
# table, and the interpreter's cache of places is right about it, whichever object came last.
SLOTS, WORDS = "_kzj", "_kzi"
_LEAST_SLOTS = 3  # with fewer, the list costs more than it saves


def give_slots(
    whole: list[ast.stmt], offered: Collection[str], words: Mapping[ast.ClassDef, int]
) -> None:
    """In place, for data that no code reaches but through `self`.

    Users build on the classes named in `offered`. Objects also get so many `words`.
    """
    pinned = {WORDS, *reached_otherwise(whole)}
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
        if max(map(len, places.values())) < _LEAST_SLOTS:
            places = {kind: {} for kind in places}
        least_words = int(any(words.get(kind) for kind in family))  # any may be pointed at
        sizes = {kind: (len(places[kind]), words.get(kind) or least_words) for kind in family}
        if any(map(any, sizes.values())):
            root.body += ast.parse("__new__ = with_slots").body
            for kind, base in family.items():
                for method in methods(kind):
                    _use_slots(method, places[kind])
                if not base or sizes[kind] != sizes[base]:
                    kind.body += ast.parse(f"_sizes = {sizes[kind]}").body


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
