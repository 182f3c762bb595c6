"""Rewriting a module's code, once the meaning of each of its global names is known."""

import ast
from collections import Counter
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, TypeAlias

from foreflex_build.linker.declarations import Key
from foreflex_build.linker.names import bound_in, walk

_MARKS = "hot", "inlined"  # decorators that speak only to the linker


@dataclass(frozen=True)
class Constant:
    value: Any


@dataclass(frozen=True)
class Inlined:
    """A function of one expression, which names only its parameters, constants and built-ins."""

    function: ast.FunctionDef

    def called_with(self, arguments: list[ast.expr]) -> ast.expr:
        given = dict(zip((a.arg for a in self.function.args.args), arguments, strict=True))
        last = self.function.body[-1]
        assert isinstance(last, ast.Return) and last.value, self.function.name
        uses = Counter(node.id for node in walk(last) if isinstance(node, ast.Name))
        for name, argument in given.items():
            if uses[name] != 1 and not isinstance(argument, ast.Name | ast.Constant):
                raise ValueError(f"{self.function.name} repeats `{ast.unparse(argument)}`; name it")

        class Substitution(ast.NodeTransformer):
            def visit_Name(self, node: ast.Name) -> ast.AST:
                return given.get(node.id, node)

        expression: ast.expr = Substitution().visit(deepcopy(last.value))
        return expression


# A name in the linked code, a constant, a function's body, or a whole imported module's meanings.
Meaning: TypeAlias = "str | Constant | Inlined | Mapping[str, Meaning]"


class Rewriter(ast.NodeTransformer):
    def __init__(self, meanings: Mapping[str, Meaning]) -> None:
        self.meanings = meanings
        self.locals: set[str] = set()
        self.promised: dict[str, ast.expr] = {}  # locals that were annotated with no value

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        marks = {ast.unparse(each).removeprefix("micropython.") for each in node.decorator_list}
        vars(node)["marks"] = marks
        _declare(node, node.returns)
        parameters = [each for each in walk(node.args) if isinstance(each, ast.arg)]
        for parameter in parameters:
            _declare(parameter, parameter.annotation)
        if "viper" not in marks:  # whose annotations are for the compiler
            for parameter in parameters:
                parameter.annotation = None
            kept = [each for each in node.decorator_list if ast.unparse(each) not in _MARKS]
            node.args, node.returns = self.visit(node.args), None
            node.decorator_list = [self.visit(each) for each in kept]
        outer, self.locals = self.locals, self.locals | bound_in(node)
        node.body = self.block(node.body)
        self.locals, self.promised = outer, {}
        return node

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        members = [s.name for s in node.body if isinstance(s, ast.FunctionDef)]
        members += [n for s in node.body if isinstance(s, ast.Assign) for n in bound_in(s)]
        # Within the class's own body such a name would mean the member, not the global.
        assert all(self.meanings.get(name, name) == name for name in members), node.name
        vars(node)["members"] = {
            ast.unparse(each.target): _text(each.annotation)
            for each in node.body
            if isinstance(each, ast.AnnAssign)
        }
        node.bases = [self.visit(base) for base in node.bases]
        # In a subclass, even a method that only raises has work to do: it hides the base's.
        node.body = self.block([m for m in node.body if node.bases or not _is_abstract(m)])
        return node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST | None:
        _declare(node.target, node.annotation)
        if not node.value and getattr(node.target, "id", "") in self.locals:
            self.promised[ast.unparse(node.target)] = node.annotation
        return node.value and self.visit(
            ast.copy_location(ast.Assign([node.target], node.value), node)
        )

    def visit_If(self, node: ast.If) -> ast.AST | list[ast.stmt]:
        self.generic_visit(node)
        if isinstance(node.test, ast.Constant):
            return node.body if node.test.value else node.orelse
        return node

    def visit_IfExp(self, node: ast.IfExp) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.test, ast.Constant):
            return node.body if node.test.value else node.orelse
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        name = getattr(node.func, "id", "")
        if name not in self.locals and isinstance(meaning := self.meanings.get(name), Inlined):
            return meaning.called_with([self.visit(argument) for argument in node.args])
        return self.generic_visit(node)

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if isinstance(node.value, ast.Name) and node.value.id not in self.locals:
            match self.meanings.get(node.value.id):
                case Mapping() as module:
                    return self._meant(module[node.attr], node.ctx)
                case Constant(Key() as key):
                    return _literal(getattr(key, node.attr))
        return self.generic_visit(node)

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if node.id in self.promised:
            _declare(node, self.promised[node.id])
        if node.id in self.locals or node.id not in self.meanings:
            return node
        return self._meant(self.meanings[node.id], node.ctx)

    def _meant(self, meaning: Meaning, use: ast.expr_context) -> ast.expr:
        if isinstance(meaning, Constant):
            return _literal(meaning.value)
        assert isinstance(meaning, str) and meaning not in self.locals, meaning
        return ast.Name(meaning, use)

    def block(self, body: list[ast.stmt]) -> list[ast.stmt]:
        block = ast.Module(body, [])
        self.generic_visit(block)
        return block.body or [ast.Pass()]


def _declare(node: ast.AST, annotation: ast.expr | None) -> None:
    """Keep an annotation for `inference.py`, out of the code."""
    vars(node)["declared"] = annotation and _text(annotation)


def _text(annotation: ast.expr) -> str:
    return ast.unparse(annotation).strip("'")


def _is_abstract(member: ast.stmt) -> bool:
    """Whether it is a method that holds `raise NotImplementedError`, and at most a docstring."""
    if not isinstance(member, ast.FunctionDef):
        return False
    code = member.body[ast.get_docstring(member) is not None :]
    return list(map(ast.unparse, code)) == ["raise NotImplementedError"]


def _literal(value: Any) -> ast.expr:
    if isinstance(value, tuple):
        return ast.Tuple([_literal(each) for each in value], ast.Load())
    return ast.parse(repr(value), mode="eval").body


def as_text(body: list[ast.stmt]) -> bytes:
    """`a, b = (c, d)` is how `unparse` puts it, but only without brackets does it not allocate."""
    tree = ast.fix_missing_locations(ast.Module(body, []))
    for node in walk(tree):
        match node:
            case ast.Assign(targets=[ast.Tuple()], value=ast.Tuple(elts=[_, _, *_] as values)):
                node.value = ast.Name(", ".join(map(ast.unparse, values)))
    return ast.unparse(tree).encode()
