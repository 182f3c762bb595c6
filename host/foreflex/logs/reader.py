"""Reading a log into numpy, whole or as far as it is intact."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO

import msgspec
import numpy as np
import zstandard
from mcap.exceptions import McapError
from mcap.opcode import Opcode
from numpy.typing import NDArray

from foreflex.logs import container, schema
from foreflex.records.result import Result
from foreflex.records.setup import Setup
from foreflex.records.tally import Tally, tallied
from foreflex.records.telemetry import Columns
from foreflex.records.weights import Weights
from foreflex_base.errors import ForeflexError, unknown
from foreflex_base.settings import Value
from foreflex_sim.arenas import arena as arenas
from foreflex_sim.arenas.starts import Pose

BATCH_BYTES = 500_000  # stays in the processor's cache while its columns are picked out
DAMAGE = (*container.DAMAGE, McapError, RecursionError)
CURE = "give a file that `foreflex run` wrote"


class Change(msgspec.Struct, frozen=True):
    """What the host changed during a run. `tick` is the first to see it."""

    tick: int
    settings: dict[str, int | Value] = {}
    weights: Weights | None = None
    reset: bool = False  # the weights went back to zero
    edit: arenas.Change | None = None  # of a simulated arena
    placed: Pose | None = None  # where a simulated robot was put down

    def __str__(self) -> str:
        if self.edit:
            return self.edit.in_words()
        if self.placed:
            return "robot carried to ({:.2f}, {:.2f}) m".format(*self.placed)
        words = [f"{name}={value}" for name, value in self.settings.items()]
        return ", ".join(words) or ("weights reset" if self.reset else "weights loaded")


@dataclass(frozen=True, repr=False)
class Log:
    """`log["turn_rad_s"]` is that signal in each tick, in real units."""

    path: Path
    setup: Setup
    versions: dict[str, str]
    changes: list[Change]
    columns: Columns
    result: Result
    cut: bool  # it has no proper end, so `result` covers only what is there

    def __getitem__(self, signal: str) -> NDArray[np.float64]:
        if signal not in self.columns:
            raise KeyError(unknown("signal", signal, self.columns))
        return self.columns[signal]

    def __repr__(self) -> str:
        return f"<Log {self.path}: {len(self['tick'])} ticks of {', '.join(self.columns)}>"

    @property
    def time_s(self) -> NDArray[np.float64]:
        return self["tick"] / self.setup.rate_hz

    @cached_property
    def arena(self) -> arenas.Arena | None:
        """The arena of `setup`, with each edit that was made in the run among its changes."""
        arena, edits = self.setup.arena, [change.edit for change in self.changes if change.edit]
        return arena and msgspec.structs.replace(arena, change=(*arena.change, *edits))

    @property
    def placed_s(self) -> list[float]:
        """When the robot was carried elsewhere."""
        return [change.tick / self.setup.rate_hz for change in self.changes if change.placed]

    @property
    def units(self) -> dict[str, str]:
        return {signal.name: signal.unit for signal in schema.logged_signals(self.setup)}


class LogFile:
    """A log on disk. Opening it reads only the metadata; `batches` streams the ticks.

    `result` is None if the log has no proper end, or once `batches` has met damage.
    """

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self.versions: dict[str, str] = {}
        self.changes: list[Change] = []
        self.result: Result | None = None
        self._message_bytes = 0
        with self._opened() as file, suppress(*DAMAGE):
            if file.read(len(container.MAGIC)) != container.MAGIC:
                raise ForeflexError(f"{path}: not an MCAP log; {CURE}")
            for opcode, length in container.scan(file):
                if opcode == Opcode.METADATA:
                    note = container.read_metadata(file.read(length))
                    self._take(note.name, note.metadata)
                elif opcode == Opcode.CHUNK:
                    size = container.CHUNK.unpack(file.read(container.CHUNK.size))[0]
                    self._message_bytes += min(size, container.MAX_RECORD_BYTES)
                elif opcode == Opcode.MESSAGE:
                    self._message_bytes += container.RECORD.size + length
                self._end = file.tell()
        if not hasattr(self, "_record"):
            raise ForeflexError(f"{path}: holds no foreflex run, or was cut before it; {CURE}")

    @property
    def most_ticks(self) -> int:
        return self._message_bytes // self._record.itemsize

    def batches(self) -> Iterator[np.ndarray]:
        """The intact ticks, some thousand at a time, as arrays with a field for each signal."""
        return (rows["message"] for rows in self.records())

    def notes(self) -> Iterator[tuple[str, dict[str, str]]]:
        """The name and fields of each intact metadata record."""
        with self._opened() as file:
            for opcode, length in container.scan(file):
                if file.tell() > self._end:
                    return
                if opcode == Opcode.METADATA:
                    note = container.read_metadata(file.read(length))
                    yield note.name, note.metadata

    def records(self) -> Iterator[np.ndarray]:
        """As `batches`, but each message with its MCAP record's head."""
        parts: list[memoryview] = []
        waiting_bytes = total_bytes = 0
        for part in self._parts():
            parts.append(part)
            total_bytes += len(part)
            waiting_bytes += len(part)
            if waiting_bytes >= BATCH_BYTES:
                yield np.frombuffer(b"".join(parts), self._record)
                parts, waiting_bytes = [], 0
        if waiting_bytes:
            yield np.frombuffer(b"".join(parts), self._record)
        if result := self.result:
            logged = round(result.robot_s * self.setup.rate_hz) - result.frames_dropped
            if total_bytes < logged * self._record.itemsize:
                self.result = None

    def chosen(self, signals: Collection[str] | None) -> list[str]:
        """These names, checked; by default all."""
        names = [signal.name for signal in self.signals]
        for name in signals or ():
            if name not in names:
                raise ForeflexError(f"{self.path}: {unknown('signal', name, names)}")
        return list(signals or names)

    def load(self, signals: Collection[str] | None = None) -> Log:
        """All signals, or only these and those that scoring needs."""
        wanted = {*self.chosen(signals), *tallied(self.setup), *self.setup.scored_signals}
        names = [name for name in self.chosen(None) if name in wanted]
        try:
            values = np.empty((len(names), self.most_ticks))
        except MemoryError:
            raise ForeflexError(f"{self.path}: too long for memory; name fewer signals") from None
        count = 0
        for batch in self.batches():
            for row, name in zip(values[:, count : count + len(batch)], names, strict=True):
                row[:] = batch[name]
            count += len(batch)
        columns = dict(zip(names, values[:, :count], strict=True))
        result, cut = self.result, self.result is None
        if result is None:
            tally = Tally(self.setup)
            tally.add(columns)
            result = tally.result(0, 0, "the log was cut short", None, str(self.path))
        return Log(self.path, self.setup, self.versions, self.changes, columns, result, cut)

    def _take(self, name: str, fields: dict[str, str]) -> None:
        if name == "setup":
            if fields["format"] != str(schema.FORMAT):
                raise ForeflexError(f"{self.path}: a newer foreflex wrote it; upgrade foreflex")
            self.setup = setup = msgspec.json.decode(fields["json"], type=Setup)
            self.signals = schema.logged_signals(setup)
            if setup.rate_hz > 0 and any(signal.name == "tick" for signal in self.signals):
                self._record = container.record_type(schema.blank_message(self.signals).dtype)
        elif name == "versions":
            self.versions = msgspec.json.decode(fields["json"], type=dict[str, str])
        elif name == "change":
            self.changes.append(msgspec.json.decode(fields["json"], type=Change))
        elif name == "result":
            self.result = msgspec.json.decode(fields["json"], type=Result)

    def _parts(self) -> Iterator[memoryview]:
        """Runs of whole message records, up to the first damage."""
        unpacker = zstandard.ZstdDecompressor()
        size = self._record.itemsize
        head = container.RECORD.pack(Opcode.MESSAGE, size - container.RECORD.size)
        with self._opened() as file:
            try:
                for opcode, length in container.scan(file):
                    if file.tell() > self._end:  # a log that is still being written
                        return
                    if opcode == Opcode.CHUNK:
                        part = container.unpacked(file.read(length), unpacker)
                    elif opcode == Opcode.MESSAGE:
                        part = memoryview(container.RECORD.pack(opcode, length) + file.read(length))
                    else:
                        continue
                    if len(part) % size or part[: len(head)] not in (head, b""):
                        raise ValueError("messages of another size")
                    yield part
            except DAMAGE:
                self.result = None

    @contextmanager
    def _opened(self) -> Iterator[IO[bytes]]:
        try:
            with self.path.open("rb") as file:
                yield file
        except OSError as error:
            raise ForeflexError(f"{self.path}: {error.strerror}; check the path") from None


def load_log(path: str | Path, signals: Collection[str] | None = None) -> Log:
    """The log's ticks as numpy arrays. Naming `signals` spares time and memory."""
    return LogFile(path).load(signals)
