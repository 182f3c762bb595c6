"""Moving the declarations out of the code, into the files that `core/flash_table.py` reads."""

import json
from typing import Any, NamedTuple

from foreflex_fw.core.catalog import parameters
from foreflex_fw.core.declarations import Signal
from foreflex_fw.core.flash_table import ROW_BYTES, ROWS_FILE

# Runs before the large module. Each name then has one copy, wherever it is met, in code or in JSON.
# It takes half the memory, and a dict of settings leads the collector to no objects.
_INTERNING = """\
with open(__file__[: __file__.rfind("/")] + "/{file}") as file:
    for name in file.read({count}).split():
        hasattr(0, name)
del file, name
"""


class Key(NamedTuple):
    name: str
    default: Any


class Declarations:
    def __init__(self) -> None:
        self.params = parameters()
        self.rows = [param.row(param.default) for param in self.params.values()]

    def param(self, name: str, *_: object, **__: object) -> Key | None:
        """Stands in for `Param`. One that is in no table, as it comes and goes, must stay whole."""
        return Key(name, self.params[name].default) if name in self.params else None

    def signal(self, name: str, scale: int, unit: str, help: str) -> int:
        """Stands in for `Signal`, and gives the number of its row."""
        self.rows.append(Signal(name, scale, unit, help).row())
        return len(self.rows) - 1

    def files(self) -> dict[str, bytes]:
        lines = [json.dumps(row).ljust(ROW_BYTES) for row in self.rows]
        if len(longest := max(lines, key=len)) > ROW_BYTES:
            raise ValueError(f"over {ROW_BYTES} bytes; shorten its help: {longest}")
        names = "".join(f" {name}" for name in self.params) + " \n"
        return {
            ROWS_FILE: (names + "".join(lines)).encode(),
            "__init__.py": _INTERNING.format(file=ROWS_FILE, count=len(names)).encode(),
        }
