"""`lab`: run an experiment, and keep its figure and table."""

import csv
import keyword
from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np

from foreflex.labs import NAMES
from foreflex.labs.lab import Panel
from foreflex_base.errors import ForeflexError, unknown
from foreflex_base.outputs import check_target, replacing
from foreflex_base.settings import Parameter, from_robot, to_robot

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PICTURES = (".png", ".pdf", ".svg")
COLUMNS = ("panel", "series", "x", "y")


@dataclass(frozen=True)
class LabResult:
    name: str
    settings: dict[str, Any]
    numbers: dict[str, Any]  # plain lists and numbers
    summary: str
    panels: list[Panel]

    def figure(self) -> "Figure":
        from foreflex.labs.drawing import draw

        return draw(self.panels)

    def _repr_html_(self) -> str:
        from foreflex.report import html
        from foreflex.report.style import styled

        with styled():
            panel = html.Panel(self.name, "", "", self.figure())
            return html.as_html(f"lab {self.name}", self.summary.splitlines(), [], [panel])

    def save_figure(self, path: str | Path) -> None:
        from foreflex.report.style import save_picture, styled

        check_outputs(path, None)
        with styled():
            save_picture(self.figure(), Path(path), dpi=150)

    def save_csv(self, path: str | Path) -> None:
        """A row for each point of the figure."""
        check_outputs(None, path)
        with replacing(Path(path)) as scratch, scratch.open("w", -1, "utf-8", newline="") as file:
            table = csv.writer(file)
            table.writerow(COLUMNS)
            for panel in self.panels:
                for series, line in panel.lines.items():
                    points = zip(*(np.asarray(axis).tolist() for axis in line), strict=True)
                    table.writerows(
                        (panel.title, series, x, y if y == y else "") for x, y in points
                    )


def check_outputs(figure: str | Path | None, table: str | Path | None) -> None:
    if figure:
        if Path(figure).suffix.lower() not in PICTURES:
            raise ForeflexError(f"{figure}: no picture format; end it in .png, .pdf or .svg")
        check_target(Path(figure), *PICTURES)
    if table:
        header = ",".join(COLUMNS).encode() + b"\r\n"
        check_target(Path(table), ".csv", made_here=lambda old: old.read(len(header)) == header)


def lab_settings(name: str) -> dict[str, Parameter]:
    """What a lab's `settings` may hold."""
    return {parameter.name: parameter for parameter in _module(name).SETTINGS}


def lab(
    name: str, settings: Mapping[str, object] | None = None, *, file: str | Path | None = None
) -> LabResult:
    """Run one of the classic experiments. `file` is a maze."""
    module, known = _module(name), lab_settings(name)
    values = {setting: parameter.default for setting, parameter in known.items()}
    values |= {setting: from_robot(v) for setting, v in to_robot(settings or {}, known).items()}
    arguments: dict[str, Any] = {s + "_" * keyword.iskeyword(s): v for s, v in values.items()}
    if file:
        if not hasattr(module, "FILE"):
            raise ForeflexError(f"{name} reads no file; leave out --file")
        arguments["file"] = Path(file)
    found = module.run(**arguments)
    numbers = msgspec.to_builtins(found.numbers, enc_hook=lambda array: array.tolist())
    return LabResult(name.lower(), values, numbers, found.summary, found.panels)


def _module(name: str) -> ModuleType:
    if name.lower() not in NAMES:
        raise ForeflexError(unknown("lab", name, NAMES))
    return import_module("foreflex.labs." + name.lower().replace("-", "_"))
