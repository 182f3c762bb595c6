"""The byte streams to the host, USB and UART, with every wait of MicroPython's avoided."""

import select
import sys
from time import ticks_ms

from machine import UART, Pin, mem16, mem32
from micropython import const

from foreflex_fw.core.board import Port
from foreflex_fw.portable import Any, hot

_USB_QUEUE_BYTES = const(256)
_USB_IN_BUFFER_CONTROL = 0x50100090  # of endpoint 2, on the RP2040 and the RP2350
_USB_AWAITS_HOST = const(1 << 10)
_USB_FRAME_NUMBER = 0x50110048  # SOF_RD; a host that is there counts it up each millisecond
_USB_FRAME_MASK = const(0x7FF)
_USB_BYTES_PER_READ = 32
_UART_QUEUE_BYTES = 512


class UsbPort(Port):
    """MicroPython's own serial port. Ctrl-C still interrupts."""

    def __init__(self) -> None:
        self.stream: Any = sys.stdin.buffer
        self._poller = select.poll()
        self._poller.register(self.stream, select.POLLIN)
        self._poller.ipoll(0)  # allocates, this once
        self._byte = bytearray(1)
        self._frame = self._lag_ms = 0
        self._parts: Any = (
            mem16,
            _USB_IN_BUFFER_CONTROL,
            mem32,
            _USB_FRAME_NUMBER,
            sys.stdout.buffer.write,
        )

    def read(self, into: bytearray) -> int:
        # A read waits for every byte it asks for, and polling promises only one.
        poller, stream, byte = self._poller, self.stream, self._byte
        for count in range(min(len(into), _USB_BYTES_PER_READ)):
            for _ in poller.ipoll(0):
                break
            else:
                return count
            stream.readinto(byte)
            into[count] = byte[0]
        return count + 1

    @hot
    def write(self, data: bytearray, start: int, end: int) -> int:
        halves, buffer_control, words, frame_number, write = self._parts
        # A write waits up to a second for a host that has stopped reading, and polling promises
        # room for only one byte. But with no packet awaiting the host, the whole queue is free.
        if halves[buffer_control] & _USB_AWAITS_HOST:
            return 0
        # Unless the cable is out: the port then stays open, and the queue fills with no packet
        # offered. So the host's frames must have kept up with the clock since the last look.
        frame: int = words[frame_number]
        now_ms: Any = ticks_ms()
        lag_ms = (now_ms - frame) & _USB_FRAME_MASK
        kept_up = frame != self._frame and (lag_ms - self._lag_ms + 1) & _USB_FRAME_MASK <= 2
        self._frame, self._lag_ms = frame, lag_ms
        if not kept_up:
            return 0
        sent: int = write(data, start, min(end - start, _USB_QUEUE_BYTES))
        return sent


class UartPort(Port):
    """For a serial radio."""

    def __init__(self, pins: list[int], baud: int) -> None:
        tx, rx = pins
        self.stream: Any = UART(
            (tx + 4) >> 3 & 1,
            baud,
            tx=Pin(tx),
            rx=Pin(rx, Pin.IN, Pin.PULL_UP),  # quiet with no radio fitted
            txbuf=_UART_QUEUE_BYTES,
            rxbuf=1024,
        )

    def read(self, into: bytearray) -> int:
        waiting = self.stream.any()  # asking for more would wait for the next byte
        count: int = waiting and self.stream.readinto(into, min(waiting, len(into)))
        return count

    def write(self, data: bytearray, start: int, end: int) -> int:
        if not self.stream.txdone():  # the one way to learn that the queue has room
            return 0
        sent: int = self.stream.write(data, start, min(end - start, _UART_QUEUE_BYTES))
        return sent
