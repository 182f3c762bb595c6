"""One check for each parser of ours. It takes any bytes, and raises if the parser does wrong.

No fuzzer guesses a CRC-32, so part of each input is sealed with the right one first.
"""

import json
import struct
import tempfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from unittest import mock

from benchmarks.faulty.datagrams import APART, from_door, to_door
from benchmarks.faulty.files import FILE_CHECKS
from benchmarks.faulty.flash import Flash
from foreflex.labs.maze_file import read_maze
from foreflex.link import connection
from foreflex.link.frames import LONGEST_FRAME_BYTES, Decoder, encode, sequence_of
from foreflex.records.weights import Weights
from foreflex_base.errors import ForeflexError
from foreflex_fw.boards.lockstep import Lockstep
from foreflex_fw.core.declarations import Refusal
from foreflex_fw.link import frames
from foreflex_fw.storage import store
from tests.support.readings import ABOUT, PLACE

_SESSION = frames.SEQUENCE_MASK - 3  # so that the sequence numbers wrap


def to_robot(data: bytes) -> None:
    """The firmware outlives any bytes, moves only if told to start, and can boot afterwards."""
    with Flash().mounted():
        lockstep = Lockstep({}, "/none", ABOUT)
        lockstep.board.readings[PLACE["battery_v"]] = 5000
        lockstep.serve(encode(frames.HELLO, _SESSION))
        link, asked = lockstep.robot.links[0], False
        for step in data.split(APART)[:12]:
            kind, payload = step[0] if step else 0, step[1:]
            if kind == ord("T"):
                lockstep.tick()
            elif frames.HELLO <= kind <= frames.STOP:
                number = link.session if kind == frames.BEAT else link.sequence + 1
                with suppress(ValueError, RecursionError, KeyError, TypeError):
                    line = (link.request + payload).split(b"\n")[0]
                    asked |= json.loads(line)["call"] == "start"
                lockstep.serve(encode(kind, number & frames.SEQUENCE_MASK, payload))
            else:
                lockstep.serve(step)
            decoder = Decoder()
            decoder.feed(lockstep.take())
            assert not decoder.garbled, "it sent a broken frame"
            assert asked or not lockstep.robot.gate.is_open, "it started unasked"
        lockstep.serve(encode(frames.STOP, 0))
        assert not lockstep.robot.gate.is_open, "it did not stop"
        for robot in lockstep.robot, Lockstep({}, "/none", ABOUT).robot:
            assert isinstance(robot.saved.name, str) and type(robot.brain.context.seed) is int
            assert all(robot.params[n].allows(v) for n, v in robot.settings.values.items())


class _Babbler:
    """A stream that answers each frame with the input's next step, and a clock that it moves."""

    def __init__(self, data: bytes) -> None:
        self.steps = iter(data.split(APART))
        self.now_s = 0.0
        self.sequence = 0

    def monotonic(self) -> float:
        return self.now_s

    def write(self, data: bytes) -> None:
        self.sequence = sequence_of(_plainly_unescaped(data[1:-1]))

    def read(self) -> bytes:
        self.now_s += 0.13
        step = next(self.steps, b"")
        if not step or not frames.TELEMETRY <= step[0] <= frames.STRANGER:
            return step
        body = _sealed(struct.pack("<I", self.sequence << 8 | step[0]) + step[1:])
        return b"~" + body.replace(b"}", b"}]").replace(b"~", b"}^") + b"~"

    def close(self) -> None:
        pass


def to_host(data: bytes) -> None:
    """The host finds the same frames however bytes are split, and a call ends in good order."""
    whole, split = Decoder(), Decoder()
    stream = _Babbler(data)
    sent = b"".join(stream.read() for _ in data.split(APART))
    found = whole.feed(sent)
    assert all(_sealed(frame[:-4]) == frame for frame in found)
    assert found == [f for at in range(0, len(sent), 61) for f in split.feed(sent[at : at + 61])]
    assert len(split.unfinished) <= LONGEST_FRAME_BYTES + 1

    stream = _Babbler(data)
    with mock.patch.object(connection, "time", stream), suppress(ForeflexError):
        session = connection.Connection(stream, "fuzz")
        for _ in range(3):
            with suppress(ForeflexError):
                fields, rest = session.call("status")
                assert isinstance(fields, dict) and isinstance(rest, bytes)


def stored(data: bytes) -> None:
    """Beside one good save lies a file of any bytes. It counts only if it is whole, and newer."""
    content = data[1:]
    if data[:1] == b"W" and len(content) >= 2:
        header = struct.pack(store.HEADER, store.MAGIC, *content[:2], len(content) - 2)
        content = _sealed(header + content[2:])
    whole = (
        len(content) >= 20
        and content[:4] == store.MAGIC
        and int.from_bytes(content[12:16], "little") == len(content) - 20
        and _sealed(content[:-4]) == content
    )
    flash, records = Flash(), store.Store("")
    with flash.mounted():
        records.write("r", {"good": 1}, b"data")
        flash.files["/foreflex.r.1"] = content
        try:
            record = records.read("r")
        except Refusal:
            assert whole, "a damaged file hid the good one"
            return
        if record != ({"good": 1}, b"data"):
            assert whole and record and isinstance(record[0], dict), "it took a damaged file"
            assert record[1] == content[16:-4].partition(b"\n")[2]
        records.write("r", {"next": 2}, data)
        assert records.read("r") == ({"next": 2}, data), "the next save was lost"


def weights(data: bytes) -> None:
    """A weights file is refused in one short line, or is fit for a robot and can be saved."""
    path = _file(data)
    try:
        loaded = Weights.load(path)
    except ForeflexError as error:
        return _check_message(error, path)
    fields = {"task": loaded.task, "rule": loaded.rule, "layout": loaded.layout}
    held = Weights.from_robot(fields, loaded.data)
    for name, block in loaded.blocks.items():
        for given, kept in zip(block, held.blocks[name], strict=True):
            assert abs(given - kept) <= 2**-25 and abs(kept) <= 4
    loaded.save(path)
    assert Weights.load(path) == loaded


def maze(data: bytes) -> None:
    """A maze is refused in one short line, or each of its moves leads to one of its squares."""
    path = _file(data)
    try:
        grid = read_maze(path)
    except ForeflexError as error:
        return _check_message(error, path)
    assert grid.goals and len(grid.moves) == len(grid.squares)
    assert all(0 <= to < len(grid.squares) for moves in grid.moves for to, _ in moves)


def _check_message(error: ForeflexError, path: Path) -> None:
    text = str(error)
    assert text.startswith(str(path)) and text.isprintable() and len(text) < 500, ascii(text)


def _sealed(body: bytes) -> bytes:
    return body + struct.pack("<I", zlib.crc32(body))


def _plainly_unescaped(data: bytes) -> bytes:
    first, *rest = data.split(b"}")
    return first + b"".join(bytes([piece[0] ^ 0x20]) + piece[1:] for piece in rest)


@cache
def _folder() -> "tempfile.TemporaryDirectory[str]":
    return tempfile.TemporaryDirectory()


def _file(data: bytes) -> Path:
    path = Path(_folder().name, "input")
    path.write_bytes(data)
    return path


def _calls(*requests: dict[str, object]) -> bytes:
    return APART.join(b"D" + frames.pack(request) for request in requests)


_PREPARE = {"call": "prepare", "task": "avoid", "rule": "iso", "seed": 1, "values": {}}
_START = {"call": "start", "run": 1, "ticks": 2, "attended": False, "save": True}
# Each check, and the sound inputs that fuzzing starts from.
CHECKS: dict[str, tuple[Callable[[bytes], None], list[bytes]]] = {
    "to-robot": (
        to_robot,
        [
            _calls(_START) + b"\xffB\x01\xffT\xffT\xffT\xffF",
            _calls(_PREPARE | {"weights": "kept"}, {"call": "save_weights"}),
            _calls(_PREPARE | {"task": "dock", "rule": "q", "weights": "stored"}) + b"\xffE",
            _calls({"call": "set", "values": {"ico.rate": 5, "learn.frozen": True}, "save": True}),
            _calls({"call": "name", "name": "a"}, {"call": "identify"}, {"call": "status"}),
            _calls({"call": "params"}, {"call": "settings"}, {"call": "describe"}) + b"\xffE",
            _calls({"call": "stored", "record": "weights"}, {"call": "weights"}),
            b'C{"call":"load_weights",\xffD"layout":[["avoid.ico",11]]}\n' + bytes(44),
            encode(frames.HELLO, 9) + encode(frames.BEAT, 9) + b"\xffA\xffT",
        ],
    ),
    "to-host": (to_host, [b'c\xffb{"a"\xffa1234\xffc:1}\n}~\xffc{"refused":"no"}\n\xffOK\r\xffd']),
    "wifi-to-robot": (
        to_door,
        [APART.join(b"O O S12 R3 T\1\1 H H R\7 R\2 S3 R\3\11\1 T\177 O O R\2 \21x".split())],
    ),
    "wifi-to-host": (from_door, [APART.join(b"S L S R\2 R\1 R\3\10\1 S \26x \24x".split())]),
    "store": (stored, [b'W\x01\x02{"a":[1]}\ndata', b"-FFLX" + struct.pack("<III", 1, 2, 3)]),
    "weights": (
        weights,
        [
            b'{"format":"foreflex-weights","version":1,"task":"avoid","rule":"ico",'
            b'"blocks":{"b":[0.5,-4,1e-9],"a":[]}}'
        ],
    ),
    "maze": (maze, [b"#####\n#S..#\n#.#G#\n#####\n", b"  s #\r\n  . g\r\n", b"S  \n # \n  G"]),
    **FILE_CHECKS,
}
