"""`compare` and `tune`."""

import shutil
from pathlib import Path
from typing import Any

import click

from foreflex.cli import options
from foreflex.cli.printing import print_json


def _lists(context: click.Context, option: click.Parameter, given: list[str]) -> list[str]:
    """Repeats and commas both make a list. A file's own name may hold commas."""
    parts = [
        [text] if Path(text).suffix and Path(text).exists() else text.split(",") for text in given
    ]
    return [name.strip() for names in parts for name in names if name.strip()]


def _sweep(context: click.Context, option: click.Parameter, given: list[str]) -> Any:
    sweep: dict[str, list[str]] = {}
    for text in given:
        name, equals, values = text.partition("=")
        if not equals:
            raise click.BadParameter(f"{text[:60]!r} has no values; write NAME=A,B,C.")
        sweep.setdefault(name.strip().lower(), []).extend(filter(str.strip, values.split(",")))
    return sweep


def _spans(context: click.Context, option: click.Parameter, given: list[str]) -> Any:
    spans = {}
    for text in _lists(context, option, given):
        name, equals, span = text.partition("=")
        if equals and span.count(":") != 1:
            raise click.BadParameter(f"{text[:60]!r} has no range; write NAME or NAME=LOW:HIGH.")
        spans[name] = tuple(span.split(":")) if equals else None
    return spans


def _count(flag: str, default: int, help: str) -> options.Decorator:
    return click.option(flag, type=int, default=default, show_default=True, metavar="N", help=help)


_minutes = click.option(
    "--minutes", type=float, metavar="M", help="Of each run.  [default: as `foreflex tasks` lists]"
)
_shared = options.together(
    click.option(
        "--first-seed",
        "--seed",
        "first_seed",
        type=int,
        default=1,
        metavar="N",
        help="Seeds count up from this.  [default: 1]",
    ),
    click.option(
        "--arena",
        "--arenas",
        "arenas",
        multiple=True,
        callback=_lists,
        metavar="NAME|FILE,...",
        help="[default: the task's, or random]",
    ),
    options.robot,
    options.settings,
    options.config,
    click.option(
        "--out",
        type=click.Path(file_okay=False),
        metavar="FOLDER",
        help="Runs already in it are not repeated.  [default: under runs/]",
    ),
    click.option("--jobs", type=int, metavar="N", help="Processes.  [default: one a core]"),
    click.option("--cluster", metavar="ADDRESS", help="Run on the Dask scheduler there instead."),
    options.as_json,
)


@click.command()
@options.task
@click.option(
    "--rule",
    "--rules",
    "rules",
    multiple=True,
    callback=_lists,
    metavar="RULE|FILE,...",
    help="The first is the reference.  [default: all of the task's]",
)
@click.option(
    "--sweep",
    multiple=True,
    callback=_sweep,
    metavar="NAME=A,B,...",
    help="Try each value of a setting; may be repeated.",
)
@click.option("--ablate", is_flag=True, help="Set one rule beside all its controls.")
@_minutes
@_count("--trials", 0, "Evaluate what each run learned, if the task has trials.")
@_count("--seeds", 20, "Runs of each condition.")
@_shared
def compare(as_json: bool, **given: Any) -> None:
    """Compare rules, arenas and settings at TASK, over seeds.

    Repeat the command to resume it.
    """
    from foreflex.study.compare import compare

    comparison = compare(progress=True, **given)
    if as_json:
        print_json(comparison.figures())
        return
    click.echo(comparison.lead)
    for differences in False, True:
        if rows := comparison.table(differences):
            title = f"Minus {comparison.reference_name}" if differences else comparison.task
            _print_table(title, {comparison.name(c): row for c, row in rows.items()})
    click.echo(f"\nReport: {comparison.folder / 'report.html'}")


@click.command()
@options.task
@options.rule
@click.option(
    "--param",
    "params",
    multiple=True,
    callback=_spans,
    metavar="NAME[=LOW:HIGH]",
    help="Search this setting; may be repeated.  [default: all of the learner's]",
)
@click.option("--save", type=options.FILE, help="A new file for --config.  [default: in --out]")
@_minutes
@click.option(
    "--body-spread",
    type=float,
    default=0.2,
    show_default=True,
    metavar="SHARE",
    help="How far motors, noise and delays differ between seeds.",
)
@_count("--candidates", 50, "Sets of settings to try.")
@_count("--seeds", 8, "Runs of each candidate.")
@_count("--check-seeds", 20, "Fresh seeds for the winner against the defaults.")
@_shared
def tune(as_json: bool, **given: Any) -> None:
    """Search for better settings at TASK.

    They are written as a --config file. Repeat the command to resume it.
    """
    from foreflex.study.tune import tune

    tuned = tune(progress=True, **given)
    if as_json:
        print_json(tuned.figures())
    else:
        click.echo("\n".join([*tuned.summary(), f"Settings: {tuned.config}"]))


def _print_table(title: str, rows: dict[str, dict[str, str]]) -> None:
    """Columns that do not fit the terminal go on in another block."""
    names = _padded([title, *rows])
    room = shutil.get_terminal_size((100, 0)).columns
    blocks = [names]
    for label in dict.fromkeys(label for row in rows.values() for label in row):
        column = _padded([label, *(row.get(label, "") for row in rows.values())])
        if blocks[-1] != names and len(blocks[-1][0] + column[0]) > room:
            blocks.append(names)
        blocks[-1] = [line + cell for line, cell in zip(blocks[-1], column, strict=True)]
    for block in blocks:
        click.echo("\n".join(["", *map(str.rstrip, block)]))


def _padded(cells: list[str]) -> list[str]:
    return [cell.ljust(max(map(len, cells)) + 2) for cell in cells]
