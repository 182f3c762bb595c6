"""The real rp2 MicroPython on an emulated RP2040, wired to the part models.

Run `python -m tests.support.emulator` once. Then:

    from tests.support.emulator import STACK_BYTES, EmulatedPico, firmware_files

    with EmulatedPico(firmware_files()) as pico, pico.connect() as robot:
        setup = robot.prepare("forage", "ico-ac")
        print(STACK_BYTES - pico.stack_bytes)      # C stack to spare, at its deepest so far
        run = robot.start(setup, minutes=1)
        pico.forget()                              # start `ticks` and `stack_bytes` afresh
        attend(robot, 1.0)                         # a second of heartbeats and telemetry
        robot.set({"learn.frozen": True})
        print(max(tick.duration_s for tick in pico.ticks), longest_gap_s(pico.ticks))
        pico.plug(False)                           # a suspend: DTR stays up
        print(pico.wait_for(lambda: pico.parts.motor_pins_low))
        pico.advance(2)
        print(pico.resets, sorted(pico.files()))

Inside the `with`, the host's clock is the chip's, and time passes only while the host waits. So
any command works in the same process, given `--port` with `pico.port` or `pico.uart_port`.
`pico.parts` and `pico.plant` are those of the pin models, with the same faults and forced readings.

A tick is what lies between `heap_lock` and `heap_unlock`, so `ticks` needs the image's symbols,
and misses the ticks of a rule that allocates. The `loop_s` signal has those.
"""

import os
import time
from collections.abc import Sequence
from itertools import pairwise

import pytest

from foreflex.control.robot import Robot

from . import image
from .pico import STACK_BYTES, EmulatedPico, Tick, firmware_files

__all__ = ["STACK_BYTES", "EmulatedPico", "Tick", "attend", "firmware_files", "longest_gap_s"]

needs_emulator = pytest.mark.skipif(
    not (image.is_ready() or os.environ.get("CI")),
    reason="run `python -m tests.support.emulator` first",
)


def attend(robot: Robot, seconds: float) -> None:
    """Keep a run going for so long."""
    end_s = time.monotonic() + seconds
    while time.monotonic() < end_s:
        robot.connection.pump()


def longest_gap_s(ticks: Sequence[Tick]) -> float:
    """The longest time from the start of one tick to that of the next."""
    return max(later.start_s - earlier.start_s for earlier, later in pairwise(ticks))
