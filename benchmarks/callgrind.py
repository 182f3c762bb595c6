"""Counting real MicroPython's instructions, from each `os.getenv` to the next `os.unsetenv`."""

import re
from pathlib import Path

from foreflex_sim.runtimes import micropython


def command(counts: Path, *arguments: str | Path) -> list[str]:
    """MicroPython with these arguments, under callgrind. Needs valgrind."""
    return [
        *("valgrind", "-q", "--tool=callgrind", f"--callgrind-out-file={counts}"),
        *("--zero-before=getenv", "--dump-before=unsetenv", "--combine-dumps=yes"),
        *map(str, (micropython.executable(), *arguments)),
    ]


def stretches(counts: Path) -> list[int]:
    """The instructions in each marked stretch. The last dump is of the exit, and is left out."""
    return list(map(int, re.findall(r"(?m)^summary: (\d+)", counts.read_text())))[:-1]
