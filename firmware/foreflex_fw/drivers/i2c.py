"""I2C that never waits. A driver asks in one tick, and finds the reply in a later one.

A whole transfer is put into the controller's queue of 16 commands, and the controller carries it
out alone. The registers are those of the RP2040 and the RP2350, which differ only in their base.
"""

from time import ticks_diff, ticks_ms

from machine import mem32
from micropython import const

from foreflex_fw.portable import Any

_IDLE_MASK = const(0b101)  # of IC_STATUS: the queue is empty, and the controller is active
_IDLE = const(0b100)
_STUCK_MS = const(3)  # a full queue takes under 0.7 ms


class Transfer:
    """One exchange with one device. `Peripherals.transfer` makes it."""

    def __init__(self, address: int, commands: Any, size: int) -> None:
        self.address, self.commands = address, commands
        self.reply = bytearray(size)
        self.asked = False  # the driver sets this, and the bus clears it
        self.fresh = False  # `reply` is whole and new; never so if the device is dead or stuck


class Bus:
    def __init__(self, base: int) -> None:
        # IC_TAR, IC_DATA_CMD, IC_CLR_INTR, IC_ENABLE, IC_STATUS and IC_RXFLR
        self._registers = [base + offset for offset in (0x04, 0x10, 0x40, 0x6C, 0x70, 0x78)]
        self.transfers: list[Transfer] = []
        self._current: Transfer | None = None
        self._began_ms = ticks_ms()

    def advance(self) -> bool:
        """Collect a finished transfer and begin the next. Returns whether one is under way."""
        memory = mem32
        target, data, clear, enable, status, received = self._registers
        if transfer := self._current:
            if memory[status] & _IDLE_MASK == _IDLE:
                reply = transfer.reply
                if memory[received] == len(reply):  # a refused byte empties both queues
                    for at in range(len(reply)):
                        reply[at] = memory[data] & 0xFF
                    transfer.fresh = True
            elif 0 <= ticks_diff(ticks_ms(), self._began_ms) <= _STUCK_MS:
                return True
            memory[clear]  # reading it lets the controller work again after a refusal
            transfer.asked = False
            self._current = None
        for transfer in self.transfers:
            if transfer.asked:
                break
        else:
            return False
        self._current = transfer
        memory[enable] = 0  # which empties both queues, and lets the address change
        memory[target] = transfer.address
        memory[enable] = 1
        for command in transfer.commands:
            memory[data] = command
        self._began_ms = ticks_ms()
        return True
