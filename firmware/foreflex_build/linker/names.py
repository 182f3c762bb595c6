"""The nodes and names in a piece of code."""

import ast

_SKIPPED = {"ctx", "op", "ops", "id", "attr", "kind", "type_comment"}
_FIELDS = {
    kind: () if kind is ast.Constant else tuple(f for f in kind._fields if f not in _SKIPPED)
    for kind in vars(ast).values()
    if isinstance(kind, type) and issubclass(kind, ast.AST)
}


def walk(code: ast.AST) -> list[ast.AST]:
    """As `ast.walk`, less the operators. That would take two thirds of the linker's time."""
    nodes = [code]
    for node in nodes:
        for field in _FIELDS[type(node)]:
            value = getattr(node, field, None)
            if type(value) is list:
                nodes += [each for each in value if isinstance(each, ast.AST)]
            elif isinstance(value, ast.AST):
                nodes.append(value)
    return nodes


def assign(target: ast.expr, value: ast.expr) -> ast.Assign:
    return ast.Assign([target], value, lineno=0)


def names_in(*code: ast.AST) -> set[str]:
    return {node.id for each in code for node in walk(each) if isinstance(node, ast.Name)}


def defined_by(statement: ast.stmt) -> set[str]:
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return {name}
        case ast.Import(names=names) | ast.ImportFrom(names=names):
            return {alias.asname or alias.name for alias in names}
        case ast.Assign(targets=targets):
            return names_in(*targets)
    return set()


def bound_in(node: ast.AST) -> set[str]:
    names = set()
    for each in walk(node):
        match each:
            case (
                ast.arg(arg=name)
                | ast.Name(id=name, ctx=ast.Store())
                | ast.ExceptHandler(name=str(name))
                | ast.alias(name=name)
            ):
                names.add(name)
    return names


def globals_in(*code: ast.stmt) -> set[str]:
    """The names in `code`, but for the locals of its functions."""
    names = set()
    for each in code:
        if isinstance(each, ast.ClassDef):
            names |= names_in(*each.bases) | globals_in(*each.body)
        else:
            names |= names_in(each) - (
                bound_in(each) if isinstance(each, ast.FunctionDef) else set()
            )
    return names
