"""An emulated Pico in a robot: the chip's process, the part models, and the host's clock."""

import base64
import json
import math
import os
import subprocess
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple, Self, cast
from unittest import mock

import serial

from foreflex.control.robot import Robot
from foreflex.device.ports import connect_at
from foreflex_build.mpy import compiled
from foreflex_sim.image import robot_image
from foreflex_sim.pins.parts import Parts
from foreflex_sim.pins.plant import Bench, Plant
from foreflex_sim.profile import Profile, load_profile

from . import image
from .pads import Pads
from .protocol_emulated import LINES, Line
from .uf2 import Uf2

STACK_BYTES = 8192
_STACK_TOP = 0x20042000
_TICK_MARKS = "mp_micropython_heap_lock", "mp_micropython_heap_unlock"
# The instruction loop is one large function, which is quick only with all its helpers inlined.
_NODE = (
    "node",
    "--max-inlined-bytecode-size-cumulative=30000",
    "--max-inlined-bytecode-size-absolute=30000",
)

serial.protocol_handler_packages.append(__package__)


class Tick(NamedTuple):
    start_s: float
    duration_s: float
    cycles: int  # with those lost to misses, but not the waits for the bus
    misses: int
    bus_wait_s: float


def firmware_files(profile: Profile | str = "pico") -> dict[str, bytes]:
    """What `foreflex flash` would write."""
    profile = load_profile(profile) if isinstance(profile, str) else profile
    return compiled(robot_image(profile), "armv6m")


