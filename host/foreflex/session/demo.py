"""The main job, with its baselines, in one report."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from foreflex.logs.reader import Log, load_log
from foreflex.logs.writer import new_log_path
from foreflex.records.result import Result
from foreflex.report import figures
from foreflex.report.animation import write_animation
from foreflex.report.html import Panel, write_page
from foreflex.report.page import run_panels
from foreflex.report.style import styled
from foreflex.session.evaluate import evaluate
from foreflex.session.run import run
from foreflex_base.outputs import check_target
from foreflex_sim.arenas.arena import Arena, Change
from foreflex_sim.arenas.layouts import load_arena

AVOID_MINUTES = 3
DOCK_MINUTES = 3
FORAGE_MINUTES = 8
TRIALS = 20
WITHIN_S = 15


def demo(
    seed: int = 1,
    arena: str | Path = "random",
    robot: str | Path = "pico",
    out: str | Path | None = None,
    animation: str | Path | None = None,
    say: Callable[[str], None] = print,
) -> Path:
    """Learn each task from zero, beside its baselines. Returns the report's path."""
    for target, suffix in (out, ".html"), (animation, ".gif"):
        if target:
            check_target(Path(target), suffix)
    world = load_arena(arena, seed)
    shared: dict[str, Any] = {"seed": seed, "arena": arena, "robot": robot, "progress": True}

    def logged(task: str, rule: str, minutes: float) -> Log:
        with tempfile.TemporaryDirectory() as folder:
            run(task, rule, minutes=minutes, log=Path(folder, "run.mcap"), **shared)
            return load_log(Path(folder, "run.mcap"))

    def docking(where: Arena, *rules: str) -> dict[str, Result]:
        given: dict[str, Any] = shared | {"arena": where}
        results = {}
        for rule in rules:
            learned = run("dock", rule, minutes=DOCK_MINUTES, log=False, **given).weights
            results[rule] = evaluate("dock", rule, weights=learned, trials=TRIALS, **given)
        shares = (
            f"{rule} {result.docked_within(WITHIN_S):.0%}" for rule, result in results.items()
        )
        say(f"    docked within {WITHIN_S} s: {', '.join(shares)}")
        return results

    say(f"1/4 Foraging for {FORAGE_MINUTES} minutes, learning to avoid and to dock at once")
    life = run("forage", minutes=FORAGE_MINUTES, **shared)
    say(f"    {len(life.attempts)} trips home, {life.flat_batteries} flat batteries")
    assert life.log
    forage = load_log(life.log)

    say(f"2/4 Avoiding obstacles for {AVOID_MINUTES} minutes")
    avoid = {
        "reflex only": logged("avoid", "reflex", AVOID_MINUTES),
        "fixed weights": logged("avoid", "fixed", AVOID_MINUTES),
        "ICO": logged("avoid", "ico", AVOID_MINUTES),
    }
    say("    bumps: " + ", ".join(f"{k} {len(log.result.bumps_at_s)}" for k, log in avoid.items()))

    say(f"3/4 Learning to dock for {DOCK_MINUTES} minutes, then {TRIALS} trials from random starts")
    trials = docking(world, "actor-critic", "constant", "random")

    say("4/4 The same, with the two beacon receivers swapped")
    rewired = replace(world, change=(Change(0, swap_receivers=True), *world.change))
    swapped = docking(rewired, "actor-critic", "constant")

    path = Path(out) if out else new_log_path("demo", "report", suffix=".html")
    end_s = 60.0 * AVOID_MINUTES
    windows = [
        ("Reflex only, 60 s", avoid["reflex only"], 0.0, 60.0),
        ("Fixed weights, 60 s", avoid["fixed weights"], 0.0, 60.0),
        ("ICO, first 60 s", avoid["ICO"], 0.0, 60.0),
        ("ICO, last 60 s", avoid["ICO"], end_s - 60, end_s),
    ]
    with styled():
        panels = [
            Panel(
                "paths",
                "Before and after learning",
                "A cross marks a bump.",
                figures.paths(windows),
            ),
            Panel(
                "bumps",
                "Bumps",
                "The same robot, arena and reflex. The fixed robot's weights were set by hand; "
                "ICO has to bump to find its own.",
                figures.bumps(avoid),
            ),
            Panel(
                "docking",
                "Finding the dock",
                f"{TRIALS} frozen trials after {DOCK_MINUTES} minutes. Constant always turns to "
                "the louder receiver: the inborn wiring is enough, once that action is known.",
                figures.docking_times(trials),
            ),
            Panel(
                "swapped",
                "With the receivers swapped",
                "The same again, but the constant action is now the wrong one. "
                "The learner has to find the right one, as before.",
                figures.docking_times(swapped),
            ),
            *(
                Panel(panel.name, f"{panel.title}, while foraging", panel.caption, panel.figure)
                for panel in run_panels({"forage": forage})[1:]
            ),
        ]
        table = {f"avoid, {label}": log.result.summary() for label, log in avoid.items()}
        table["forage, actor-critic"] = life.summary()
        lead = (
            f"A simulated robot with noise on. Each learner starts from zero weights. Seed {seed}."
        )
        write_page(path, "foreflex: learning to act before the reflex", lead, table, panels)
        if animation:
            say("Drawing the animation")
            panes = {"Reflex only": avoid["reflex only"], "Learning (ICO)": avoid["ICO"]}
            write_animation(Path(animation), panes, 50)
    return path
