"""A virtual rp2 board in a robot: real MicroPython on pin-level models, behind a serial port.

To mpremote it is a board like any other, with a raw REPL, Ctrl-C, both resets, and a flash file
system, which is the folder `rig.flash`. It boots boot.py and main.py from there.

    with Rig("pico", folder) as rig:          # a blank board
        with rig.running(speed=1):            # in a thread, at most `speed` times real time
            run_mpremote(rig.port)            # or anything else that opens a serial port

    with Rig("xrp", folder) as rig:
        rig.install_firmware()                # put it straight on the flash
        rig.break_("left motor reversed")     # any of `wiring_faults`; `rig.faults.clear()` mends
        rig.forced["battery_v"] = 3600        # override any raw reading: a flat battery, a hand
        rig.advance(2.0)                      # or step virtual time yourself, with no thread

The robot stands on a `Bench`, wheels in the air. For other motor constants, pass
`plant=Bench(profile, left=msgspec.structs.replace(profile.motor, lag_s=0.1))`; for the PyBullet
world, `plant=Floor(Body(arena, profile, seed))`. `rig.plant` has the truth.

As on a real board, a hard reset takes the port away: open `rig.port` again afterwards.
"""

import threading
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Self

import serial

from foreflex_base.errors import ForeflexError
from foreflex_build.mpy import compiled
from foreflex_sim.image import robot_image
from foreflex_sim.pins.chip import wire
from foreflex_sim.pins.interpreter import Interpreter, Request
from foreflex_sim.pins.mcu import Mcu
from foreflex_sim.pins.parts import Parts
from foreflex_sim.pins.plant import Bench, Plant
from foreflex_sim.profile import Profile, load_profile
from foreflex_sim.runtimes import micropython

BOARDS = {
    "pico": "Raspberry Pi Pico with RP2040",
    "xrp": "SparkFun XRP Controller with RP2350",
    "xrp-beta": "SparkFun XRP Controller (Beta) with RP2040",
    "3pi": "Pololu 3pi+ 2040 Robot with RP2040",
    "rp2040": "Generic with RP2040",
    "rp2350a": "Generic with RP2350",
    "rp2350b": "Generic with RP2350",
}
_CALL_US = 10  # what a call on the hardware takes; bytecode between calls takes no time
_PUMP_US = 2000  # how often the serial lines move
_BOOT_US = 100_000
_HUNG_S = 2.0  # real time without a call, after which virtual time goes on regardless


