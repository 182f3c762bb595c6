"""A robot's profile: the one source for its firmware settings, simulated body and wiring."""

from collections import Counter
from pathlib import Path
from typing import Any, Self

import msgspec
from msgspec.structs import replace

from foreflex_base.errors import ForeflexError
from foreflex_base.files import convert, find, flattened, read_toml
from foreflex_base.settings import Value, built_in, to_robot
from foreflex_fw.core.board import MOST_RANGES, RANGE_NO_NEWS
from foreflex_sim.derived_profiles import with_base
from foreflex_sim.modelling.kinds import part_from
from foreflex_sim.modelling.own import blaming
from foreflex_sim.modelling.part import Part, Reading
from foreflex_sim.short_profiles import with_parts
from foreflex_sim.vehicle import Vehicle
from foreflex_sim.wiring import Pin, Wiring
from foreflex_sim.world.cells import VOLTAGES

PROFILES = Path(__file__).with_name("profiles")
MOST_PARTS = 24
MOST_READINGS = 32
# How many readings the firmware can take of the senses that it knows.
COUNTS = {
    "ranges": (1, MOST_RANGES),
    **dict.fromkeys(("wheel_speed", "beacon"), (2, 2)),
    **dict.fromkeys(("dock", "battery", "button"), (1, 1)),
}


class Profile(Vehicle, frozen=True):
    part: tuple[Part, ...] = ()
    pins: Wiring | None = None  # only a real robot needs them
    settings: dict[str, Value | dict[str, Value]] = {}  # noqa: RUF012 (msgspec copies it)

    def readings(self, sense: str | None = None) -> list[Reading]:
        """All, in the robot's order, which keeps each sense's together; or those of one sense."""
        readings = [reading for part in self.part for reading in part.readings()]
        senses = [sense] if sense else dict.fromkeys(reading.sense for reading in readings)
        return [reading for each in senses for reading in readings if reading.sense == each]

    def all_pins(self) -> list[Pin]:
        of_parts = [pin for part in self.as_built().part for pin in part.pins()]
        return of_parts + (self.pins.pins() if self.pins else [])

    def signals(self) -> dict[str, int]:
        """The GPIO of each signal, by a name such as "i2c SDA" or "button"."""
        return {pin.name: pin.gpio for pin in self.all_pins() if pin.gpio is not None}

    def as_built(self) -> Self:
        """Less the parts that only the simulated robot has."""
        return replace(self, part=tuple(part for part in self.part if part.fitted))

    def with_keys(self, kind: str, **keys: Any) -> Self:
        """With these keys changed in the parts of this kind."""
        parts = (replace(part, **keys) if part.kind == kind else part for part in self.part)
        return replace(self, part=tuple(parts))

    def without(self, *kinds: str) -> Self:
        return replace(self, part=tuple(part for part in self.part if part.kind not in kinds))

    def document(self) -> dict[str, Any]:
        """As plain data, which `profile_from` takes."""
        tables: dict[str, Any] = msgspec.to_builtins(replace(self, part=()))
        return tables | {"part": [part.table() for part in self.part]}

    def firmware_defaults(self) -> dict[str, Value]:
        """The settings that fit the firmware to this body, by parameter name."""
        gain_m_s_per_v = self.motor.rad_s_per_v * self.body.wheel_diameter_m / 2
        flat_out_m_s = gain_m_s_per_v * (self.battery.supply_v - self.motor.dead_band_v)
        flat_out_m_s *= min(self.motor.strengths)
        counts = self.motor.counts_per_turn
        return {
            "body.wheel_diameter_m": self.body.wheel_diameter_m,
            "body.track_m": self.body.track_m,
            **({"body.counts_per_turn": counts} if counts else {}),
            "body.radius_m": self.body.front_m,
            "motor.left_gain_m_s_per_v": gain_m_s_per_v * self.motor.strengths[0],
            "motor.right_gain_m_s_per_v": gain_m_s_per_v * self.motor.strengths[1],
            "motor.left_dead_band_v": self.motor.dead_bands_v[0],
            "motor.right_dead_band_v": self.motor.dead_bands_v[1],
            "motor.lag_s": self.motor.lag_s,
            "motor.supply_v": self.battery.nominal_v,
            **({"motor.regulated_v": volts} if (volts := self.battery.regulated_v) else {}),
            "wheels.top_speed_m_s": min(0.85 * flat_out_m_s, 1),
            "safety.low_battery_v": self.battery.low_v,
            "battery.empty_v": (self.battery.low_v + self.battery.nominal_v) / 2,
            "battery.full_v": min(VOLTAGES[-1] * self.battery.nominal_v, 30),
            **{name: value for part in self.part for name, value in part.settings().items()},
            **dict(flattened(self.settings)),
        }


def load_profile(name: str | Path) -> Profile:
    """The profile shipped under `name`, or the one in that file."""
    path = find("robot", name, PROFILES)
    return profile_from(read_toml(path), path, path.parent)


def profile_from(document: Any, source: object, folder: Path | None = None) -> Profile:
    """Check `document`. Users' parts are loaded only with the `folder` of the file that it is."""
    whole = with_base(convert(document, dict[str, Any], source), source, PROFILES)
    tables = dict(with_parts(whole, source))
    listed = tables.pop("part")
    profile = convert(tables, Profile, source)
    if not isinstance(listed, list | tuple) or len(listed) > MOST_PARTS:
        raise ForeflexError(f"{source}: part: give up to {MOST_PARTS} tables, each as [[part]]")
    # With a base's parts among them, a number would not be that of a table in the user's file.
    places = ["part" if "base" in document else f"part #{at + 1}" for at in range(len(listed))]
    parts = (part_from(t, f"{source}: {p}", folder) for t, p in zip(listed, places, strict=True))
    profile = replace(profile, part=tuple(parts))
    check(profile, source)
    return profile


def check(profile: Profile, source: object) -> None:
    """Refuse parts that cannot work together."""
    if problem := _problem_in_readings(profile):
        raise ForeflexError(f"{source}: {problem}")
    if profile.pins:
        try:
            with blaming(profile.part):
                profile.pins.check(profile.all_pins())
                for part in profile.part:
                    part.check_pins()
        except ValueError as error:
            raise ForeflexError(f"{source}: pins: {error}") from None


def _problem_in_readings(profile: Profile) -> str | None:
    readings = profile.readings()
    if len(readings) > MOST_READINGS:
        return f"its parts give {len(readings)} readings; keep to {MOST_READINGS}"
    for name, count in Counter(reading.name for reading in readings).items():
        if count > 1:
            return f"{count} readings are named {name}; remove a part, or give it other names"
    for sense, count in Counter(reading.sense for reading in readings).items():
        least, most = COUNTS.get(sense, (1, MOST_READINGS))
        if not least <= count <= most:
            wanted = most if least == most else f"at most {most}"
            return f"its parts give {count} readings of the sense {sense}; make that {wanted}"
        forms = {(reading.scale, reading.no_news) for reading in profile.readings(sense)}
        if sense == "ranges" and forms != {(1000, RANGE_NO_NEWS)}:
            return f"ranges are in millimetres; give each scale=1000 and no_news={RANGE_NO_NEWS}"
        if len(forms) > 1:
            return f"the readings of the sense {sense} differ in scale or no_news; make them alike"
    if profile.readings("wheel_speed") and not profile.motor.counts_per_turn:
        return "motor: counts_per_turn is missing; add it"
    return None


def profile_defaults(profile: Profile) -> dict[str, Any]:
    """What `Robot` takes as `defaults` for this profile."""
    return to_robot(profile.firmware_defaults(), built_in(), f"robot {profile.name!r}")
