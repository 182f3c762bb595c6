"""Options that several commands share."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import click

Decorator = Callable[[Any], Any]
FILE = click.Path(dir_okay=False)


def together(*decorators: Decorator) -> Decorator:
    return lambda command: reduce(lambda done, next_: next_(done), reversed(decorators), command)


def _assignments(context: click.Context, option: click.Parameter, given: list[str]) -> Any:
    from foreflex.control.config import parse_assignments

    return parse_assignments(given)


def complete_setting(context: click.Context, option: click.Parameter, typed: str) -> list[str]:
    from foreflex_base.settings import built_in

    return [name for name in sorted(built_in()) if name.startswith(typed.lower())]


def complete_rule(context: click.Context, option: click.Parameter, typed: str) -> list[str]:
    from foreflex.records.tasks import built_in_tasks

    every = built_in_tasks()
    chosen = every.get(str(context.params.get("task")).lower())
    tasks = [chosen] if chosen else every.values()
    return sorted({rule for task in tasks for rule in task.rules if rule.startswith(typed)})


def complete_task(context: click.Context, option: click.Parameter, typed: str) -> list[str]:
    from foreflex.records.tasks import built_in_tasks

    return [name for name in built_in_tasks() if name.startswith(typed.lower())]


# The robot knows its tasks, and refuses any other by listing them.
task = click.argument("task", shell_complete=complete_task)
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object only.")
seed = click.option(
    "--seed",
    type=int,
    default=1,
    metavar="N",
    help="Decides arena, start, noise and exploration.  [default: 1]",
)
rule = click.option(
    "--rule",
    metavar="RULE|FILE",
    shell_complete=complete_rule,
    help="The task's learner, or your .py file.  [default: the task's]",
)


def place(given: str) -> str:
    from foreflex_base.outputs import as_place

    return as_place(given)


def _own_file(context: click.Context, option: click.Parameter, given: str | None) -> str | None:
    if given and not given.lower().endswith(".py"):
        raise click.BadParameter(f"name a .py file; the built-in {option.name}s are always there.")
    return given


def own_file(noun: str, help: str) -> Decorator:
    return click.option(f"--{noun}", metavar="FILE", callback=_own_file, help=help)


own_files = together(
    own_file("rule", "Give the robot your own rule too."),
    own_file("task", "Give the robot your own task too."),
)
settings = click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="NAME=VALUE",
    callback=_assignments,
    shell_complete=complete_setting,
    help="Change a setting; may be repeated. `foreflex params` lists them.",
)
config = click.option("--config", type=FILE, help="A TOML file of settings.")
arena = click.option("--arena", metavar="NAME|FILE", help="[default: the task's, or random]")
ROBOTS = "pico, xrp, xrp-kit, xrp-beta, 3pi, 3pi-turtle, 3pi-hyper, car or a profile"
robot = click.option(
    "--robot", metavar="NAME|FILE", help=f"{ROBOTS}.  [default: the task's, or pico]"
)
runtime = click.option(
    "--runtime",
    type=click.Choice(["cpython", "micropython"], case_sensitive=False),
    help="What runs the firmware in the simulator.  [default: cpython]",
)
gui = click.option("--gui", is_flag=True, help="Watch in PyBullet's window, in real time.")
one_port = click.option(
    "--port", metavar="PORT|NAME", help="The robot.  [default: the only one attached]"
)
no_browser = click.option(
    "--no-browser", "browser", flag_value=False, default=True, help="Only print the page's address."
)
where = together(
    arena,
    robot,
    click.option(
        "--runtime",
        type=click.Choice(["cpython", "micropython", "board"], case_sensitive=False),
        help="What runs the firmware in the simulator; board is a bare Pico on --port.  "
        "[default: cpython]",
    ),
    gui,
    click.option("--port", metavar="PORT|NAME|URL", help="Use this robot, not a simulated one."),
)
