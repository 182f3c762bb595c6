"""The linker's machine code, run here on stand-ins for addresses, does what its source does."""

import ast
import inspect
import itertools
from array import array
from types import SimpleNamespace

import pytest

from foreflex_build.linker.builders import find_builders
from foreflex_build.linker.built_ins import speed_up_built_ins
from foreflex_build.linker.inference import Types
from foreflex_build.linker.native import compile_hot_methods
from foreflex_build.linker.rewriting import Rewriter, as_text
from foreflex_build.linker.slots import give_slots
from foreflex_build.mpy import compiled
from foreflex_fw import portable
from foreflex_fw.slotted import with_slots

PROGRAM = """
@micropython.viper
def clipped_sum(x: ptr32, n: int, most: int) -> int:
    total = 0
    for i in range(n):
        total += x[i]
    if total > most:
        return most
    return total

class Counter:
    def __init__(self):
        self.count, self.seen, self.poked = 0, 0, 0
        self.history = array("i", [0, 0, 0])

    @inlined
    def add(self, step: int) -> int:
        if step < 0:
            return -step
        self.count += step
        self.seen = self.history[self.count % 3] = self.count + self.poked
        return self.count

class Machine:
    def __init__(self):
        self.counter, self.other = Counter(), Counter()
        self.level, self.log = 1, []

    def swap(self):
        self.counter, self.other = self.other, self.counter
        self.level += self.counter.count

    def maybe(self, a):
        return a if a > 0 else None

    @hot
    def step(self, a: int, b: int) -> int:
        before = self.counter.count + self.counter.add(a)
        a, b = b, a
        if a and self.counter.add(1) > 2:
            self.log.append(before)
        given = 0 if b == 3 else self.maybe(a)
        if given is not None and -2 < self.counter.add(b) <= 40:
            self.level = ~given + (not a) + max(abs(b - 2), a)
        return clipped_sum(self.counter.history, 3, 90) + self.level + (a != b)

def run(pairs):
    machine, result = Machine(), []
    for a, b in pairs:
        result.append((machine.step(a, b), stranger(machine.counter).seen))
        stranger(machine.counter).poked = b
        if a == b:
            machine.swap()
    return result, machine.log
"""


def as_linked(source):
    body = Rewriter({}).block(ast.parse(source).body)
    speed_up_built_ins(body)
    give_slots(body, (), compile_hot_methods({"main": body}, ()))
    return as_text(body)


def outcome(text):
    vectors = []

    def point(words, at, vector):
        words[at] = len(vectors)
        vectors.append(vector)

    def pointer(given):
        return vectors[given] if isinstance(given, int) else given

    names = vars(portable) | {"array": array, "with_slots": with_slots, "point": point}
    names |= {"ptr32": pointer, "stranger": lambda thing: thing}
    names["micropython"] = SimpleNamespace(viper=lambda function: function)
    exec(text, names)
    return names["run"](list(itertools.product(range(-2, 5), repeat=2)))


def test_they_keep_the_order_of_calls_and_every_copy_of_their_data():
    text = as_linked(PROGRAM)
    assert outcome(text) == outcome(PROGRAM)
    assert b".count " not in text and text.count(b"clipped_sum(") == 1
    assert compiled({"lib/main.py": text}, "armv6m")


@pytest.mark.parametrize("line", ["return self.x[-1]", "self.y = self.x[1:]", "raise OSError"])
def test_what_machine_code_cannot_do_is_refused(line):
    source = f"""
    class Thing:
        def __init__(self):
            self.x = array("i", [0])
        @hot
        def step(self) -> int:
            {line}
    """
    with pytest.raises(ValueError, match=r"Thing\.step is hot, and cannot hold"):
        as_linked(inspect.cleandoc(source))


def test_only_what_no_run_can_call_counts_as_a_builder():
    source = """
def table(): pass
def shared(): pass
class Part:
    def __init__(self, context):
        table(), shared(), self.lay_out(), context.later(self.configure)
    def lay_out(self): pass
    def configure(self): pass
class Later:
    def __init__(self): pass
class Reply:
    def __init__(self): shared()
def main(context):
    with Building():
        Part(context), context.later(Later)
    Reply()
"""
    types = Types({"main": Rewriter({}).block(ast.parse(source).body)})
    builders, _ = find_builders(types, "own")
    found = {
        (s.kind and s.kind.name, s.function.name) for s in types.scopes if s.function in builders
    }
    assert found == {(None, "table"), ("Part", "__init__"), ("Part", "lay_out")}
