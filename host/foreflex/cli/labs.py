"""`lab`."""

from pathlib import Path

import click

from foreflex.cli import options
from foreflex.cli.printing import print_json
from foreflex.labs import NAMES


@click.command(epilog=f"NAME is one of {', '.join(NAMES)}.")
@click.argument("name", metavar="NAME", type=click.Choice(NAMES, case_sensitive=False))
@click.option("--set", "typed", multiple=True, metavar="NAME=VALUE", help="May be repeated.")
@click.option("--params", is_flag=True, help="List the lab's settings, and do not run it.")
@click.option("--file", type=options.FILE, help="For maze: #, S and G, or a micromouse file.")
@click.option("--out", type=options.FILE, help="The PNG, PDF or SVG.  [default: under runs/]")
@click.option("--csv", type=options.FILE, help="Also write the figure's points here.")
@options.as_json
def lab(
    name: str,
    typed: list[str],
    params: bool,
    file: str | None,
    out: str | None,
    csv: str | None,
    as_json: bool,
) -> None:
    """Run the classic experiment NAME, and draw it."""
    from foreflex.control.config import parse_assignments
    from foreflex.labs.run import check_outputs, lab, lab_settings
    from foreflex.logs.writer import new_log_path
    from foreflex_base.outputs import make_folder

    if params:
        known = lab_settings(name).values()
        if as_json:
            print_json({"parameters": list(known)})
        else:
            click.echo("\n".join(f"{p.name} = {p.default}: {p.help} ({p.allowed})" for p in known))
        return
    check_outputs(out, csv)
    result = lab(name, parse_assignments(typed), file=file)
    if not out:
        out = str(new_log_path("lab", result.name, ".png"))
        make_folder(Path(out).parent)
    result.save_figure(out)
    if csv:
        result.save_csv(csv)
    if as_json:
        print_json(
            {"lab": result.name, "settings": result.settings, "figure": out} | result.numbers
        )
    else:
        click.echo(f"{result.summary}\nFigure: {out}")
