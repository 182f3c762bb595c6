"""rp2's `socket` module, for UDP: unix MicroPython's real sockets, kept to loopback."""

import select as _select
import socket as _socket

from .wire import Any

_unix: Any = _socket
AF_INET, SOCK_DGRAM = _unix.AF_INET, _unix.SOCK_DGRAM
SOL_SOCKET, SO_REUSEADDR = _unix.SOL_SOCKET, _unix.SO_REUSEADDR
_SO_RCVBUF = 8 if SOL_SOCKET == 1 else 0x1002  # on Linux, and on macOS
_QUEUE_BYTES = 2560  # Linux then holds four of a host's datagrams, as lwIP does


def _loopback(address: tuple[str, int]) -> Any:
    if address[0] not in ("0.0.0.0", "127.0.0.1"):
        raise ValueError("only loopback is modelled")
    return _unix.getaddrinfo("127.0.0.1", address[1])[0][-1]


class socket:
    def __init__(self, family: int, kind: int) -> None:
        self._real = real = _unix.socket(family, kind)
        real.setsockopt(SOL_SOCKET, _SO_RCVBUF, _QUEUE_BYTES)
        self.readinto, self.write = real.readinto, real.write
        self.setsockopt, self.setblocking = real.setsockopt, real.setblocking
        self._last_address: Any = None
        self.poller = _select.poll()
        self.poller.register(real, _select.POLLIN)

    def bind(self, address: tuple[str, int]) -> None:
        self._real.bind(_loopback(address))

    def connect(self, address: tuple[str, int]) -> None:
        self._real.connect(_loopback(address))

    def sendto(self, data: bytes, address: tuple[str, int]) -> None:
        if address is not self._last_address:  # the chip's allocates nothing at all
            self._last_address, self._last_packed = address, _loopback(address)
        self._real.sendto(data, self._last_packed)

    def recvfrom(self, size: int) -> tuple[bytes, tuple[str, int]]:
        data, sender = self._real.recvfrom(size)
        _, host, port = _unix.sockaddr(sender)
        return data, (_unix.inet_ntop(AF_INET, host), port)
