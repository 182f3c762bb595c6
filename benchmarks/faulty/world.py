"""A robot at the far end of a bad line, in virtual time, under the eyes of the referee."""

import heapq
import math
import random
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

from benchmarks.faulty.chip import Chip
from benchmarks.faulty.flash import Flash, PowerCut
from benchmarks.faulty.line import AILMENTS
from benchmarks.faulty.links import Serial, Wifi
from benchmarks.faulty.network import Network
from benchmarks.faulty.referee import (
    HANG,
    LOST,
    WRONG,
    Messages,
    Motion,
    Unsure,
    require,
)
from benchmarks.faulty.robots import Build
from foreflex_fw.core.wheels import KP
from foreflex_fw.rules.ico import MU
from foreflex_fw.storage.store import Store

REJOINS_WITHIN_S = 16
WRAP_US = 1000 << 30
TUNED = {MU.name: MU.default, KP.name: KP.default}  # set together, so half a change would show
FAULTS = (
    *AILMENTS,
    *("echo", "unplugging", "Ctrl-C", "reboot", "power cut", "full flash"),
    *("I2C errors", "silent sensor", "low battery", "replay", "moved saves"),
)


def tuned(values: dict[str, Any]) -> tuple[Any, ...]:
    """The values in force."""
    return tuple(values.get(name, default) for name, default in TUNED.items())


