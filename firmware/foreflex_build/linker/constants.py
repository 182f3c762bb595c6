"""Constants, of which MicroPython keeps most as objects on the heap."""

import ast
from collections.abc import Iterator

_LONGEST_INTERNED = 10


def listed_constants(body: list[ast.stmt]) -> ast.stmt:
    """A statement that lists the module's constant objects, for `collector.py`."""
    texts = dict.fromkeys(map(ast.unparse, _objects(ast.Module(body, []))))
    return ast.parse(f"CONSTANTS = [{', '.join(texts)}]").body[0]


def _objects(node: ast.AST) -> Iterator[ast.expr]:
    match node:
        case ast.Expr(ast.Constant()):
            pass  # a docstring
        case ast.Constant(bytes() | str() as text):
            if isinstance(text, bytes) or len(text) > _LONGEST_INTERNED:
                yield node
        case ast.Tuple([_, *_], ast.Load()) if _is_literal(node):
            yield node
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _objects(child)


def _is_literal(node: ast.expr) -> bool:
    if isinstance(node, ast.UnaryOp):
        return _is_literal(node.operand)
    parts = node.elts if isinstance(node, ast.Tuple) else None
    return isinstance(node, ast.Constant) if parts is None else all(map(_is_literal, parts))
