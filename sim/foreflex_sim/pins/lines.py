"""The board's serial lines, USB and UART, each with a pseudo-terminal as the host's end."""

import contextlib
import os
import select
import tty
from pathlib import Path

CTRL_C = 3


class Terminal:
    """A serial port under a name that stays, though the port may come and go."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._end: int | None = None

    def appear(self) -> None:
        if self._end is None:
            self._end, hosts_end = os.openpty()
            tty.setraw(hosts_end)
            os.set_blocking(self._end, False)
            self.path.symlink_to(os.ttyname(hosts_end))
            os.close(hosts_end)
            self._poller = select.poll()
            self._poller.register(self._end, 0)

    def vanish(self) -> None:
        if self._end is not None:
            self.path.unlink()
            os.close(self._end)
            self._end = None

    @property
    def is_open(self) -> bool:
        """Whether a host has the port open."""
        return self._end is not None and not self._poller.poll(0)

    def read(self, most: int) -> bytes:
        with contextlib.suppress(OSError):
            return os.read(self._end, most) if self._end is not None and most > 0 else b""
        return b""

    def write(self, data: bytes | bytearray) -> int:
        with contextlib.suppress(OSError):
            return 0 if self._end is None else os.write(self._end, data)
        return 0


class Usb:
    """TinyUSB's serial port, as MicroPython 1.26 to 1.28 drives it.

    The chip cannot tell a pulled cable from a sleeping host. So the port stays open, and what is
    written fills the queue though no packet is offered, until a cable resets the bus.
    """

    IN_BYTES = 512
    OUT_BYTES = 256

    def __init__(self, terminal: Terminal) -> None:
        self.terminal = terminal
        self.stalled = False  # the host has the port open, but has stopped reading
        self.reset()

    def reset(self) -> None:
        self.terminal.vanish()
        self.received = bytearray()
        self.queued = bytearray()
        self.ctrl_c_interrupts = self.interrupted = self._connected = False
        self.suspended = False
        self.awaits_host = False  # a packet is offered, and has not been taken

    def pump(self, plugged: bool) -> None:
        (self.terminal.appear if plugged else self.terminal.vanish)()
        self.suspended = not plugged
        if self.suspended:
            return
        self._connected = self.terminal.is_open
        # Ctrl-C empties the input buffer, and goes unseen while that is full.
        arrived = self.terminal.read(self.IN_BYTES - len(self.received))
        if self.ctrl_c_interrupts and CTRL_C in arrived:
            self.received.clear()
            self.interrupted = True
            arrived = arrived[arrived.rindex(CTRL_C) + 1 :]
        self.received += arrived
        self._send()

    @property
    def has_room(self) -> bool:
        """What polling says: true with a single byte free."""
        return self.suspended or not self._connected or len(self.queued) < self.OUT_BYTES

    def usb_read(self) -> int:
        return self.received.pop(0) if self.received else -1

    def usb_write(self, data: bytes) -> int:
        """With no host, the queue keeps the latest bytes, and the next host gets those first."""
        if self._connected:
            data = data[: self.OUT_BYTES - len(self.queued)]
        self.queued += data
        del self.queued[: -self.OUT_BYTES]
        self._send()
        return len(data)

    def _send(self) -> None:
        if self.suspended:
            return
        if self.queued and self._connected and not self.stalled:
            del self.queued[: self.terminal.write(self.queued)]
        self.awaits_host = bool(self.queued)


class Uart:
    """Bytes cross at the baud rate; those that arrive and find no room are lost."""

    def __init__(self, terminal: Terminal) -> None:
        self.terminal = terminal
        self.terminal.appear()
        self.uart_init(0, 0, 0)

    def uart_init(self, baud: int, out_bytes: int, in_bytes: int) -> None:
        self._bytes_per_us = baud / 10 / 1e6
        self._out_bytes, self._in_bytes = out_bytes, in_bytes
        self._allowance = 0.0
        self.received = bytearray()
        self.queued = bytearray()

    def pump(self, elapsed_us: int) -> None:
        crossing, self._allowance = divmod(self._allowance + elapsed_us * self._bytes_per_us, 1)
        if self.terminal.is_open:
            self.received += self.terminal.read(int(crossing))
            del self.received[self._in_bytes :]
            self.terminal.write(self.queued[: int(crossing)])
        del self.queued[: int(crossing)]

    def uart_any(self) -> int:
        return len(self.received)

    def uart_txdone(self) -> int:
        return not self.queued

    def take(self, most: int) -> bytes:
        data = bytes(self.received[:most])
        del self.received[:most]
        return data

    def put(self, data: bytes) -> int:
        """Queue all of it. Returns how many microseconds the writer waits for room."""
        self.queued += data
        return round(max(len(self.queued) - self._out_bytes, 0) / self._bytes_per_us)
