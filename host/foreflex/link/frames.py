"""The host's side of the frame format that `foreflex_fw.link.frames` describes."""

import re
import zlib

from foreflex_base.framing import ESCAPE, FLAG, sealed, unescaped

# These are escaped too: Ctrl-C would interrupt the firmware, and others would drive a REPL.
_CONTROL = re.compile(rb"[\x00-\x1f]")
_CRC_RESIDUE = 0x2144DF1C  # the CRC-32 of any bytes followed by their own
LONGEST_FRAME_BYTES = 1024


def encode(kind: int, sequence: int, payload: bytes = b"") -> bytes:
    frame = sealed((sequence << 8 | kind).to_bytes(4, "little") + payload)
    return _CONTROL.sub(lambda byte: ESCAPE + bytes([byte[0][0] ^ 0x20]), frame)


def sequence_of(frame: bytes) -> int:
    return int.from_bytes(frame[1:4], "little")


class Decoder:
    """Finds the sound frames in what a robot sends, and counts the rest."""

    def __init__(self) -> None:
        self.unfinished = b""
        self.garbled = 0

    def feed(self, data: bytes) -> list[bytes]:
        """Whole frames, each with its header and checksum."""
        *pieces, unfinished = (self.unfinished + data).split(FLAG)
        self.unfinished = unfinished[: LONGEST_FRAME_BYTES + 1]
        frames = []
        for piece in filter(None, pieces):
            frame = unescaped(piece)
            fits = len(frame) >= 8 and len(piece) <= LONGEST_FRAME_BYTES
            if fits and zlib.crc32(frame) == _CRC_RESIDUE:
                frames.append(frame)
            else:
                self.garbled += 1
        return frames
