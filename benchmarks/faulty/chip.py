"""The pin models under CPython, in this process, where thousands of boots take minutes.

To them it adds bus errors, and a clock that starts anywhere. Every robot has an RP2040's registers.
"""

import importlib
import random
import sys
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any, ClassVar
from unittest import mock

import foreflex_fw.commands  # all but the drivers must see the real `sys` and `os`
import foreflex_fw.wifi.door  # noqa: F401
from benchmarks.faulty.flash import Flash
from benchmarks.faulty.network import Aes, Network
from benchmarks.faulty.robots import ROBOTS, Build, build_of
from foreflex_fw.core.layout import Layout
from foreflex_sim.pins.chip import clock, machine, network, rp2, usb
from foreflex_sim.pins.lines import Terminal
from foreflex_sim.pins.mcu import Mcu
from foreflex_sim.pins.parts import Parts
from foreflex_sim.pins.plant import Bench
from foreflex_sim.pins.rig import BOARDS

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
    """A board, from power-on. `slept` hears of each wait, and may end it by raising."""

    on: ClassVar["Chip"]  # the one that the drivers' calls reach
    network: ClassVar[Network]

    def __init__(
        self,
        build: Build,
        flash: Flash,
        clock_us: int,
        rng: random.Random,
        slept: Callable[[], None],
    ) -> None:
        Chip.on = self
        self.build, self.flash = build, flash
        self.saves_block = 7  # where the file of saves begins, if the flash is a drive
        self.rng, self.slept = rng, slept
        self.mcu = Mcu(BOARDS["pico"], build.pins.family.gpios, bytes(8), Path(), Buffers)
        self.mcu.clock_start_us = clock_us
        self.bench = Bench(build.profile)
        self.bench.step_us = round(1e6 * build.tick_s)
        self.parts = Parts(self.mcu, build.profile, self.bench)
        self.bus_error_share = 0.0
        self.mcu.i2c.sticks = lambda: rng.random() < self.bus_error_share

    def boot(self) -> Any:
        """What `realtime.main` builds."""
        build = self.build
        layout = Layout(lambda: iter(build.readings))
        board = firmware("boards.rp2_board").Rp2Board(build.parts, layout)
        nursery = firmware("boards.nursery").Nursery()
        return firmware("boards.realtime").RealTimeRobot(board, lambda: build.config, nursery)

    @property
    def powered(self) -> bool:
        """A pause in a run counts too. Its pins may be low, but the watchdog goes on."""
        self._follow_outputs()
        return not self.parts.motor_pins_low or self.mcu.watchdog_due_us is not None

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


class _Fat:
    def __repr__(self) -> str:
        return "<VfsFat>"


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
    for module in clock, machine, network, rp2, usb:
        vars(module).update(ask=_ask, tell=_ask)
    built_in = {
        "machine": machine,
        "network": network,
        "socket": SimpleNamespace(
            socket=lambda *_: Chip.network.robot_socket(),
            **dict.fromkeys(("AF_INET", "SOCK_DGRAM", "SOL_SOCKET", "SO_REUSEADDR"), 0),
        ),
        "cryptolib": SimpleNamespace(aes=Aes),
        "vfs": SimpleNamespace(
            **dict.fromkeys(("mount", "umount", "VfsLfs2"), lambda *_, **__: None)
        ),
        "rp2": rp2,
        "time": clock,
        "select": usb,
        "sys": SimpleNamespace(
            stdin=usb.Text, stdout=usb.Text, modules=defaultdict(SimpleNamespace)
        ),
        "os": SimpleNamespace(
            listdir=lambda _: [path[1:] for path in Chip.on.flash.files],
            mount=lambda: [(_Fat(), "/")] * Chip.on.build.shows_a_drive,
            uname=lambda: SimpleNamespace(machine=BOARDS["pico"]),
        ),
        "micropython": SimpleNamespace(const=int, heap_lock=int, heap_unlock=int),
        "gc": SimpleNamespace(collect=int, threshold=int, mem_free=int),
    }
    drivers = {part[0].rpartition(".")[0] for name in ROBOTS for part in build_of(name).parts}
    at_boot = ["drivers.assembly", "wifi.radio", "storage.drive_store", *sorted(drivers)]
    with mock.patch.dict(sys.modules, built_in):
        for name in "boards.realtime", *at_boot:
            importlib.import_module(f"foreflex_fw.{name}")
        modules = dict(sys.modules)
    # Kernels stay too, or numba would import them a second time.
    kept = tuple(f"foreflex_fw.{name}" for name in ("kernels", *at_boot))
    sys.modules.update({name: each for name, each in modules.items() if name.startswith(kept)})
    vars(modules["foreflex_fw.wifi.radio"]).update(open=lambda path: Chip.on.flash.open(path))
    # FAT and littlefs are MicroPython's own, so `benchmarks.faults drive` tries them there.
    vars(modules["foreflex_fw.storage.drive_store"]).update(
        first_block=lambda *_: Chip.on.saves_block, device_at=int
    )
    return modules
