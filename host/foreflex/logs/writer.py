"""Writing a log. Ticks are messages; the set-up, each change and the result are metadata."""

import platform
import secrets
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import IO, Any

import msgspec
import numpy as np
from mcap.records import Channel, Schema

from foreflex.logs import container, schema
from foreflex.records.result import Result
from foreflex.records.setup import Setup, Signal
from foreflex.records.telemetry import Columns
from foreflex_base.errors import ForeflexError

FOLDER = Path("runs")
FLUSH_S = 0.25
CHUNK_TICKS = 250  # the most that one damaged byte, or a cut, takes with it


def new_log_path(task: str, rule: str, suffix: str = ".mcap") -> Path:
    """A name of its own. Its random part tells apart programs that start in the same second."""
    when = f"{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(4)}"
    return FOLDER / f"{when}-{Path(task).stem}-{Path(rule).stem}{suffix}"


def open_container(file: IO[bytes], signals: Sequence[Signal]) -> container.Writer:
    units = {signal.name: signal.unit for signal in signals if signal.unit}
    kind = Schema(container.ID, schema.descriptor(signals), "protobuf", schema.MESSAGE)
    channel = Channel(container.ID, schema.TOPIC, "protobuf", units, container.ID)
    return container.Writer(file, f"foreflex {version('foreflex')}", kind, channel)


def add_records(writer: container.Writer, rows: np.ndarray) -> None:
    for at in range(0, len(rows), CHUNK_TICKS):
        writer.add_chunk(rows[at : at + CHUNK_TICKS])


class LogWriter:
    """Ticks are held back for at most FLUSH_S, so a killed host leaves a readable log."""

    def __init__(self, path: Path, setup: Setup) -> None:
        self.path = path
        self.signals = schema.logged_signals(setup)
        self.readings = setup.readings()
        blank = schema.blank_message(self.signals)
        self.blank = np.zeros(1, container.record_type(blank.dtype))
        self.blank["message"] = blank
        self.began_ns = time.time_ns()
        self.rate_hz = setup.rate_hz
        self.waiting: list[bytes] = []
        self.flushed_s = time.monotonic()
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self.file = path.open("xb")
        except OSError as error:
            raise ForeflexError(f"{path}: {error.strerror}; log elsewhere") from None
        try:
            with self._errors():
                self.writer = open_container(self.file, self.signals)
                self._note("setup", setup, format=str(schema.FORMAT))
                self._note("versions", _versions(setup.arena is not None))
        except ForeflexError:
            path.unlink()
            raise

    def add_ticks(self, columns: Columns) -> None:
        ticks = columns["tick"].astype("i8")
        # As bytes, since numpy copies structured arrays field by field.
        blanks = bytearray(self.blank.tobytes() * len(ticks))
        rows: np.ndarray = np.frombuffer(blanks, self.blank.dtype)
        rows["sequence"] = ticks
        rows["log_time"] = self.began_ns + ticks * 1_000_000_000 // self.rate_hz
        messages = rows["message"]
        for signal in self.signals:
            messages[signal.name] = columns[signal.name]
        messages[schema.CHECKSUM.name] = schema.checksum(columns, self.readings)
        self.waiting.append(rows.tobytes())
        if time.monotonic() - self.flushed_s >= FLUSH_S:
            with self._errors():
                self._flush()

    def add_change(self, tick: int, change: dict[str, Any]) -> None:
        with self._errors():
            self._note("change", {"tick": tick, **change})

    def finish(self, result: Result) -> None:
        if not self.file.closed:
            with self._errors():
                self._flush()
                self._note("result", result)
                self.writer.finish()

    def discard(self) -> None:
        """Remove the log of a run that never began."""
        self.writer.close()
        self.path.unlink()

    def _flush(self) -> None:
        rows = np.frombuffer(bytearray().join(self.waiting), self.blank.dtype)
        self.waiting = []
        add_records(self.writer, rows)
        self.flushed_s = time.monotonic()

    def _note(self, name: str, content: object, **more: str) -> None:
        self.writer.add_metadata(name, {**more, "json": msgspec.json.encode(content).decode()})

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError) as error:
            with suppress(OSError):
                self.file.close()
            cause = getattr(error, "strerror", "it can no longer be written")
            raise ForeflexError(
                f"{self.path}: {cause}; free some space, or log elsewhere"
            ) from None


@cache
def _versions(simulated: bool) -> dict[str, str]:
    packages = ["foreflex", "numpy", *(["pybullet"] if simulated else [])]
    return {
        "python": platform.python_version(),
        "system": f"{platform.system()} {platform.machine()}",
        **{package: version(package) for package in packages},
    }
