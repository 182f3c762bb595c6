"""Real robots: `devices`, `name`, `flash`, `selftest`, `profile`, `stop` and `pull`."""

from pathlib import Path
from typing import Any

import click

from foreflex.cli import options
from foreflex.cli.printing import aligned, print_json
from foreflex_base.errors import ForeflexError

PATH = click.Path(path_type=Path)


@click.command()
@options.as_json
def devices(as_json: bool) -> None:
    """List the attached robots and those set up for Wi-Fi, by port, serial number and name."""
    from foreflex.device.devices import devices
    from foreflex.device.uf2 import blank_boards, which_to_get

    found = devices()
    if as_json:
        print_json({"devices": found})
        return
    rows = [
        (d.port, d.serial or "-", d.name or "-", d.robot or d.board or "-", d.state) for d in found
    ]
    lines = aligned([("PORT", "SERIAL", "NAME", "ROBOT", "STATE"), *rows]) if rows else []
    lines += [which_to_get(drive, chip) for drive, chip in blank_boards().items()]
    click.echo("\n".join(lines) or "No robot is attached. Plug one in with a data cable.")


@click.command()
@click.argument("name")
@options.one_port
def name(name: str, port: str | None) -> None:
    """Give a robot a NAME, which every --port then accepts."""
    from foreflex.device.devices import name_robot

    name_robot(name, port)
    click.echo(f"This robot now answers to --port {name}")


@click.command()
@click.option(
    "--port",
    "ports",
    multiple=True,
    metavar="PORT|NAME",
    help="The board; may be repeated.  [default: the only one attached]",
)
@click.option("--all", "every", is_flag=True, help="Every attached board, side by side.")
@click.option(
    "--robot",
    metavar="NAME|FILE",
    help=f"{options.ROBOTS}.  [default: as last time, or by the board]",
)
@options.own_files
@click.option("--dock", is_flag=True, help="Install the dock's beacon.")
@click.option("--replace", is_flag=True, help="Move another main.py aside, or swap robot and dock.")
@click.option("--restore", is_flag=True, help="Remove the firmware, and put the old program back.")
@click.option("--uf2", type=PATH, metavar="FILE", help="First copy this MicroPython to the board.")
@click.option("--drive", type=PATH, metavar="DIR", help="The board's boot drive.  [default: found]")
def flash(
    ports: tuple[str, ...],
    every: bool,
    restore: bool,
    uf2: Path | None,
    drive: Path | None,
    **given: Any,
) -> None:
    """Install the firmware. What the robot has learned is kept."""
    from foreflex.device.flash import boards_to_flash, flash_all
    from foreflex_base.progress import progress_bar

    if restore and (uf2 or drive or any(given.values())):
        raise ForeflexError("--restore installs nothing; give it alone, or with --port or --all")
    boards = boards_to_flash(ports, every, uf2, drive)
    if restore:
        return _restore(boards)
    with progress_bar("flashing", 100, "%") as show:
        outcomes = flash_all(boards, lambda share: show(100 * share), **given)
    failures = []
    for done in outcomes:
        if isinstance(done, ForeflexError):
            failures.append(done)
            continue
        files = f"{done.written} file" + "s" * (done.written > 1)
        work = f"{files} written and verified" if done.written else "up to date"
        click.echo(f"{done.port}: {done.robot} on {done.board}, {work}")
        for path in done.moved_aside:
            click.echo(f"{done.port}: the old file is kept on the board as {path}")
    _raise_all(failures)


def _restore(ports: list[str]) -> None:
    from foreflex.device.restore import restore

    failures = []
    for port in ports:
        try:
            back = " and ".join(restore(port))
        except ForeflexError as error:
            failures.append(error)
            continue
        done = f"put {back} back; switch it off and on" if back else "no program was moved aside"
        click.echo(f"{port}: removed the firmware, and {done}")
    _raise_all(failures)


