"""What goes on a board's flash: file contents, by their path there."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec

from foreflex_base.errors import ForeflexError
from foreflex_build.source import FIRMWARE, firmware_hash
from foreflex_sim.modelling.kinds import driver_of
from foreflex_sim.modelling.motor_driver import MotorDriver
from foreflex_sim.modelling.own import blaming, driver_text, require_loaded
from foreflex_sim.modelling.part import Part
from foreflex_sim.profile import Profile, check, profile_defaults

CONFIG_FORMAT = 2
OWN_FILE_MARK = b"# foreflex:"  # how our boot.py and main.py begin
PARTS = "lib/foreflex_fw/parts/"


def layout_text(rows: Iterable[tuple[Any, ...]]) -> str:
    """The lines of the firmware's `Layout`."""
    return "".join(msgspec.json.encode(row).decode() + "\n" for row in rows)


def about(profile: Profile) -> dict[str, str]:
    """What a robot in lockstep knows of itself. It is all text, which no chip rounds."""
    return {
        "firmware": firmware_hash(),
        "profile": profile.name,
        "profile_json": msgspec.json.encode(profile.document()).decode(),
        "readings": layout_text(reading.row() for reading in profile.readings()),
    }


def buildable(profile: Profile) -> Profile:
    """The real robot. It is refused unless the profile says how all of it is wired."""
    robot = f"robot {profile.name!r}"
    if profile.pins is None:
        raise ForeflexError(f"{robot} has no [pins] table; add one to its profile")
    require_loaded(profile.part)
    check(built := profile.as_built(), robot)
    drivers = sum(isinstance(part, MotorDriver) for part in built.part)
    if drivers != 1:
        raise ForeflexError(f"{robot} has {drivers} motor drivers; list one, such as h-bridge")
    for part in built.part:
        missing = [pin.name for pin in part.pins() if pin.gpio is None]
        if missing := missing + ["driver"] * bool(part.model and not part.driver):
            raise ForeflexError(f"{robot}: {part.kind}: {missing[0]} is missing; add it")
        try:
            with blaming([part]):
                part.check_built(built)
        except ValueError as error:
            raise ForeflexError(f"{robot}: {error}") from None
    return built


def robot_config(profile: Profile) -> bytes:
    """robot.json: all that the firmware knows of the robot it is on, but for its parts."""
    pins = buildable(profile).all_pins()
    return msgspec.json.encode(
        {
            "format": CONFIG_FORMAT,
            "about": {key: text for key, text in about(profile).items() if key != "readings"},
            "profile": profile.name,
            "pins": profile.pins,
            "safe": [(pin.gpio, pin.safe) for pin in pins if pin.safe is not None],
            "defaults": profile_defaults(profile),
        }
    )


def fitted_parts(built: Profile) -> list[Any]:
    """What `Rp2Board` is made from."""
    places = {reading.name: place for place, reading in enumerate(built.readings())}
    return [
        (_driver_class(part), part.table(), [places[reading.name] for reading in part.readings()])
        for part in sorted(built.part, key=_turn)
    ]


def _turn(part: Part) -> int:
    """The motors are stilled first. The battery is read before an emitter on its pin is lit."""
    return 0 if isinstance(part, MotorDriver) else 1 if "battery" in part.gives else 2


def robot_image(profile: Profile) -> dict[str, bytes]:
    """A robot's files, in an order that is safe to be cut off in: main.py comes last."""
    from foreflex_build.linker import linked  # here, as every simulated run imports this module

    built = buildable(profile)
    ours = tuple(sorted({driver_of(part.kind) for part in built.part if not part.model}))
    own = {_module(part.driver): Path(part.driver) for part in built.part if part.driver}
    if len(own) < len({part.driver for part in built.part if part.driver}):
        raise ForeflexError(f"robot {profile.name!r}: two drivers' files have one name; rename one")
    senses = frozenset(reading.sense for part in built.part for reading in part.readings())
    firmware = linked("boards.realtime", ours, senses)
    return {
        "robot.json": robot_config(profile),
        "boot.py": _startup("boot.py"),
        **{f"lib/{path}": content for path, content in firmware.items()},
        **{f"{PARTS}own/{name}.py": driver_text(path).encode() for name, path in own.items()},
        f"{PARTS}fitted.json": json.dumps(fitted_parts(built), ensure_ascii=False).encode(),
        f"{PARTS}readings.txt": about(built)["readings"].encode(),
        "main.py": _startup("main.py"),
    }


def _driver_class(part: Part) -> str:
    return f"parts.own.{_module(part.driver)}.Driver" if part.driver else driver_of(part.kind)


def _module(path: str) -> str:
    return re.sub(r"[^a-z0-9]", "_", Path(path).stem.lower())


def dock_image() -> dict[str, bytes]:
    """The files of the dock's beacon."""
    beacon = (FIRMWARE / "boards/dock.py").read_bytes()
    return {"lib/foreflex_fw/boards/dock.py": beacon, "main.py": _startup("dock_main.py")}


def _startup(name: str) -> bytes:
    return (FIRMWARE / "startup" / name).read_bytes()
