"""The wiring page of a robot or the dock: its pin table, wire lists and diagrams."""

import shutil
import subprocess
import zlib
from pathlib import Path

from foreflex_base.errors import ForeflexError
from foreflex_sim.modelling.wires import Sheets, Wire, place
from foreflex_sim.profile import Profile
from foreflex_sim.wiring import DOCK_BEACON_PIN
from hardware.plans.circuits import dock_sheets, robot_sheets

TITLES = {
    "power": "Power",
    "motors": "Motors",
    "encoders": "Encoders",
    "ranges": "Range sensors",
    "switches": "Switches",
    "docking": "Beacon receivers and floor sensor (only for `dock` and `forage`)",
    "radio": "Radio (optional)",
    "beacon": "Beacon",
}


def robot_page(profile: Profile) -> tuple[str, Sheets]:
    if profile.pins is None:
        raise ForeflexError(f"{profile.name} has no [pins] table to draw; add one")
    sheets = robot_sheets(profile)
    controller = profile.pins.controller.lower()
    return _page(profile.name, controller, profile.signals(), sheets), sheets


def dock_page() -> tuple[str, Sheets]:
    sheets = dock_sheets()
    return _page("dock", "pico", {"beacon": DOCK_BEACON_PIN}, sheets), sheets


def seal(wires: list[Wire]) -> str:
    """The last line of a diagram. Graphviz versions draw differently, so tests compare this."""
    return f"<!-- wires {zlib.crc32(_graph(wires).encode()):08x} -->\n"


def write(folder: Path, page: str, sheets: Sheets) -> None:
    diagrams = {name: _diagram(wires) + seal(wires) for name, wires in sheets.items()}
    (folder / "wiring").mkdir(parents=True, exist_ok=True)
    for name, diagram in diagrams.items():
        (folder / "wiring" / f"{name}.svg").write_text(diagram, "utf-8", newline="\n")
    (folder / "wiring.md").write_text(page, "utf-8", newline="\n")


def _page(name: str, controller: str, signals: dict[str, int], sheets: Sheets) -> str:
    lines = [
        f"# Wiring: {name}",
        "",
        "Written by `python -m hardware.plans`; edits here are lost. Any GND pin will do.",
        "",
        "## Pins",
        "",
        "| GPIO | Signal | On the board |",
        "|---|---|---|",
    ]
    for signal, gpio in sorted(signals.items(), key=lambda item: item[1]):
        lines.append(f"| {gpio} | {signal} | {place(controller, gpio)} |")
    for sheet, wires in sheets.items():
        lines += [
            "",
            f"## {TITLES.get(sheet, sheet)}",
            "",
            f"![{sheet} wiring](wiring/{sheet}.svg)",
            "",
        ]
        lines += ["| From | To | Colour |", "|---|---|---|"]
        lines += [f"| {': '.join(a)} | {': '.join(b)} | {colour} |" for a, b, colour in wires]
    return "\n".join(lines) + "\n"


def _graph(wires: list[Wire]) -> str:
    """Graphviz source: a box for each part, with a row for each pin in use."""
    ends = dict.fromkeys(end for wire in wires for end in (wire.start, wire.end))
    ports = {end: f"p{index}" for index, end in enumerate(ends)}
    # The fewer parts pass a wire on, the more room the wires get to fan out.
    relays = {wire.start[0] for wire in wires} & {wire.end[0] for wire in wires}
    lines = [
        f"graph {{ rankdir=LR; ranksep={max(0.9, 4 / (1 + len(relays))):.1f}; pad=0.2",
        'node [shape=plain fontname="Arial" fontsize=12]; edge [penwidth=1.2]',
    ]
    for part in dict.fromkeys(part for part, _ in ends):
        rows = "".join(
            f'<tr><td port="{port}"> {pin} </td></tr>'
            for (owner, pin), port in ports.items()
            if owner == part
        )
        lines.append(
            f'"{part}" [label=<<table border="0" cellborder="1" cellspacing="0" cellpadding="4" '
            f'bgcolor="white"><tr><td bgcolor="#dde5ec"> {part} </td></tr>{rows}</table>>]'
        )
    for start, end, colour in wires:
        lines.append(
            f'"{start[0]}":{ports[start]}:e -- "{end[0]}":{ports[end]}:w '
            f'[color="gray35:{colour}:{colour}:gray35"]'
        )
    return "\n".join([*lines, "}"])


def _diagram(wires: list[Wire]) -> str:
    if not shutil.which("dot"):
        raise ForeflexError("the diagrams need Graphviz; install it so that `dot` runs")
    return subprocess.check_output(["dot", "-Tsvg"], input=_graph(wires), encoding="utf-8")
