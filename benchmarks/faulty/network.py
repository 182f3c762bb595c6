"""UDP between a host and a robot, in memory, and the cipher that the robot's radio needs."""

from collections import deque
from types import SimpleNamespace
from typing import Any

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

Address = tuple[str, int]
ROBOT: Address = "robot.invalid", 7170
_ROBOT_QUEUE = 4  # lwIP's


class Socket:
    """With the calls of both CPython's and rp2's."""

    def __init__(self, network: "Network", address: Address, depth: int) -> None:
        self.network, self.address, self.depth = network, address, depth
        self.peer: Address | None = None
        self.queue: deque[tuple[bytes, Address]] = deque()
        self.poller = SimpleNamespace(ipoll=lambda _: [self] * bool(self.queue))
        self.setblocking = self.setsockopt = self.bind = lambda *_: None
        self.send = self.write
        network.sockets.append(self)

    def connect(self, peer: Address) -> None:
        self.peer = peer

    def close(self) -> None:
        self.network.sockets = [each for each in self.network.sockets if each is not self]

    def sendto(self, data: bytes, to: Address) -> None:
        self.network.sent.append((bytes(data), self.address, to))

    def write(self, data: bytes, size: int | None = None) -> None:
        assert self.peer
        self.sendto(data[:size], self.peer)

    def recvfrom(self, size: int) -> tuple[bytes, Address]:
        if not self.queue:
            raise BlockingIOError
        data, sender = self.queue.popleft()
        return data[:size], sender

    def recv(self, size: int) -> bytes:
        return self.recvfrom(size)[0]

    def readinto(self, into: bytearray) -> int | None:
        """As MicroPython's does, it runs short datagrams together."""
        data = b""
        while self.queue and len(data) < len(into):
            data += self.recv(len(into) - len(data))
        into[: len(data)] = data
        return len(data) or None


class Network:
    """What is `sent` waits there until its owner carries it over, by calling `deliver`."""

    def __init__(self) -> None:
        self.sockets: list[Socket] = []
        self.sent: list[tuple[bytes, Address, Address]] = []
        self._hosts = 0

    def robot_socket(self, *_: object) -> Socket:
        return Socket(self, ROBOT, _ROBOT_QUEUE)

    def host_socket(self, *_: object) -> Socket:
        self._hosts += 1
        return Socket(self, ("host.invalid", self._hosts), 200)

    def drop_robot(self) -> None:
        self.sockets = [each for each in self.sockets if each.address != ROBOT]

    def deliver(self, data: bytes, sender: Address, to: Address) -> None:
        """A socket that is connected to the sender comes before one that is open to all."""
        for peer in sender, None:
            for each in self.sockets:
                if (each.address, each.peer) == (to, peer):
                    if len(each.queue) < each.depth:
                        each.queue.append((data, sender))
                    return


class Aes:
    """`cryptolib.aes`, in the CBC mode."""

    def __init__(self, key: bytes, mode: int, start: bytes) -> None:
        self._update = Cipher(algorithms.AES(key), modes.CBC(start)).encryptor().update

    def encrypt(self, data: Any, into: Any = None) -> bytes:
        result = self._update(bytes(data))
        if into is not None:
            into[:] = result
        return result
