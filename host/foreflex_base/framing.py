"""Checksums and byte stuffing on CPython. `foreflex_fw.link.frames` describes the format."""

import zlib

from foreflex_fw.link import frames
from foreflex_fw.portable import ptr8, ptr32

FLAG = bytes([frames.FLAG])
ESCAPE = bytes([frames.ESCAPE])


def sealed(body: bytes) -> bytes:
    """`body` and its checksum, escaped and between flags."""
    body += zlib.crc32(body).to_bytes(4, "little")
    return FLAG + body.replace(ESCAPE, b"\x7d\x5d").replace(FLAG, b"\x7d\x5e") + FLAG


def unescaped(data: bytes) -> bytes:
    if frames.ESCAPE not in data:  # true of most frames, and far quicker to find out
        return data
    return data.replace(b"\x7d\x5e", FLAG).replace(b"\x7d\x5d", ESCAPE)


# These two stand in for the firmware's kernels of the same names, which go byte by byte.
# Interpreted, those would take a third of each tick.


def enframe(out: ptr8, at: int, data: ptr8, n: int, table: ptr32) -> int:
    frame = sealed(bytes(data[:n]))
    end = at + len(frame)
    out[at:end] = frame
    return end


def copy(out: ptr8, at: int, data: ptr8, start: int, n: int) -> int:
    out[at : at + n] = data[start : start + n]
    return at + n
