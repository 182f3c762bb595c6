"""Writing users' files so that nothing of theirs is lost."""

import filecmp
import os
import secrets
import shutil
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import IO

from foreflex_base.errors import ForeflexError

Recognizer = Callable[[IO[bytes]], bool]
MARK = "Made by foreflex"  # in each page and picture, so that a later one may replace it
REPLACED = "replaced"  # the folder, beside a file, that keeps its earlier contents
# A file with one of these suffixes and another content would not open.
FORMATS = {
    ".csv",
    ".docx",
    ".gif",
    ".html",
    ".jpg",
    ".mp4",
    ".pdf",
    ".png",
    ".svg",
    ".xls",
    ".xlsx",
}


def _has_mark(file: IO[bytes]) -> bool:
    return MARK.encode() in file.read()


def check_target(path: Path, *suffixes: str, made_here: Recognizer = _has_mark) -> None:
    """Refuse, before any work, a path that cannot be written or holds someone else's file.

    With `suffixes`, a file that is there must have one, and be one that `made_here` knows.
    """
    try:
        problem = _problem(path, suffixes, made_here)
    except OSError as error:
        problem = f"{error.strerror}; choose another path"
    if problem:
        raise ForeflexError(f"{path}: {problem}")


def check_new(path: Path) -> None:
    """Refuse a path that cannot be written, or that holds any file."""
    check_target(path)
    if path.exists():
        raise ForeflexError(f"{path}: already exists; choose another name")


def as_place(given: str) -> str:
    """A file's name as it is, or one of the two words that name none, in any letter case."""
    return given.lower() if given.lower() in ("robot", "kept") else given


def check_file(given: str | Path) -> None:
    """Refuse a word that other commands would not read back as a file's name."""
    if isinstance(given, str) and as_place(given) in ("robot", "kept"):
        raise ForeflexError(f"{given}: only a file will do here; give a name with a suffix")


def _problem(path: Path, suffixes: tuple[str, ...], made_here: Recognizer) -> str | None:
    if not path.parent.is_dir():
        return f"there is no folder {path.parent}; create it first"
    if path.is_dir():
        return "that is a folder; name a file"
    if not os.access(path.parent, os.W_OK):
        return "no permission to write there; choose another folder"
    if suffixes and path.suffix.lower() in FORMATS - set(suffixes):
        return f"this writes no {path.suffix} file; choose a name ending in {suffixes[0]}"
    if not path.exists():
        return None
    if not path.is_file():
        return "that is a device or a pipe; name a file"
    if not path.stat().st_mode & stat.S_IWUSR:
        return "it is write-protected; choose another name"
    if suffixes and path.suffix.lower() not in suffixes:
        return f"would be overwritten; choose a name ending in {suffixes[0]}"
    if suffixes and path.stat().st_size:
        with path.open("rb") as old:
            if not made_here(old):
                return "exists, and this command did not make it; choose another name"
    return None


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ForeflexError(f"{folder}: {error.strerror}; choose another place") from None


@contextmanager
def replacing(path: Path, *, keep_old: bool = True) -> Iterator[Path]:
    """A scratch path, which takes the place of `path` once it has been written whole.

    A different file that was there is first copied into the folder REPLACED.
    """
    target = Path(os.path.realpath(path))  # a link stays a link
    scratch = target.with_name(f".{secrets.token_hex(6)}{path.suffix[:8]}")
    with _explained(path):
        try:
            yield scratch
            if target.exists():
                shutil.copymode(target, scratch)
                if keep_old and target.stat().st_size and not filecmp.cmp(target, scratch, False):
                    tell(f"The earlier {path} is kept as {_keep_copy(path)}.")
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)


def beside(path: Path, content: bytes) -> Path:
    """Write a file, unless it is there already. If a different one is, take the next free name."""
    make_folder(path.parent)
    with _explained(path):
        name = next(
            name
            for name in _numbered(path)
            if _reserve(name) or (name.is_file() and name.read_bytes() == content)
        )
    with replacing(name) as scratch:
        scratch.write_bytes(content)
    return name


def tell(line: str) -> None:
    """Say what became of a file. A terminal that has closed must not stop a save."""
    with suppress(OSError):
        print(line, file=sys.stderr)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ForeflexError(
            f"{path}: {error.strerror}; free space or choose another path"
        ) from None


def _keep_copy(path: Path) -> Path:
    make_folder(folder := path.parent / REPLACED)
    name = f"{path.stem[:50]}-{datetime.now():%Y%m%d-%H%M%S}{path.suffix[:8]}"
    kept = next(filter(_reserve, _numbered(folder / name)))
    shutil.copy2(path, kept)
    return kept


def _numbered(path: Path) -> Iterator[Path]:
    return (path.with_stem(path.stem + f"-{n}" * (n > 1)) for n in count(1))


def _reserve(path: Path) -> bool:
    """Create it in one step, so that of two programs only one gets the name."""
    try:
        path.touch(exist_ok=False)
    except FileExistsError:
        return False
    return True
