"""`demo`, `run` and `evaluate`."""

from typing import Any

import click

from foreflex.cli import options
from foreflex.cli.device import start_detached
from foreflex.cli.printing import print_json, print_result


@click.command()
@options.seed
@options.arena
@options.robot
@click.option("--out", type=options.FILE, help="The report.  [default: a new file under runs/]")
@click.option("--animation", type=options.FILE, help="Also draw the learning robot into this GIF.")
def demo(**given: Any) -> None:
    """Watch a simulated robot learn, and get a report."""
    from foreflex.session.demo import demo

    path = demo(say=click.echo, **{name: v for name, v in given.items() if v is not None})
    click.echo(f"Report: {path}")


@click.command()
@options.as_json
def tasks(as_json: bool) -> None:
    """List the built-in tasks, with their rules."""
    from foreflex.records.tasks import built_in_tasks

    listed = {name: task for name, task in built_in_tasks().items() if task.scores}
    if as_json:
        print_json(listed)
        return
    for name, task in listed.items():
        click.echo(f"{name}: {task.summary}")
        for role in "learner", "baseline":
            rules = sorted(rule for rule in task.rules if task.rules[rule] == role)
            marked = (rule + " (default)" * (rule == task.default_rule) for rule in rules)
            click.echo(f"  {role + 's':<11}{', '.join(marked)}")
        minutes = f"{task.minutes:g} in compare, {task.tune_minutes:g} in tune"
        click.echo(f"  {'minutes':<11}{minutes}")


@click.command()
@options.task
@options.rule
@click.option("--minutes", type=float, default=5, metavar="M", help="Robot time.  [default: 5]")
@options.seed
@options.where
@options.settings
@options.config
@click.option(
    "--weights",
    metavar="FILE|robot|kept",
    type=options.place,
    help="Start from these, or from the blocks that fit.",
)
@click.option("--freeze", is_flag=True, help="Do not learn.")
@click.option("--save", metavar="FILE|robot", type=options.place, help="Keep the learned weights.")
@click.option("--log", type=options.FILE, help="A new MCAP file.  [default: under runs/]")
@click.option("--no-log", is_flag=True, help="Write no log.")
@click.option("--live", is_flag=True, help="Watch and tune it in the browser, in real time.")
@options.no_browser
@click.option("--detach", is_flag=True, help="Start the robot on --port, and leave it to run.")
@options.as_json
def run(as_json: bool, detach: bool, log: str | None, no_log: bool, **given: Any) -> None:
    """Run TASK, simulated unless --port is given.

    TASK is one that `foreflex tasks` lists, or your .py file.
    """
    from foreflex.control.run import Interrupted, RunFailed
    from foreflex.session.run import run

    if log and no_log:
        raise click.UsageError("Give --log or --no-log, not both.")
    if detach:
        return start_detached(as_json, log=log, **given)
    try:
        print_result(run(log=log or not no_log, progress=True, **given), as_json)
    except (RunFailed, Interrupted) as failure:
        if failure.result:
            print_result(failure.result, as_json)
        raise


@click.command()
@options.task
@options.rule
@click.option(
    "--weights",
    metavar="FILE|robot",
    type=options.place,
    help="The weights to test.  [default: zeros]",
)
@click.option("--trials", type=int, default=50, metavar="N", help="[default: 50]")
@options.seed
@options.where
@options.settings
@options.config
@click.option("--freeze", "--no-log", is_flag=True, hidden=True, expose_value=False)  # as it is
@click.option("--log", type=options.FILE, help="Log each trial, numbered after this name.")
@options.as_json
def evaluate(as_json: bool, log: str | None, **given: Any) -> None:
    """Test frozen weights at TASK, from random starts."""
    from foreflex.session.evaluate import evaluate

    print_result(evaluate(log=log or False, progress=True, **given), as_json)
