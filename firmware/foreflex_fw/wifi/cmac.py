"""AES-CMAC (RFC 4493) on MicroPython's `cryptolib`. HMAC would allocate for each message."""

from cryptolib import aes

from foreflex_fw.kernels.blocks import xor_block
from foreflex_fw.kernels.framing import copy
from foreflex_fw.portable import Any
from foreflex_fw.wifi.datagrams import BLOCK_BYTES, DATAGRAM_BYTES, Mac

_CBC = 2
# All keys share one place to work in. `encrypt` takes no length, so each length has its view.
_work = bytearray(DATAGRAM_BYTES)
_views = [memoryview(_work)[:end] for end in range(0, DATAGRAM_BYTES, BLOCK_BYTES)]


class Cmac(Mac):
    def __init__(self, key: bytes) -> None:
        zeros = bytes(BLOCK_BYTES)
        self._cipher: Any = aes(key, _CBC, zeros)
        self._chain = bytearray(self._cipher.encrypt(zeros))
        doubled = int.from_bytes(self._chain, "big") << 1
        if self._chain[0] >> 7:
            doubled ^= 1 << 128 | 0x87
        self._subkey = bytearray(doubled.to_bytes(BLOCK_BYTES, "big"))  # the RFC's K1

    def sign(self, data: bytearray, length: int) -> None:
        self._compute(data, length)
        copy(data, length, self._chain, 0, BLOCK_BYTES)

    def verify(self, data: Any, length: int) -> bool:
        self._compute(data, length)
        return not xor_block(_work, length - BLOCK_BYTES, data, length)

    def _compute(self, data: Any, length: int) -> None:
        last, view = length - BLOCK_BYTES, _views[length // BLOCK_BYTES]
        copy(_work, 0, data, 0, length)
        # The cipher chains on from its last output, and cannot be reset. This cancels that.
        xor_block(_work, 0, self._chain, 0)
        xor_block(_work, last, self._subkey, 0)
        self._cipher.encrypt(view, view)
        copy(self._chain, 0, _work, last, BLOCK_BYTES)
