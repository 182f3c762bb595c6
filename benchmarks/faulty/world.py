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
from benchmarks.faulty.line import AILMENTS, Line
from benchmarks.faulty.referee import (
    HANG,
    LOST,
    WRONG,
    Messages,
    Motion,
    Unsure,
    require,
)
from foreflex.link.connection import LinkError
from foreflex_fw.core import board
from foreflex_fw.link.frames import BEAT
from foreflex_fw.storage.store import Store

TICK_S = 0.02
WRAP_US = 1000 << 30
TUNED = ("ico.rate", "wheels.kp")  # always set together, so half a change would show
RANGES_MM = {"range_left_m": 150, "range_centre_m": 400, "range_right_m": 90}
FAULTS = (
    *AILMENTS,
    *("echo", "unplugging", "Ctrl-C", "reboot", "power cut", "full flash"),
    *("I2C errors", "silent sensor", "low battery"),
)


def tuned(values: dict[str, Any]) -> tuple[Any, ...]:
    return tuple(values.get(name) for name in TUNED)


class World:
    """The host's stream, and its clock. Time passes as the host reads, or in `wait`."""

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.now_s = 0.0
        self.give_up_s = math.inf
        self.seen: Counter[str] = Counter()
        self.flash = Flash()
        self.up, self.down = Line(rng), Line(rng)
        self.by_usb = rng.random() < 0.5
        self.plugged, self.echoing, self.interrupted = True, False, False
        self.events: list[tuple[float, float, partial[Any]]] = []
        self.troubled = False  # whether anything has happened that excuses a failed command
        self.motion, self.messages = Motion(), Messages()
        self.settings = Unsure("the settings", WRONG, tuned({}))
        self.saved_settings = Unsure("the saved settings", LOST, tuned({}))
        self.saved_weights = Unsure("the stored weights", LOST, None)
        self.may_save_weights = False
        self.saves: dict[str, int] = {}
        self._files: dict[str, bytes] = {}

    def monotonic(self) -> float:
        return self.now_s

    def write(self, data: bytes) -> None:
        self._require_cable()
        if self.echoing:
            self.down.write(self.now_s, data)
        else:
            self.up.write(self.now_s, data, marked=data[1] == BEAT)

    def read(self) -> bytes:
        self._require_cable()
        if self.interrupted:
            self.interrupted = False
            raise KeyboardInterrupt
        if self.now_s < self._ticked_s + TICK_S / 2:
            self._run(self._serve)
            if data := self.down.read(self.now_s):
                return data
        self._run(self._period)
        return self.down.read(self.now_s)

    def close(self) -> None:
        pass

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
        self.chip = Chip(start_us, self.rng, self._slept)
        self.chip.parts.forced.update(RANGES_MM)
        self.chip.parts.sense()
        self.motion.unused, self.motion.dangers, self.motion.in_use = [], {}, None
        self.robot = self.chip.boot()
        for link in self.robot.links:
            link.answer = partial(self.messages.answer, link.answer)
        self.serial: Any = (self.chip.mcu.usb if self.by_usb else self.chip.mcu.uart).terminal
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
        for line in self.up, self.down:
            line.heal()
        self.plugged, self.echoing, self.interrupted = True, False, False
        self.flash.room_bytes = self.flash.power_bytes = math.inf
        self._mend_parts()

    def strike(self, fault: str) -> None:
        rng, chip, dangers = self.rng, self.chip, self.motion.dangers
        self.troubled = True
        lasts_s = rng.choice((0.1, 0.6, 1.5, 3.5))
        if fault != "power cut":
            self.seen[fault] += 1
        if fault in AILMENTS:
            for line in rng.choice(([self.up], [self.down], [self.up, self.down])):
                line.ailments[fault] = rng.choice((0.03, 0.15, 0.6))
                self._after(lasts_s, line.ailments.pop, fault, None)
        elif fault == "echo":  # a radio has fallen into its command mode, and stays there
            self.echoing = True
        elif fault == "unplugging":
            self.plugged = False
            self.up.under_way.clear()
            self._after(lasts_s, setattr, self, "plugged", True)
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
                chip.parts.break_(f"{rng.choice(('left', 'centre', 'right'))} range dead")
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

    def _require_cable(self) -> None:
        if not self.plugged:
            raise LinkError("the connection was lost")

    def _slept(self) -> None:
        self.now_s = self._zero_s + self.chip.mcu.now_us / 1e6
        require(self.now_s < self._ticked_s + 2 * TICK_S, HANG, "a tick is overdue")

    def _run(self, work: Callable[[], None]) -> None:
        require(self.now_s < self.give_up_s, HANG, "the host's command never ended")
        while self.events and self.events[0][0] <= self.now_s:
            heapq.heappop(self.events)[-1]()
        self.serial.incoming += self.up.read(self.now_s)
        self.chip.mcu.plugged = self.plugged or not self.by_usb
        if self.may_save_weights:
            self.saved_weights.offered.append(self.weights)
        try:
            work()
        except PowerCut:
            self.seen["power cut"] += 1
            self.troubled = True
            self.switch_on()
        if self.serial.outgoing and self.plugged and not self.echoing:
            self.down.write(self.now_s, bytes(self.serial.outgoing))
        self.serial.outgoing.clear()
        self.motion.see(self.now_s, self.chip.powered, self.up.marked_s)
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
        self.motion.see(self.now_s, self.chip.powered, self.up.marked_s)
        require(self.now_s > self._ticked_s + TICK_S / 4, HANG, "ticks come in a burst")
        self._ticked_s = self.now_s
        self._powered_before_tick = self.chip.powered
        self.chip.turn_wheels()
        robot.timed_tick()
        self.seen["clock wrap"] += before_us < WRAP_US <= self.chip.mcu.clock_us()
        self.messages.ticks.add(self._signals)
        ranges_mm = robot.brain.senses.ranges_mm
        for read_mm, true_mm in zip(ranges_mm, RANGES_MM.values(), strict=True):
            require(read_mm in (true_mm, board.RANGE_NO_NEWS), WRONG, "a range was misread")

    @property
    def _signals(self) -> bytes:
        """From the readings on: the tick's duration is noted only after its frame has left."""
        signals = self.robot.brain.context.signals
        return bytes(signals.frame[4:16]) + bytes(signals.frame[28 : signals.length])

    def _audit_flash(self) -> None:
        if self.flash.files == self._files:
            return
        self._files = dict(self.flash.files)
        store = Store("")
        for name in {path.split(".")[1] for path in self._files} | set(self.saves):
            saves = store.saves(name)
            require(saves >= self.saves.get(name, 0), LOST, f"{name} went back to an older save")
            self.saves[name] = saves
        settings, weights = store.read("settings"), store.read("weights")
        self.saved_settings.see(tuned(settings[0]["settings"] if settings else {}))
        self.saved_weights.see(weights and weights[1])
