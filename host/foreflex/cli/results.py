"""What is done with logs: `report`, `export`, `mend` and `replay`."""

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
def report(
    logs: list[str], out: str | None, signals: list[str], figures: str | None, form: str | None
) -> None:
    """Draw one LOG, or overlay several, as an HTML page."""
    from foreflex.report.page import load_for_report, write_report

    if form and not figures:
        raise click.UsageError("--format is for saved figures; add --figures FOLDER.")
    loaded = load_for_report(logs, signals)
    for log in loaded:
        if log.cut:
            _say_cut(log.path, len(log["tick"]))
    click.echo(write_report(loaded, out, signals=signals, figures=figures, form=form or "pdf"))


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