@click.command()
@options.one_port
@click.option("--yes", is_flag=True, help="Ask nothing: turn the wheels, skip what needs hands.")
@click.option(
    "--robot", "own", type=PATH, metavar="FILE", help="The profile, to test parts of your own."
)
@options.as_json
def selftest(port: str | None, yes: bool, own: Path | None, as_json: bool) -> None:
    """Check each part, and measure the motors. Any fault is named, with its cure."""
    from foreflex.device.devices import connect
    from foreflex.device.owner import AtKeyboard, Owner
    from foreflex.device.selftest import selftest
    from foreflex_sim.profile import load_profile

    profile = load_profile(str(own)) if own else None
    owner = Owner(wheels_may_turn=True) if yes else AtKeyboard()
    with connect(port) as robot:
        checked = selftest(
            robot, owner, lambda found: click.echo(str(found).rstrip(), err=as_json), profile
        )
    if as_json:
        print_json(
            {"faults": checked.faults, "findings": checked.findings, "stored": checked.stored}
        )
    elif checked.stored:
        click.echo("The motors' constants are stored on the robot.")
    if checked.faults:
        raise ForeflexError(
            f"{', '.join(checked.faults)}; correct that, and run the self-test again"
        )


@click.command()
@click.argument("log", type=options.FILE, required=False)
@options.one_port
@click.option("--out", type=PATH, required=True, metavar="FILE", help="A new TOML file.")
def profile(log: str | None, port: str | None, out: Path) -> None:
    """Write a robot's profile, with its measured motors. With LOG, that of the log's robot."""
    from foreflex.device.calibration import matched_profile, write_profile
    from foreflex.device.devices import connect

    if log and port:
        raise ForeflexError("the profile comes from a log or from a robot; give LOG or --port")
    if log:
        write_profile(matched_profile(log), out)
    else:
        with connect(port) as robot:
            write_profile(matched_profile(robot), out)
    click.echo(f"Give `--robot {out}` to `run` to simulate this robot, or to `flash` once edited.")


@click.command()
@click.option("--port", metavar="PORT|NAME", help="The robot.  [default: all, on USB and Wi-Fi]")
def stop(port: str | None) -> None:
    """Stop the motors, whoever started them."""
    from concurrent.futures import ThreadPoolExecutor

    from foreflex.device.detached import stop
    from foreflex.device.devices import attached, locate
    from foreflex.device.keys import known_robots
    from foreflex.device.ports import DockFound
    from foreflex.device.wireless import ports_of

    robots, failures = ([], []) if port else known_robots()
    ports = [port] if port else [*attached(), *ports_of(robots)]
    if not (ports or failures):
        ports = [locate(None)]
    with ThreadPoolExecutor(len(ports) or 1) as pool:
        outcomes = [pool.submit(stop, each) for each in ports]
    for each, outcome in zip(ports, outcomes, strict=True):
        try:
            unheard = "told to stop; another program holds the port, and gets the answer"
            click.echo(f"{each}: {'stopped' if outcome.result() else unheard}")
        except ForeflexError as error:
            if port or not isinstance(error, DockFound):
                failures.append(error)
    _raise_all(failures)


@click.command()
@options.one_port
@click.option("--out", type=PATH, default="runs", metavar="DIR", help="[default: runs]")
@click.option("--save", type=options.FILE, help="The weights' file.  [default: under --out]")
@options.as_json
def pull(as_json: bool, **given: Any) -> None:
    """Fetch a robot's stored weights and journals. Button and detached runs leave journals."""
    from foreflex.device.journals import pull

    pulled = pull(**given)
    if as_json:
        crc32 = pulled.weights and pulled.weights.crc32
        print_json({"runs": pulled.journals, "weights_crc32": crc32, "files": pulled.files})
        return
    lines = [journal.summary() for journal in pulled.journals] + pulled.files
    click.echo("\n".join(lines) or "The robot has stored no run and no weights yet.")


def start_detached(as_json: bool, browser: bool, **given: Any) -> None:
    """`run --detach`."""
    from foreflex.device.detached import detach

    if not given["port"]:
        raise ForeflexError("--detach is for a robot of its own; give --port")
    for option in "arena", "robot", "runtime", "gui", "log", "live":
        if given.pop(option):
            raise ForeflexError(
                f"--{option} needs this computer to stay; leave it out, or --detach"
            )
    run = detach(**given)
    if as_json:
        print_json(run)
        return
    click.echo(
        f"{run.task} by {run.rule} runs on its own for {run.robot_s:g} s. The button or "
        "`foreflex stop` ends it, and `foreflex pull` then fetches its journal."
    )


def _raise_all(failures: list[ForeflexError]) -> None:
    """A line for each."""
    lines = list(dict.fromkeys(map(str, failures)))
    for line in lines[:-1]:
        click.echo(f"foreflex: {line}", err=True)
    if lines:
        raise ForeflexError(lines[-1])
