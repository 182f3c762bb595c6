"""Boards that show up on this computer as a drive."""

import shutil
import string
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from foreflex.device.repl import Repl
from foreflex_base.errors import ForeflexError
from foreflex_build.source import FIRMWARE

_SLACK = 0.01  # systems differ in whether a drive's size includes its tables


def mount_points() -> Iterator[Path]:
    if sys.platform == "win32":
        yield from (Path(f"{letter}:/") for letter in string.ascii_uppercase[2:])
    else:
        for pattern in "Volumes/*", "media/*", "media/*/*", "run/media/*/*":
            with suppress(OSError):
                yield from Path("/").glob(pattern)


def is_drive(board: Repl) -> bool:
    """Whether its files are on FAT, which MicroPython uses where it shows them over USB."""
    return bool(board.value("any(repr(m) == '<VfsFat>' for m, at in os.mount() if at == '/')"))


def require_ejected(board: Repl) -> None:
    """A computer keeps its own copy of a mounted drive's tables, and would write that back."""
    if not is_drive(board):
        return
    size = board.value("os.statvfs('/')[1] * os.statvfs('/')[2]")
    for path in mount_points():
        with suppress(OSError):
            if abs(shutil.disk_usage(path).total - size) <= _SLACK * size:
                raise ForeflexError(
                    f"{board.port}: its drive is open on this computer, and two writers would "
                    f"damage it; eject {path}, leave the cable in, and try again"
                )


def make_room_for_saves(board: Repl) -> None:
    if is_drive(board):
        board.run((FIRMWARE / "storage/drive_file.py").read_text("utf-8"))
        if not board.value("make()"):
            raise ForeflexError(
                f"{board.port}: its drive has no free megabyte in one piece for the robot's "
                "saves; delete some files, and flash again"
            )
