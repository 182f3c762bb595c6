"""A profile for one particular robot, with the motor constants that its self-test measured."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomlkit

from foreflex.control.robot import Robot
from foreflex_base.errors import ForeflexError
from foreflex_base.outputs import check_new, replacing
from foreflex_sim.profile import Profile, profile_from
from foreflex_sim.vehicle import SHORTEST_LAG_S


def matched_profile(source: Robot | str | Path) -> Profile:
    """The profile of a connected robot, or of the one that wrote a log, fitted to its motors."""
    if isinstance(source, Robot):
        return _matched(source.describe().profile, source.settings(), source.connection.name)
    from foreflex.logs.reader import load_log

    setup = load_log(source).setup
    return _matched(setup.profile, setup.settings, source)


def _matched(
    profile: dict[str, Any] | None, settings: Mapping[str, Any], source: object
) -> Profile:
    if profile is None:
        raise ForeflexError(f"{source}: holds no profile; run `foreflex flash` on that robot")
    gains = [settings[f"motor.{side}_gain_m_s_per_v"] for side in ("left", "right")]
    dead_band_v = (settings["motor.left_dead_band_v"] + settings["motor.right_dead_band_v"]) / 2
    gain = sum(gains) / 2
    free_m_s = gain * (profile["motor"]["rated_v"] - dead_band_v)
    diameter_m = settings["body.wheel_diameter_m"]
    body = {"wheel_diameter_m": diameter_m, "track_m": settings["body.track_m"]}
    motor = {
        "counts_per_turn": settings["body.counts_per_turn"],
        "free_speed_rpm": round(60 * free_m_s / (math.pi * diameter_m), 1),
        "dead_band_v": round(dead_band_v, 3),
        "dead_band_skew_v": round(settings["motor.left_dead_band_v"] - dead_band_v, 3),
        "lag_s": max(settings["motor.lag_s"], SHORTEST_LAG_S),
        "strengths": [round(each / gain, 4) for each in gains],
        "mismatch": 0,
    }
    fitted = profile | {"body": profile["body"] | body, "motor": profile["motor"] | motor}
    return profile_from(fitted, source)


def write_profile(profile: Profile, path: Path) -> None:
    """As a new TOML file, for `--robot`."""
    check_new(path)
    with replacing(path) as scratch:
        text = tomlkit.dumps(_without_blanks(profile.document()))
        scratch.write_text(text, encoding="utf-8")


def _without_blanks(value: Any) -> Any:
    """TOML has no null."""
    if isinstance(value, dict):
        return {key: _without_blanks(item) for key, item in value.items() if item not in (None, {})}
    return [_without_blanks(item) for item in value] if isinstance(value, list | tuple) else value
