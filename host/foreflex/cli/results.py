"""What is done with logs: `report`, `export`, `mend` and `replay`. Also `track`."""

import math
from typing import Any

import click

from foreflex.cli import options
from foreflex.cli.printing import print_json


def _say_cut(log: object, ticks: int) -> None:
    click.echo(f"{log}: the log was cut short; its first {ticks} ticks are intact", err=True)


@click.command()
@click.argument("logs", metavar="LOG...", nargs=-1, required=True, type=options.FILE)
@click.option("--out", type=options.FILE, help="The HTML file.  [default: beside the first log]")
@click.option("--signal", "signals", multiple=True, metavar="NAME", help="Also plot this signal.")
@click.option("--figures", type=click.Path(file_okay=False), help="Also save each figure here.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["pdf", "svg", "png"], case_sensitive=False),
    help="Of the saved figures.  [default: pdf]",
)
@click.option(
    "--from",
    "from_s",
    type=float,
    default=0,
    metavar="SECONDS",
    help="Draw from this time of the run.",
)
@click.option(
    "--to", "to_s", type=float, default=math.inf, metavar="SECONDS", help="Draw up to this time."
)
@options.own_file("rule", "The rule file that made the log, to show why it learned.")
@options.own_file("task", "The task file that made the log, likewise.")
def report(
    logs: list[str], signals: list[str], figures: str | None, form: str | None, **given: Any
) -> None:
    """Draw one LOG, or overlay several, as an HTML page."""
    from foreflex.report.page import load_for_report, write_report

    if form and not figures:
        raise click.UsageError("--format is for saved figures; add --figures FOLDER.")
    loaded = load_for_report(logs, signals)
    for log in loaded:
        if log.cut:
            _say_cut(log.path, len(log["tick"]))
    click.echo(write_report(loaded, signals=signals, figures=figures, form=form or "pdf", **given))


@click.command()
@click.argument("arena", metavar="[NAME|FILE]", default="track")
@click.option("--seed", type=int, default=1, metavar="N", help="Decides `track`.  [default: 1]")
@click.option("--out", type=options.FILE, default="track.pdf", show_default=True, help="The PDF.")
@click.option(
    "--paper",
    type=click.Choice(["a4", "a3", "letter"], case_sensitive=False),
    default="a4",
    show_default=True,
)
def track(**given: Any) -> None:
    """Draw an arena's tape, to lay it on a floor or print it at full size."""
    from foreflex.report.track import write_track

    click.echo(write_track(**given))


@click.command()
@click.argument("log", type=options.FILE)
@click.option("--csv", type=options.FILE, help="The CSV file.  [default: beside the log]")
@click.option("--signal", "signals", multiple=True, metavar="NAME", help="Only these signals.")
def export(log: str, csv: str | None, signals: list[str]) -> None:
    """Write LOG's ticks as CSV, in real units."""
    from foreflex.logs.export import export_csv

    exported = export_csv(log, csv, signals, progress=True)
    if exported.cut:
        _say_cut(log, exported.ticks)
    click.echo(exported.path)


@click.command()
@click.argument("log", type=options.FILE)
@click.option("--out", type=options.FILE, help="A new MCAP file.  [default: beside the log]")
def mend(log: str, out: str | None) -> None:
    """Copy what is intact of a cut LOG, so that other MCAP tools open it."""
    from foreflex.logs.mending import mend_log

    mended = mend_log(log, out)
    if mended.cut:
        _say_cut(log, mended.ticks)
    click.echo(mended.path)


@click.command()
@click.argument("log", type=options.FILE)
@click.option(
    "--rule",
    metavar="RULE|FILE",
    shell_complete=options.complete_rule,
    help="Let this learner see the readings, in open loop.",
)
@options.own_file("task", "The task file that made the log.")
@options.settings
@click.option("--save", type=options.FILE, help="Keep the weights that the replay ends with.")
@options.as_json
def replay(
    log: str,
    rule: str | None,
    task: str | None,
    settings: dict[str, str],
    save: str | None,
    as_json: bool,
) -> int:
    """Check that the firmware repeats LOG exactly.

    It is fed the recorded readings, and each output is compared.
    The exit status is 1 if the replay is neither identical nor open loop.
    """
    from foreflex.control.replay import replay
    from foreflex.records.weights import check_save

    if save:
        check_save(save)
    replayed = replay(log, rule, settings, task=task, progress=True)
    if save:
        replayed.weights.save(save)
    if as_json:
        print_json(replayed.figures())
    else:
        click.echo("\n".join(replayed.summary()))
    return 0 if replayed.identical or replayed.open_loop else 1
