"""Turning `hot` methods into viper, which mpy-cross compiles to machine code.

Viper keeps whole numbers and addresses apart from objects, and converts only when it is told to.
So each expression is written as what its place needs. All arithmetic is taken to be on whole
numbers. Where a type is not known, the code asks the interpreter, which is slower but as right.
"""

import ast
from collections.abc import Collection, Mapping
from itertools import count

from foreflex_build.linker.inference import BYTES, INT, INTS, Scope, Type, Types, declared, marked
from foreflex_build.linker.inlining import inline_calls
from foreflex_build.linker.names import assign, walk
from foreflex_build.linker.slots import WORDS
from foreflex_build.linker.words import Word, Words

# On 64 bits, a word needs its sign back, and an address its upper half. `mpy.py` spares chips both.
_PREAMBLE = "pad = 32 if int(1) << 31 > 0 else 0\n_origin = int(id(self))"
_ON_NUMBERS = ast.Eq, ast.NotEq, ast.Lt, ast.LtE, ast.Gt, ast.GtE


def compile_hot_methods(
    modules: Mapping[str, list[ast.stmt]], offered: Collection[str]
) -> dict[ast.ClassDef, int]:
    """In place. Returns how many words the objects of each class need."""
    inline_calls(Types(modules))
    words = Words(Types(modules), offered)
    hot = [scope for scope in words.types.scopes if marked(scope.function, "hot")]
    bodies = [_Lowering(scope, words).body() for scope in hot]
    counts = words.settle()
    for scope, body in zip(hot, bodies, strict=True):
        function = scope.function
        function.body, function.decorator_list = body, [ast.Name("micropython.viper")]
        for parameter in function.args.args:
            is_int = scope.type_of(_name(parameter.arg)) == INT
            parameter.annotation = _name("int") if is_int else None
        function.returns = _name("int") if _gives_int(scope) else None
    return counts


def _gives_int(scope: Scope) -> bool:
    return scope.types.annotated(declared(scope.function)) == INT