class World:
    """It is also the host's clock. Time passes as the host reads, or in `wait`."""

    def __init__(self, rng: random.Random, build: Build, link: str) -> None:
        self.rng, self.build = rng, build
        self.now_s = 0.0
        self.give_up_s = math.inf
        self.seen: Counter[str] = Counter()
        self.flash = Flash()
        Chip.network = Network()
        self.link = (Wifi if link == "Wi-Fi" else Serial)(link, rng, self.monotonic, self.listen)
        self.has_own_task = rng.random() < 0.3
        self.flash.files.update(self.link.files | (build.own_files if self.has_own_task else {}))
        self.interrupted = False
        self.events: list[tuple[float, float, partial[Any]]] = []
        self.troubled = False  # whether anything has happened that excuses a failed command
        self.motion, self.messages = Motion(), Messages()
        self.settings = Unsure("the settings", WRONG, tuned({}))
        self.saved_settings = Unsure("the saved settings", LOST, tuned({}))
        self.saved_weights = Unsure("the stored weights", LOST, None)
        self.may_save_weights = False
        self.saves: dict[str, int] = {}
        self._files: dict[str, bytes] = {}

    @property
    def faults(self) -> list[str]:
        """Those that can happen to this robot."""
        possible = {
            "I2C errors": any("i2c" in keys for _, keys, _ in self.build.parts),
            "low battery": "battery" in self.build.senses,
            "replay": isinstance(self.link, Wifi),
            "moved saves": self.build.shows_a_drive,
        }
        return [fault for fault in FAULTS if possible.get(fault, True)]

    def monotonic(self) -> float:
        return self.now_s

    def listen(self) -> None:
        """Time passes while the host waits for the robot."""
        if self.interrupted:
            self.interrupted = False
            raise KeyboardInterrupt
        if self.link.kind != "Wi-Fi" and self.now_s < self._ticked_s + self.build.tick_s / 2:
            self._run(self._serve)
            if self.link.down.has_arrived(self.now_s):
                return
        self._run(self._period)

    def wait(self, seconds: float) -> None:
        """Time passes with no host reading."""
        until_s = self.now_s + seconds
        while self.now_s < until_s:
            self._run(self._period)

    def switch_on(self) -> None:
        """Both of the chip's clocks wrap within the next few seconds."""
        self._ticked_s, self._powered_before_tick = math.inf, False
        start_us = WRAP_US - self.rng.randrange(200_000, 4_000_000)
        self._zero_s = self.now_s
        self.chip = Chip(self.build, self.flash, start_us, self.rng, self._slept)
        self.link.attach(self.chip)
        self._saves_moved = False
        self.chip.parts.forced.update(self.build.ranges_mm)
        self.chip.parts.sense()
        self.motion.unused, self.motion.dangers, self.motion.in_use = [], {}, None
        self.robot = self.chip.boot()
        for link in self.robot.links:
            link.answer = partial(self.messages.answer, link.answer)
        self._ticked_s = self.now_s
        self._files = {"": b""}
        self._audit_flash()
        self.may_save_weights = False
        self.settings.confirm(self.saved_settings.held)
        self.settings.see(tuned(self.robot.settings.values))
        require(self.saved_weights.held in (None, self.weights), LOST, "it booted with others")

    @property
    def weights(self) -> bytes:
        return bytes(self.robot.brain.context.weights.dump())

    def press(self, seconds: float) -> bool:
        """Returns whether the press found the motors running."""
        self.chip.parts.forced["button"] = 1
        self.motion.dangers["button"] = self.now_s
        self._run(self._period)
        found_running = self._powered_before_tick
        self.wait(seconds)
        self.chip.parts.forced.pop("button", None)
        self.motion.dangers.pop("button", None)
        return found_running

    def plan(self, fault: str) -> None:
        """Have `fault` strike soon, most often in the middle of the next command."""
        self._after(self.rng.choice((0.003, 0.03, 0.5)) * self.rng.random(), self.strike, fault)

    def heal(self) -> None:
        self.events.clear()
        link = self.link
        for line in link.up, link.down:
            line.heal()
        link.plugged, link.echoing, self.interrupted = True, False, False
        self.flash.room_bytes = self.flash.power_bytes = math.inf
        self._mend_parts()
        self.give_up_s = self.now_s + REJOINS_WITHIN_S + 1
        if not link.is_up and self.robot.gate.is_open:  # a run never tries to join
            self.press(0.1)
        while not link.is_up:
            self._run(self._period)

    def strike(self, fault: str) -> None:
        rng, chip, link, dangers = self.rng, self.chip, self.link, self.motion.dangers
        self.troubled = True
        lasts_s = rng.choice((0.1, 0.6, 1.5, 3.5))
        if fault != "power cut":
            self.seen[fault] += 1
        if fault in AILMENTS:
            for line in rng.choice(([link.up], [link.down], [link.up, link.down])):
                line.ailments[fault] = rng.choice((0.03, 0.15, 0.6))
                self._after(lasts_s, line.ailments.pop, fault, None)
        elif fault == "echo":  # a radio has fallen into its command mode, and stays there
            link.echoing = True
        elif fault == "unplugging":
            link.plugged = False
            link.up.under_way.clear()
            self._after(lasts_s, setattr, link, "plugged", True)
        elif fault == "replay":
            assert isinstance(link, Wifi)
            link.replay()
        elif fault == "moved saves":  # by a computer, so their old blocks may be another file's
            chip.saves_block += 1
            self._saves_moved = True
        elif fault == "Ctrl-C":
            self.interrupted = True
        elif fault == "reboot":
            self.switch_on()
        elif fault == "power cut":
            self.flash.power_bytes = rng.randrange(1, rng.choice((100, 700)))
        elif fault == "full flash":
            self.flash.room_bytes = rng.randrange(rng.choice((100, 700)))
        else:
            if fault == "I2C errors":
                chip.bus_error_share = rng.choice((0.05, 0.3, 1))
            elif fault == "silent sensor":
                chip.parts.break_(rng.choice(self.build.silences))
                dangers.setdefault(fault, self.now_s)
            else:
                chip.parts.forced["battery_v"] = 3500
                dangers.setdefault(fault, self.now_s)
            self._after(lasts_s, self._mend_parts)

    def _mend_parts(self) -> None:
        self.chip.bus_error_share = 0
        self.chip.parts.forced.pop("battery_v", None)
        self.chip.parts.faults.clear()
        self.motion.dangers.clear()

    def _after(self, seconds: float, act: Callable[..., Any], *arguments: Any) -> None:
        event = self.now_s + seconds, self.rng.random(), partial(act, *arguments)
        heapq.heappush(self.events, event)

    def _slept(self) -> None:
        self.now_s = self._zero_s + self.chip.mcu.now_us / 1e6
        require(self.now_s < self._ticked_s + 2 * self.build.tick_s, HANG, "a tick is overdue")

    def _run(self, work: Callable[[], None]) -> None:
        require(self.now_s < self.give_up_s, HANG, "the host's command never ended")
        while self.events and self.events[0][0] <= self.now_s:
            heapq.heappop(self.events)[-1]()
        self.link.carry_up()
        if self.may_save_weights:
            self.saved_weights.offered.append(self.weights)
        try:
            work()
        except PowerCut:
            self.seen["power cut"] += 1
            self.troubled = True
            self.switch_on()
        self.link.carry_down()
        self.motion.see(self.now_s, self.chip.powered, self.link.up.marked_s)
        self.settings.see(tuned(self.robot.settings.values))
        self._audit_flash()

    def _serve(self) -> None:
        self.chip.sleep_us(500)
        while self.robot.serve():
            pass

    def _period(self) -> None:
        """One turn of `realtime.main`'s loop."""
        robot, before_us = self.robot, self.chip.mcu.clock_us()
        robot.serve_until_due()
        self.motion.see(self.now_s, self.chip.powered, self.link.up.marked_s)
        require(self.now_s > self._ticked_s + self.build.tick_s / 4, HANG, "ticks come in a burst")
        self._ticked_s = self.now_s
        self._powered_before_tick = self.chip.powered
        for at, name in enumerate(floor := self.build.floor):  # tape swings by underneath
            self.chip.parts.forced[name] = 900 if at == int(8 * self.now_s) % len(floor) else 100
        self.chip.turn_wheels()
        robot.timed_tick()
        self.seen["clock wrap"] += before_us < WRAP_US <= self.chip.mcu.clock_us()
        self.messages.ticks.add(self._signals)
        ranges_mm = robot.brain.senses.ranges_mm
        for read_mm, true_mm in zip(ranges_mm, self.build.ranges_mm.values(), strict=True):
            no_range = read_mm in self.build.no_ranges
            require(no_range or abs(read_mm - true_mm) <= 2, WRONG, "a range was misread")

    @property
    def _signals(self) -> bytes:
        """From the readings on: the tick's duration is noted only after its frame has left."""
        signals = self.robot.brain.context.signals
        return bytes(signals.frame[4:16]) + bytes(signals.frame[28 : signals.length])

    def _audit_flash(self) -> None:
        if self.flash.files == self._files:
            return
        require(not self._saves_moved, LOST, "it wrote to blocks that are no longer its own")
        self._files = dict(self.flash.files)
        store = Store(self.robot.saved.store.folder)
        for name in {path.split(".")[1] for path in self._files} | set(self.saves):
            saves = store.saves(name)
            require(saves >= self.saves.get(name, 0), LOST, f"{name} went back to an older save")
            self.saves[name] = saves
        settings, weights = store.read("settings"), store.read("weights")
        self.saved_settings.see(tuned(settings[0]["settings"] if settings else {}))
        self.saved_weights.see(weights and weights[1])
