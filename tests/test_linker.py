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
from foreflex_build.linker.rewriting import Rewriter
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
