"""Compiling modules for a MicroPython, with mpy-cross."""

import re
import subprocess
import tempfile
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import mpy_cross

from foreflex_base.errors import ForeflexError

# Only 64-bit viper needs `pad` and `_origin`. On a chip they would cost a tenth of its time.
# Every line keeps its number.
_WIDENING = re.compile(rb" << pad >> pad| +pad = 32 if .*| [-+] _origin\b| +_origin = .*")


def compiled(files: Mapping[str, bytes], architecture: str) -> dict[str, bytes]:
    """`files`, with each module as .mpy. MicroPython starts only from boot.py and main.py."""
    result = {}
    for path, content in files.items():
        if path.endswith(".py") and "/" in path:
            result[path[:-2] + "mpy"] = _compile(path.removeprefix("lib/"), content, architecture)
        else:
            result[path] = content
    return result


@cache
def _compile(name: str, source: bytes, architecture: str) -> bytes:
    if architecture != "x64":
        source = _WIDENING.sub(b"", source)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "in.py").write_bytes(source)
        options = f"-march={architecture}", "-O2", "-s", name, "-o", "out.mpy", "in.py"
        process = mpy_cross.run(*options, cwd=folder, stderr=subprocess.PIPE, encoding="utf-8")
        complaint = process.communicate()[1].removeprefix("Traceback (most recent call last):")
        if process.returncode:
            cause = " ".join(complaint.split())
            raise ForeflexError(f"{name}: MicroPython cannot compile it ({cause}); correct it")
        return Path(folder, "out.mpy").read_bytes()


def build(files: Mapping[str, bytes], architecture: str, folder: Path) -> None:
    """Leave `files` in `folder`, ready for unix MicroPython to import."""
    for path, content in compiled(files, architecture).items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)