class _Lowering:
    """A local that holds a vector or one of our objects has a twin, which holds the address."""

    def __init__(self, scope: Scope, words: Words) -> None:
        self.scope, self.words, self.type_of = scope, words, scope.type_of
        self.numbers = count()
        self.optional: list[ast.Assign] = []  # only if something reads what they assign

    def body(self) -> list[ast.stmt]:
        function = self.scope.function
        twins = [s for each in function.args.args for s in self._twin(each.arg, None)]
        tree = ast.Module([*twins, *self.block(function.body)], [])
        while True:
            read = {
                node.id
                for node in walk(tree)
                if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)
            }
            unused = [each for each in self.optional if ast.unparse(each.targets[0]) not in read]
            if not unused:
                return ast.parse(_PREAMBLE).body + tree.body
            self.optional = [each for each in self.optional if each not in unused]
            for node in walk(tree):
                for field in "body", "orelse":
                    if isinstance(block := getattr(node, field, None), list) and block:
                        block[:] = [each for each in block if each not in unused] or [ast.Pass()]

    def block(self, body: list[ast.stmt]) -> list[ast.stmt]:
        return [each for statement in body for each in self._statement(statement)]

    def _statement(self, node: ast.stmt) -> list[ast.stmt]:
        match node:
            case ast.Expr(ast.Constant()):
                return []
            case ast.Expr(value):
                return [ast.Expr(self.object(value))]
            case ast.Assign([target], value):
                return self._assignment(target, value)
            case ast.If(test, body, otherwise) | ast.While(test, body, otherwise):
                return [type(node)(self.test(test), self.block(body), self.block(otherwise))]
            case ast.For(ast.Name() as target, ast.Call(ast.Name("range"), limits), body, []):
                numbers = _call("range", *map(self.number, limits))
                return [ast.For(target, numbers, self.block(body), [], lineno=0)]
            case ast.For(target, items, body, []):
                held, first = self._unpacked(target)
                return [ast.For(held, self.object(items), first + self.block(body), [], lineno=0)]
            case ast.Return(ast.expr() as value):
                return [ast.Return((self.number if _gives_int(self.scope) else self.object)(value))]
            case ast.Return() | ast.Break() | ast.Continue() | ast.Pass():
                return [node]
        raise self._refusal(node)

    def _assignment(self, target: ast.expr, value: ast.expr) -> list[ast.stmt]:
        match target:
            case ast.Name(name) if self.type_of(target) == INT:
                return [self._local(name, self.number(value), value)]
            case ast.Name(name):
                return [self._local(name, self.object(value), value), *self._twin(name, value)]
            case ast.Tuple():
                held, rest = self._unpacked(target)
                return [assign(held, self.object(value)), *rest]
            case ast.Attribute(holder, name):
                attribute = ast.Attribute(self.object(holder), name, ast.Store())
                if not (word := self.words.word(target, self.scope)):
                    return [assign(attribute, self.any(value))]
                if word.type == INT:
                    store = assign(self._word(holder, word), self.number(value))
                    copy = assign(attribute, self.number(target))
                    return [store] if word.is_only_copy else [store, copy]
            case ast.Subscript(vector, index) if self.type_of(vector) in (INTS, BYTES):
                return [assign(self._element(vector, index), self.number(value))]
            case ast.Subscript():
                return [assign(self.object(target), self.any(value))]
        raise self._refusal(target)

    def _unpacked(self, target: ast.expr) -> tuple[ast.expr, list[ast.stmt]]:
        """A target that takes objects, and the statements that pass them on to the real one."""
        if isinstance(target, ast.Tuple):
            held, rests = zip(*map(self._unpacked, target.elts), strict=True)
            return ast.Tuple(list(held), ast.Store()), [each for rest in rests for each in rest]
        if isinstance(target, ast.Name) and self.type_of(target) != INT:
            return target, self._twin(target.id, None)
        name = f"_n{next(self.numbers)}"
        return ast.Name(name, ast.Store()), self._assignment(target, _name(name))

    def _local(self, name: str, value: ast.expr, source: ast.expr | None = None) -> ast.stmt:
        statement = assign(ast.Name(name, ast.Store()), value)
        if not any(isinstance(n, ast.Call | ast.NamedExpr) for n in walk(source or _name(""))):
            self.optional.append(statement)
        return statement

    def _twin(self, name: str, value: ast.expr | None) -> list[ast.stmt]:
        kind = self.type_of(_name(name))
        if kind not in (INTS, BYTES) and not isinstance(kind, ast.ClassDef):
            return []
        address = (value and self._kept_address(value)) or _buffer(_name(name), kind)
        return [self._local(f"_at_{name}", _cast(address, kind))]

    def _kept_address(self, node: ast.expr) -> ast.expr | None:
        kind = self.type_of(node)
        if kind not in (INTS, BYTES) and not isinstance(kind, ast.ClassDef):
            return None
        if isinstance(node, ast.Name) and node.id in self.scope.values:
            return _name(f"_at_{node.id}")
        if isinstance(node, ast.Attribute) and (word := self.words.word(node, self.scope)):
            offset = _signed(ast.BinOp(self._word(node.value, word), ast.Sub(), _name("_origin")))
            return ast.BinOp(offset, ast.Add(), _name("_origin"))
        return None

    def _address(self, node: ast.expr) -> ast.expr:
        """Of a vector's numbers, or of an object's words."""
        kind = self.type_of(node)
        address = self._kept_address(node) or _buffer(self.object(node), kind)
        is_twin = isinstance(address, ast.Name) and address.id.startswith("_at_")
        return address if is_twin else _cast(address, kind)

    def _word(self, holder: ast.expr, word: Word) -> ast.expr:
        return ast.Subscript(self._address(holder), word.place, ast.Load())

    def _element(self, vector: ast.expr, index: ast.expr) -> ast.expr:
        if isinstance(index, ast.Slice | ast.UnaryOp):  # an address has no end to count from
            raise self._refusal(index)
        return ast.Subscript(self._address(vector), self.number(index), ast.Load())

    def number(self, node: ast.expr) -> ast.expr:
        number = self.number
        match node:
            case ast.Constant(int(value)):
                return ast.Constant(int(value))
            case ast.Name(name) if name == "pad" or self.type_of(node) == INT:
                return _name(name)
            case ast.BinOp(left, operator, right):
                return ast.BinOp(number(left), operator, number(right))
            case ast.UnaryOp(ast.USub() | ast.Invert(), ast.Constant()):
                return node
            case ast.UnaryOp(ast.USub() | ast.Invert() as operator, value):
                start = ast.Constant(0 if isinstance(operator, ast.USub) else -1)
                return ast.BinOp(start, ast.Sub(), number(value))
            case ast.Compare(_, [ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE()]):
                return _call("int", self.test(node))
            case ast.UnaryOp(ast.Not()) | ast.Compare() | ast.Call(ast.Name("bool")):
                return ast.IfExp(self.test(node), ast.Constant(1), ast.Constant(0))
            case ast.BoolOp(operator, values):
                return ast.BoolOp(operator, list(map(number, values)))
            case ast.IfExp(test, first, second):
                return ast.IfExp(self.test(test), number(first), number(second))
            case ast.NamedExpr(target, value) if self.type_of(target) == INT:
                return ast.NamedExpr(target, number(value))
            case ast.Attribute(holder) if word := self.words.word(node, self.scope):
                return _signed(self._word(holder, word))
            case ast.Subscript(vector, index) if self.type_of(vector) in (INTS, BYTES):
                return _signed(self._element(vector, index))
            case ast.Call(ast.Name("int"), [value]):
                return number(value)
            case ast.Call(ast.Name("abs"), [value]):
                first, again = self._twice(value)
                positive = ast.Compare(first, [ast.Gt()], [ast.Constant(0)])
                return ast.IfExp(positive, again, ast.BinOp(ast.Constant(0), ast.Sub(), again))
        return _call("int", self.object(node))

    def _twice(self, node: ast.expr) -> tuple[ast.expr, ast.expr]:
        """The expression that works a number out, and the one that uses it again."""
        if isinstance(number := self.number(node), ast.Name | ast.Constant):
            return number, number
        name = f"_n{next(self.numbers)}"
        return ast.NamedExpr(ast.Name(name, ast.Store()), number), _name(name)

    def test(self, node: ast.expr) -> ast.expr:
        match node:
            case ast.Constant():
                return node
            case ast.Call(ast.Name("bool"), [value]):
                return self.test(value)
            case ast.BoolOp(operator, values):
                return ast.BoolOp(operator, list(map(self.test, values)))
            case ast.UnaryOp(ast.Not(), value):
                return ast.UnaryOp(ast.Not(), self.test(value))
            case ast.Compare(left, operators, rest) if isinstance(operators[0], _ON_NUMBERS):
                before = self.number(left)
                links: list[ast.expr] = []
                for relation, each in zip(operators, rest, strict=True):
                    is_last = len(links) + 1 == len(rest)
                    first, again = (self.number(each), each) if is_last else self._twice(each)
                    links.append(_compared(before, relation, first))
                    before = again
                return ast.BoolOp(ast.And(), links) if links[1:] else links[0]
            case ast.Compare(left, operators, rest):
                return ast.Compare(self.object(left), operators, list(map(self.object, rest)))
        return self.any(node)

    def any(self, node: ast.expr) -> ast.expr:
        """For a place that takes either, such as an argument."""
        match node:
            case ast.Attribute() if not self.words.word(node, self.scope):
                return self.object(node)
            case ast.Call(ast.Attribute()):
                return self.object(node)
        return self.number(node) if self.type_of(node) == INT else self.object(node)

    def object(self, node: ast.expr) -> ast.expr:
        is_computed = isinstance(node, ast.Name | ast.BinOp | ast.UnaryOp | ast.Compare)
        if self.type_of(node) == INT and (is_computed or self.words.word(node, self.scope)):
            return _call("round", self.number(node))  # viper has no cast to an object
        match node:
            case ast.Name(name):
                return _name(name)
            case ast.Constant():  # which viper would not take for an object
                return ast.Subscript(ast.Tuple([node], ast.Load()), ast.Constant(0), ast.Load())
            case ast.Attribute(holder, name):
                return ast.Attribute(self.object(holder), name, ast.Load())
            case ast.Subscript(holder, index):
                return ast.Subscript(self.object(holder), self.any(index), ast.Load())
            case ast.Call(function, arguments, []):
                return ast.Call(self.object(function), list(map(self.any, arguments)), [])
            case ast.IfExp(test, first, second):
                return ast.IfExp(self.test(test), self.object(first), self.object(second))
        raise self._refusal(node)

    def _refusal(self, node: ast.AST) -> ValueError:
        where = f"{self.scope.kind and self.scope.kind.name}.{self.scope.function.name}"
        return ValueError(f"{where} is hot, and cannot hold `{ast.unparse(node)}`; move that out")


def _compared(left: ast.expr, operator: ast.cmpop, right: ast.expr) -> ast.expr:
    """Viper tests for zero in half the code that it takes to compare."""
    if not isinstance(operator, ast.Eq | ast.NotEq):
        return ast.Compare(left, [operator], [right])
    is_zero = isinstance(right, ast.Constant) and not right.value
    differs = left if is_zero else ast.BinOp(left, ast.BitXor(), right)
    return differs if isinstance(operator, ast.NotEq) else ast.UnaryOp(ast.Not(), differs)


def _buffer(thing: ast.expr, kind: Type) -> ast.expr:
    return ast.Attribute(thing, WORDS, ast.Load()) if isinstance(kind, ast.ClassDef) else thing


def _cast(address: ast.expr, kind: Type) -> ast.expr:
    return _call("ptr8" if kind == BYTES else "ptr32", address)


def _signed(word: ast.expr) -> ast.expr:
    return ast.BinOp(ast.BinOp(word, ast.LShift(), _name("pad")), ast.RShift(), _name("pad"))


def _name(name: str) -> ast.expr:
    return ast.Name(name, ast.Load())


def _call(function: str, *arguments: ast.expr) -> ast.expr:
    return ast.Call(_name(function), list(arguments), [])
