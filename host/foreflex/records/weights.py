"""Learned weights, and the file that holds them."""

import json
import struct
import zlib
from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from foreflex_base.errors import ForeflexError
from foreflex_base.files import Section, convert, read_text
from foreflex_base.outputs import check_file, check_target, replacing, tell
from foreflex_fw.core.weights import role
from foreflex_fw.kernels import WEIGHT_MAX, WEIGHT_ONE

VERSION = 1
LIMIT = WEIGHT_MAX // WEIGHT_ONE
Weight = Annotated[float, msgspec.Meta(ge=-LIMIT, le=LIMIT)]


class Weights(Section, frozen=True, kw_only=True):
    """Named blocks of weights. Each is a multiple of 2**-24, which JSON holds exactly."""

    format: Literal["foreflex-weights"] = "foreflex-weights"
    version: int = VERSION
    task: str
    rule: str
    blocks: dict[str, list[Weight]]

    @classmethod
    def from_robot(cls, fields: Any, data: bytes) -> "Weights":
        values = (word / WEIGHT_ONE for (word,) in struct.iter_unpack("<i", data))
        blocks = {name: [next(values) for _ in range(count)] for name, count in fields["layout"]}
        return cls(task=fields["task"], rule=fields["rule"], blocks=blocks)

    @classmethod
    def load(cls, path: str | Path) -> "Weights":
        path = Path(path)
        cure = "give a file that --save wrote"
        try:
            document = json.loads(read_text(path), object_pairs_hook=_table)
        except (ValueError, RecursionError) as error:
            raise ForeflexError(f"{path}: not a weights file ({error}); {cure}") from None
        if not isinstance(document, dict) or document.get("format") != "foreflex-weights":
            raise ForeflexError(f"{path}: not a weights file; {cure}")
        version = document.get("version")
        if type(version) is int and version != VERSION:
            raise ForeflexError(
                f"{path}: weights format {version!s:.9} is not one that this foreflex reads "
                f"({VERSION}); upgrade foreflex"
            )
        if isinstance(blocks := document.get("blocks"), dict):
            for name, block in blocks.items():  # one by one, as msgspec would not say which
                convert(block, list[Weight], f"{path}: block {name[:60]!r}")
        return convert(document, cls, path)

    def save(self, path: str | Path) -> None:
        """Write them, and say so. Only another weights file is replaced, and a copy is kept."""
        check_save(path)
        with replacing(Path(path)) as scratch:
            scratch.write_bytes(self.as_file())
        tell(f"Saved the weights of {self.label} to {path}.")

    def as_file(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self)) + b"\n"

    @property
    def label(self) -> str:
        return f"{self.task} by {self.rule} (crc32 {self.crc32})"

    @property
    def layout(self) -> list[tuple[str, int]]:
        return [(name, len(self.blocks[name])) for name in sorted(self.blocks)]

    @property
    def by_role(self) -> dict[str, list[float]]:
        """The blocks, under names that stay the same when a rule's file is renamed."""
        return {role(name): block for name, block in self.blocks.items()}

    def shared_with(self, others: Collection[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The blocks here that are among the `others`, and those others that are not here."""
        here, there = self.by_role, set(map(role, others))
        return (
            tuple(name for name in sorted(self.blocks) if role(name) in there),
            tuple(name for name in others if role(name) not in here),
        )

    @property
    def data(self) -> bytes:
        """As the robot holds them: 32-bit words, block after block in the order of their names."""
        words = [round(w * WEIGHT_ONE) for name in sorted(self.blocks) for w in self.blocks[name]]
        return struct.pack(f"<{len(words)}i", *words)

    @property
    def crc32(self) -> str:
        return f"{zlib.crc32(self.data):08x}"

    def __repr__(self) -> str:
        blocks = ", ".join(f"{name}[{count}]" for name, count in self.layout)
        return f"<Weights of {self.task} by {self.rule}: {blocks}; crc32 {self.crc32}>"


def check_save(place: str | Path) -> None:
    check_file(place)
    check_target(path := Path(place))
    if path.exists() and path.stat().st_size:
        try:
            Weights.load(path)
        except ForeflexError:
            raise ForeflexError(
                f"{path}: exists and holds no weights; choose another name"
            ) from None


def _table(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON would let the later of two blocks win, and a name hold what no file can."""
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise ValueError(f"{key[:60]!r} is there twice")
        if not key.isprintable() or (isinstance(value, str) and not value.isprintable()):
            raise ValueError(f"{key[:60]!r} holds an unprintable character")
        table[key] = value
    return table
