"""What a robot saved of its unattended runs, and fetching that with its stored weights."""

import csv
import io
import json
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal

import msgspec
import numpy as np

from foreflex.control.robot import Robot
from foreflex.device.devices import connect
from foreflex.records.result import only_invalid
from foreflex.records.setup import FIRST_READINGS
from foreflex.records.weights import Weights, check_save
from foreflex_base.errors import ForeflexError
from foreflex_base.outputs import REPLACED, beside
from foreflex_base.settings import from_robot
from foreflex_fw.storage import journal
from foreflex_fw.storage.saved import JOURNALS
from foreflex_fw.storage.store import VERSIONS

_FIRST_RANGES = [name for name, (sense, *_) in FIRST_READINGS.items() if sense == "ranges"]


class Event(msgspec.Struct, frozen=True):
    at_s: float
    what: str


class Period(msgspec.Struct, frozen=True):
    """What happened in one second or, in a run of over ten minutes, in 2, 4, 8 and so on."""

    from_s: float
    to_s: float
    distance_m: float
    bumps: int
    searches: int
    docked: int
    battery_v: float  # at its end


class Journal(msgspec.Struct, frozen=True, kw_only=True):
    """One run, by the robot's own sensors."""

    format: Literal["foreflex-journal"] = "foreflex-journal"
    version: int = 1
    number: int  # counts the unattended runs that this robot has made
    task: str
    rule: str
    seed: int
    firmware: str | None
    settings: dict[str, Any]  # at the start; those left out had the firmware's defaults
    robot_s: float
    ended: str
    bumps: int
    contact_s: float
    distance_m: float
    searches: int
    docked: int
    flat_batteries: int
    invalid_sensors: tuple[str, ...] = ()  # as in a `Result`
    weights_crc32: str
    saved: str | None = None  # the robot's record that took them: "weights" or "unfinished"
    events_lost: int  # past the robot's room for them; `periods` still counts them
    events: list[Event]
    periods: list[Period]

    @classmethod
    def from_robot(cls, fields: Any, data: bytes) -> "Journal":
        if fields["format"] != journal.FORMAT:
            raise ForeflexError("a newer foreflex wrote this robot's journals; upgrade foreflex")
        rate_hz, step_s = fields["rate_hz"], fields["period_s"]
        robot_s = fields["ticks"] / rate_hz
        words = np.frombuffer(data, "<i4")
        rows, events = np.split(words, [fields["rows"] * len(journal.COLUMNS)])
        by_row = rows.reshape(-1, len(journal.COLUMNS))
        totals = {s: by_row[s % journal.ROWS].tolist() for s in range(0, int(robot_s) + 1, step_s)}
        totals[robot_s] = fields["totals"]
        periods = []
        for (from_s, before), (to_s, after) in pairwise(totals.items()):
            distance_mm, bumps, searches, docked, _ = np.subtract(after, before).tolist()
            periods.append(
                Period(from_s, to_s, distance_mm / 1000, bumps, searches, docked, after[-1] / 1000)
            )
        distance_mm, bumps, searches, docked, _ = fields["totals"]
        bits = fields.get("invalid_range_bits", 0)  # what the first release stored, if anything
        invalid = [name for at, name in enumerate(_FIRST_RANGES) if bits >> at & 1]
        return cls(
            **{name: fields[name] for name in _AS_STORED},
            settings={name: from_robot(v) for name, v in sorted(fields["settings"].items())},
            saved=fields.get("saved"),
            robot_s=robot_s,
            bumps=bumps,
            contact_s=fields["contact_ticks"] / rate_hz,
            distance_m=distance_mm / 1000,
            searches=searches,
            docked=docked,
            invalid_sensors=tuple(fields.get("invalid_sensors", invalid)),
            events_lost=fields["events"] - len(events) // 2,
            events=[
                Event(tick / rate_hz, journal.EVENTS[kind])
                for tick, kind in events.reshape(2, -1).T.tolist()
            ],
            periods=periods,
        )

    def summary(self) -> str:
        docking = f", docked {self.docked} of {self.searches}" if self.searches else ""
        saved = f"; stored {self.weights_crc32} as its {_RECORDS[self.saved]}" if self.saved else ""
        distance = f", {self.distance_m:.1f} m" if self.distance_m else ""
        sensors = f"; {only_invalid(self.invalid_sensors)}" if self.invalid_sensors else ""
        return (
            f"run {self.number}: {self.task} by {self.rule}, {self.robot_s:g} s ({self.ended}), "
            f"{self.bumps} bumps, {self.contact_s:.1f} s in contact{distance}"
            f"{docking}{saved}{sensors}"
        )

    def periods_csv(self) -> str:
        text = io.StringIO()
        rows = map(msgspec.structs.astuple, self.periods)
        csv.writer(text).writerows([Period.__struct_fields__, *rows])
        return text.getvalue()


