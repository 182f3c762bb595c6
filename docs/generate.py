"""Write the reference pages that the code already knows: `python -m docs.generate`."""

import inspect
import tempfile
from collections.abc import Iterable
from itertools import product
from pathlib import Path

import click

from foreflex.cli import foreflex
from foreflex.control.simulation import usual_place
from foreflex.records.tasks import built_in_tasks
from foreflex_base.settings import built_in, from_robot
from foreflex_fw.boards.lockstep import Lockstep
from foreflex_fw.commands import Commands
from foreflex_fw.core.declarations import Signal
from foreflex_fw.core.wiring import WIRING
from foreflex_sim.image import about
from foreflex_sim.profile import load_profile, profile_defaults

FOLDER = Path(__file__).with_name("reference")
NOTE = "<!-- Written by `python -m docs.generate`. -->"


def table(head: str, rows: Iterable[Iterable[object]]) -> str:
    lines = [head, "|".join("---" for _ in head.split("|"))]
    lines += [" | ".join(str(cell).replace("|", "\\|") for cell in row) for row in rows]
    return "\n".join(f"| {line} |" for line in lines)


def commands() -> Iterable[str]:
    yield "# Commands"
    yield "Errors are one line on standard error, with a non-zero exit status."
    root = click.Context(
        foreflex, info_name="foreflex", terminal_width=100, **foreflex.context_settings
    )
    for name, command in sorted(foreflex.commands.items()):
        yield f"## {name}"
        yield f"```text\n{command.get_help(click.Context(command, root, name))}\n```"


def parameters() -> Iterable[str]:
    yield "# Parameters"
    yield (
        "Change one with `--set NAME=VALUE`, `--config FILE` or `foreflex set`. The defaults are "
        "the `pico` profile's; `foreflex params` gives a robot's own. One marked * cannot change "
        "during a run."
    )
    defaults = profile_defaults(load_profile("pico"))
    yield table(
        "Name | Default | Allowed | Meaning",
        (
            (
                f"`{name}`" + ("" if p.live else " *"),
                str(from_robot(defaults[name]) if name in defaults else p.default).lower(),
                p.allowed.removeprefix("a number from "),
                p.help,
            )
            for name, p in sorted(built_in().items())
        ),
    )


def signals() -> Iterable[str]:
    yield "# Signals"
    yield "A run reports its signals in every tick. They are the columns of its log."
    yield "The raw readings among them come from its parts; these are those of `pico` and `3pi`."
    found: dict[str, tuple[Signal, list[str]]] = {}
    with tempfile.TemporaryDirectory() as folder:
        for task, entry in built_in_tasks().items():
            profile = load_profile(usual_place(task)[1])
            robot = Lockstep({}, folder, about(profile)).robot
            for wiring, rule in product(WIRING.span, entry.rules):
                robot.prepare(task, rule, 0, {WIRING.name: wiring}, None)
                readings = (Signal(*reading.row()[:4]) for reading in profile.readings())
                for declared in robot.brain.context.signals.declared:
                    signal = declared or next(readings)
                    found.setdefault(signal.name, (signal, []))[1].append(task)
    yield table(
        "Name | Unit | In | Meaning",
        (
            (
                f"`{name}`",
                s.unit,
                "all" if {*tasks} == {*built_in_tasks()} else ", ".join(dict.fromkeys(tasks)),
                s.help,
            )
            for name, (s, tasks) in found.items()
        ),
    )


def calls() -> Iterable[str]:
    yield "# Calls"
    yield "What a host can ask of a robot over the [serial protocol](../protocol.md)."
    yield table(
        "Call | Arguments | Meaning",
        (
            (
                f"`{name.removeprefix('call_')}`",
                ", ".join(list(inspect.signature(method).parameters)[1:]),
                " ".join((method.__doc__ or "").split()),
            )
            for name, method in vars(Commands).items()
            if name.startswith("call_")
        ),
    )


def pages() -> dict[Path, str]:
    return {
        FOLDER / f"{page.__name__}.md": "\n\n".join((NOTE, *page())) + "\n"
        for page in (commands, parameters, signals, calls)
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
