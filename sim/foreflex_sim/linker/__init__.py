"""Fitting the firmware into a chip's RAM, where stock MicroPython keeps all code and text.

The modules that every run needs become one, with their constants written in and what nothing uses
left out. The declarations of parameters and signals move to files, which stay on flash.
"""

import ast
from functools import cache

from foreflex_fw.catalog import OCCASIONAL, RESIDENT, TASKS
from foreflex_fw.tracebacks import LINES_FILE
from foreflex_sim.linker.declarations import Declarations
from foreflex_sim.linker.lines import line_table
from foreflex_sim.linker.modules import PACKAGE, Program
from foreflex_sim.linker.rewriting import as_text
from foreflex_sim.linker.shortening import shorten

OWN_RULE = "own", "own.guard", "own.adapters", "own.loading"


@cache
def linked(entry: str) -> dict[str, bytes]:
    """Source files and tables by path, from which `foreflex_fw.ENTRY` offers its `main`."""
    declarations = Declarations()
    program = Program(entry, declarations)
    for name in *RESIDENT.split(), entry:
        program.read(name, joined=True)
    for name in *OCCASIONAL.split(), *OWN_RULE, "tracebacks":
        program.read(name, joined=False)

    whole: list[ast.stmt] = []
    wanted = {"main", *_classes_named_by_text()}
    bodies = {}
    for module in program.modules.values():
        if module.joined:
            whole += module.body
        else:
            bodies[module.name] = body = _only_what_is_used(module.body, set(module.meanings))
            imports = [s for s in body if isinstance(s, ast.ImportFrom)]
            wanted |= {s.names[0].name for s in imports if s.module == program.large}
    bodies[entry] = _only_what_is_used(whole, wanted)
    public = [s for name in OWN_RULE for s in bodies[name]]
    private = [s for name in bodies if name not in (entry, *OWN_RULE) for s in bodies[name]]
    shorten(bodies[entry] + private, public)
    folder = _path(entry).rpartition("/")[0]
    texts = {name: as_text(body) for name, body in bodies.items()}
    lines = "".join(line_table(_path(name), bodies[name], texts[name]) for name in bodies)
    return {
        f"{PACKAGE}/{LINES_FILE}": lines.encode(),
        **{f"{folder}/{name}": content for name, content in declarations.files().items()},
        **{_path(name): text for name, text in texts.items()},
    }


def _path(name: str) -> str:
    return f"{PACKAGE}/{'own/__init__' if name == 'own' else name.replace('.', '/')}.py"


def _classes_named_by_text() -> set[str]:
    names = [entry.task for entry in TASKS.values()]
    names += [name for entry in TASKS.values() for pair in entry.rules.values() for name in pair]
    return {name.split(".")[1] for name in names if name}


def _only_what_is_used(body: list[ast.stmt], wanted: set[str]) -> list[ast.stmt]:
    defined = [_defined_by(statement) for statement in body]
    kept: set[int] = set()
    while more := {i for i, names in enumerate(defined) if not names or names & wanted} - kept:
        kept |= more
        wanted |= {n.id for i in more for n in ast.walk(body[i]) if isinstance(n, ast.Name)}
    return [body[i] for i in sorted(kept)]


def _defined_by(statement: ast.stmt) -> set[str]:
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return {name}
        case ast.Import(names=names) | ast.ImportFrom(names=names):
            return {alias.asname or alias.name for alias in names}
        case ast.Assign(targets=targets):
            return {n.id for each in targets for n in ast.walk(each) if isinstance(n, ast.Name)}
    return set()
