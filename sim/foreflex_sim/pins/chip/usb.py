"""`sys.stdin`, `sys.stdout` and the `select` module, over the modelled USB serial port."""

from .wire import Any, ask

POLLIN = 1
POLLOUT = 4
FOREVER_US = 1 << 50
_WRITE_TIMEOUT_MS = 1000  # the driver gives up after 500, and the stream asks once more


class Binary:
    line = 0

    def readinto(self, into: Any, size: int = -1) -> int:
        """Wait for every byte asked for, as the chip does."""
        size = len(into) if size < 0 else size
        for at in range(size):
            while (byte := ask("usb_read")) < 0:
                ask("sleep", FOREVER_US, 1 << self.line)
            into[at] = byte
        return size

    def read(self, size: int) -> Any:
        into = bytearray(size)
        self.readinto(into)
        return bytes(into)

    def write(self, data: Any, start: int = 0, size: int = -1) -> int:
        """Wait for room, and give up once the host has taken nothing for a second."""
        if isinstance(data, str):
            data = data.encode()
        if size < 0:
            start, size = 0, start or len(data)
        sent = waited_ms = 0
        while sent < size and waited_ms < _WRITE_TIMEOUT_MS:
            taken = ask("usb_write", 0, 0, 0, data, start + sent, min(size - sent, 256))
            sent += taken
            waited_ms = 0 if taken else waited_ms + 1
            if not taken:
                ask("sleep", 1000)
        return sent


class Text(Binary):
    buffer = Binary()

    def read(self, size: int) -> Any:
        return self.buffer.read(size).decode().replace("\r", "\n")

    def write(self, data: Any, start: int = 0, size: int = -1) -> int:
        raw = data.encode() if isinstance(data, str) else bytes(data)
        self.buffer.write(raw.replace(b"\n", b"\r\n"))
        return len(data)


class poll:
    def __init__(self) -> None:
        self._streams: list[Any] = []
        self._events = 0  # a bit for each line with input; then one for room to write on USB
        self._ready: tuple[Any, ...] = ()

    def register(self, stream: Any, events: int) -> None:
        if hasattr(stream, "poller"):  # a real socket, which is only ever polled alone
            self.ipoll = stream.poller.ipoll  # type: ignore[method-assign]
            return
        self._streams.append(stream)
        self._events |= (events & POLLIN) << stream.line | events & POLLOUT
        self._ready = ((self._streams[0], events),)

    def ipoll(self, timeout_ms: int = -1) -> tuple[Any, ...]:
        """Something or nothing, rightly; with several streams, it always names the first."""
        timeout_us = FOREVER_US if timeout_ms < 0 else 1000 * timeout_ms
        return self._ready if ask("sleep", timeout_us, self._events) else ()

    def poll(self, timeout_ms: int = -1) -> list[Any]:
        return list(self.ipoll(timeout_ms))
