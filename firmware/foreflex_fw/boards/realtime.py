"""The robot on a real chip: ticks by the clock, the link between them, and the status light."""

import binascii
import gc
import json
import os
import select
import sys
from time import sleep_us, ticks_add, ticks_diff, ticks_ms, ticks_us

import machine
from micropython import heap_lock, heap_unlock

from foreflex_fw.boards.nursery import Nursery
from foreflex_fw.boards.rp2_board import Rp2Board
from foreflex_fw.commands import Commands
from foreflex_fw.core.building import AT_BOOT, Building
from foreflex_fw.core.gate import LOW_VOLTAGE, RUNNING, STALE_SENSOR
from foreflex_fw.core.layout import Layout
from foreflex_fw.drivers import led
from foreflex_fw.drivers.ports import UartPort, UsbPort
from foreflex_fw.link.frames import WIFI_FILE
from foreflex_fw.link.link import NO_TIME, SOME_TIME, WHOLE_GAP
from foreflex_fw.portable import TYPE_CHECKING, Any
from foreflex_fw.robot import Robot
from foreflex_fw.storage.store import Store

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

CONFIG_FORMAT = 2
_NAME = "foreflex_fw.boards.realtime"
_PARTS = "/lib/foreflex_fw/parts/"
_BUS_WAIT_MS = 1
_SENDING_WAIT_MS = 2
_LONGEST_WAIT_MS = 1000
_STEP_MS = 6  # a call's step is begun only with this long to go
_CALLS_GARBAGE_BYTES = 24_000  # so little that collecting it fits between two ticks
_MOST_RULE_GARBAGE_BYTES = 250_000  # this stays in the XRP's own RAM
_COLLECTION_US = 1000  # an allocation that takes longer has run the collector


