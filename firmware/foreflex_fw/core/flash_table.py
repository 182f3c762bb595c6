"""The declarations as a linked firmware has them: on flash, to be read when a host asks.

The file's first line lists the parameters' names. Then come rows of JSON, all of one length: first
the parameters' in that order, then the signals'.
"""

import json

from foreflex_fw.core.declarations import ParamRow
from foreflex_fw.portable import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from collections.abc import Iterator

ROWS_FILE = "rows.txt"
ROW_BYTES = 192


class FlashTable:
    """Stands in for the dict of parameters by name."""

    def __init__(self) -> None:
        folder = __file__[: __file__.rfind("/") + 1]
        self._file = open(folder + ROWS_FILE, "rb")  # noqa: SIM115 (opening is the slow part)
        self._names_bytes = len(self._file.readline())
        self._added: dict[str, ParamRow] = {}

    def __setitem__(self, name: str, param: ParamRow) -> None:
        self._added[name] = param

    def get(self, name: str) -> "ParamRow | None":
        names = self._all_names()
        at = -1 if " " in name else names.find((" %s " % name).encode())
        return self._added.get(name) if at < 0 else ParamRow(*self.row(names.count(b" ", 0, at)))

    def values(self) -> "Iterator[ParamRow]":
        for number in range(self._all_names().count(b" ") - 1):
            yield ParamRow(*self.row(number))
        yield from self._added.values()

    def row(self, number: int) -> Any:
        self._file.seek(self._names_bytes + number * ROW_BYTES)
        return json.loads(self._file.read(ROW_BYTES))

    def _all_names(self) -> bytes:
        self._file.seek(0)
        names: bytes = self._file.read(self._names_bytes)  # with no size, it is far slower
        return names
