"""Fitting the firmware into a chip's RAM, where stock MicroPython keeps all code and text.

The modules that every run needs become one, with their constants written in and what nothing uses
left out. The declarations of parameters and signals move to files, which stay on flash.
"""

import ast
import builtins
import json
from collections import defaultdict
from collections.abc import Mapping
from copy import deepcopy
from functools import cache

from foreflex_build.linker.builders import (
    find_builders,
    list_builders,
    split_off,
)
from foreflex_build.linker.built_ins import speed_up_built_ins
from foreflex_build.linker.constants import listed_constants
from foreflex_build.linker.declarations import Declarations
from foreflex_build.linker.inference import Types, marked
from foreflex_build.linker.lines import line_table
from foreflex_build.linker.modules import PACKAGE, Program, source_path
from foreflex_build.linker.names import defined_by, globals_in
from foreflex_build.linker.native import compile_hot_methods
from foreflex_build.linker.residence import imported_by, imported_late, shared_by_tasks
from foreflex_build.linker.rewriting import as_text
from foreflex_build.linker.shortening import shorten, shorten_parameters
from foreflex_build.linker.slots import give_slots
from foreflex_build.source import FIRMWARE
from foreflex_fw.core.building import BOOT_BUILDERS, BUILDERS
from foreflex_fw.core.catalog import CATALOG_FILE, built_in_rows, class_names
from foreflex_fw.core.tracebacks import LINES_FILE

PUBLIC = "own"  # the package that users' files import and build on
_FOR_DRIVERS = {"Peripherals", "Transfer"}  # the classes whose attributes users' drivers reach
_HELPERS = {"with_slots", "point"}  # of `slotted.py`, to which the linker adds calls


@cache
def linked(
    entry: str, drivers: tuple[str, ...] = (), senses: frozenset[str] | None = None
) -> dict[str, bytes]:
    """Source files and tables by path, from which `foreflex_fw.ENTRY` offers its `main`.

    `drivers` are the classes of the robot's parts, as "parts.module.Class". If its `senses` are
    given, nothing stays in memory for a task that needs others.
    """
    rows = list(built_in_rows())
    declarations = Declarations()
    program = Program(entry, declarations)
    named = [name.rpartition(".")[::2] for name in drivers]
    doable = [row for row in rows if senses is None or senses.issuperset(row.get("needs", ()))]
    for name in "slotted", *shared_by_tasks(doable), *(module for module, _ in named), entry:
        program.read(name, joined=True)
    wanted: dict[str, set[str]] = defaultdict(set)
    for module_name, member in named:
        assert program.modules[module_name].meanings[member] == member, f"{member} is taken"
    named += [name.rpartition(".")[::2] for row in rows for name in class_names(row)]
    late = imported_late([entry, *(module for module, _ in named)])
    for name, member in *named, *late, (entry, "main"):
        wanted[entry if program.read(name, joined=False).joined else name].add(member)
    wanted[PUBLIC] = set().union(*map(defined_by, program.read(PUBLIC, joined=False).body))
    wanted[entry] |= _HELPERS

    bodies = {
        entry: [s for module in program.modules.values() if module.joined for s in module.body]
    }
    bodies |= {name: module.body for name, module in program.modules.items() if not module.joined}
    bodies = _only_what_is_wanted(bodies, wanted)
    for body in bodies.values():
        speed_up_built_ins(body)
    offered = wanted[PUBLIC] | _FOR_DRIVERS
    words = compile_hot_methods(bodies, offered)
    _lend_functions(bodies := _only_what_is_wanted(bodies, wanted), entry)
    bodies = _only_what_is_wanted(bodies, wanted)
    builders, at_boot = find_builders(Types(bodies), PUBLIC)
    give_slots([s for body in bodies.values() for s in body], offered, words)
    for name in bodies.keys() - {entry}:
        for helper in sorted(_HELPERS & globals_in(*bodies[name])):
            bodies[name][:0] = ast.parse(f"from {program.large} import {helper}").body
    is_public = {name: name.split(".")[0] == PUBLIC for name in bodies}
    private = [s for name in bodies if not is_public[name] for s in bodies[name]]
    shorten(private, [s for name in bodies if is_public[name] for s in bodies[name]])
    shorten_parameters(bodies[entry], [s for body in bodies.values() for s in body])
    lasting = imported_by(name for name in bodies if is_public[name])
    for name in bodies.keys() - lasting - {entry}:
        list_builders(bodies[name], program.large, builders | at_boot)
    bodies[BUILDERS] = split_off(bodies[entry], program.large, builders)
    bodies[BOOT_BUILDERS] = split_off(bodies[entry], program.large, at_boot)
    bodies[entry].append(listed_constants(bodies[entry]))
    folder = _path(entry).rpartition("/")[0]
    texts = {name: as_text(body) for name, body in bodies.items()}
    lines = "".join(line_table(_path(name), bodies[name], texts[name]) for name in bodies)
    return {
        f"{PACKAGE}/core/{LINES_FILE}": lines.encode(),
        f"{folder}/{CATALOG_FILE}": "".join(json.dumps(row) + "\n" for row in rows).encode(),
        **{f"{folder}/{name}": content for name, content in declarations.files().items()},
        **{_path(name): text for name, text in texts.items()},
    }


def _path(name: str) -> str:
    return source_path(name).relative_to(FIRMWARE.parent).as_posix()


def _only_what_is_wanted(
    bodies: dict[str, list[ast.stmt]], wanted: Mapping[str, set[str]]
) -> dict[str, list[ast.stmt]]:
    """A module comes after those that it imports."""
    needed = defaultdict(set, {name: set(names) for name, names in wanted.items()})
    kept = {}
    for name, body in reversed(bodies.items()):
        kept[name] = _only_what_is_used(body, needed[name])
        for statement in kept[name]:
            if isinstance(statement, ast.ImportFrom) and statement.module:
                needed[statement.module.removeprefix(PACKAGE + ".")].add(statement.names[0].name)
    return {name: kept[name] for name in bodies if kept[name]}


def _only_what_is_used(body: list[ast.stmt], wanted: set[str]) -> list[ast.stmt]:
    defined = [defined_by(statement) for statement in body]
    kept: set[int] = set()
    while more := {i for i, names in enumerate(defined) if not names or names & wanted} - kept:
        kept |= more
        wanted |= globals_in(*(body[i] for i in more))
    return [body[i] for i in sorted(kept)]


def _lend_functions(bodies: dict[str, list[ast.stmt]], entry: str) -> None:
    """In place: what the large module does not call itself goes with each module that does."""
    called = globals_in(*bodies[entry])
    defined = set().union(*map(defined_by, bodies[entry])) - set(vars(builtins))
    loose = {
        each.name: each
        for each in bodies[entry]
        if isinstance(each, ast.FunctionDef)
        and each.name not in called
        and (marked(each, "viper") or not globals_in(each) & (defined | {"globals", "__file__"}))
    }
    for body in bodies.values():
        for at, statement in enumerate(body):
            match statement:
                case ast.ImportFrom(str(source), [alias]) if source.endswith(entry):
                    if alias.name in loose:
                        body[at] = copy = deepcopy(loose[alias.name])
                        copy.name = alias.asname or alias.name
