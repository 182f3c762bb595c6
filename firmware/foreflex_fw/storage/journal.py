"""What a run that no host attends remembers: its events, and its totals second by second.

Its memory is fixed, for any length of run. The totals at second `s` go to row `s % ROWS`. When the
rows run out, only every second one is noted, then every fourth, and so on. As ROWS is odd, each
new row lands on one that the coarser spacing no longer needs, so nothing is ever moved.
"""

import json
from array import array

from foreflex_fw.core.board import RANGE_INVALID
from foreflex_fw.core.brain import Brain
from foreflex_fw.core.task import SEARCHING
from foreflex_fw.portable import Any, Ints, hot, zeros

FORMAT = 1
ROWS = 601
_PAGE_ROWS = 61  # rows are held in small pages, as a used heap may have no large gap
MAX_EVENTS = 400  # later ones are only counted
COLUMNS = ("distance_mm", "bumps", "searches", "docked", "battery_mv")
_DISTANCE, _BUMPS, _SEARCHES, _DOCKED, _BATTERY = range(len(COLUMNS))
_WIDTH = len(COLUMNS)
EVENTS = (
    "settings changed",
    "bump left",
    "bump right",
    "bump ahead",
    "search",
    "docked",
    "search given up",
    "flat battery",
)
_CHANGED = 0
_SEARCH, _REACHED, _GIVEN_UP, _FLAT = range(4, 8)
_BUMP_GAP_MS = 200


class Journal:
    def __init__(self, brain: Brain, ticks: int) -> None:
        self.brain = brain
        self.settings = dict(brain.context.settings.values)
        self.senses = senses = brain.senses
        self.mode: Ints = brain.task.mode
        self.flat: Ints = brain.task.flat_batteries
        self.totals = zeros(_WIDTH)
        rows = min(ticks // brain.rate_hz + 1, ROWS)
        self.pages = [zeros(_PAGE_ROWS * _WIDTH) for _ in range(0, rows, _PAGE_ROWS)]
        self.event_ticks, self.event_kinds = zeros(MAX_EVENTS), bytearray(MAX_EVENTS)
        self.events = self.flat_batteries = self.contact_ticks = 0
        self.both_wheels_um, self.last_mode = zeros(1), zeros(1)
        self.seconds = 0
        self.period_s = 1
        self.next_second = brain.rate_hz - 1
        self.touched_at = -brain.rate_hz
        # A bit for each range sensor: it has given no valid reading yet; it has given an invalid.
        self.unproven = (1 << senses.range_count) - 1
        self.distrusted = 0

    @hot
    def step(self, tick: int) -> None:
        """After each tick that was driven."""
        moved_um, bumpers = self.senses.moved_um, self.senses.bumpers
        self.both_wheels_um[0] += abs(moved_um[0] + moved_um[1])
        if bumpers[0] or bumpers[1] or self.mode[0] != self.last_mode[0]:
            self._look_closer(tick)
        if self.unproven:
            self._check_ranges()
        if tick == self.next_second:
            self._end_second(tick)

    def note(self, tick: int, kind: int = _CHANGED) -> None:
        if self.events < MAX_EVENTS:
            self.event_ticks[self.events] = tick
            self.event_kinds[self.events] = kind
        self.events += 1

    def record(self, ticks: int, ended: str) -> "tuple[dict[str, Any], list[Any]]":
        """Once stopped: fields, and as data the rows, the events' ticks and their kinds."""
        self._bring_up_to_date(ticks - 1)
        brain = self.brain
        rows, events = min(self.seconds + 1, ROWS), min(self.events, MAX_EVENTS)
        invalid = self.unproven & self.distrusted
        readings = map(json.loads, self.senses.layout.lines() if invalid else ())
        names = [row[0] for row in readings if row[4] == "ranges"]
        fields = {
            "format": FORMAT,
            "task": brain.task_name,
            "rule": brain.rule_name,
            "seed": brain.context.seed,
            "settings": self.settings,
            "rate_hz": brain.rate_hz,
            "ticks": ticks,
            "ended": ended,
            "totals": list(self.totals),
            "contact_ticks": self.contact_ticks,
            "flat_batteries": self.flat_batteries,
            "invalid_sensors": [name for at, name in enumerate(names) if invalid >> at & 1],
            "rows": rows,
            "period_s": self.period_s,
            "events": self.events,
        }
        starts = range(0, rows, _PAGE_ROWS)
        pages = [memoryview(page)[: (rows - at) * _WIDTH] for at, page in zip(starts, self.pages)]
        return fields, pages + [
            memoryview(self.event_ticks)[:events],
            memoryview(array("i", list(self.event_kinds[:events]))),
        ]

    def _look_closer(self, tick: int) -> None:
        if self.senses.bumpers[0] or self.senses.bumpers[1]:
            self._touch(tick)
        if self.mode[0] != self.last_mode[0]:
            self._change_mode(tick)

    def _check_ranges(self) -> None:
        ranges_mm = self.senses.ranges_mm
        for sensor in range(len(ranges_mm)):
            if ranges_mm[sensor] >= 0:
                self.unproven &= ~(1 << sensor)
            elif ranges_mm[sensor] == RANGE_INVALID:
                self.distrusted |= 1 << sensor

    def _touch(self, tick: int) -> None:
        self.contact_ticks += 1
        if tick - self.touched_at > (_BUMP_GAP_MS * self.brain.rate_hz + 999) // 1000:
            self.totals[_BUMPS] += 1
            self.note(tick, self.senses.bumpers[0] + 2 * self.senses.bumpers[1])
        self.touched_at = tick

    def _change_mode(self, tick: int) -> None:
        if self.mode[0] == SEARCHING:
            self.totals[_SEARCHES] += 1
            self.note(tick, _SEARCH)
        elif self.last_mode[0] == SEARCHING:
            self.totals[_DOCKED] += self.senses.on_dock[0]
            self.note(tick, _REACHED if self.senses.on_dock[0] else _GIVEN_UP)
        self.last_mode[0] = self.mode[0]
        self._bring_up_to_date(tick)

    def _end_second(self, tick: int) -> None:
        self.next_second += self.brain.rate_hz
        self.seconds = seconds = self.seconds + 1
        self._bring_up_to_date(tick)
        if seconds == ROWS * self.period_s:
            self.period_s *= 2
        if seconds % self.period_s == 0:
            row, totals = seconds % ROWS, self.totals
            page, start = self.pages[row // _PAGE_ROWS], row % _PAGE_ROWS * _WIDTH
            for column in range(_WIDTH):
                page[start + column] = totals[column]

    def _bring_up_to_date(self, tick: int) -> None:
        totals = self.totals
        totals[_DISTANCE] = min(totals[_DISTANCE] + self.both_wheels_um[0] // 2000, 1_000_000_000)
        self.both_wheels_um[0] %= 2000
        totals[_BATTERY] = self.senses.battery_mv[0]
        if self.flat[0] != self.flat_batteries:
            self.flat_batteries = self.flat[0]
            self.note(tick, _FLAT)
