"""`play`, `sim`, `live` and `completion`."""

from contextlib import suppress
from typing import Any

import click

from foreflex.cli import options


@click.command()
@click.argument("task", required=False, shell_complete=options.complete_task)
@options.rule
@click.option(
    "--beside",
    metavar="RULE|FILE",
    shell_complete=options.complete_rule,
    help="The rule of a second robot, in a copy of the same world.",
)
@options.arena
@options.robot
@options.seed
@options.settings
@options.no_browser
def play(**given: Any) -> None:
    """Open a simulated laboratory in the browser.

    The page chooses, starts and rearranges its runs, and logs each under runs/.
    TASK and the options say what it opens with. It never uses a real robot.
    """
    from foreflex.live.laboratory import play

    def ready(url: str) -> None:
        click.echo(url)
        click.echo("Ctrl-C closes the laboratory.", err=True)

    with suppress(KeyboardInterrupt):
        play(ready=ready, **given)


@click.command()
@options.arena
@options.robot
@options.seed
@options.runtime
@options.own_files
@click.option(
    "--speed", type=float, default=1, metavar="X", help="Robot seconds a second.  [default: 1]"
)
@click.option("--socket", is_flag=True, help="Listen on a loopback socket, not a pseudo-terminal.")
@click.option("--wifi", metavar="NAME", help="Answer to this name as on Wi-Fi, on loopback.")
@click.option("--count", type=int, metavar="N", help="With --wifi: N robots, NAME1 to NAMEN.")
@options.gui
def sim(count: int | None, **given: Any) -> None:
    """Run a virtual robot in real time, and print its serial port."""
    from foreflex.records.tasks import built_in_tasks
    from foreflex.session.serve import serve, serve_many

    def ready(port: str) -> None:
        click.echo(port)
        task = given.get("task") or next(iter(built_in_tasks()))
        click.echo(f"Try `foreflex run {task} --live --port {port}`. Ctrl-C ends it.", err=True)

    given = {name: value for name, value in given.items() if value is not None}
    if count is not None and "wifi" not in given:
        raise click.UsageError("Several robots need names; give --wifi NAME with --count.")
    with suppress(KeyboardInterrupt):
        if count is None:
            serve(ready=ready, **given)
        else:
            serve_many(count, ready=click.echo, **given)


@click.command()
@options.one_port
@options.no_browser
def live(port: str | None, browser: bool) -> None:
    """Watch and tune a robot in the browser. Ctrl-C leaves it as it is."""
    from foreflex.device.devices import connect
    from foreflex.live.page import watch_live

    with connect(port) as robot, suppress(KeyboardInterrupt):
        watch_live(robot, browser=browser, ready=click.echo)


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"], case_sensitive=False))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print a shell's completion script.

    It completes commands, options and settings.
    For bash, put this in ~/.bashrc: eval "$(foreflex completion bash)"
    """
    from click.shell_completion import get_completion_class

    script = get_completion_class(shell)
    assert script
    click.echo(script(context.find_root().command, {}, "foreflex", "_FOREFLEX_COMPLETE").source())
