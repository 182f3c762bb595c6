"""The chip's two I2C controllers: MicroPython's calls, which wait, and the registers."""

import errno
from collections.abc import Callable
from typing import Protocol

_BASES = {"RP2040": (0x40044000, 0x40048000), "RP2350": (0x40090000, 0x40098000)}
_TARGET, _DATA, _CLEAR, _ENABLE, _STATUS, _RECEIVED = 0x04, 0x10, 0x40, 0x6C, 0x70, 0x78
_READ, _STOP, _RESTART = 1 << 8, 1 << 9, 1 << 10
_ACTIVE, _QUEUE_EMPTY = 1, 1 << 2
_FIRST_BYTE = 1 << 11
_QUEUE_DEPTH = 16
_LONGEST_READ = 64  # a device cannot know how much the controller will take


class I2cDevice(Protocol):
    def answers(self, address: int) -> bool: ...
    def write(self, data: bytes) -> None: ...
    def read(self, size: int) -> bytes: ...


def heard_from(devices: list[I2cDevice], size: int = _LONGEST_READ) -> bytes:
    """Two devices at one address garble each other."""
    bits = -1
    for device in devices:
        bits &= int.from_bytes(device.read(size).ljust(size, b"\xff"))
    return bits.to_bytes(size)


class Controller:
    """Each command acts at once, but the controller stays busy for as long as its bytes take."""

    def __init__(self, buses: "Buses", sda: int, hz: int, timeout_us: int) -> None:
        self._buses, self._sda, self._hz, self._timeout_us = buses, sda, hz, timeout_us
        self._enabled, self._refused = True, False
        self._address = 0
        self._empty()

    def _empty(self) -> None:
        self._done_us: float = 0
        self._starts_us: list[float] = []  # of the commands that are queued
        self._received: list[int] = []
        self._devices: list[I2cDevice] = []  # addressed, until the next stop
        self._written = bytearray()
        self._reply = iter(b"")
        self._reading = False

    def wait_for(self, address: int, size: int) -> list[I2cDevice]:
        """The devices that take part in a transfer of `size` bytes, once it is over."""
        self._empty()
        devices = self._answering(address)
        lasts_us = self._cross(1 + size if devices else 1)
        self._buses.wait(round(min(lasts_us, self._timeout_us)))
        if lasts_us > self._timeout_us:  # it covers the whole transfer
            raise OSError(errno.ETIMEDOUT, "too slow")
        if not devices:
            raise OSError(errno.EIO, "no acknowledgement")
        return devices

    def read(self, offset: int) -> int:
        busy = self._buses.clock_us() < self._done_us
        if offset == _STATUS:
            return _ACTIVE if busy or self._devices else _QUEUE_EMPTY
        if offset == _CLEAR:
            self._refused = False
            return 0
        if offset == _RECEIVED and not busy:
            return len(self._received)
        if offset == _DATA and not busy:
            return self._received.pop(0) if self._received else 0
        raise ValueError(f"reading I2C register {offset:#x} at this time is not modelled")

    def write(self, offset: int, value: int) -> None:
        if offset == _ENABLE:
            self._enabled = bool(value & 1)
            if not self._enabled:
                self._empty()
        elif offset == _TARGET:
            self._address = self._address if self._enabled else value
        elif offset != _DATA:
            raise ValueError(f"writing I2C register {offset:#x} is not modelled")
        elif self._enabled and not self._refused:
            now_us = self._buses.clock_us()
            self._starts_us = [start_us for start_us in self._starts_us if start_us > now_us]
            if len(self._starts_us) < _QUEUE_DEPTH:
                self._done_us = max(self._done_us, now_us)
                self._starts_us.append(self._done_us)
                self._carry_out(value)

    def _carry_out(self, command: int) -> None:
        reading = bool(command & _READ)
        begins = not self._devices or command & _RESTART or reading != self._reading
        if begins:
            self._stop()
            self._done_us += self._cross(1)
            self._devices, self._reading = self._answering(self._address), reading
            if not self._devices:
                self._refused, self._received = True, []
                return
            if reading:
                self._reply = iter(heard_from(self._devices))
        self._done_us += self._cross(1)
        if not reading:
            self._written.append(command & 0xFF)
        elif len(self._received) < _QUEUE_DEPTH:
            self._received.append(next(self._reply) | (_FIRST_BYTE if begins else 0))
        if command & _STOP:
            self._stop()
            if self._buses.sticks():
                self._done_us = float("inf")

    def _stop(self) -> None:
        for device in self._devices if self._written else ():
            device.write(bytes(self._written))
        self._devices, self._written = [], bytearray()

    def _answering(self, address: int) -> list[I2cDevice]:
        return [each for each in self._buses.devices.get(self._sda, ()) if each.answers(address)]

    def _cross(self, count: int) -> float:
        self._buses.bytes_crossed += count
        return 9e6 * count / self._hz


class Buses:
    def __init__(self, chip: str, clock_us: Callable[[], int], wait: Callable[[int], None]) -> None:
        self.clock_us, self.wait = clock_us, wait
        self.devices: dict[int, list[I2cDevice]] = {}  # by SDA pin
        self.bytes_crossed = 0
        self.sticks: Callable[[], bool] = bool  # whether a device now hangs a queued transfer
        self.at: dict[int, Controller] = {}  # by the base of its registers
        self._bases = _BASES[chip]

    def i2c_init(self, sda: int, hz: int, timeout_us: int) -> None:
        self.at[self._bases[sda >> 1 & 1]] = Controller(self, sda, hz, timeout_us)

    def i2c_write(self, bus: int, address: int, data: bytes) -> int:
        for device in self.at[self._bases[bus]].wait_for(address, len(data)):
            device.write(data)
        return len(data)

    def i2c_read(self, bus: int, address: int, size: int) -> bytes:
        return heard_from(self.at[self._bases[bus]].wait_for(address, size), size)
