"""A study's folder. Each finished run is kept in it, so an interrupted study resumes."""

import csv
import hashlib
import io
from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec

from foreflex.study.jobs import Job, Outcome
from foreflex_base.errors import ForeflexError
from foreflex_base.outputs import replacing

FINISHED = "finished-v1"  # the number is the format's version


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.finished = path / FINISHED
        self.written = self.finished / "written"  # the hash of each result file, to tell edits by
        try:
            if path.exists() and not self.finished.is_dir() and any(path.iterdir()):
                raise ForeflexError(f"{path}: holds other files; name a new or empty folder")
            self.written.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise ForeflexError(f"{path}: {error.strerror}; name another folder") from None

    def recall(self, job: Job) -> Outcome | None:
        """None if it has yet to be run, or its file is damaged."""
        try:
            text = (self.finished / f"{job.key}.json").read_bytes()
            return msgspec.json.decode(text, type=Outcome)
        except (OSError, msgspec.DecodeError):
            return None

    def keep(self, job: Job, outcome: Outcome) -> None:
        _put(self.finished / f"{job.key}.json", msgspec.json.encode(outcome))

    def edited(self, name: str) -> bool:
        """Whether there is such a file, and it is not as a study left it."""
        path, note = self.path / name, self.written / name
        return path.is_file() and not (note.exists() and note.read_bytes() == _hash(path))

    def write(self, name: str, content: bytes, *, keep_old: bool = False) -> None:
        """A copy is always kept of a file that was edited."""
        _put(self.path / name, content, keep_old or self.edited(name))
        _put(self.written / name, _hash(self.path / name))

    def write_csv(self, name: str, rows: Sequence[Mapping[str, object]]) -> None:
        text = io.StringIO()
        writer = csv.writer(text)
        writer.writerow(rows[0])
        writer.writerows([_inert(cell) for cell in row.values()] for row in rows)
        self.write(name, text.getvalue().encode())


def _put(path: Path, content: bytes, keep_old: bool = False) -> None:
    with replacing(path, keep_old=keep_old) as scratch:
        scratch.write_bytes(content)


def _hash(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes()).hexdigest().encode()


def _inert(cell: object) -> object:
    """A spreadsheet would take a file name such as =x.toml for a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell
