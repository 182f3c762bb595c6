"""A MicroPython board at its raw REPL, through mpremote: what it is, and the files on it."""

import base64
import hashlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import Any

from mpremote.transport import TransportError, TransportExecError
from mpremote.transport_serial import SerialTransport

from foreflex.device.builds import RELEASE, how_to_install
from foreflex.device.ports import open_serial
from foreflex.link.connection import LinkError
from foreflex_base.errors import ForeflexError
from foreflex_sim.image import OWN_FILE_MARK

OLDEST_VERSION = (1, 26)  # from then on, a slice assignment allocates nothing
MPY_FORMAT = (6, 3)  # what mpy-cross writes
# By their number in `sys.implementation._mpy`.
ARCHITECTURES = {2: "x64", 4: "armv6m", 5: "armv7m", 6: "armv7em", 7: "armv7emsp", 8: "armv7emdp"}
_CHUNK_BYTES = 3072
_HELPERS = """
import binascii, hashlib, os, sys
PART = 'foreflex.part'
def digest(path):
    try:
        with open(path, 'rb') as file:
            hashed = hashlib.sha256()
            while data := file.read(1024):
                hashed.update(data)
        return hashed.digest()[:8].hex()
    except OSError:
        return None
def walk(path):
    try:
        entries = list(os.ilistdir(path))
    except OSError:
        return []
    found = []
    for entry in entries:
        inner = path + '/' + entry[0]
        found += walk(inner) if entry[1] == 0x4000 else [inner]
    return found
def head(path, size):
    try:
        with open(path, 'rb') as file:
            return file.read(size)
    except OSError:
        return None
def make_folder(path):
    try:
        os.stat(path)
    except OSError:
        os.mkdir(path)
def finish(path, expected):
    part.close()
    if digest(PART) == expected:
        os.rename(PART, path)
        print('placed')
    else:
        os.remove(PART)
def put(text):
    part.write(binascii.a2b_base64(text))
"""


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


class _Transport(SerialTransport):  # type: ignore[misc]
    """mpremote's transport on a port that we opened. It neither polls nor prints."""

    def __init__(self, port: str) -> None:
        self.serial = open_serial(port, 5)
        self.in_raw_repl = self.mounted = False
        self.use_raw_paste = True

    def read_until(self, least: int, ending: bytes, *_: object, **__: object) -> bytes:
        data = self.serial.read_until(ending)
        if not data.endswith(ending):
            raise TransportError("no answer")
        return data


class Repl:
    """Get one from `interrupted`. The board's own program is stopped."""

    def __init__(self, port: str, transport: _Transport) -> None:
        self.port = port
        self.serial = transport.serial
        self.run: Callable[[str], bytes] = transport.exec
        self.value: Callable[[str], Any] = transport.eval
        self.transport = transport
        self.run(_HELPERS)
        self.platform, self.machine, self.version, self._mpy = self.value(
            "(sys.platform, os.uname().machine, "
            "tuple(sys.implementation.version)[:3], getattr(sys.implementation, '_mpy', 0))"
        )

    def architecture(self) -> str:
        """What to compile for. An unfit board is refused, with the MicroPython to get."""
        cure = how_to_install(self.machine)
        release = "MicroPython " + ".".join(map(str, self.version))
        if self.platform != "rp2":
            raise ForeflexError(
                f"{self.port}: {self.machine} has no RP2040 or RP2350; use a Pico or an XRP"
            )
        if self.version < OLDEST_VERSION:
            oldest = ".".join(map(str, OLDEST_VERSION))
            raise ForeflexError(f"{self.port}: {release} is older than {oldest}; {cure}")
        if (self._mpy & 0xFF, self._mpy >> 8 & 3) != MPY_FORMAT:
            raise ForeflexError(
                f"{self.port}: {release} needs a newer compiler; upgrade foreflex, or go back to "
                f"{RELEASE}: {cure}"
            )
        if self._mpy >> 10 & 15 not in ARCHITECTURES:
            raise ForeflexError(f"{self.port}: this build of {release} runs no Arm code; {cure}")
        return ARCHITECTURES[self._mpy >> 10 & 15]

    def read(self, path: str, most_bytes: int = 8192) -> bytes | None:
        """The start of a file, or None if there is none."""
        data: bytes | None = self.value(f"head({path!r}, {most_bytes})")
        return data

    def outdated(self, files: Mapping[str, bytes]) -> dict[str, bytes]:
        """Those of `files` that the board does not hold, byte for byte."""
        digests = self.value(f"[digest(path) for path in {list(files)!r}]")
        return {
            path: content
            for (path, content), digest in zip(files.items(), digests, strict=True)
            if digest != _digest(content)
        }

    def remove_others(self, folder: str, files: Mapping[str, bytes]) -> None:
        for path in self.value(f"walk({folder!r})"):
            if path not in files:
                self.remove(path)

    def remove(self, path: str) -> None:
        self.run(f"if head({path!r}, 0) is not None: os.remove({path!r})")

    def write(
        self, files: Mapping[str, bytes], progress: Callable[[float], None] = lambda share: None
    ) -> None:
        """Write these in order, each under its own name only once it has read back right."""
        for folder in sorted({up for path in files for up in PurePosixPath(path).parents[:-1]}):
            self.run(f"make_folder({str(folder)!r})")
        done, total = 0, sum(map(len, files.values()))
        for path, content in files.items():
            code = "part = open(PART, 'wb')\n"
            for at in range(0, len(content), _CHUNK_BYTES):
                if at:
                    self.run(code)
                    code = ""
                code += f"put({base64.b64encode(content[at : at + _CHUNK_BYTES])!r})\n"
            if self.run(f"{code}finish({path!r}, {_digest(content)!r})").strip() != b"placed":
                raise ForeflexError(
                    f"{self.port}: {path} reads back wrong; try again, or with another cable"
                )
            done += len(content)
            progress(done / (total or 1))

    def restart(self) -> None:
        """Start main.py afresh if it is ours. Someone else's might drive, so it stays stopped."""
        self.run(_HELPERS)
        ours = self.read("main.py", len(OWN_FILE_MARK)) == OWN_FILE_MARK
        self.transport.exit_raw_repl()
        self.transport.read_until(1, b">>> ")
        if ours:
            self.serial.write(b"\x04")
            self.transport.read_until(1, b"soft reboot\r\n")


@contextmanager
def interrupted(port: str) -> Iterator[Repl]:
    """Stop whatever the board on `port` is running, and take its REPL."""
    transport = _Transport(port)
    try:
        transport.enter_raw_repl()  # one Ctrl-C: a second would cut the save that the first starts
        transport.serial.timeout = 15  # hashing the whole firmware takes a chip some seconds
        yield Repl(port, transport)
    except TransportExecError as error:
        cause = error.error_output.strip().splitlines()[-1]
        if "ENOSPC" in cause or cause == "OSError: 28":
            cause = "its flash is full; delete files with `mpremote rm`, and try again"
        else:
            cause = f"the board answered {cause}; switch it off and on, and try again"
        raise ForeflexError(f"{port}: {cause}") from None
    except (TransportError, OSError):
        if transport.in_raw_repl:
            raise LinkError(f"{port}: the connection was lost; plug it in and try again") from None
        raise LinkError(
            f"{port}: no MicroPython answers; use the board's own USB port, and unplug it and "
            "plug it in again, or install MicroPython with `foreflex flash --uf2 FILE`"
        ) from None
    finally:
        transport.serial.close()
