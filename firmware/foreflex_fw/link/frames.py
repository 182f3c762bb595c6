"""The frame format, for both directions.

A frame is a 32-bit header (kind, then a sequence number from bit 8), a payload, and the CRC-32
of both, all little-endian. It stands between two FLAG bytes, and a FLAG or ESCAPE inside it is
sent as ESCAPE and the byte XOR 0x20. The host escapes control characters as well.
"""

import json
from array import array

from foreflex_fw.portable import Any

PROTOCOL = 3
FLAG = 0x7E
ESCAPE = 0x7D
SEQUENCE_MASK = (1 << 22) - 1  # so that a header is a small integer on the chip
PAGE_BYTES = 256
MAX_MESSAGE_BYTES = 40_000
WIFI_FILE = "wifi.json"  # holds the password and the key; no call reads or writes it

# From the host. HELLO opens a session, named by its sequence number, which BEAT repeats.
# Each PART, CALL and MORE takes the next number, and is sent again until it is answered.
HELLO = 0x41
BEAT = 0x42  # the host is alive and has read all that was sent; a payload byte is an action
PART = 0x43  # a page of a request that goes on
CALL = 0x44  # the last page of a request
MORE = 0x45  # asks for the next page of the reply, and drops an unfinished request
STOP = 0x46  # stops the robot, whoever sends it; it needs no session and gets no answer

# From the robot. An answer repeats the sequence number that it answers.
TELEMETRY = 0x61
PAGE = 0x62  # a page of a reply that goes on
DONE = 0x63  # the last page of a reply
STRANGER = 0x64  # not the next step of this session


def _crc_entry(crc: int) -> int:
    for _ in range(8):
        crc = (crc >> 1) ^ (0xEDB88320 if crc & 1 else 0)
    return crc - ((crc >> 31) << 32)


CRC_TABLE = array("i", (_crc_entry(byte) for byte in range(256)))


def pack(fields: "dict[str, Any]", data: bytes = b"") -> bytes:
    """A message: one line of JSON, then any raw bytes."""
    return json.dumps(fields).encode() + b"\n" + data


def unpack(message: bytes) -> "tuple[dict[str, Any], bytes]":
    """ValueError if it is no message."""
    line, data = message.split(b"\n", 1)
    try:
        fields = json.loads(line)
    except RuntimeError:  # nested too deeply
        fields = None
    if not isinstance(fields, dict):
        raise ValueError("not a message")
    return fields, data
