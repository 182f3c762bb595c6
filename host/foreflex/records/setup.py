"""A run as it was set up: all that is needed to repeat it."""

import re
from typing import Annotated, Any

import msgspec

from foreflex.records.weights import Weights
from foreflex_base.settings import Value
from foreflex_fw.core.board import RANGE_NO_NEWS
from foreflex_sim.arenas.arena import Arena

COUNTERS = ("flat_batteries",)  # signals whose last value counts, and not their mean


class Signal(msgspec.Struct, frozen=True, omit_defaults=True):
    """The robot sends an integer: the value in `unit`, times `scale`."""

    name: Annotated[str, msgspec.Meta(pattern=r"^[A-Za-z_][A-Za-z0-9_]*\Z")]
    scale: int
    unit: str
    help: str
    sense: str = ""  # only a raw reading has these three: see `foreflex_sim.modelling.Reading`
    no_news: int | None = None
    mount: dict[str, float] = {}


# The first release had these readings on every robot, and its logs do not say so.
FIRST_READINGS: dict[str, tuple[Any, ...]] = {
    **dict.fromkeys(("encoder_left", "encoder_right"), ("wheel_speed",)),
    **{
        f"range_{side}_m": ("ranges", RANGE_NO_NEWS, {"bearing_deg": bearing_deg})
        for side, bearing_deg in (("left", 40), ("centre", 0), ("right", -40))
    },
    "bumper_left": ("contact", None, {"bearing_deg": 45}),
    "bumper_right": ("contact", None, {"bearing_deg": -45}),
    **dict.fromkeys(("beacon_left", "beacon_right"), ("beacon",)),
    "on_dock": ("dock",),
    "battery_v": ("battery",),
    "button": ("button",),
}


def meanings(help: str) -> dict[int, str]:
    """What each value means, for a signal whose help reads like "0 turns left, 1 goes straight"."""
    found = re.findall(r"(?:^|, )(\d+) (.+?)(?=, \d+ |$)", help)
    listed = len(found) > 1 and [int(number) for number, _ in found] == list(range(len(found)))
    return {int(number): words for number, words in found} if listed else {}


class Setup(msgspec.Struct, frozen=True, kw_only=True):
    run: int
    task: str
    rule: str
    seed: int
    settings: dict[str, int | Value]
    signals: list[Signal]
    weights: Weights
    robot: dict[str, Any]  # what it says of itself
    arena: Arena | None = None  # only a simulator in this process knows it
    profile: dict[str, Any] | None = None
    scores: tuple[str, ...] = ()  # as its task declares them
    actions: int = 0  # how many an agent on the host chooses from
    blocks_taken: tuple[str, ...] = ()  # from the weights that it started with
    blocks_left: tuple[str, ...] = ()  # of those weights, which it has no use for

    def __post_init__(self) -> None:
        if not self.readings():
            self.signals[:] = [
                Signal(s.name, s.scale, s.unit, s.help, *FIRST_READINGS.get(s.name, ()))
                for s in self.signals
            ]

    def readings(self, *senses: str) -> list[Signal]:
        """The signals that are raw readings: all, or those of these senses."""
        return [s for s in self.signals if s.sense and (s.sense in senses or not senses)]

    def __repr__(self) -> str:
        return f"<Setup of {self.task} by {self.rule}, seed {self.seed}>"

    @property
    def firmware(self) -> str | None:
        """The hash of all in the firmware that decides a tick's outputs."""
        return self.robot.get("firmware")

    @property
    def scored_signals(self) -> list[str]:
        """The scores that are signals, and not measures that the host works out."""
        names = {signal.name for signal in self.signals} - set(COUNTERS)
        return [name for name in self.scores if name in names]

    @property
    def rate_hz(self) -> int:
        return int(self.settings["tick.rate_hz"])
