"""The data that `hot` methods use, in an array of each object's, where machine code can reach it.

A word holds a whole number, or the address of a vector, or that of another object's words.
"""

import ast
from collections.abc import Collection
from dataclasses import dataclass, field

from foreflex_build.linker.classes import assigned_in, methods
from foreflex_build.linker.inference import INT, OTHER, Scope, Type, Types, marked
from foreflex_build.linker.names import walk
from foreflex_build.linker.slots import WORDS


@dataclass
class Word:
    type: Type
    is_only_copy: bool  # or the attribute is kept too, and each change is made to both
    place: ast.Constant = field(default_factory=lambda: ast.Constant(0))  # until all are known


class Words:
    """Users build on the classes named in `offered`, so those keep plain attributes."""

    def __init__(self, types: Types, offered: Collection[str]) -> None:
        self.types, self.offered = types, offered
        self.found: dict[tuple[ast.ClassDef, str], Word] = {}
        # Names that are reached through something whose class is not known.
        self.read: set[str] = set()
        self.written: set[str] = set()
        for scope in types.scopes:
            called = {getattr(node, "func", None) for node in walk(scope.function)}
            for node in set(walk(scope.function)) - called:
                match node:
                    case ast.Call(ast.Name("getattr" | "hasattr"), [_, ast.Constant(name), *_]):
                        self.read.add(str(name))
                    case ast.Attribute(_, name, use) if not self._key(node, scope):
                        (self.read if isinstance(use, ast.Load) else self.written).add(name)

    def _key(self, node: ast.Attribute, scope: Scope) -> tuple[ast.ClassDef, str] | None:
        owner = self.types.owner(scope.type_of(node.value), node.attr)
        return (owner, node.attr) if owner else None

    def word(self, node: ast.expr, scope: Scope) -> Word | None:
        """The word of an attribute that can have one. It has one from now on."""
        if not isinstance(node, ast.Attribute) or not (key := self._key(node, scope)):
            return None
        if key not in self.found:
            types, (owner, name) = self.types, key
            kinds = types.heirs(owner) + types.lineage(owner)
            members = [n for k in kinds for n in assigned_in(k) + [m.name for m in methods(k)]]
            held = types.attribute(owner, name)
            if (
                held in (None, OTHER)
                or name in (*members, *self.written)
                or any(kind.name in self.offered for kind in kinds)
                or kinds[-1].bases
            ):
                return None
            self.found[key] = Word(held, held == INT and name not in self.read)
        return self.found[key]

    def settle(self) -> dict[ast.ClassDef, int]:
        """Number the words, and make the other methods keep them. Returns each class's count."""
        lineage = self.types.lineage
        with_words = {lineage(owner)[-1] for owner, _ in self.found}
        self.found = {
            key: word
            for key, word in self.found.items()
            if not isinstance(word.type, ast.ClassDef) or lineage(word.type)[-1] in with_words
        }
        counts: dict[ast.ClassDef, int] = {}
        for kind, base in self.types.bases.items():
            counts[kind] = counts[base] if base else 0
            for (owner, _), word in self.found.items():
                if owner is kind:
                    word.place.value = counts[kind]
                    counts[kind] += 1
        for scope in self.types.scopes:
            if not marked(scope.function, "hot"):
                _Keeping(self, scope).visit(scope.function)
        return counts

    def known(self, node: ast.AST, scope: Scope) -> Word | None:
        key = isinstance(node, ast.Attribute) and self._key(node, scope)
        return self.found.get(key) if key else None


class _Keeping(ast.NodeTransformer):
    def __init__(self, words: Words, scope: Scope) -> None:
        self.words, self.scope = words, scope

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        word = self.words.known(node, self.scope)
        if word and word.is_only_copy:
            return ast.Subscript(ast.Attribute(node.value, WORDS, ast.Load()), word.place, node.ctx)
        return self.generic_visit(node)

    def visit_Assign(self, node: ast.Assign | ast.AugAssign) -> list[ast.AST]:
        copies: list[ast.AST] = []
        for target in walk(node):
            if isinstance(target, ast.Attribute) and isinstance(target.ctx, ast.Store):
                word = self.words.known(target, self.scope)
                if word and not word.is_only_copy:
                    words, value = f"{ast.unparse(target.value)}.{WORDS}", ast.unparse(target)
                    place = ast.unparse(word.place)
                    if word.type == INT:
                        copy = f"{words}[{place}] = {value}"
                    else:
                        value += f".{WORDS}" * isinstance(word.type, ast.ClassDef)
                        copy = f"point({words}, {place}, {value})"
                    copies += ast.parse(copy).body
        return [self.generic_visit(node), *copies]

    visit_AugAssign = visit_Assign