class EmulatedPico:
    """`files` are on its flash at the start. `uf2` defaults to $FOREFLEX_UF2, then to ours."""

    def __init__(
        self,
        files: Mapping[str, bytes] | None = None,
        *,
        profile: Profile | str = "pico",
        plant: Plant | None = None,
        uf2: Path | None = None,
    ) -> None:
        self.profile = load_profile(profile) if isinstance(profile, str) else profile
        assert self.profile.pins
        self.uf2 = Uf2(uf2 or Path(os.environ.get("FOREFLEX_UF2", image.BUILT_UF2)))
        self.plant = plant or Bench(self.profile)
        self.pads = Pads()
        self.parts = Parts(cast(Any, self.pads), self.profile, self.plant)
        self.parts.follow_outputs()
        self.faults, self.forced = self.parts.faults, self.parts.forced
        self.ticks: list[Tick] = []
        self.resets: list[str] = []  # "hard", "watchdog", "power" or "bootloader"
        self.outputs: list[tuple[float, int, float | None]] = []  # when, GPIO, share of time high
        self.motor_pins_high_s: list[float] = []  # when any went high, all went low, and so on
        self.flash_writes = self.cycles = self.misses = self.stack_bytes = 0
        self.sent_bytes = 0  # to the host
        self._now_ns = 0.0
        self._step_due_ns = 1000 * self.plant.step_us
        self._effort = [0.0, 0.0]  # duty times nanoseconds, in the plant's present step
        self._commands: list[list[Any]] = []
        self._lines = {
            "usb": self._line("usb", lambda is_open: self._later("open", is_open)),
            "uart": self._line("uart", lambda _: None),
        }
        self._lines["uart"].exists = True
        self.port, self.uart_port = (line.url for line in self._lines.values())
        marks = [str(self.uf2.symbols.get(name, 0)) for name in _TICK_MARKS]
        self._process = subprocess.Popen(
            [*_NODE, Path(__file__).parent / "chip/main.js", image.BOOTROM, *marks],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "NODE_PATH": str(image.MODULES)},
        )
        self._follow()
        self._write_flash(0, self.uf2.flash)
        if files:
            self._write_flash(self.uf2.storage_start, self.uf2.storage_with(files))

    def __enter__(self) -> Self:
        """From here on, `time.monotonic` and `time.sleep` go by the chip, in new threads too."""
        others, began_s = (
            set(threading.enumerate()) - {threading.current_thread()},
            time.monotonic(),
        )

        def here(ours: Callable[..., Any], real: Callable[..., Any]) -> Callable[..., Any]:
            return lambda *given: (real if threading.current_thread() in others else ours)(*given)

        self._patches = ExitStack()
        for name, ours in (("monotonic", lambda: began_s + self.now_s), ("sleep", self.advance)):
            self._patches.enter_context(mock.patch(f"time.{name}", here(ours, getattr(time, name))))
        return self

    def __exit__(self, *_: object) -> None:
        self._patches.close()
        for line in self._lines.values():
            LINES.pop(line.url).vanish()
        self._process.kill()
        self._process.__exit__(None, None, None)

    @property
    def now_s(self) -> float:
        return self._now_ns / 1e9

    def advance(self, seconds: float) -> None:
        end_s = self.now_s + seconds
        while self.now_s < end_s:
            self._run(end_s)

    def wait_for(self, condition: Callable[[], object], seconds: float = 10) -> float:
        """Let time pass until `condition()`, and return how long that took."""
        start_s = self.now_s
        while not condition():
            if self.now_s - start_s > seconds:
                raise TimeoutError(f"it did not happen in {seconds} s of the chip's time")
            self._run(math.inf)
        return self.now_s - start_s

    def wait_for_port(self) -> None:
        self.wait_for(lambda: self._lines["usb"].exists)

    def connect(self, port: str | None = None) -> Robot:
        """The host's `Robot`, over USB by default, once the firmware has booted."""
        if port is None:
            self.wait_for_port()
        return connect_at(port or self.port, patience_s=10)

    def plug(self, plugged: bool) -> None:
        """Pull the USB cable out, which the chip sees as a suspend, or push it in."""
        self._lines["usb"].vanish()
        self._later("plug", plugged)

    def host_reads(self, reads: bool) -> None:
        """Whether the host takes packets from the open USB port."""
        self._later("host_reads", reads)

    def power_cycle(self) -> None:
        self._later("power_cycle")
        self._exchange()

    def cut_power_in_write(self, count: int) -> None:
        """Cycle the power halfway through that erase or program of the flash, counting from 1."""
        self._later("cut_power", count)

    def forget(self) -> None:
        """Start `ticks` and `stack_bytes` afresh."""
        self._later("forget_stack")
        self._exchange()
        self.ticks.clear()

    def files(self) -> dict[str, bytes]:
        """What is on the flash now, as another littlefs reads it."""
        self._later("read_flash", self.uf2.storage_start, self.uf2.storage_bytes)
        self._exchange()
        return self.uf2.files_in(self._storage)

    def install(self, files: Mapping[str, bytes]) -> None:
        """Replace all the files on the flash, and cycle the power."""
        self.power_cycle()
        self._write_flash(self.uf2.storage_start, self.uf2.storage_with(files))

    def _line(self, name: str, on_open: Callable[[bool], None]) -> Line:
        url = f"emulated://{id(self):x}/{name}"
        return Line(
            url, lambda: self.now_s, self._run, lambda data: self._later(name, data.hex()), on_open
        )

    def _write_flash(self, start: int, data: bytes | bytearray) -> None:
        self._later("write_flash", start, base64.b64encode(data).decode())

    def _later(self, *command: Any) -> None:
        self._commands.append(list(command))

    def _run(self, until_s: float) -> None:
        """Go on until then, or the plant's next step, or a little after bytes come for the host."""
        self._commands += self.pads.changes()
        self._later("run", math.ceil(min(until_s * 1e9 + 1, self._step_due_ns)))
        self._exchange()
        if self._now_ns >= self._step_due_ns:
            step_ns = 1000 * self.plant.step_us
            self.plant.step(*(max(-1, min(effort / step_ns, 1)) for effort in self._effort))
            self._effort = [0.0, 0.0]
            self._step_due_ns += step_ns
            self.parts.sense()

    def _exchange(self) -> None:
        commands, self._commands = self._commands, []
        self._send(commands)
        self._follow()

    def _send(self, message: object) -> None:
        assert self._process.stdin
        self._process.stdin.write(json.dumps(message).encode() + b"\n")
        self._process.stdin.flush()

    def _follow(self) -> None:
        """Act on the chip's events until it pauses."""
        assert self._process.stdout
        for line in self._process.stdout:
            for name, now_ns, *values in json.loads(line):
                for side, duty in enumerate(self.parts.duties):
                    self._effort[side] += duty * (now_ns - self._now_ns)
                self._now_ns, self.pads.now_us = now_ns, int(now_ns / 1000)
                getattr(self, f"_on_{name}")(*values)
            if name == "paused":
                return
        raise RuntimeError("the emulator stopped; its reason is on standard error")

    def _on_paused(self, cycles: int, misses: int, lowest_stack: int) -> None:
        self.cycles, self.misses, self.stack_bytes = cycles, misses, _STACK_TOP - lowest_stack

    def _on_output(self, gpio: int, share: float | None) -> None:
        self.pads.driven[gpio] = share
        self.outputs.append((self.now_s, gpio, share))
        self.parts.follow_outputs()
        if self.parts.motor_pins_low == len(self.motor_pins_high_s) % 2:
            self.motor_pins_high_s.append(self.now_s)

    def _on_i2c_start(self, sda: int, address: int, reading: bool) -> None:
        reply = self.pads.i2c_start(sda, address, reading)
        self._send(None if reply is None else reply.hex())

    def _on_i2c_write(self, data: str) -> None:
        self.pads.i2c_write(bytes.fromhex(data))

    def _on_bytes(self, line: str, data: str) -> None:
        self._lines[line].unread += bytes.fromhex(data)
        self.sent_bytes += len(data) // 2

    def _on_usb_port(self) -> None:
        self._lines["usb"].exists = True

    def _on_tick(self, duration_ns: float, cycles: int, misses: int, bus_wait_ns: float) -> None:
        duration_s = duration_ns / 1e9
        self.ticks.append(
            Tick(self.now_s - duration_s, duration_s, cycles, misses, bus_wait_ns / 1e9)
        )

    def _on_flash_write(self) -> None:
        self.flash_writes += 1

    def _on_flash(self, data: str) -> None:
        self._storage = base64.b64decode(data)

    def _on_reset(self, cause: str) -> None:
        self.resets.append(cause)
        self._lines["usb"].vanish()
        if cause == "power":
            self.parts.power_off()
            self.parts.follow_outputs()
