"""What a part's step of the self-test can ask for."""

from collections.abc import Iterable, Mapping
from typing import Protocol, Self

from foreflex_base.arrays import Floats
from foreflex_sim.vehicle import Vehicle

Columns = dict[str, Floats]  # each signal over some ticks, in real units
REFLASH = "in the profile and flash again"


class Step(str):
    """Something for the owner to do, by its name. `readings` are what a sound part then gives."""

    prompt: str
    readings: Mapping[str, int]

    def __new__(cls, name: str, prompt: str, readings: Mapping[str, int] | None = None) -> Self:
        step = super().__new__(cls, name)
        step.prompt, step.readings = prompt, readings or {}
        return step


class Tester(Protocol):
    at_rest: Columns  # with nobody near
    settings: dict[str, float]

    @property
    def vehicle(self) -> Vehicle: ...

    def after(self, step: Step) -> Columns:
        """The readings once the owner has done `step`; none if it is skipped."""

    def awake(self, step: Step, seconds: float) -> Columns:
        """Likewise, from a run so long in which no wheel is driven. Parts then move as in any."""

    def note(self, part: str, faults: Iterable[str], remark: str = "") -> bool:
        """Report a part's faults, which must be among its cures. Returns whether it has none."""

    def skip(self, part: str, why: str = "") -> None: ...

    def keep_still(self) -> None:
        """With this fault the motor gate stays shut, so the wheels cannot be tested."""


def mostly(seen: Columns, flag: str) -> bool:
    return bool(seen[flag].mean() > 0.5)
