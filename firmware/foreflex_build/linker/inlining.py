"""Writing kernels and `inlined` methods out inside the `hot` methods that call them.

A call costs a chip more than most of them take. The result has one target to an assignment.
"""

import ast
from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import cache
from itertools import count

from foreflex_build.linker.inference import INT, Scope, Types, declared, marked
from foreflex_build.linker.names import assign, names_in, walk

_ANYWHERE = {"abs", "int", "len", "pad", "range", "self"}  # mean the same in every module


def inline_calls(types: Types) -> None:
    """In place. An `inlined` method that nothing calls any more is left out."""
    scopes: dict[ast.stmt | None, Scope] = {scope.function: scope for scope in types.scopes}

    @cache
    def flattened(function: ast.stmt | None) -> Scope | None:
        """A copy to write out, in which the calls have been written out already."""
        scope = scopes.get(function)
        if not scope or not any(marked(scope.function, mark) for mark in ("inlined", "viper")):
            return None
        copy = deepcopy(scope.function)
        vars(copy)["marks"] = {"hot"}
        return _Inliner(Scope(types, scope.module, scope.kind, copy), flattened).run()

    for scope in types.scopes:
        if marked(scope.function, "hot"):
            _Inliner(scope, flattened).run()
    while _drop_unused(Types(types.modules)):
        pass


def _drop_unused(types: Types) -> bool:
    """Only a method with several versions is ever reached through an object of unknown class."""
    inlined = {scope.function: scope for scope in types.scopes if marked(scope.function, "inlined")}
    names, used = {method.name for method in inlined}, set()
    for scope in types.scopes:
        for node in walk(scope.function):
            if isinstance(node, ast.Attribute) and node.attr in names:
                used |= types.versions(scope.type_of(node.value), node.attr)
                used.add(
                    types.method(types.definition(scope.module, ast.unparse(node.value)), node.attr)
                )
    dropped = False
    for method, scope in inlined.items():
        family = types.versions(types.lineage(scope.kind)[-1], method.name) - {None}
        if scope.kind and method not in used and family == {method}:
            scope.kind.body.remove(method)
            dropped = True
    return dropped


class _Inliner:
    def __init__(self, scope: Scope, flattened: Callable[[ast.stmt | None], Scope | None]) -> None:
        self.scope, self.flattened = scope, flattened
        self.numbers = count()

    def run(self) -> Scope:
        self.block(self.scope.function.body)
        return self.scope

    def block(self, body: list[ast.stmt]) -> None:
        at = 0
        while at < len(body):
            statement = body[at]
            if (simpler := self._split(statement) or self._expanded(statement)) is not None:
                body[at : at + 1] = simpler
                self.scope = self.scope.again()
            else:
                self.block(getattr(statement, "body", []))
                self.block(getattr(statement, "orelse", []))
                at += 1

    def _fresh(self) -> str:
        return f"_t{next(self.numbers)}_"

    def _split(self, statement: ast.stmt) -> list[ast.stmt] | None:
        match statement:
            case ast.AugAssign(target, operator, value):
                assert not any(isinstance(node, ast.Call) for node in walk(target))
                return [assign(target, ast.BinOp(_read(target), operator, value))]
            case ast.Assign([_, _, *_] as targets, value):
                if isinstance(value, ast.Constant):
                    return [assign(target, value) for target in targets]
                last = targets[-1]
                reusable = isinstance(last, ast.Name) and last.id not in names_in(*targets[:-1])
                held = targets.pop() if reusable else ast.Name(self._fresh(), ast.Store())
                return [assign(held, value), *(assign(each, _read(held)) for each in targets)]
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
                plain = all(isinstance(target, ast.Name) for target in targets)
                if plain and not names_in(*targets) & names_in(*values):
                    return list(map(assign, targets, values))
                temporaries = [ast.Name(self._fresh(), ast.Store()) for _ in values]
                stores = map(assign, targets, map(_read, temporaries))
                return [*map(assign, temporaries, values), *stores]
        return None

    def _expanded(self, statement: ast.stmt) -> list[ast.stmt] | None:
        """With its first call written out before it, if nothing else had to come first."""
        if not isinstance(statement, ast.Expr | ast.Assign | ast.Return | ast.If):
            return None
        field = "test" if isinstance(statement, ast.If) else "value"
        expression = getattr(statement, field)
        for node in _in_order(expression):
            if isinstance(node, ast.Call) and (callee := self._callee(node)):
                result = self._fresh()
                body = self._body(*callee, result)
                if node is expression and isinstance(statement, ast.Expr):
                    return body
                setattr(statement, field, _Replacing(node, result).visit(expression))
                return [*body, statement]
        return None

    def _callee(self, call: ast.Call) -> tuple[ast.FunctionDef, list[ast.expr]] | None:
        """The function that is sure to be called, and its arguments with any `self`."""
        scope, types = self.scope, self.scope.types
        arguments, found = call.args, None
        match call.func:
            case ast.Name(name) if name not in scope.values:
                found = types.definition(scope.module, name)
            case ast.Attribute(ast.Name(base), name) if base not in scope.values:
                found = types.method(types.definition(scope.module, base), name)
            case ast.Attribute(holder, name):
                if len(versions := types.versions(scope.type_of(holder), name)) == 1:
                    arguments, found = [holder, *arguments], versions.pop()
        if not (home := self.flattened(found)):
            return None
        needs_globals = names_in(*home.function.body) - set(home.values) - _ANYWHERE
        if home.module != scope.module:
            if needs_globals:
                return None
        elif isinstance(found, ast.FunctionDef) and marked(found, "hot"):
            return None  # its own module has a compiled copy, and keeps to that
        return deepcopy(home.function), arguments

    def _body(
        self, function: ast.FunctionDef, arguments: list[ast.expr], result: str
    ) -> list[ast.stmt]:
        scope = self.scope
        code = [each for each in function.body if not _is_preamble(each)]
        nodes = [n for n in walk(ast.Module(code, [])) if isinstance(n, ast.Name)]
        stored = {node.id for node in nodes if isinstance(node.ctx, ast.Store)}
        given: dict[str, ast.expr] = {name: ast.Name(result + name) for name in stored}
        first: list[ast.stmt] = []
        for parameter, argument in zip(function.args.args, arguments, strict=True):
            name = parameter.arg
            simple = isinstance(argument, ast.Name | ast.Constant) and name not in stored
            fits = scope.type_of(argument) == scope.types.annotated(declared(parameter))
            if name == "self" or (simple and fits):
                given[name] = argument
            else:
                given[name] = ast.Name(result + name)
                first.append(assign(_declaring(result + name, parameter), argument))
        gives_int = scope.types.annotated(declared(function)) == INT
        renaming = _Renaming(given, _declaring(result, function) if gives_int else None)
        body = renaming.visit(ast.Module(code, [])).body
        if body and isinstance(body[-1], ast.Break):
            body.pop()
            renaming.returns -= 1
        if renaming.returns:
            body = [ast.While(ast.Constant(True), [*body, ast.Break()], [])]
        return [*first, *body]


