"""Bugs to plant in the product, to show that the scenarios notice each kind of broken promise."""

import inspect
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from unittest import mock

from benchmarks.faulty.chip import firmware
from benchmarks.faulty.referee import HANG, LATE, LOST, UNASKED, WRONG, Broken
from benchmarks.faulty.scenario import play


@dataclass(frozen=True)
class Plant:
    promise: str  # the one that it breaks
    method: str  # module:Class.method; a module of the host begins with "foreflex."
    old: str
    new: str
    robot: str = "pico"
    link: str = "USB"

    @contextmanager
    def planted(self) -> Iterator[None]:
        name, _, path = self.method.partition(":")
        module = import_module(name) if name.startswith("foreflex.") else firmware(name)
        class_name, method = path.split(".")
        owner = getattr(module, class_name)
        source = textwrap.dedent(inspect.getsource(getattr(owner, method)))
        assert self.old in source, f"{self.method} no longer holds {self.old!r}"
        made: dict[str, object] = {}
        exec(source.replace(self.old, self.new), vars(module), made)
        with mock.patch.object(owner, method, made[method]):
            yield

    def caught_after(self, seeds: Sequence[int], *only: str) -> int | None:
        """How many scenarios it took until one found this promise broken."""
        with self.planted():
            for count, seed in enumerate(seeds, 1):
                try:
                    play(seed, *only, robot=self.robot, link=self.link)
                except Broken as broken:
                    if broken.promise == self.promise:
                        return count
        return None


_HOST = "foreflex.link.connection:Connection"
_LOOP = "boards.realtime:RealTimeRobot.serve_until_due"
PLANTS = {
    "a press that stops a run also starts one": Plant(
        UNASKED, "core.button:Button.step", "or not self.busy) and not running", "or not self.busy)"
    ),
    "a run starts as soon as it is set up": Plant(
        UNASKED,
        "commands:Commands.call_prepare",
        "del start",
        "robot.start(9, None, False)\n    del start",
    ),
    "the heartbeat is not missed": Plant(LATE, "core.gate:Gate.open", "= attended", "= False"),
    "the heartbeat goes on during a stop": Plant(LATE, f"{_HOST}.pump", "not self._hushed", "1"),
    "a stop leaves the pins driven": Plant(
        LATE, "core.gate:Gate.close", "self.board.halt()", "pass"
    ),
    "a silent sensor is noticed late": Plant(
        LATE, "core.gate:Gate.open", "STALE_MS", "(STALE_MS + 100)"
    ),
    "the robot skips the checksum": Plant(
        WRONG, "link.link:Link._take", "not self._sound(length + 4)", "False"
    ),
    "the host skips telemetry's checksum": Plant(
        WRONG,
        "foreflex.link.frames:Decoder.feed",
        "== _CRC_RESIDUE",
        "== _CRC_RESIDUE or frame[:1] == b'a'",
    ),
    "a repeated call is carried out again": Plant(
        WRONG,
        "link.link:Link._take",
        "sequence == (self.sequence + 1) & SEQUENCE_MASK",
        "(sequence - self.sequence) & SEQUENCE_MASK < 2",
    ),
    "a cut request runs into the next": Plant(
        WRONG, "link.link:Link._accept", 'MORE:\n        self.request = b""', "MORE:\n        pass"
    ),
    "a failed I2C transfer counts as a range": Plant(
        WRONG,
        "drivers.range_bus:RangeBus.read",
        "= RANGE_NO_NEWS",
        "= self._decode(transfer.reply)",
    ),
    "the loop ignores the clock's wrap": Plant(
        HANG, _LOOP, "ticks_diff(due_us, ticks_us())", "due_us - ticks_us()"
    ),
    "an echo counts as the robot's voice": Plant(
        HANG, f"{_HOST}.pump", "continue  #", "self._unheard_s = 0.0\n            continue  #"
    ),
    "a phase-enable driver is left on": Plant(
        LATE, "parts.phase_enable:PhaseEnable.halt", "self.drive(0, 0)", "pass", robot="3pi"
    ),
    "a datagram counts twice": Plant(
        LATE,
        "wifi.datagrams:Session.unseal",
        "if behind >= _WINDOW or (behind >= 0 and self._seen >> behind & 1):",
        "if False:",
        link="Wi-Fi",
    ),
    "a save goes to blocks that have moved": Plant(
        LOST,
        "storage.drive_store:DriveStore.write",
        "self._mount()",
        "return Store.write(self, name, fields, *parts)",
        robot="3pi",
    ),
    "a save replaces the newer copy": Plant(LOST, "storage.store:Store.write", "slot + 1", "slot"),
    "a full flash goes unreported": Plant(
        LOST, "storage.store:Store.write", "raise Refusal(", "return ("
    ),
}
