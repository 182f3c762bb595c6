"""The chip's watchdog, which resets a hung board and so releases the motor pins.

MicroPython can only start it. It must not fire in the REPL or while flash is written, so `disarm`
clears its enable bit, as `watchdog_disable` does in Raspberry Pi's C SDK.
"""

from machine import WDT, mem32

from foreflex_fw.drivers.chip import ON_RP2040

TIMEOUT_MS = 750
_BASE = 0x40058000 if ON_RP2040 else 0x400D8000
_CONTROL_CLEAR = _BASE + 0x3000  # writing to this alias clears bits
_ENABLE = 1 << 30


def arm() -> WDT:
    return WDT(timeout=TIMEOUT_MS)


def disarm() -> None:
    mem32[_CONTROL_CLEAR] = _ENABLE
