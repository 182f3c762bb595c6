"""Results on standard output, for people or for programs."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from foreflex.records.result import Result


def print_json(content: object) -> None:
    import msgspec

    click.echo(json.dumps(content, default=msgspec.to_builtins))


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """A line for each row, with the cells in columns."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def print_result(result: "Result", as_json: bool) -> None:
    if as_json:
        print_json(result.figures())
        return
    click.echo(f"{result.task} by {result.rule}, seed {result.seed}")
    for label, text in result.summary().items():
        click.echo(f"  {label:<14} {text}")
    if result.log:
        click.echo(f"  {'log':<15}{result.log}")
