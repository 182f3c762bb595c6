"""What goes on a board's flash: file contents, by their path there."""

import msgspec

from foreflex_base.errors import ForeflexError
from foreflex_build.source import FIRMWARE, firmware_hash
from foreflex_sim.profile import Profile, profile_defaults
from foreflex_sim.wiring import ADC_FULL_SCALE_V

CONFIG_FORMAT = 1
OWN_FILE_MARK = b"# foreflex:"  # how our boot.py and main.py begin
_FRESH = 1.2  # a charged cell's voltage over its nominal one


def about(profile: Profile) -> dict[str, str]:
    """What any robot tells a host of itself. The profile is text, which no chip rounds."""
    return {
        "firmware": firmware_hash(),
        "profile": profile.name,
        "profile_json": msgspec.json.encode(profile).decode(),
    }


def robot_config(profile: Profile) -> bytes:
    """robot.json: all that the firmware knows of the robot it is on."""
    if profile.pins is None:
        raise ForeflexError(f"robot {profile.name!r} has no [pins] table; add one to its profile")
    pin_v = _FRESH * profile.battery.nominal_v / profile.pins.battery_divider
    if pin_v > ADC_FULL_SCALE_V:
        raise ForeflexError(
            f"robot {profile.name!r}: a fresh battery would put {pin_v:.1f} V on the battery pin, "
            f"which takes {ADC_FULL_SCALE_V} V; fit a larger divider, and correct battery_divider"
        )
    return msgspec.json.encode(
        {
            "format": CONFIG_FORMAT,
            "about": about(profile),
            "profile": profile.name,
            "pins": profile.pins,
            "range_period_ms": round(1000 * profile.ranges.period_s),
            "can_dock": profile.pins.can_dock,
            "defaults": profile_defaults(profile),
        }
    )


def robot_image(profile: Profile) -> dict[str, bytes]:
    """A robot's files, in an order that is safe to be cut off in: main.py comes last."""
    from foreflex_build.linker import linked  # here, as every simulated run imports this module

    return {
        "robot.json": robot_config(profile),
        "boot.py": _startup("boot.py"),
        **{f"lib/{path}": content for path, content in linked("boards.realtime").items()},
        "main.py": _startup("main.py"),
    }


def dock_image() -> dict[str, bytes]:
    """The files of the dock's beacon."""
    beacon = (FIRMWARE / "boards/dock.py").read_bytes()
    return {"lib/foreflex_fw/boards/dock.py": beacon, "main.py": _startup("dock_main.py")}


def _startup(name: str) -> bytes:
    return (FIRMWARE / "startup" / name).read_bytes()
