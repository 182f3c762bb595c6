"""Reading the firmware's modules, and deciding what each of their global names becomes."""

import ast
import builtins
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from foreflex_build.linker.declarations import Declarations
from foreflex_build.linker.lines import mark_origin
from foreflex_build.linker.names import walk
from foreflex_build.linker.rewriting import Constant, Inlined, Meaning, Rewriter
from foreflex_build.source import FIRMWARE

PACKAGE = FIRMWARE.name
SWITCHES = {"TYPE_CHECKING": False, "ON_MICROPYTHON": True, "LINKED": True}


@dataclass
class Module:
    name: str
    joined: bool  # part of the one large module
    meanings: dict[str, Meaning] = field(default_factory=dict)
    body: list[ast.stmt] = field(default_factory=list)


def source_path(name: str) -> Path:
    path = FIRMWARE.joinpath(*name.split("."))
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")


class Program:
    def __init__(self, entry: str, declarations: Declarations) -> None:
        self.large = f"{PACKAGE}.{entry}"  # the one large module
        # All that the making of a constant may call.
        self.functions: dict[str, object] = {"len": len, "range": range, "const": int}
        self.functions |= {"Param": declarations.param, "Signal": declarations.signal}
        self.modules: dict[str, Module] = {}  # each comes after those that it imports
        self.owners: dict[str, str] = dict.fromkeys(vars(builtins), "builtins")

    def read(self, name: str, joined: bool) -> Module:
        if name not in self.modules:
            path = source_path(name)
            module = Module(name, joined)
            body = self._declare(module, ast.parse(path.read_bytes()).body)
            module.body = Rewriter(module.meanings).block(body)
            mark_origin(module.body, path.relative_to(FIRMWARE.parent).as_posix())
            self.modules[name] = module
        return self.modules[name]

    def _declare(self, module: Module, body: list[ast.stmt]) -> list[ast.stmt]:
        """Give each global name its meaning. Returns the statements that are still needed."""
        kept: list[ast.stmt] = []
        for statement in body:
            match statement:
                case ast.If(test=test, body=then, orelse=otherwise):
                    holds = eval(ast.unparse(test), dict(SWITCHES))
                    kept += self._declare(module, then if holds else otherwise)
                case ast.ImportFrom(module=str(source)) if source.startswith(PACKAGE):
                    kept += self._import_ours(module, source, statement.names)
                case ast.Import() | ast.ImportFrom():
                    kept += self._import_theirs(module, statement)
                case ast.FunctionDef(decorator_list=[ast.Name(id="inlined")]):
                    module.meanings[statement.name] = Inlined(
                        Rewriter(module.meanings).visit(statement)
                    )
                case ast.FunctionDef() | ast.ClassDef():
                    statement.name = self._claim(module, statement.name, module.name)
                    kept.append(statement)
                case ast.Assign():
                    kept += self._assign(module, statement)
                case ast.AnnAssign(target=target, value=ast.expr() as value):
                    plain = ast.copy_location(ast.Assign([target], value), statement)
                    kept += self._assign(module, plain)
                case ast.Expr(value=ast.Constant()):
                    pass  # the docstring
                case _:
                    raise ValueError(f"{module.name}: cannot link `{ast.unparse(statement)}`")
        return kept

    def _claim(self, module: Module, name: str, owner: str) -> str:
        """A global name. In the large module, a second owner of the same name gets another."""
        free = name
        while module.joined and self.owners.setdefault(free, owner) != owner:
            free += "_"
        module.meanings[name] = free
        return free

    def _import_ours(self, module: Module, source: str, names: list[ast.alias]) -> list[ast.stmt]:
        kept: list[ast.stmt] = []
        source = source.removeprefix(PACKAGE + ".")
        for alias in names:
            known_as = alias.asname or alias.name
            if (FIRMWARE / source.replace(".", "/") / f"{alias.name}.py").exists():
                assert module.joined, f"{module.name} must import names, not modules"
                module.meanings[known_as] = self.read(f"{source}.{alias.name}", True).meanings
                continue
            other = self.read(source, module.joined)
            meaning = other.meanings[alias.name]
            if isinstance(meaning, str) and not module.joined:
                home = self.large if other.joined else f"{PACKAGE}.{source}"
                kept.append(ast.ImportFrom(home, [_alias(meaning, known_as)], 0))
            else:
                module.meanings[known_as] = meaning
        return kept

    def _import_theirs(
        self, module: Module, statement: ast.Import | ast.ImportFrom
    ) -> list[ast.stmt]:
        """One statement a name, so that those left unused can be dropped."""
        kept: list[ast.stmt] = []
        source = getattr(statement, "module", None)
        for alias in statement.names:
            free = self._claim(module, alias.asname or alias.name, f"{source}:{alias.name}")
            names = [_alias(alias.name, free)]
            kept.append(ast.ImportFrom(source, names, 0) if source else ast.Import(names))
        return kept

    def _assign(self, module: Module, statement: ast.Assign) -> list[ast.stmt]:
        names = [n.id for t in statement.targets for n in walk(t) if isinstance(n, ast.Name)]
        scope = {name: m.value for name, m in module.meanings.items() if isinstance(m, Constant)}
        with suppress(NameError):  # it is then more than a constant
            exec(ast.unparse(statement), {"__builtins__": self.functions}, scope)
        scope |= SWITCHES
        if all(_is_constant(scope.get(name)) for name in names):
            module.meanings.update({name: Constant(scope[name]) for name in names})
            return []
        for name in names:
            self._claim(module, name, module.name)
        return [statement]


def _is_constant(value: object) -> bool:
    """Whether MicroPython keeps one copy of it, however often a module writes it out."""
    if isinstance(value, tuple):
        return all(map(_is_constant, value))
    return isinstance(value, int | str | bytes)


def _alias(name: str, known_as: str) -> ast.alias:
    return ast.alias(name, known_as if known_as != name else None)
