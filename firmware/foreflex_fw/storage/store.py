"""Records on flash that survive a power cut at any byte.

A record has a ring of files, and a save replaces the oldest. A file is a header (magic, format,
save count, length), a message as on the link, and the CRC-32 of both. Files are checked and written
piece by piece, as a chip's heap has no room for several copies.
"""

import binascii
import errno
import os
import struct

from foreflex_fw.core.declarations import Refusal
from foreflex_fw.link.frames import pack, unpack
from foreflex_fw.portable import Any

MAGIC = b"FFLX"
FORMAT = 1
HEADER = "<4sIII"
HEADER_BYTES = 16
VERSIONS = 8
_WITH_VERSIONS = ("weights", "unfinished", "settings")  # two files are enough for a power cut
_PIECE_BYTES = 512
_NO_SPACE = 28  # MicroPython's errno has no name for it


class Store:
    def __init__(self, root: str, inside: str = "") -> None:
        """`root` is where `flash` puts files. Saves go `inside` it. Neither has a closing slash."""
        self.root = root
        self.folder = root + inside

    def read(self, name: str, back: int = 0) -> "tuple[dict[str, Any], bytes] | None":
        """The last whole save of a record, or the one `back` saves before it, if there is one."""
        newest, slot = self._newest(name)
        path = self._path(name, slot - back)
        _, saves, length = _header_if_whole(path) or (0, 0, 0)
        if not saves or saves != newest - back:
            return None
        with open(path, "rb") as file:
            file.seek(HEADER_BYTES)
            line = file.readline()
            try:
                return unpack(line[:length])[0], file.read(length - len(line))
            except ValueError:
                raise Refusal("foreflex did not write this robot's %s; save them anew" % name)

    def saves(self, name: str) -> int:
        return self._newest(name)[0]

    def write(self, name: str, fields: "dict[str, Any]", *parts: Any) -> None:
        """Save `fields` and, as the record's data, `parts`: bytes, or 32-bit vectors."""
        saves, slot = self._newest(name)
        parts = (pack(fields),) + parts
        length = sum(len(part) * (1 if isinstance(part, bytes) else 4) for part in parts)
        path = self._path(name, slot + 1)
        try:
            with open(path, "wb") as file:
                checksum = 0
                for part in (struct.pack(HEADER, MAGIC, FORMAT, saves + 1, length),) + parts:
                    file.write(part)
                    checksum = binascii.crc32(part, checksum)
                file.write(struct.pack("<I", checksum))
        except OSError as error:
            if error.errno != _NO_SPACE:
                raise
            try:
                os.remove(path)
            except OSError:
                pass  # there was no room even to make it
            raise Refusal(
                "the robot's flash is full, so it keeps its old %s; free space with `mpremote rm`"
                % name
            )

    def _path(self, name: str, slot: int) -> str:
        return "%s/foreflex.%s.%d" % (self.folder, name, slot % _slots(name))

    def _newest(self, name: str) -> "tuple[int, int]":
        """Save count and slot."""
        newest = 0, -1
        for slot in range(_slots(name)):
            version, saves, _ = _header_if_whole(self._path(name, slot)) or (0, 0, 0)
            if version > FORMAT:
                raise Refusal("a newer foreflex saved this robot's %s; flash that one" % name)
            if saves > newest[0]:
                newest = saves, slot
        return newest


def _slots(name: str) -> int:
    return VERSIONS if name in _WITH_VERSIONS else 2


def _header_if_whole(path: str) -> "tuple[int, int, int] | None":
    try:
        with open(path, "rb") as file:
            header = file.read(HEADER_BYTES)
            if len(header) < HEADER_BYTES:
                return None
            magic, version, saves, length = struct.unpack(HEADER, header)
            checksum, unread = binascii.crc32(header), length
            while unread and (piece := file.read(min(unread, _PIECE_BYTES))):
                checksum = binascii.crc32(piece, checksum)
                unread -= len(piece)
            whole = magic == MAGIC and file.read(5) == struct.pack("<I", checksum)
    except OSError as error:
        if error.errno != errno.ENOENT:
            raise
        return None
    return (version, saves, length) if whole else None
