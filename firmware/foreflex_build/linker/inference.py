"""What is sure about the type of an expression, from the annotations that mypy has checked."""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import TypeAlias

from foreflex_build.linker.classes import (
    assigned_in,
    families,
    is_own,
    methods,
    own_uses,
)
from foreflex_build.linker.modules import PACKAGE
from foreflex_build.linker.names import defined_by, walk

# One of these four, or one of our classes, or None if nothing is known.
Type: TypeAlias = "str | ast.ClassDef | None"
INT, INTS, BYTES, OTHER = "int", "Ints", "bytearray", "other"

_ANNOTATIONS = {"int": INT, "bool": INT, "Any": None, "bytearray": BYTES, "ptr8": BYTES}
_ANNOTATIONS |= {"Ints": INTS, "array[int]": INTS, "ptr32": INTS}
_BUILT_INS = {"int": INT, "bool": INT, "len": INT, "bytearray": BYTES}
_OBJECTS = ast.Constant, ast.Tuple, ast.List, ast.Dict, ast.ListComp, ast.Lambda


def declared(node: ast.AST) -> str | None:
    """The annotation that a parameter, a target or a function's result had in the source."""
    return vars(node).get("declared")


def marked(function: ast.FunctionDef, mark: str) -> bool:
    return mark in vars(function).get("marks", ())


def assignments(code: ast.AST) -> Iterator[tuple[ast.expr, ast.expr | None]]:
    """Each target in `code`, with its value if that stands there by itself."""
    for node in walk(code):
        match node:
            case ast.Assign(targets, value):
                for target in targets:
                    yield from _paired(target, value)
            case ast.NamedExpr(target, value):
                yield target, value
            case ast.For(target, ast.Call(ast.Name("range"))):
                yield target, ast.Constant(0)
            case ast.For(target) | ast.comprehension(target):
                yield from _paired(target, None)


def _paired(target: ast.expr, value: ast.expr | None) -> Iterator[tuple[ast.expr, ast.expr | None]]:
    if not isinstance(target, ast.Tuple):
        yield target, value
        return
    for at, each in enumerate(target.elts):
        yield from _paired(each, value.elts[at] if isinstance(value, ast.Tuple) else None)


class Types:
    """Of the whole program. A module comes after those that it imports."""

    def __init__(self, modules: Mapping[str, list[ast.stmt]]) -> None:
        self.modules = modules
        self._globals = {
            (module, name): statement
            for module, body in modules.items()
            for statement in body
            for name in defined_by(statement)
        }
        self.bases: dict[ast.ClassDef, ast.ClassDef | None] = {}
        for family in families([statement for body in modules.values() for statement in body]):
            self.bases |= family
        self._named: dict[str, list[ast.ClassDef]] = defaultdict(list)
        self._mentioned: dict[ast.ClassDef, set[str]] = {}
        self._heirs: dict[ast.ClassDef, list[ast.ClassDef]] = defaultdict(list)
        for kind in self.bases:
            for each in self.lineage(kind):
                self._heirs[each].append(kind)
            self._named[kind.name.rstrip("_")].append(kind)
            members = *_members(kind), *assigned_in(kind), *(each.name for each in methods(kind))
            self._mentioned[kind] = {*members, *(use.attr for use in own_uses(kind))}
        self.scopes: list[Scope] = []
        for module, body in modules.items():
            for statement in body:
                if isinstance(statement, ast.FunctionDef):
                    self.scopes.append(Scope(self, module, None, statement))
                elif isinstance(statement, ast.ClassDef):
                    self.scopes += [Scope(self, module, statement, m) for m in methods(statement)]
        self._results: dict[str, set[str | None]] = defaultdict(set)
        self._stores: dict[str, list[tuple[Scope, ast.expr, ast.expr | None]]] = defaultdict(list)
        for scope in self.scopes:
            self._results[scope.function.name].add(declared(scope.function))
            for target, value in assignments(scope.function):
                if scope.kind and is_own(target):
                    self._stores[target.attr].append((scope, target, value))
        self._attributes: dict[tuple[ast.ClassDef | None, str], Type] = {}

    def lineage(self, kind: ast.ClassDef | None) -> list[ast.ClassDef]:
        """The class, its base, and so on."""
        return [kind, *self.lineage(self.bases[kind])] if kind else []

    def heirs(self, kind: ast.ClassDef) -> list[ast.ClassDef]:
        """The class, and all that are derived from it."""
        return self._heirs[kind]

    def owner(self, kind: Type, name: str) -> ast.ClassDef | None:
        """The oldest class in a lineage that has this attribute."""
        lineage = self.lineage(kind) if isinstance(kind, ast.ClassDef) else []
        return next((each for each in lineage[::-1] if name in self._mentioned[each]), None)

    def versions(self, kind: Type, name: str) -> set[ast.FunctionDef | None]:
        """Each method that this name may mean on an object of that class."""
        heirs = self.heirs(kind) if isinstance(kind, ast.ClassDef) else []
        return {self.method(each, name) for each in heirs}

    def method(self, kind: ast.stmt | None, name: str) -> ast.FunctionDef | None:
        lineage = self.lineage(kind) if isinstance(kind, ast.ClassDef) else []
        return next((m for each in lineage for m in methods(each) if m.name == name), None)

    def annotated(self, annotation: str | None) -> Type:
        if annotation is None or annotation in _ANNOTATIONS:
            return _ANNOTATIONS.get(annotation or "")
        kinds = self._named.get(annotation, [])
        return kinds[0] if len(kinds) == 1 else OTHER

    def attribute(self, owner: ast.ClassDef | None, name: str) -> Type:
        """What `owner` and its heirs keep under this name; with None, what any class does."""
        if (owner, name) not in self._attributes:
            self._attributes[owner, name] = None  # in case it depends on itself
            self._attributes[owner, name] = self.common(
                scope.assigned(target, value)
                for scope, target, value in self._stores[name]
                if not owner or owner in self.lineage(scope.kind)
            )
        return self._attributes[owner, name]

    def result(self, name: str) -> Type:
        """What all functions and methods of this name return, if they agree."""
        found = set(map(self.annotated, self._results.get(name, ())))
        return found.pop() if len(found) == 1 else None

    def common(self, types: Iterable[Type]) -> Type:
        """A variable has one type, so one value that is known speaks for those that are not."""
        known = {each for each in types if each}
        for each in known:
            if known <= set(self.heirs(each) if isinstance(each, ast.ClassDef) else [each]):
                return each
        return OTHER if known else None

    def definition(self, module: str, name: str) -> ast.stmt | None:
        """The statement that gives a global name its meaning, in whichever module that is."""
        match found := self._globals.get((module, name)):
            case ast.ImportFrom(str(source), [alias]):
                return self.definition(source.removeprefix(PACKAGE + "."), alias.name)
        return found


