"""The robot's end of a serial line that other programs can open. Nothing here blocks for long."""

import os
import re
import select
import socket
import sys
from typing import Protocol

from foreflex_fw.link.frames import FLAG, STOP

READ_BYTES = 4096
MOST_CALLERS = 16
BUSY = b"foreflex busy\r\n"
_STOP_FRAME = re.compile(rb"\x%02x\x%02x.+?\x%02x" % (FLAG, STOP, FLAG), re.DOTALL)


class Endpoint(Protocol):
    port: str  # what a host gives as --port

    def read(self, wait_s: float) -> bytes:
        """What the host has sent, waiting at most this long for something."""

    def write(self, data: bytes) -> int:
        """Send what fits now, and return how many bytes that was."""

    def close(self) -> None: ...


class Loopback:
    """A TCP port on this computer alone. The caller who has been there longest is the host.

    Any other is told BUSY, and is heard only if it says STOP.
    """

    def __init__(self) -> None:
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = f"socket://127.0.0.1:{self.listener.getsockname()[1]}"
        self.callers: list[socket.socket] = []

    def read(self, wait_s: float) -> bytes:
        doors = [self.listener] if len(self.callers) < MOST_CALLERS else []
        heard = b""
        # Oldest first, so a host that has just left makes way before the next is turned down.
        sources = [*self.callers, *doors]
        for ready in sorted(select.select(sources, [], [], wait_s)[0], key=sources.index):
            if ready is self.listener:
                self._admit()
            else:
                heard += self._hear(ready)
        return heard

    def write(self, data: bytes) -> int:
        return _send(self.callers[0], data) if self.callers else len(data)

    def close(self) -> None:
        for each in *self.callers, self.listener:
            each.close()

    def _admit(self) -> None:
        caller = self.listener.accept()[0]
        caller.setblocking(False)
        caller.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.callers.append(caller)

    def _hear(self, caller: socket.socket) -> bytes:
        try:
            data = caller.recv(READ_BYTES)
        except ConnectionError:
            data = b""
        if not data:
            self.callers.remove(caller)
            caller.close()
        if not data or caller is self.callers[0]:
            return data
        _send(caller, BUSY)
        return b"".join(_STOP_FRAME.findall(data))


def _send(caller: socket.socket, data: bytes) -> int:
    try:
        return caller.send(data)
    except BlockingIOError:
        return 0
    except ConnectionError:  # the next read finds it gone
        return len(data)


if sys.platform == "win32":
    Terminal = Loopback
else:
    import tty

    class Terminal:
        """A pseudo-terminal. Its far end is held open too, so hosts may come and go."""

        def __init__(self) -> None:
            self.near, self.far = os.openpty()
            tty.setraw(self.far)
            os.set_blocking(self.near, False)
            self.port = os.ttyname(self.far)

        def read(self, wait_s: float) -> bytes:
            ready = select.select([self.near], [], [], wait_s)[0]
            try:
                return os.read(self.near, READ_BYTES) if ready else b""
            except BlockingIOError:  # the host flushed it meanwhile
                return b""

        def write(self, data: bytes) -> int:
            try:
                return os.write(self.near, data)
            except BlockingIOError:
                return 0

        def close(self) -> None:
            os.close(self.near)
            os.close(self.far)
