"""Code that only builds the robot or a run goes into modules that `Building` loads and drops."""

import ast
from collections import defaultdict
from collections.abc import Collection, Iterator

from foreflex_build.linker.classes import methods
from foreflex_build.linker.inference import Scope, Types
from foreflex_build.linker.names import defined_by, globals_in


def find_builders(types: Types, public: str) -> tuple[set[ast.FunctionDef], set[ast.FunctionDef]]:
    """The functions that run only inside `with Building()`: for each run, and only at boot.

    Users may call any function in the package `public`.
    """
    calls = _Calls(types)
    everything = {scope.function for scope in types.scopes}
    constructors = {each for each in everything if each.name == "__init__"}
    building = calls.closure(calls.under_building | calls.under_booting | constructors)
    running = calls.escaping | (everything - building)
    for scope in types.scopes:
        name = scope.function.name
        called_unseen = name.startswith(("__", "call_")) or scope.module.split(".")[0] == public
        if (called_unseen and name != "__init__") or "globals" in globals_in(scope.function):
            running.add(scope.function)
    building -= calls.closure(running)
    for_runs = calls.closure(calls.under_building | set(filter(_makes_part_of_a_run, everything)))
    return building & for_runs, building - for_runs


class _Calls:
    """What each function may call. Where an object's class is not known, any class may be meant."""

    def __init__(self, types: Types) -> None:
        self.types = types
        self.named: dict[str, set[ast.FunctionDef]] = defaultdict(set)
        for scope in types.scopes:
            if scope.kind and scope.function.name != "__init__":
                self.named[scope.function.name].add(scope.function)
        self.of: dict[ast.FunctionDef, set[ast.FunctionDef]] = defaultdict(set)
        self.under_building: set[ast.FunctionDef] = set()
        self.under_booting: set[ast.FunctionDef] = set()
        self.escaping: set[ast.FunctionDef] = set()  # kept as values, to be called at any time
        for scope in types.scopes:
            for statement in scope.function.body:
                self._follow(statement, scope, self.of[scope.function])
        for module, body in types.modules.items():
            outside = Scope(types, module, None, ast.FunctionDef("", _NO_ARGUMENTS, [], []))
            for statement in body:
                for each in statement.body if isinstance(statement, ast.ClassDef) else [statement]:
                    if isinstance(each, ast.ImportFrom):
                        found = types.definition(module, *defined_by(each))
                        self.escaping |= {found} if isinstance(found, ast.FunctionDef) else set()
                    elif not isinstance(each, ast.FunctionDef):
                        self._follow(each, outside, self.escaping)

    def _follow(self, node: ast.AST, scope: Scope, found: set[ast.FunctionDef]) -> None:
        match node:
            case ast.With([ast.withitem(ast.Call(ast.Name("Building")) as building)], body):
                self._follow(building, scope, found)
                under = self.under_booting if building.args else self.under_building
                for statement in body:
                    self._follow(statement, scope, under)
                return
            case ast.Lambda() | ast.FunctionDef() | ast.GeneratorExp():
                found = self.escaping
            case ast.Call(ast.Name() | ast.Attribute() as function, arguments, named):
                found.update(self._meant(function, scope))
                holder = [function.value] if isinstance(function, ast.Attribute) else []
                for each in *arguments, *named, *(h for h in holder if not isinstance(h, ast.Name)):
                    self._follow(each, scope, found)
                return
            case ast.Name() | ast.Attribute():
                meant = set(self._meant(node, scope))
                if not any(map(_makes_part_of_a_run, meant)):
                    self.escaping |= meant
        for child in ast.iter_child_nodes(node):
            self._follow(child, scope, found)

    def _meant(self, node: ast.Name | ast.Attribute, scope: Scope) -> Iterator[ast.FunctionDef]:
        types = self.types
        if isinstance(node, ast.Attribute) and node.attr == "__init__":
            yield from self._constructors(scope.kind)
        elif isinstance(node, ast.Attribute):
            kind = scope.type_of(node.value)
            versions = types.versions(kind, node.attr) & self.named[node.attr]
            yield from (
                filter(None, versions) if types.owner(kind, node.attr) else self.named[node.attr]
            )
        elif node.id not in scope.values:
            found = types.definition(scope.module, node.id)
            if isinstance(found, ast.FunctionDef):
                yield found
            elif isinstance(found, ast.ClassDef):
                yield from self._constructors(found)

    def _constructors(self, kind: ast.ClassDef | None) -> list[ast.FunctionDef]:
        lineage = self.types.lineage(kind)
        return [m for each in lineage for m in methods(each) if m.name == "__init__"]

    def closure(self, functions: set[ast.FunctionDef]) -> set[ast.FunctionDef]:
        found: set[ast.FunctionDef] = set()
        while functions := functions - found:
            found |= functions
            functions = set().union(*(self.of[each] for each in functions))
        return found


def _makes_part_of_a_run(function: ast.FunctionDef) -> bool:
    """Such a class may be passed on, but only a `Brain` that is being built has a use for it."""
    return function.name == "__init__" and "context" in [each.arg for each in function.args.args]


_NO_ARGUMENTS = ast.arguments([], [], None, [], [], None, [])


def split_off(
    body: list[ast.stmt], module: str, builders: Collection[ast.FunctionDef]
) -> list[ast.stmt]:
    """Take the builders out of `body`, which is that module's, and return a module of them."""
    moved: list[ast.stmt] = []
    for kind, method in _methods_among(body, builders):
        name, method.name = method.name, "method"
        lending = f"{kind.name}.{name} = method\nLENT.append(({kind.name}, {name!r}))"
        moved += _Unbinding(kind).visit(method), *ast.parse(lending).body
        kind.body = [each for each in kind.body if each is not method] or [ast.Pass()]
    functions = {each for each in body if each in builders}
    while True:  # a function stays for as long as the module names it
        named = globals_in(*(each for each in body if each not in functions))
        if not (staying := {each for each in functions if defined_by(each) & named}):
            break
        functions -= staying
    moved += [each for each in body if each in functions]
    body[:] = [each for each in body if each not in functions]
    needed = globals_in(*moved) & set().union(*map(defined_by, body))
    return ast.parse(f"from {module} import {', '.join(sorted(needed))}").body + moved


def list_builders(body: list[ast.stmt], large: str, builders: Collection[ast.FunctionDef]) -> None:
    """In place, for a module that each run loads anew: have its builders dropped afterwards."""
    if listed := [f"({kind.name}, {m.name!r})" for kind, m in _methods_among(body, builders)]:
        body += ast.parse(f"from {large} import LENT\nLENT += [{', '.join(listed)}]").body


def _methods_among(
    body: list[ast.stmt], builders: Collection[ast.FunctionDef]
) -> list[tuple[ast.ClassDef, ast.FunctionDef]]:
    classes = [each for each in body if isinstance(each, ast.ClassDef)]
    return [(kind, method) for kind in classes for method in methods(kind) if method in builders]


class _Unbinding(ast.NodeTransformer):
    """`super()` works only inside its class."""

    def __init__(self, kind: ast.ClassDef) -> None:
        self.kind = kind

    def visit_Call(self, node: ast.Call) -> ast.AST:
        match node.func:
            case ast.Attribute(ast.Call(ast.Name("super")), name):
                node.func = ast.Attribute(self.kind.bases[0], name, ast.Load())
                node.args.insert(0, ast.Name("self", ast.Load()))
        return self.generic_visit(node)
