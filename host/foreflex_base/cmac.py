"""Signing Wi-Fi datagrams on CPython. `foreflex_fw.wifi.datagrams` describes them."""

import hmac
from collections.abc import Iterator
from typing import Any

from cryptography.hazmat.primitives.ciphers.algorithms import AES
from cryptography.hazmat.primitives.cmac import CMAC

from foreflex_fw.wifi.datagrams import (
    BLOCK_BYTES,
    DATAGRAM_BYTES,
    HEADER_BYTES,
    PAYLOAD_BYTES,
    Mac,
    Session,
)


class Cmac(Mac):
    def __init__(self, key: bytes) -> None:
        self._fresh = CMAC(AES(key))

    def sign(self, data: bytearray, length: int) -> None:
        data[length : length + BLOCK_BYTES] = self._tag(data, length)

    def verify(self, data: Any, length: int) -> bool:
        return hmac.compare_digest(self._tag(data, length), data[length : length + BLOCK_BYTES])

    def _tag(self, data: Any, length: int) -> bytes:
        mac = self._fresh.copy()
        mac.update(bytes(data[:length]))
        return mac.finalize()


def datagrams_of(session: Session, data: bytes) -> Iterator[bytearray]:
    """`data`, sealed in as many datagrams as it takes, and in one if it is empty."""
    for at in range(0, len(data) or 1, PAYLOAD_BYTES):
        payload = data[at : at + PAYLOAD_BYTES]
        datagram = bytearray((bytes(HEADER_BYTES) + payload).ljust(DATAGRAM_BYTES, b"\0"))
        yield datagram[: session.seal(datagram, len(payload))]
