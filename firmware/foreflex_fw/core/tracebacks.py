"""Tracebacks of linked code, told in the files and lines of its source.

Each row of the linker's table holds a linked file, a line in it, a source file, and then the
source's line for that line and for each after it. This module is loaded only after a fault.
"""

import io
import sys

from foreflex_fw.portable import Any

LINES_FILE = "lines.txt"


def traceback(error: BaseException) -> str:
    text: Any = io.StringIO()
    sys.print_exception(error, text)
    return "\n".join(_in_source(line) for line in text.getvalue().split("\n"))


def summary(error: BaseException) -> str:
    """The error and its innermost place, on one line."""
    places = traceback(error).split('  File "')[1:]
    if not places:
        return repr(error)
    file, line = _place(places[-1])
    return "%r in %s line %d" % (error, file, line)


def _in_source(text: str) -> str:
    if text.startswith('  File "') and '", line ' in text:
        file, line = _place(text[8:])
        with open(__file__[: __file__.rfind("/") + 1] + LINES_FILE) as table:
            for row in table:
                linked, first, source, lines = row.split(" ", 3)
                if linked == file and 0 <= (at := line - int(first)) <= lines.count(" "):
                    return '  File "%s", line %d' % (source, int(lines.split()[at]))
    return text


def _place(text: str) -> "tuple[str, int]":
    file, _, rest = text.partition('", line ')
    return file, int(rest.split()[0].rstrip(","))
