"""What a lab is: settings in, numbers and panels out."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from foreflex_base.settings import Parameter

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Line = tuple[ArrayLike, ArrayLike]


@dataclass(frozen=True)
class Panel:
    """One plot. Its `lines` are the CSV's rows, and are drawn as lines unless `draw` is given."""

    title: str
    x_label: str
    y_label: str
    lines: Mapping[str, Line]
    draw: "Callable[[Axes], object] | None" = None
    marks: Mapping[str, float] = field(default_factory=dict)  # places along x, by label
    marks_height: float = 0.62  # of their labels, as a share of the plot's
    log: str = ""  # the axes that are logarithmic
    wide: bool = False
    y_range: tuple[float, float] | None = None


@dataclass(frozen=True)
class Findings:
    numbers: Mapping[str, Any]  # the JSON's keys
    panels: list[Panel]
    summary: str


def number(name: str, default: float, low: float, high: float, help: str) -> Parameter:
    return Parameter(name, "number", default, low, high, None, "", help, False)


def whole(name: str, default: int, low: int, high: int, help: str) -> Parameter:
    return Parameter(name, "whole", default, low, high, None, "", help, False)


def by_count(values: Any) -> Line:
    """Values against 1, 2, 3 and so on."""
    return range(1, len(values) + 1), values


SEED = whole("seed", 1, 0, 999_999, "Decides all that is left to chance")
