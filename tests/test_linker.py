"""The firmware as it goes on a chip does just what its source does."""

import ast
import builtins
import symtable
from functools import partial

import pytest
from msgspec.structs import replace

import foreflex
from foreflex.records.tasks import built_in_tasks
from foreflex_build.linker import linked
from foreflex_build.linker.built_ins import speed_up_built_ins
from foreflex_build.linker.rewriting import Rewriter, as_text
from foreflex_build.linker.slots import give_slots
from foreflex_build.mpy import build, compiled
from foreflex_sim.arenas.arena import Dock
from foreflex_sim.arenas.layouts import load_arena
from foreflex_sim.arenas.tape import Course
from foreflex_sim.modelling.kinds import driver_of, kind_names
from foreflex_sim.runtimes.launchers import BOOT, MicroPython
from tests.support.readings import EQUIPPED
from tests.support.rigs import needs_micropython

RUNS = [
    (task, rule)
    for task, t in built_in_tasks().items()
    for rule in t.rules
    if t.rules[rule] != "agent"
]
HURRIED = {"dock.wander_min_s": 0, "dock.wander_max_s": 1, "battery.life_s": 10, "seek.look_s": 0.2}
GIVEN = {"__file__", "ptr8", "ptr32", "micropython", *vars(builtins)}
DRIVERS = tuple(map(driver_of, kind_names()))
PIO_PROGRAMS = "quadrature", "burst_counter", "ping", "decay"


def globals_read(table):
    names = {s.get_name() for s in table.get_symbols() if s.is_global() and s.is_referenced()}
    inner = [each for each in table.get_children() if each.get_name() not in PIO_PROGRAMS]
    return names.union(*map(globals_read, inner))


@pytest.mark.parametrize("entry", ["boards.realtime", "boards.lockstep"])
def test_no_name_is_lost_even_on_paths_that_no_test_takes(entry):
    for path, source in linked(entry, DRIVERS * ("realtime" in entry)).items():
        if path.endswith(".py"):
            table = symtable.symtable(source.decode(), path, "exec")
            defined = {s.get_name() for s in table.get_symbols() if s.is_local()}
            assert globals_read(table) - defined <= GIVEN, path


def test_only_a_method_that_does_nothing_is_left_out():
    source = """
class Base:
    def empty(self):
        "Help."
        raise NotImplementedError
    def partial(self, known):
        if known:
            return 1
        raise NotImplementedError
class Narrower(Base):
    def partial(self, known):
        raise NotImplementedError
"""
    classes = Rewriter({}).block(ast.parse(source).body)
    assert [[method.name for method in kind.body] for kind in classes] == [["partial"]] * 2


@pytest.mark.parametrize("architecture", ["armv6m", "armv7emsp"])
def test_it_compiles_for_the_chips(architecture):
    assert "foreflex_fw/boards/realtime.mpy" in compiled(
        linked("boards.realtime", DRIVERS), architecture
    )


@needs_micropython
def test_it_describes_itself_and_learns_as_the_source_does(tmp_path):
    build(linked("boards.lockstep"), "x64", tmp_path)
    boot = f"import sys; sys.path[:] = [{str(tmp_path)!r}]; {BOOT}"

    arena = replace(load_arena("track", 1), dock=Dock((0, 0)))

    def life(runtime):
        with foreflex.simulate(arena, EQUIPPED, seed=1, runtime=runtime) as robot:
            yield robot.parameters
            for task, rule in RUNS:
                setup = robot.prepare(task, rule, seed=1, settings=HURRIED)
                robot.simulator.body.place(Course(arena.line[0]).start)
                run = robot.start(setup, 0.15)
                robot.set({"wheels.kp": 0.6})
                result = run.wait()
                yield setup.signals, setup.settings, result.distance_m, result.weights_crc32

    assert list(life(partial(MicroPython, boot=boot))) == list(life("cpython"))


def _after(change, source):
    """What `source` leaves in `result`, as it is written and as the linker changes it."""
    body = ast.parse(source).body
    change(body)
    plain, changed = {}, {}
    exec(source, plain)
    exec(as_text(body), changed)
    return plain["result"], changed["result"], as_text(body).decode()


def test_slots_keep_each_class_apart_and_leave_what_others_reach():
    source = """
from foreflex_fw.slotted import with_slots
class Base:
    default = 7
    def __init__(self):
        self.a, self.b, self.c, self.seen = 1, 2, 3, 4
    def total(self):
        self.a += 10
        return [self.a + self.b * each + self.later + self.default for each in (self.c, self.seen)]
class One(Base):
    def __init__(self):
        self.mine = self.later = 100
        super().__init__()
        self.default = self.mine
class Other(Base):
    def __init__(self):
        super().__init__()
        self.yours = self.later = 200
one, other = One(), Other()
other.seen = 5
result = one.total(), other.total(), one.total(), one.seen
"""
    plain, changed, text = _after(lambda body: give_slots(body, (), {}), source)
    assert plain == changed and "self.a" not in text and "self.mine" not in text
    assert "self.a" in _after(lambda body: give_slots(body, {"One"}, {}), source)[2]


def test_min_and_max_are_written_out_with_their_order_and_their_ties():
    source = """
calls = []
def noted(value):
    calls.append(value)
    return value
def work(a, b, c):
    return max(noted(a), min(noted(b), noted(c))), min(max(a + 0, b), max(c + 0, a)), min(a, b, c)
values = 0, 1, 1.0, 2
result = repr([work(a, b, c) for a in values for b in values for c in values] + calls)
"""
    plain, changed, text = _after(speed_up_built_ins, source)
    assert plain == changed and "max(" not in text


def test_a_task_that_the_robot_cannot_do_is_not_kept_in_memory():
    def resident(*senses):
        files = linked("boards.realtime", (), frozenset(senses))
        return files["foreflex_fw/boards/realtime.py"].decode()

    assert "class Homing" in resident("ranges", "beacon", "dock")
    assert "class Homing" not in resident("floor", "wheel_speed")