def _members(kind: ast.ClassDef) -> dict[str, str]:
    """The annotations in a class's own body."""
    members: dict[str, str] = vars(kind).get("members", {})
    return members


class Scope:
    """One function, as it is when this is made. `kind` is the class of a method."""

    def __init__(
        self, types: Types, module: str, kind: ast.ClassDef | None, function: ast.FunctionDef
    ) -> None:
        self.types, self.module, self.kind, self.function = types, module, kind, function
        self.values: dict[str, list[tuple[ast.AST, ast.expr | None]]] = defaultdict(list)
        compared = []  # by identity, so they may be None
        for node in walk(function):
            if isinstance(node, ast.arg):
                self.values[node.arg].append((node, None))
            elif isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.Is | ast.IsNot):
                compared.append(node.left)
            elif isinstance(node, ast.NamedExpr) and marked(function, "hot"):
                self.values[node.target.id].append((node.target, ast.Constant(0)))
        for target, value in assignments(function):
            if isinstance(target, ast.Name):
                self.values[target.id].append((target, value))
        for each in compared:
            if isinstance(each, ast.Name) and each.id in self.values:
                self.values[each.id].append((each, ast.Constant(None)))
        self._locals: dict[str, Type] = {"self": kind}

    def again(self) -> "Scope":
        """After the function has been changed."""
        return Scope(self.types, self.module, self.kind, self.function)

    def assigned(self, target: ast.AST, value: ast.expr | None) -> Type:
        return self.types.annotated(declared(target)) or (self.type_of(value) if value else None)

    def type_of(self, node: ast.expr) -> Type:
        types = self.types
        match node:
            case ast.Constant(int()) | ast.Compare() | ast.UnaryOp(ast.Not() | ast.Invert()):
                return INT
            case ast.Name(name) if name in self.values:
                return self._local(name)
            case ast.Name(name):
                found = types.definition(self.module, name)
                is_made = isinstance(found, ast.Assign) and isinstance(found.value, ast.Call)
                return self.type_of(found.value) if is_made else None  # type: ignore[union-attr]
            case ast.Attribute(value, name):
                return self._attribute(self.type_of(value), name)
            case ast.Subscript(value, index) if (vector := self.type_of(value)) in (INTS, BYTES):
                return vector if isinstance(index, ast.Slice) else INT
            case ast.BinOp(left, operator, right):
                if isinstance(operator, ast.Div):
                    return OTHER
                sure = [INT] * (marked(self.function, "hot") or isinstance(operator, ast.FloorDiv))
                return types.common([self.type_of(left), self.type_of(right), *sure])
            case ast.UnaryOp(_, value) | ast.NamedExpr(_, value):
                return self.type_of(value)
            case ast.IfExp(_, first, second):
                return types.common(map(self.type_of, (first, second)))
            case ast.BoolOp(_, values):
                return types.common(map(self.type_of, values))
            case ast.Call():
                return self._call(node)
        return OTHER if isinstance(node, _OBJECTS) else None

    def _local(self, name: str) -> Type:
        if name not in self._locals:
            self._locals[name] = None  # in case it depends on itself
            self._locals[name] = self.types.common(self.assigned(*p) for p in self.values[name])
        return self._locals[name]

    def _attribute(self, holder: Type, name: str) -> Type:
        types = self.types
        if not isinstance(holder, ast.ClassDef):
            return INTS if types.attribute(None, name) == INTS else None
        for kind in types.lineage(holder):
            if name in _members(kind):
                return types.annotated(_members(kind)[name])
        owner = types.owner(holder, name)
        return owner and types.attribute(owner, name)

    def _call(self, node: ast.Call) -> Type:
        match node:
            case ast.Call(ast.Name("array"), [ast.Constant(code), *_]):
                return INTS if code == "i" else OTHER
            case ast.Call(ast.Name("abs" | "min" | "max" | "memoryview"), arguments):
                return self.types.common(map(self.type_of, arguments))
            case ast.Call(ast.Name("super")):
                return self.kind and self.types.bases[self.kind]
            case ast.Call(ast.Name(name)) if name not in self.values:
                found = self.types.definition(self.module, name)
                if isinstance(found, ast.FunctionDef):
                    return self.types.annotated(declared(found))
                return found if isinstance(found, ast.ClassDef) else _BUILT_INS.get(name)
            case ast.Call(ast.Attribute(holder, name)):
                if versions := self.types.versions(self.type_of(holder), name) - {None}:
                    return self.types.common(
                        self.types.annotated(declared(m)) for m in versions if m
                    )
                return self.types.result(name)
        return None
