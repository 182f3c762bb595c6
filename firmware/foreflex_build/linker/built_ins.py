"""Built-in functions, for which MicroPython searches the module's names and then a long list."""

import ast

from foreflex_build.linker.names import names_in

_OFTEN_CALLED = {"abs", "getattr", "int", "isinstance", "len", "round", "slice", "sum", "type"}


def speed_up_built_ins(body: list[ast.stmt]) -> None:
    """In place: write out each `min` and `max` of two, and make the others names of the module."""
    used = set()
    for statement in body:
        for function in statement.body if isinstance(statement, ast.ClassDef) else [statement]:
            if isinstance(function, ast.FunctionDef) and function.name != "__init__":
                _Comparing().generic_visit(function)
                used |= names_in(function)
    for name in sorted(used & _OFTEN_CALLED):
        body[:0] = ast.parse(f"{name} = {name}").body


class _Comparing(ast.NodeTransformer):
    """`min(a, b)` becomes `b if a > b else a`, in which each is still worked out once."""

    depth = 0

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.depth += 1
        self.generic_visit(node)
        self.depth -= 1
        match node:
            case ast.Call(ast.Name("min" | "max" as name), [first, second], []) if not any(
                isinstance(each, ast.Starred) for each in node.args
            ):
                (a_is, a), (b_is, b) = self._named(first, "_a"), self._named(second, "_b")
                beaten = ast.Compare(a_is, [ast.Gt() if name == "min" else ast.Lt()], [b_is])
                return ast.IfExp(beaten, b, a)
        return node

    def _named(self, value: ast.expr, prefix: str) -> tuple[ast.expr, ast.expr]:
        """The expression that works it out, and the one that uses it again."""
        if isinstance(value, ast.Name | ast.Constant):
            return value, value
        name = f"{prefix}{self.depth}"
        return ast.NamedExpr(ast.Name(name, ast.Store()), value), ast.Name(name, ast.Load())

    def _leave(self, node: ast.AST) -> ast.AST:
        """A comprehension cannot always assign."""
        return node

    visit_ListComp = visit_SetComp = visit_DictComp = visit_GeneratorExp = _leave
