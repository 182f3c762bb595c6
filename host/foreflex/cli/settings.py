"""A robot's settings and weights: `params`, `set` and `weights`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from foreflex.cli import options
from foreflex.cli.printing import aligned, print_json
from foreflex_base.errors import ForeflexError

if TYPE_CHECKING:
    from foreflex.control.robot import Robot
    from foreflex_base.settings import Parameter


@click.command()
@click.argument("word", required=False)
@click.option("--port", metavar="PORT|NAME", help="The robot.  [default: a simulated one]")
@options.robot
@options.own_files
@options.as_json
def params(
    word: str | None,
    port: str | None,
    robot: str | None,
    rule: str | None,
    task: str | None,
    as_json: bool,
) -> None:
    """List a robot's settings, or those with WORD in their name."""
    import msgspec

    from foreflex_base.settings import unknown_setting

    if port and (robot or rule or task):
        raise ForeflexError(
            "--robot, --rule and --task are for the simulator; leave them out, or --port"
        )
    with _connect(port) if port else _bodiless(robot, rule, task) as device:
        known, values = device.parameters, device.settings()
    chosen = [known[name] for name in known if (word or "").strip().lower() in name]
    if not chosen:
        raise ForeflexError(unknown_setting(word or "", known))
    if as_json:
        print_json({p.name: {"value": values[p.name], **msgspec.to_builtins(p)} for p in chosen})
        return
    rows = [("NAME", "VALUE", "UNIT", "RANGE", "HELP")]
    for p in chosen:
        notes = "" if p.live else " (not during a run)"
        notes += "" if values[p.name] == p.default else f" (default {_text(p.default)})"
        rows.append((p.name, _text(values[p.name]), p.unit, _span(p), p.help + notes))
    click.echo("\n".join(aligned(rows)))


@click.command("set")
@click.argument(
    "assignments", metavar="NAME=VALUE...", nargs=-1, shell_complete=options.complete_setting
)
@options.one_port
@options.config
@click.option(
    "--save",
    metavar="FILE|robot",
    type=options.place,
    help="Keep them on the robot, or in a --config file. Alone: all that are not at the default.",
)
@options.as_json
def set_(
    assignments: list[str], port: str | None, config: str | None, save: str | None, as_json: bool
) -> None:
    """Change a robot's settings, all between the same two ticks."""
    from foreflex.control.config import check_config, parse_assignments
    from foreflex.control.saving import save_settings

    if not (assignments or config or save):
        raise click.UsageError("Nothing to set; give NAME=VALUE, --config or --save.")
    typed = parse_assignments(assignments)
    with _connect(port) as robot:
        given = robot.merged_settings(config, typed)
        if save and save != "robot":
            check_config(Path(save), robot.parameters)
        if save == "robot":
            robot.require_idle("save settings")
        running = robot.running
        tick = robot.set(given)
        now = robot.settings()
        changed = {name: now[name] for name in given}
        written = save_settings(robot, save, changed) if save else {}
    if as_json:
        report = {"settings": changed, "tick": tick if running else None, "saved": save}
        print_json(report | {"written": {name: value for name, (_, value) in written.items()}})
        return
    for name, value in changed.items():
        click.echo(f"{name} = {_text(value)}" + (f", from tick {tick}" if running else ""))
    if save:
        where = "on the robot" if save == "robot" else f"to {save}"
        click.echo(f"Saved {where}" + (":" if written else ": no setting is off its default."))
    for name, (before, value) in written.items():
        was = "" if before in (None, value) else f" (was {_text(before)})"
        state = "is back at its default" if value is None else f"= {_text(value)}"
        click.echo(f"  {name} {state}{was}")
    if save and not changed and now["learn.frozen"]:
        click.echo("The freeze was left out; to save it too, give learn.frozen=true.")


@click.command()
@click.argument(
    "action",
    metavar="get|load|reset|freeze|unfreeze",
    type=click.Choice(["get", "load", "reset", "freeze", "unfreeze"], case_sensitive=False),
)
@click.argument("file", required=False, type=options.FILE)
@options.one_port
@click.option(
    "--save",
    type=click.Choice(["robot"], case_sensitive=False),
    help="After load or reset, replace the stored weights.",
)
def weights(action: str, file: str | None, port: str | None, save: str | None) -> None:
    """Fetch, load, zero or freeze a robot's weights. Fetching and loading take a FILE."""
    from foreflex.control.saving import stored_line, tell_blocks, weights_at
    from foreflex.records.weights import Weights

    if bool(file) != (action in ("get", "load")):
        raise click.UsageError(f"`weights {action}` takes {'no' if file else 'a'} FILE.")
    if save and action not in ("load", "reset"):
        raise click.UsageError("--save goes with load or reset.")
    with _connect(port) as robot:
        if save:
            robot.require_idle("save weights")
        running = robot.running
        if action == "get" and file:
            fetched = robot.weights()
            fetched.save(file)
            click.echo(f"{file}: {fetched.task} by {fetched.rule}, crc32 {fetched.crc32}")
            return
        if action in ("freeze", "unfreeze"):
            robot.freeze(action == "freeze")
            until = "off until `weights unfreeze` or power-off" if action == "freeze" else "on"
            click.echo(f"Learning is {until}.")
            return
        if file and not running:
            loaded = Weights.load(file)
            task = robot.present_name("task", loaded.task)
            robot.prepare(task, robot.present_name("rule", loaded.rule), weights=Path(file))
        else:
            tick = robot.load_weights(file)
            if file:
                tell_blocks(robot.describe(), file)
        if save:
            replaced = weights_at(robot, save)
            robot.save_weights()
            click.echo(stored_line(robot.weights(), replaced), err=True)
    done = "Loaded" if file else "Reset"
    if running:
        click.echo(f"{done}, from tick {tick}.")
    elif save:
        click.echo(f"{done} and stored, for the button and `run --weights robot`.")
    else:
        click.echo(f"{done}, for `run --weights kept`. The stored ones change only with --save.")


def _connect(port: str | None) -> "Robot":
    from foreflex.device.devices import connect

    return connect(port)


def _bodiless(profile: str | None, rule: str | None, task: str | None) -> "Robot":
    from foreflex.control.bodiless import Bodiless
    from foreflex.control.robot import Robot
    from foreflex.control.simulation import usual_place
    from foreflex_sim.profile import load_profile, profile_defaults

    robot = load_profile(profile or usual_place(task)[1])
    readings = [reading.row() for reading in robot.readings()]
    return Robot(Bodiless(profile_defaults(robot), readings, rule, task), "the simulator")


def _text(value: Any) -> str:
    return str(value).lower()


def _span(parameter: "Parameter") -> str:
    if parameter.min is None:
        return "|".join(parameter.choices or ("true", "false"))
    return f"{parameter.min:g} to {parameter.max:g}"
