"""A user's rule or task, from the record that the host wrote beside the firmware.

No link can add one.
"""

from foreflex_fw.core.catalog import Catalog
from foreflex_fw.core.declarations import Param, ParamRow, Refusal, Signal
from foreflex_fw.own.guard import Guard
from foreflex_fw.portable import Any

FORMAT = 1
TURNS = Param(
    "own.most_turns", 2000, (100, 100_000), "", "Loop turns and calls in one step of a file", True
)


class UserFile:
    """Runs the file's top level, and finds its class, parameters and signals."""

    def __init__(self, record: "dict[str, Any]", noun: str, bases: "tuple[Any, ...]") -> None:
        """The class is named after `noun`, and is one of `bases`."""
        if record["format"] != FORMAT:
            raise Refusal("the %s file is from another version of foreflex; flash it again" % noun)
        self.name = record["name"]
        self.noun = noun
        self.guard = guard = Guard(record["file"], record["lines"])
        names = guard.names()
        guard.set_up(lambda: exec(compile(record["code"], "<rule>", "exec"), names))
        title = noun[0].upper() + noun[1:]
        self.kind: Any = names.get(title)
        if not (isinstance(self.kind, type) and issubclass(self.kind, bases)):
            choices = " or ".join(["`class %s(%s)`" % (title, base.__name__) for base in bases])
            raise guard.fault("it needs " + choices, 0)
        self.base = next(base for base in bases if issubclass(self.kind, base))
        self.params = self._declared(Param, noun + ".")
        self.signals = self._declared(Signal, noun + "_")

    def add_to(self, catalog: Catalog, params: "dict[str, ParamRow]") -> None:
        params[TURNS.name] = TURNS
        for _, param in self.params:
            params[param.name] = param

    def adapted(self, adapter: Any) -> Any:
        """What builds `adapter` for this file, from the arguments of a built-in class."""
        return lambda *arguments: adapter(self, *arguments)

    def check_name(self, name: str) -> None:
        if not name or not all("a" <= c <= "z" or "0" <= c <= "9" or c == "_" for c in name):
            raise self.guard.fault("write %s in small letters a to z" % name, 0)

    def _declared(self, kind: Any, prefix: str) -> "list[tuple[str, Any]]":
        found = []
        for attribute in sorted(set(dir(self.kind))):
            declared = getattr(self.kind, attribute)
            if isinstance(declared, kind):
                if attribute in self.base.taken.split():
                    raise self.guard.fault("the name %s is taken; choose another" % attribute, 0)
                self.check_name(attribute)
                declared.name = prefix + attribute
                found.append((attribute, declared))
        return found
