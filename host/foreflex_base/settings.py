"""Between settings as people write them and as the robot holds them."""

from collections.abc import Iterable, Mapping
from typing import Any

import msgspec

from foreflex_base.errors import ForeflexError, unknown
from foreflex_fw.core import catalog
from foreflex_fw.exact import MILLION

Value = float | str | bool
FLAGS = {"true": True, "on": True, "yes": True, "1": True}
FLAGS |= {"false": False, "off": False, "no": False, "0": False}


class Parameter(msgspec.Struct, frozen=True):
    """A parameter as a robot describes it, in real units."""

    name: str
    kind: str  # number, whole, flag or choice
    default: Value
    min: float | None
    max: float | None
    choices: tuple[str, ...] | None
    unit: str
    help: str
    live: bool  # whether it can change during a run

    @classmethod
    def from_row(cls, row: Any) -> "Parameter":
        name, kind, default, span, unit, help, live = row
        low, high = [from_robot(end) for end in span] if kind in ("number", "whole") else [None] * 2
        choices = tuple(span) if kind == "choice" else None
        return cls(name, kind, from_robot(default), low, high, choices, unit, help, live)

    @property
    def allowed(self) -> str:
        if self.kind == "flag":
            return "true or false"
        if self.choices:
            return " or ".join(self.choices)
        number = "a whole number" if self.kind == "whole" else "a number"
        return f"{number} from {self.min:g} to {self.max:g} {self.unit}".rstrip()

    def to_robot(self, value: object) -> int | str | bool:
        """`value`, which may be text as it was typed, in the robot's form."""
        text = str(value).strip().lower()
        if self.kind == "flag" and text in FLAGS:
            return FLAGS[text]
        if self.choices and text in self.choices:
            return text
        if self.min is not None and self.max is not None:
            try:
                number = float(text)
            except ValueError:
                number = float("nan")
            if self.min <= number <= self.max and (self.kind == "number" or number.is_integer()):
                if number and not round(number * MILLION):
                    raise ForeflexError(f"{self.name}={text} rounds to 0; the finest step is 1e-6")
                return round(number * MILLION)
        raise ForeflexError(f"{self.name} cannot be {str(value)[:60]!r}; give {self.allowed}")


def by_plain_name(settings: Mapping[str, object] | None) -> dict[str, object]:
    """Names may be typed in any letter case, and with spaces round them."""
    return {name.strip().lower(): value for name, value in (settings or {}).items()}


def unknown_setting(name: str, known: Iterable[str]) -> str:
    return unknown("setting", name, known, listed_by="foreflex params")


def from_robot(value: Any) -> Any:
    """A setting in real units. The robot keeps numbers in millionths."""
    if type(value) is not int:
        return value
    return value / MILLION if value % MILLION else value // MILLION


def to_robot(
    values: Mapping[str, object], parameters: Mapping[str, Parameter], source: object = None
) -> dict[str, Any]:
    """Check all of `values`, and put them in the robot's form. An error names `source`."""
    converted = {}
    try:
        for name, value in by_plain_name(values).items():
            if name not in parameters:
                raise ForeflexError(unknown_setting(name, parameters))
            converted[name] = parameters[name].to_robot(value)
    except ForeflexError as error:
        raise ForeflexError(f"{source}: {error}" if source else str(error)) from None
    return converted


def built_in() -> dict[str, Parameter]:
    """The parameters of the firmware that ships in this package."""
    return {name: Parameter.from_row(p.row(p.default)) for name, p in catalog.parameters().items()}
