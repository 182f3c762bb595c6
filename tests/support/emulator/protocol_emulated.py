"""pyserial's `emulated://` ports, on which the chip's time passes while the host waits."""

import errno
import math
from collections.abc import Callable
from typing import Any

import serial

LINES: dict[str, "Line"] = {}  # by URL


class Line:
    """A serial line from the chip. `wait` lets time pass, and returns early when bytes come."""

    def __init__(
        self,
        url: str,
        now_s: Callable[[], float],
        wait: Callable[[float], None],
        send: Callable[[bytes], None],
        on_open: Callable[[bool], None] = lambda _: None,
    ) -> None:
        self.url, self.now_s, self.wait, self.send, self.on_open = url, now_s, wait, send, on_open
        self.exists = False
        self.holder: Serial | None = None
        self.unread = bytearray()
        LINES[url] = self

    def vanish(self) -> None:
        self.exists, self.holder = False, None


class Serial(serial.SerialBase):
    def open(self) -> None:
        line = LINES.get(self.port or "")
        if not line or not line.exists:
            raise serial.SerialException(errno.ENOENT, "no such port")
        if line.holder:
            raise serial.SerialException(errno.EBUSY, "the port is taken")
        self._line, line.holder, self.is_open = line, self, True
        line.unread.clear()
        line.on_open(True)

    def close(self) -> None:
        if self.is_open and self._line.holder is self:
            self._line.holder = None
            self._line.on_open(False)
        self.is_open = False

    @property
    def in_waiting(self) -> int:
        return len(self._held().unread)

    def read(self, size: int = 1) -> bytes:
        return self._take(lambda unread: size if len(unread) >= size else 0)

    def read_until(self, expected: bytes = b"\n", size: int | None = None) -> bytes:
        return self._take(lambda data: expected in data and data.index(expected) + len(expected))

    def write(self, data: Any) -> int:
        self._held().send(bytes(data))
        return len(data)

    def reset_input_buffer(self) -> None:
        self._held().unread.clear()

    def _reconfigure_port(self) -> None:
        """An emulated line has no settings."""

    _update_dtr_state = _update_rts_state = _reconfigure_port

    def _held(self) -> Line:
        if self._line.holder is not self:
            raise serial.SerialException(errno.EIO, "the port is gone")
        return self._line

    def _take(self, wanted: Callable[[bytearray], int]) -> bytes:
        line = self._held()
        end_s = line.now_s() + (math.inf if self.timeout is None else self.timeout)
        while not (size := wanted(line.unread)) and line.now_s() < end_s:
            line.wait(end_s)
            self._held()
        data = bytes(line.unread[: size or None])
        del line.unread[: len(data)]
        return data
