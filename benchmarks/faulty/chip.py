"""The pin models under CPython, in this process, where thousands of lives pass in minutes.

To them it adds bus errors, and a clock that starts anywhere.
"""

import importlib
import json
import random
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any, ClassVar
from unittest import mock

from msgspec.structs import replace

import foreflex_fw.commands  # noqa: F401 (all but the drivers must see the real `sys`)
from foreflex_fw.core.layout import Layout
from foreflex_sim.image import about, fitted_parts, robot_config
from foreflex_sim.pins.chip import clock, machine, rp2, usb
from foreflex_sim.pins.lines import Terminal
from foreflex_sim.pins.mcu import Mcu
from foreflex_sim.pins.parts import Parts
from foreflex_sim.pins.plant import Bench
from foreflex_sim.pins.rig import BOARDS
from foreflex_sim.profile import load_profile

_PICO = load_profile("pico")
assert _PICO.pins
# Coarse encoders and a fast radio, as the models take time for each edge and each byte.
PINS = replace(_PICO.pins, uart_baud=921_600)
PROFILE = replace(_PICO, pins=PINS, motor=replace(_PICO.motor, counts_per_turn=100))
CONFIG = json.loads(robot_config(PROFILE))
_PARTS = json.loads(json.dumps(fitted_parts(PROFILE)))
_READINGS = about(PROFILE)["readings"].splitlines()
_GLANCE_US = 20  # what a look at the clock takes, so that no loop stands still in time


class Buffers(Terminal):
    """A serial port that a host always has open."""

    is_open = True

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.incoming, self.outgoing = bytearray(), bytearray()

    def appear(self) -> None:
        pass

    def read(self, most: int) -> bytes:
        data = bytes(self.incoming[:most])
        del self.incoming[:most]
        return data

    def write(self, data: bytes | bytearray) -> int:
        self.outgoing += data
        return len(data)


class Chip:
    """One life of a board, from power-on. `slept` hears of each wait, and may end it by raising."""

    on: ClassVar["Chip"]  # the one that the drivers' calls reach

    def __init__(self, clock_us: int, rng: random.Random, slept: Callable[[], None]) -> None:
        Chip.on = self
        self.rng, self.slept = rng, slept
        self.mcu = Mcu(BOARDS["pico"], PINS.family.gpios, bytes(8), Path(), Buffers)
        self.mcu.clock_start_us = clock_us
        self.bench = Bench(PROFILE)
        self.bench.step_us = 20_000
        self.parts = Parts(self.mcu, PROFILE, self.bench)
        self.bus_error_share = 0.0
        self.mcu.i2c.sticks = lambda: rng.random() < self.bus_error_share

    def boot(self) -> Any:
        """What `realtime.main` builds."""
        board = firmware("boards.rp2_board").Rp2Board(_PARTS, Layout(lambda: iter(_READINGS)))
        nursery = firmware("boards.nursery").Nursery()
        return firmware("boards.realtime").RealTimeRobot(board, lambda: CONFIG, nursery)

    @property
    def powered(self) -> bool:
        self._follow_outputs()
        return not self.parts.motor_pins_low

    def turn_wheels(self) -> None:
        """By one tick's worth."""
        self._follow_outputs()
        self.bench.step(*self.parts.duties)
        self.parts.sense()

    def sleep_us(self, duration_us: int) -> None:
        mcu = self.mcu
        self._follow_outputs()
        mcu.now_us += duration_us
        mcu.usb.pump(mcu.plugged)
        mcu.uart.pump(duration_us)
        self.slept()

    def _follow_outputs(self) -> None:
        if self.mcu.gpio.changed:
            self.mcu.gpio.changed = False
            self.parts.follow_outputs()


def _ask(
    call: str, a: int = 0, b: int = 0, c: int = 0, data: Any = None, start: int = 0, size: int = 0
) -> int:
    """Stands in for the pipe."""
    chip = Chip.on
    mcu = chip.mcu
    if call == "sleep":
        mcu.wakes_on = b
        if a and not mcu.ready():
            chip.sleep_us(a)
        return mcu.ready()
    if call == "clock_us":
        mcu.now_us += _GLANCE_US
        chip.slept()
    sent = bytes(memoryview(data).cast("B")[start : start + size]) if size else b""
    result = mcu.carry_out(call, (a, b, c), sent)
    if isinstance(result, bytes):
        memoryview(data).cast("B")[: len(result)] = result
        return len(result)
    return result


def firmware(name: str) -> Any:
    """A module of the firmware, as it is on this chip."""
    return _modules()[f"foreflex_fw.{name}"]


@cache
def _modules() -> dict[str, ModuleType]:
    for module in clock, machine, rp2, usb:
        vars(module).update(ask=_ask, tell=_ask)
    built_in = {
        "machine": machine,
        "rp2": rp2,
        "time": clock,
        "select": usb,
        "sys": SimpleNamespace(stdin=usb.Text, stdout=usb.Text),
        "os": SimpleNamespace(
            listdir=lambda _: [], mount=list, uname=lambda: SimpleNamespace(machine=BOARDS["pico"])
        ),
        "micropython": SimpleNamespace(const=int, heap_lock=int, heap_unlock=int),
        "gc": SimpleNamespace(collect=int, threshold=int, mem_free=int),
    }
    with mock.patch.dict(sys.modules, built_in):
        importlib.import_module("foreflex_fw.boards.realtime")
        importlib.import_module("foreflex_fw.drivers.assembly")
        for driver, _, _ in _PARTS:
            importlib.import_module(f"foreflex_fw.{driver.rpartition('.')[0]}")
        modules = dict(sys.modules)
    late = "foreflex_fw.parts", "foreflex_fw.drivers.assembly"  # the board imports these at boot
    sys.modules.update({n: m for n, m in modules.items() if n.startswith(late)})
    return modules