class _Renaming(ast.NodeTransformer):
    """Each `return` becomes a `break`."""

    def __init__(self, given: dict[str, ast.expr], result: ast.expr | None) -> None:
        self.given, self.result = given, result
        self.returns = 0

    def visit_Name(self, node: ast.Name) -> ast.AST:
        new = deepcopy(self.given.get(node.id, node))
        vars(new).update(ctx=node.ctx, declared=declared(node))
        return new

    def visit_Return(self, node: ast.Return) -> list[ast.stmt]:
        self.returns += 1
        if not node.value:
            return [ast.Break()]
        assert self.result, "what is written out in place returns a whole number, or nothing"
        return [assign(self.result, self.visit(node.value)), ast.Break()]

    def visit_For(self, node: ast.For | ast.While) -> ast.AST:
        returns = any(isinstance(each, ast.Return) for each in walk(node))
        assert not returns, f"cannot write out a return from a loop: {ast.unparse(node)}"
        return self.generic_visit(node)

    visit_While = visit_For


class _Replacing(ast.NodeTransformer):
    def __init__(self, call: ast.Call, name: str) -> None:
        self.call, self.name = call, name

    def visit_Call(self, node: ast.Call) -> ast.AST:
        return ast.Name(self.name, ast.Load()) if node is self.call else self.generic_visit(node)


def _in_order(node: ast.expr | None) -> Iterator[ast.expr]:
    """The outermost and then the inner calls that are begun before anything but a name is read."""
    match node:
        case ast.Call():
            yield node
            parts = node.args
        case ast.BinOp(left, _, right) | ast.Compare(left, _, [right, *_]):
            parts = [left, right]
        case ast.UnaryOp(_, first) | ast.BoolOp(_, [first, *_]) | ast.IfExp(first):
            parts = [first]
        case _:
            return
    for part in parts:
        if not isinstance(part, ast.Name | ast.Constant):
            yield from _in_order(part)
            return


def _is_preamble(statement: ast.stmt) -> bool:
    """A docstring, or a kernel's `pad`, which the method has as well."""
    match statement:
        case ast.Expr(ast.Constant()) | ast.Assign([ast.Name("pad")]):
            return True
    return False


def _declaring(name: str, like: ast.AST) -> ast.Name:
    target = ast.Name(name, ast.Store())
    vars(target)["declared"] = declared(like)
    return target


def _read(target: ast.expr) -> ast.expr:
    copy = deepcopy(target)
    vars(copy)["ctx"] = ast.Load()
    return copy
