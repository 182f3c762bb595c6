"""The robots of the scenarios, each as `flash` would put it on a board."""

import json
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from foreflex.records.tasks import built_in_tasks, declared
from foreflex_build.user_files import user_files
from foreflex_fw.core.board import RANGE_INVALID, RANGE_NO_NEWS
from foreflex_sim.image import about, fitted_parts, robot_config
from foreflex_sim.pins.parts import wiring_faults
from foreflex_sim.profile import load_profile

ROBOTS = ("pico", "xrp-kit", "xrp-beta", "3pi", "car")
OWN_TASK = Path(__file__).with_name("own_task.py")
_RANGES_MM = 150, 400, 90, 260, 330


class Build:
    def __init__(self, name: str) -> None:
        profile = load_profile(name).as_built()
        assert profile.pins
        # Coarse encoders and a fast radio, as the models take time for each edge and each byte.
        self.pins = replace(profile.pins, uart_baud=921_600)
        motor = replace(profile.motor, counts_per_turn=profile.motor.counts_per_turn and 100)
        self.profile = profile = replace(profile, pins=self.pins, motor=motor)
        self.config = json.loads(robot_config(profile))
        self.parts = json.loads(json.dumps(fitted_parts(profile)))
        self.readings = about(profile)["readings"].splitlines()
        self.own_files = {f"/{name}": data for name, data in user_files(task=OWN_TASK).items()}
        self.tick_s = 1e6 / self.config["defaults"].get("tick.rate_hz", 50e6)
        self.shows_a_drive = name == "3pi"
        self.links = ["USB"] + ["UART"] * bool(self.pins.uart) + ["Wi-Fi"] * (name != "3pi")

        self.senses = {reading.sense for reading in profile.readings()}
        ranges = (reading.name for reading in profile.readings("ranges"))
        self.ranges_mm = dict(zip(ranges, _RANGES_MM, strict=False))
        sweeps = any(part.kind == "servo-sonar" for part in profile.part)
        self.no_ranges = [RANGE_NO_NEWS] + [RANGE_INVALID] * sweeps
        self.floor = [reading.name for reading in profile.readings("floor")]
        silent = "range dead", "sonar dead", "imu dead"
        self.silences = [fault for fault in wiring_faults(profile) if fault.endswith(silent)]

        tasks = {**built_in_tasks(), str(OWN_TASK): declared(OWN_TASK)}
        self.rules = {  # by each task that it can do
            name: sorted(rule for rule, role in task.rules.items() if role != "agent")
            for name, task in tasks.items()
            if task.scores and {*task.needs} <= self.senses
        }


build_of = cache(Build)
