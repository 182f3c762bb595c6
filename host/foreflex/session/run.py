"""A whole run in one call: find or simulate a robot, run it, and keep what it learned."""

import sys
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict, Unpack

from msgspec.structs import replace

from foreflex.control.robot import Robot, StartingWeights
from foreflex.control.run import Interrupted, Run, RunFailed, ticks_in
from foreflex.control.saving import keep_learning
from foreflex.control.settings_read import unread
from foreflex.control.simulation import simulate
from foreflex.device.devices import connect
from foreflex.logs.writer import new_log_path
from foreflex.records.result import Result
from foreflex.records.setup import Setup
from foreflex.records.weights import check_save
from foreflex_base.errors import ForeflexError
from foreflex_base.interrupts import deferred_interrupt
from foreflex_base.outputs import as_place, tell
from foreflex_base.progress import count_down, progress_bar
from foreflex_build.user_files import is_user_file
from foreflex_sim.arenas.arena import Arena
from foreflex_sim.profile import Profile
from foreflex_sim.runtimes.launchers import Launcher

if TYPE_CHECKING:
    from foreflex.live.page import LivePage


class Where(TypedDict, total=False):
    """Which robot: the one on `port`, or else a simulated one, as for `simulate`."""

    port: str | None
    arena: str | Path | Arena | None
    robot: str | Path | Profile | None
    runtime: str | None
    gui: bool
    noise: bool


def open_robot(
    seed: int, task: str | Path, rule: str | Path | None = None, /, **where: Unpack[Where]
) -> Robot:
    if stray := where.keys() - Where.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(stray)!r}")
    port = where.get("port")
    runtime: str | Launcher = where.get("runtime") or "cpython"
    if runtime == "board":
        from foreflex.device.board_runtime import BoardRuntime

        runtime = partial(BoardRuntime, port)
    elif port:
        for option in "arena", "robot", "runtime", "gui":
            if where.get(option):
                raise ForeflexError(f"--{option} is for the simulator; leave it out, or --port")
        return connect(port)
    return simulate(
        where.get("arena"),
        where.get("robot"),
        seed,
        runtime=runtime,
        rule=rule,
        task=task,
        gui=where.get("gui", False),
        noise=where.get("noise", True),
    )


def check_kept(robot: Robot, *places: object) -> None:
    if robot.simulator and ("robot" in places or "kept" in places):
        raise ForeflexError("a simulated robot keeps no weights; name a file, or give --port")


def log_path(log: str | Path | bool, setup: Setup) -> Path | None:
    if isinstance(log, bool):
        return new_log_path(setup.task, setup.rule) if log else None
    if Path(log).exists():
        raise ForeflexError(f"{log}: already exists; choose another name for the log")
    if str(log).encode(errors="ignore").decode() != str(log):  # the log records its own name
        raise ForeflexError(f"{str(log)!a} is not UTF-8; give the log another name")
    return Path(log)


def run(
    task: str | Path,
    rule: str | Path | None = None,
    *,
    minutes: float = 5,
    seed: int = 1,
    settings: Mapping[str, object] | None = None,
    config: str | Path | None = None,
    weights: StartingWeights = None,
    freeze: bool = False,
    save: str | Path | None = None,
    log: str | Path | bool = True,
    progress: bool = False,
    live: bool = False,
    browser: bool = True,
    attend: Callable[[Run], None] | None = None,
    **where: Unpack[Where],
) -> Result:
    """Run `task` from zero weights, or from `weights`, and score it.

    `save` is a file for the learned weights, or "robot"; a run that fails or learns nothing
    replaces none that are there. `log` is a new file, True for a fresh name under `runs/`, or
    False. `attend` may read and steer the run before it is waited for.
    `live` shows it on a page, in real time, and with `browser` opens that page.
    A simulated robot waits until the page is open.
    """
    save = as_place(save) if isinstance(save, str) else save
    if save and save != "robot":
        check_save(save)
        if not isinstance(log, bool) and Path(log).resolve() == Path(save).resolve():
            raise ForeflexError(f"{save}: named for both the log and the weights; give two names")
    with open_robot(seed, task, rule, **where) as robot, ExitStack() as stack:
        check_kept(robot, save, weights)
        setup = robot.prepare(
            task, rule, seed=seed, settings=settings, config=config, weights=weights, freeze=freeze
        )
        if progress and settings and not (is_user_file(rule) or is_user_file(task)):
            for name in sorted(unread(setup.task, setup.rule, settings)):
                print(f"Note: {setup.task} by {setup.rule} does not use {name}.", file=sys.stderr)
        total_s = ticks_in(minutes, setup.rate_hz) / setup.rate_hz
        path = log_path(log, setup)
        page = stack.enter_context(_page(robot, setup, rule, task, browser)) if live else None
        if not robot.simulator:
            count_down()
        elif page:
            tell("The run starts when that page is open.")
            page.wait_for_page()
        if page:
            page.obey()
            if robot.status()["state"] != "idle":
                raise ForeflexError("the run was stopped before it began")
        try:
            with progress_bar(f"{setup.task} by {setup.rule}", total_s, "s", progress) as show:
                running = robot.start(setup, minutes, log=path)
                if attend:
                    attend(running)
                if page:
                    page.attend(running, show)
                running.wait(show)
        except BaseException as error:
            if robot.run:
                _conclude(robot.run, save, error)
            raise
        return _conclude(running, save, None)


def _conclude(running: Run, save: str | Path | None, raised: BaseException | None) -> Result:
    """Save what was learned, however the run ended. What was `raised` gets the result."""
    with deferred_interrupt():
        try:
            running.close()
        finally:  # a log that cannot be finished costs no weights
            if save and running.result:
                saved = keep_learning(running.robot, running.setup, running.result, save, raised)
                running.result = replace(running.result, saved=saved)
    result = running.close()
    if isinstance(raised, KeyboardInterrupt):
        raise Interrupted(result) from None
    if isinstance(raised, RunFailed):
        raised.result = result
    return result


def _page(
    robot: Robot, setup: Setup, rule: str | Path | None, task: str | Path, browser: bool
) -> "LivePage":
    from foreflex.live.page import LivePage

    page = LivePage(robot, setup, rule, task)
    print(page.url, file=sys.stderr, flush=True)
    if browser:
        page.server.open_browser()
    return page