class Rig:
    """`board` and `version` are what MicroPython says of itself."""

    def __init__(
        self,
        profile: Profile | str,
        folder: Path,
        *,
        plant: Plant | None = None,
        board: str | None = None,
        version: str = "1.29.0",
        unique_id: str = "e661410403114b2c",
        heap_bytes: int = 1_000_000,
        launcher: tuple[str, ...] = (),
    ) -> None:
        self.profile = load_profile(profile) if isinstance(profile, str) else profile
        pins = self.profile.pins
        if pins is None:
            raise ForeflexError(f"robot {self.profile.name!r} has no [pins] table; add one")
        board = board or BOARDS[pins.controller.lower()]
        self.flash = folder.resolve() / "flash"
        self.flash.mkdir(parents=True, exist_ok=True)
        self.plant = plant or Bench(self.profile)
        self.mcu = Mcu(board, pins.family.gpios, bytes.fromhex(unique_id), self.flash.parent)
        self.parts = Parts(self.mcu, self.profile, self.plant)
        self.faults, self.forced = self.parts.faults, self.parts.forced
        self.break_ = self.parts.break_
        self.port = str(self.mcu.usb.terminal.path)
        self.uart_port = str(self.mcu.uart.terminal.path)
        self.resets: list[str] = []  # "soft", "hard", "watchdog", "power" or "bootloader"
        self.motor_pins_high_s: list[float] = []  # when any went high, all went low, and so on
        self._command = [*launcher, str(micropython.executable()), "-X", f"heapsize={heap_bytes}"]
        self._identity = [str(self.flash), board, version]
        self._interpreter: Interpreter | None = None
        self._owed: tuple[int, int, bytes] | None = None  # the answer it is waiting for
        self._hung = False
        self._lock = threading.RLock()
        self._step_due_us = self.plant.step_us
        self._pumped_us = 0
        self._effort = [0.0, 0.0]  # duty times microseconds, in the plant's present step
        self._boot_after(0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._end_interpreter()
        self.mcu.usb.terminal.vanish()
        self.mcu.uart.terminal.vanish()

    @property
    def now_s(self) -> float:
        return self.mcu.now_us / 1e6

    @property
    def led_is_lit(self) -> bool:
        pins = self.profile.pins
        assert pins
        gpio = wire.OWN_LED if pins.led is None else pins.led
        if pins.led_kind == "neopixel":
            return any(self.mcu.pixels.get(gpio, b""))
        return self.mcu.gpio.output(gpio) == (pins.led_kind == "plain")

    def install(self, files: Mapping[str, bytes]) -> None:
        """Write files to flash, by their paths there. They take effect at the next boot."""
        for name, content in files.items():
            (self.flash / name).parent.mkdir(parents=True, exist_ok=True)
            (self.flash / name).write_bytes(content)

    def install_firmware(self) -> None:
        self.install(compiled(robot_image(self.profile), "x64"))

    def power_cycle(self) -> None:
        """Cut the power, whatever the board is doing, and restore it."""
        with self._lock:
            self._reset("power")
            self.parts.power_off()

    def plug(self, plugged: bool) -> None:
        """Pull the USB cable out or push it in. The battery keeps the board going."""
        self.mcu.plugged = plugged

    @contextmanager
    def running(self, speed: float = 1.0) -> Iterator[None]:
        """Let time pass in a thread, once the port is there. `self.speed` may be changed."""
        self.speed = speed
        while self.mcu.plugged and not self.mcu.usb_started:
            self.advance(0.01)
        self.advance(0.01)
        done = threading.Event()
        with ThreadPoolExecutor(1) as pool:
            clock = pool.submit(self._keep_time, done)
            try:
                yield
            finally:
                done.set()
                clock.result()

    def advance(self, seconds: float) -> None:
        """Let that much virtual time pass."""
        mcu = self.mcu
        with self._lock:
            end_us = mcu.now_us + round(seconds * 1e6)
            while mcu.now_us < end_us:
                woken = mcu.usb.interrupted or (mcu.wakes_on and mcu.ready())
                if mcu.now_us < mcu.busy_until_us and not woken:
                    self._pass_time(min(mcu.busy_until_us, end_us))
                else:
                    self._run_to_next_call()

    def _keep_time(self, done: threading.Event) -> None:
        due_s = time.monotonic()
        while not done.wait(max(due_s - time.monotonic(), 0)):
            self.advance(0.004)
            due_s = max(due_s + 0.004 / self.speed, time.monotonic() - 0.02)

    def _run_to_next_call(self) -> None:
        mcu = self.mcu
        if self._interpreter is None:
            self._interpreter = Interpreter(
                self._command, [*self._identity, self._repl], self.flash
            )
        interpreter = self._interpreter
        if self._owed or self._hung:
            interrupted, mcu.usb.interrupted = mcu.usb.interrupted, False
            if self._owed:
                outcome, value, data = self._owed
                value = mcu.ready() if mcu.wakes_on else value
                interpreter.answer(wire.INTERRUPTED if interrupted else outcome, value, data)
            elif interrupted:
                interpreter.interrupt()
        request = interpreter.request(0.002 if self._hung else _HUNG_S)
        self._owed, self._hung = None, request is None
        mcu.wakes_on = 0
        mcu.busy_until_us = mcu.now_us + (_CALL_US if request else 2000)
        if request:
            self._carry_out(request)

    def _carry_out(self, request: Request) -> None:
        if request.call == "soft_reset":
            self._reset("soft")
            self._repl = "raw" if request.arguments[0] else "friendly"
            return
        if request.call in ("reset", "bootloader"):
            self._reset("hard" if request.call == "reset" else "bootloader")
            return
        try:
            result = self.mcu.carry_out(request.call, request.arguments, request.data)
            if isinstance(result, bytes):
                answer = wire.DONE, len(result), result
            else:
                answer = wire.DONE, result, b""
        except OSError as error:
            answer = wire.OS_ERROR, error.errno or 0, b""
        except ValueError as error:
            answer = wire.VALUE_ERROR, 0, str(error).encode()
        self._owed = answer if request.wants_answer else None

    def _pass_time(self, until_us: int) -> None:
        """Go on to `until_us`, or to the first thing that happens before it."""
        mcu, parts = self.mcu, self.parts
        if mcu.gpio.changed:
            mcu.gpio.changed = False
            parts.follow_outputs()
            if parts.motor_pins_low == len(self.motor_pins_high_s) % 2:
                self.motor_pins_high_s.append(self.now_s)
        until_us = min(until_us, self._step_due_us, self._pumped_us + _PUMP_US)
        self._effort[0] += parts.duties[0] * (until_us - mcu.now_us)
        self._effort[1] += parts.duties[1] * (until_us - mcu.now_us)
        mcu.now_us = until_us
        if until_us == self._step_due_us:
            self.plant.step(*(effort / self.plant.step_us for effort in self._effort))
            self._effort = [0.0, 0.0]
            self._step_due_us += self.plant.step_us
            mcu.catch_up()
            parts.sense()
        if until_us == self._pumped_us + _PUMP_US:
            self._pumped_us = until_us
            mcu.usb.pump(mcu.usb_started and mcu.plugged)
            mcu.uart.pump(_PUMP_US)
            if mcu.watchdog_due_us is not None and until_us >= mcu.watchdog_due_us:
                self._reset("watchdog")

    def _reset(self, kind: str) -> None:
        self.resets.append(kind)
        self._end_interpreter()
        if kind == "soft":
            self.mcu.soft_reset()
        else:
            self.mcu.reset(by_watchdog=kind != "power")  # machine.reset() uses the watchdog too
        self._boot_after({"soft": 1000, "bootloader": 1 << 60}.get(kind, _BOOT_US))

    def _boot_after(self, delay_us: int) -> None:
        self.mcu.busy_until_us = self.mcu.now_us + delay_us
        self._repl = "friendly"
        self._owed = None
        self._hung = False

    def _end_interpreter(self) -> None:
        if self._interpreter:
            self._interpreter.end()
            self._interpreter = None


class SteppedStream:
    """A rig's port for the host's `Robot`, with no thread: time passes as it is read."""

    def __init__(self, rig: Rig, port: str) -> None:
        self.rig = rig
        self.serial = serial.Serial(port, timeout=0)

    def read(self) -> bytes:
        self.rig.advance(0.004)
        return self.serial.read(4096)

    def write(self, data: bytes) -> None:
        self.serial.write(data)

    def close(self) -> None:
        self.serial.close()