class RealTimeRobot(Robot):
    def __init__(
        self, board: Rp2Board, read_config: "Callable[[], dict[str, Any]]", nursery: Nursery
    ) -> None:
        # Imported here, so that it keeps globals of its own.
        from foreflex_fw.boards.collector import collect_if_over_threshold, lay_path, lead_through

        lay_path(sys.modules[_NAME], _constants())
        self._collect, self._lead_through = collect_if_over_threshold, lead_through
        self._nursery = nursery
        self._read_config = read_config
        self._tend_board = board.tend
        config = read_config()
        pins = config["pins"]
        ports: list[Any] = [UsbPort()]
        if pins["uart"]:
            ports.append(UartPort(pins["uart"], pins["uart_baud"]))
        self._poller = select.poll()
        for port in ports:
            self._poller.register(port.stream, select.POLLIN)
        self.light = led.Led(pins["led"], pins["led_kind"])
        about = {
            "board": os.uname().machine,
            "serial": binascii.hexlify(machine.unique_id()).decode(),
            "part_fault": board.fault,
            "firmware": config["about"]["firmware"],
        }
        super().__init__(board, config["defaults"], _store(), about)
        self._radio: Any = None
        wifi_state = self._start_wifi(ports) if WIFI_FILE in os.listdir("/") else None
        self.listen(ports, Commands(self, wifi_state).answer)
        self._due_us = ticks_us()
        self._idle_threshold = gc.threshold()
        self._collected = False

    def _start_wifi(self, ports: "list[Any]") -> Any:
        """Returns the function that tells its state. If it fails, the cable still works."""
        try:
            from foreflex_fw.wifi.radio import Radio  # here, to spare other robots' heap

            self._radio = Radio(self)
        except Exception as error:
            state = "failed to start, with " + type(error).__name__  # its text may hold a secret
            return lambda: {"state": state}
        ports.append(self._radio)
        return self._radio.describe

    def after_prepare(self) -> None:
        self._lead_through(self.brain.context, self.brain.task)
        self.health = self.brain.health
        self._allocates = self.brain.context.allocates
        self._period_us = 1_000_000 // self.brain.rate_hz
        self._count_free_bytes()

    def start(self, ticks: int, owner: "int | None", save: bool) -> None:
        super().start(ticks, owner, save)
        if self.journal:  # the first tick is still to come, so there is time
            self._count_free_bytes()

    def _count_free_bytes(self) -> None:
        self.health[2] = free = self._nursery.free_bytes()  # it collects, so none is due in the run
        self._nursery.give_way_if_few(free)
        # Floats must never fill the heap, or the collector would run inside a tick.
        rule_bytes = min(free * 3 // 4, _MOST_RULE_GARBAGE_BYTES)
        self._garbage_bytes = rule_bytes if self._allocates else _CALLS_GARBAGE_BYTES

    def all_about(self) -> "dict[str, Any]":
        """The profile's long text stays on flash until a host asks."""
        about: dict[str, Any] = self._read_config()["about"]
        return self.about | about

    def timed_tick(self) -> None:
        start_us = ticks_us()
        # As in the simulator, an allocation is a fault. It also keeps large frames on the stack.
        if self._allocates:
            self.tick()
        else:
            heap_lock()
            try:
                self.tick()
            finally:
                heap_unlock()
        self.health[0] = ticks_diff(ticks_us(), start_us)

    def show_state(self) -> None:
        reason = self.gate.reason
        if reason == RUNNING:
            signal = led.RUNNING
        elif reason == LOW_VOLTAGE:
            signal = led.LOW_BATTERY
        else:
            signal = led.FAULT if self.fault or reason >= STALE_SENSOR else led.IDLE
        self.light.show(signal, ticks_ms())

    def serve_until_due(self) -> None:
        """Tend the light, and serve the hosts until the next tick is due.

        They are served at least once, unless a collection has taken the whole gap.
        """
        self.show_state()
        was_running = self.gate.is_open
        self._collected = was_running and not self._collected and self._collect_if_due()
        gc.threshold(-1 if was_running else self._idle_threshold)
        time = NO_TIME if self._collected else WHOLE_GAP
        due_us = ticks_add(self._due_us, self._period_us)
        wait_us = ticks_diff(due_us, ticks_us())
        while wait_us > 0 or not self._collected:
            bus_is_busy = self._tend_board()
            self.serve(time)
            if self.gate.is_open != self._nursery.is_open:
                self._follow_gate()
            most_wait_ms = self._radio.tend(due_us) if self._radio else _LONGEST_WAIT_MS
            wait_us = ticks_diff(due_us, ticks_us())
            wait_ms = wait_us // 1000
            if wait_ms <= 0:
                break
            time = SOME_TIME if wait_ms >= _STEP_MS else NO_TIME
            if wait_ms > most_wait_ms:
                wait_ms = most_wait_ms
            if bus_is_busy and wait_ms > _BUS_WAIT_MS:
                wait_ms = _BUS_WAIT_MS
            for link in self.links:
                if link.needs and (link.needs <= time or not self.gate.is_open):
                    wait_ms = 0
                if link.queued and wait_ms > _SENDING_WAIT_MS:
                    wait_ms = _SENDING_WAIT_MS
            self._poller.ipoll(wait_ms)
        if wait_us > 0:
            sleep_us(wait_us)
        elif -wait_us > self._period_us // 4:
            due_us = ticks_us()  # no burst of ticks to catch up
            self.health[1] += was_running
        self._due_us = due_us

    def _follow_gate(self) -> None:
        if self.gate.is_open:
            gc.threshold(-1)  # or the first tick of a rule that allocates might collect
            self._nursery.open()
        else:
            self._nursery.shut()

    def _collect_if_due(self) -> bool:
        """In a run, garbage is collected here, just after a tick. Returns whether it was.

        Early, too: the collector's time grows with the heap in use, and on the XRP that would
        reach into 8 MB of slow PSRAM.
        """
        if not (self.littered or self._allocates):
            return False
        self.littered = False
        start_us = ticks_us()
        gc.threshold(self._garbage_bytes)
        self._collect()
        return ticks_diff(ticks_us(), start_us) > _COLLECTION_US


def _constants() -> "list[Any]":
    """In linked code, this gives the tuples and long texts of the whole module, once."""
    found: list[Any] = globals().pop("CONSTANTS", [])
    return found


def _store() -> Store:
    mounted = os.mount()  # type: ignore[call-arg]
    if not any(repr(system) == "<VfsFat>" for system, at in mounted if at == "/"):
        return Store("")
    from foreflex_fw.storage.drive_store import DriveStore  # here, to spare other robots' heap

    return DriveStore()


def _config() -> Any:
    with open("/robot.json") as file:
        return json.loads(file.read())  # `load` would ask the flash for one byte at a time


def _reading_lines() -> "Iterator[str]":
    with open(_PARTS + "readings.txt") as file:
        yield from file


def fitted_board() -> Rp2Board:
    with open(_PARTS + "fitted.json") as file:
        return Rp2Board(json.loads(file.read()), Layout(_reading_lines))


def main() -> None:
    nursery = Nursery()
    if _config()["format"] != CONFIG_FORMAT:
        raise ValueError("robot.json is from another version of foreflex; run `foreflex flash`")
    board = robot = None
    try:
        with Building(AT_BOOT):
            board = fitted_board()
            robot = RealTimeRobot(board, _config, nursery)
        while True:
            robot.timed_tick()
            robot.serve_until_due()
    except KeyboardInterrupt:
        if robot:  # flashing interrupts a run in this way, and must not lose what it learned
            robot.stop()
            robot.save_what_is_due()
        raise
    finally:
        if board:
            board.halt()  # MicroPython leaves PWM running when a program ends