_RECORDS = {"weights": "weights", "unfinished": "unfinished weights"}
_AS_STORED = (
    *("number", "task", "rule", "seed", "firmware"),
    *("ended", "flat_batteries", "weights_crc32"),
)


class Pulled(msgspec.Struct, frozen=True):
    journals: list[Journal]  # oldest first
    weights: Weights | None
    files: list[str]


def stored(robot: Robot) -> tuple[list[Journal], Weights | None]:
    """The journals and the weights on a robot's flash. They stay there."""
    journals = []
    for slot in range(JOURNALS):
        fields, data = robot.connection.call("stored", record=f"journal{slot}")
        if fields["record"]:
            journals.append(Journal.from_robot(fields["record"], data))
    return sorted(journals, key=lambda found: found.number), robot.stored_weights()


def _set_aside(robot: Robot) -> Iterator[tuple[str, str, bytes]]:
    """Folder, name and content of what saves replaced and failed runs learned, oldest first."""
    present = robot.stored_settings()
    for back in reversed(range(VERSIONS)):
        if back and (settings := robot.stored_settings(back)) not in ({}, present):
            text = "".join(f"{name} = {json.dumps(value)}\n" for name, value in settings.items())
            yield REPLACED, "settings.toml", text.encode()
        if back and (weights := robot.stored_weights(back)):
            yield REPLACED, f"{weights.task}-{weights.crc32}.json", weights.as_file()
        if weights := robot.stored_weights(back, unfinished=True):
            yield "", f"unfinished-{weights.task}-{weights.crc32}.json", weights.as_file()


def pull(
    port: str | None = None, out: str | Path = "runs", save: str | Path | None = None
) -> Pulled:
    """Write a robot's journals into the folder `out`, and its stored weights there or to `save`.

    Earlier weights and settings, and those of runs that were cut short, go to `out` as well.
    """
    if save:
        check_save(save)
    with connect(port) as robot:
        journals, weights = stored(robot)
        aside = list(_set_aside(robot))
        name = robot.identity["name"] or robot.identity["about"].get("serial", "robot")
    if save and not weights:
        raise ForeflexError("the robot has no stored weights; run with --save robot first")
    contents = []
    for found in journals:
        stem = f"run{found.number}-{found.task}"
        contents.append(
            ("", f"{stem}.json", msgspec.json.format(msgspec.json.encode(found)) + b"\n")
        )
        contents.append(("", f"{stem}.csv", found.periods_csv().encode()))
    contents += aside
    if weights and not save:
        contents.append(("", f"weights-{weights.crc32}.json", weights.as_file()))
    files = [_keep(Path(out, folder), f"{name}-{file}", data) for folder, file, data in contents]
    if weights and save:
        weights.save(save)
        files.append(Path(save))
    return Pulled(journals, weights, list(dict.fromkeys(map(str, files))))


def _keep(folder: Path, name: str, content: bytes) -> Path:
    return beside(folder / re.sub(r"[^\w.-]", "_", name), content)
