"""The datagrams that carry the link over UDP, for both directions.

Each is some whole blocks of 16 bytes, and then their AES-CMAC. The first byte is the kind, so
nothing that was signed for one purpose serves another. docs/protocol.md gives the layouts.
"""

import struct

from foreflex_fw.portable import Any

BLOCK_BYTES = 16
# The host pads all that it sends to this size. MicroPython's `readinto`, the one way to receive
# without allocating, would run shorter datagrams together.
DATAGRAM_BYTES = 576
HEADER_BYTES = 8
PAYLOAD_BYTES = DATAGRAM_BYTES - HEADER_BYTES - BLOCK_BYTES

# Requests at the door, their answer, the two directions of a session, and its key's derivation.
ASK, OPEN, HALT, ANSWER, TO_ROBOT, TO_HOST, SESSION_KEY = range(0x11, 0x18)
# A request or answer: kind, flags, a time stamp, the host's nonce, the robot's ticket, and the tag.
STAMP_AT, NONCE_AT, TICKET_AT, TAG_AT, DOOR_BYTES = 2, 16, 32, 48, 64
STAMP_BYTES = NONCE_AT - STAMP_AT
IS_RUNNING, IS_GRANTED, IS_BUSY = 1, 2, 4

_WINDOW = 29  # how far a datagram may be overtaken; so many bits are still a small integer


class Mac:
    """AES-CMAC under one key, of `length` bytes in whole blocks. The tag follows them."""

    def sign(self, data: bytearray, length: int) -> None:
        raise NotImplementedError

    def verify(self, data: Any, length: int) -> bool:
        raise NotImplementedError


def signed(mac: Mac, kind: int, stamp: int, nonce: Any, ticket: Any) -> bytearray:
    """A request at the door."""
    datagram = bytearray(DOOR_BYTES)
    datagram[0] = kind
    datagram[STAMP_AT:NONCE_AT] = stamp.to_bytes(STAMP_BYTES, "big")
    datagram[NONCE_AT:TICKET_AT] = nonce
    datagram[TICKET_AT:TAG_AT] = ticket
    mac.sign(datagram, TAG_AT)
    return datagram


def session_key(mac: Mac, nonce: Any, ticket: Any) -> bytes:
    return bytes(signed(mac, SESSION_KEY, 0, nonce, ticket)[TAG_AT:])


class Session:
    """One end of a session. It takes each of the other end's datagrams once, and allocates nothing.

    The header is the kind, a zero, the payload's length (2 bytes) and the datagram's number (4).
    """

    def __init__(self, mac: Mac, sends: int, hears: int) -> None:
        self._mac, self._sends, self._hears = mac, sends, hears
        self._sent = self._newest = 0
        self._seen = 1  # a bit for the newest number, and for each one before it
        self.number = 0  # of the datagram last unsealed

    def seal(self, datagram: bytearray, length: int) -> int:
        """Put a header and a tag round the payload that is there. Returns the size to send."""
        self._sent += 1
        struct.pack_into("<HHI", datagram, 0, self._sends, length, self._sent)
        end = _padded(length)
        self._mac.sign(datagram, end)
        return end + BLOCK_BYTES

    def unseal(self, datagram: Any, size: int) -> int:
        """The length of its payload, or -1 if it is forged, damaged or was taken before."""
        if size < HEADER_BYTES or datagram[0] != self._hears or datagram[7] >> 6:
            return -1
        length: int = datagram[2] | datagram[3] << 8
        number = datagram[4] | datagram[5] << 8 | datagram[6] << 16 | datagram[7] << 24
        behind, end = self._newest - number, _padded(length)
        if behind >= _WINDOW or (behind >= 0 and self._seen >> behind & 1):
            return -1
        if length > PAYLOAD_BYTES or end + BLOCK_BYTES > size:
            return -1
        if not self._mac.verify(datagram, end):
            return -1
        if behind > 0:
            self._seen |= 1 << behind
        else:
            ahead = min(-behind, _WINDOW)
            self._seen = (self._seen & (1 << _WINDOW - ahead) - 1) << ahead | 1
            self._newest = number
        self.number = number
        return length


def _padded(length: int) -> int:
    return (HEADER_BYTES + length + BLOCK_BYTES - 1) & -BLOCK_BYTES
