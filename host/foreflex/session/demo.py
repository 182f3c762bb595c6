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
from foreflex.report.html import Panel, Table, as_html, write_page
from foreflex.report.page import run_panels
from foreflex.report.style import styled
from foreflex.session.evaluate import evaluate
from foreflex.session.run import run
from foreflex_base.outputs import check_target
from foreflex_base.words import counted
from foreflex_sim.arenas.arena import Arena, Change
from foreflex_sim.arenas.layouts import load_arena

AVOID_MINUTES = 3
DOCK_MINUTES = 3
FORAGE_MINUTES = 8
CROSSED_MINUTES = 1
RELEARNING_MINUTES = 5
HAND_WIRED = {"learn.wiring": "mirrored"}
TRIALS = 20
WITHIN_S = 15
RULES = {
    "reflex only": "Turns away once it has bumped, and never learns.",
    "hand-wired": "The same reflex, and steering from the range sensors with weights set by hand.",
    "ICO": "The same reflex. It learns to steer by whichever range sensors were active before it.",
    "actor-critic": "Learns from reward which way to turn for what it hears of the dock's beacon.",
    "braitenberg": "Wired by hand to turn towards the receiver that hears the beacon louder.",
    "random": "Picks its turns by chance, and never learns.",
}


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

    def logged(rule: str, where: Arena = world, minutes: float = AVOID_MINUTES) -> Log:
        given: dict[str, Any] = shared | {
            "arena": where,
            "settings": HAND_WIRED if rule == "fixed" else {},
        }
        with tempfile.TemporaryDirectory() as folder:
            run("avoid", rule, minutes=minutes, log=Path(folder, "run.mcap"), **given)
            return load_log(Path(folder, "run.mcap"))

    def changed(change: Change) -> Arena:
        return replace(world, change=(change, *world.change))

    def docking(where: Arena, minutes: float, *rules: str) -> dict[str, Result]:
        results = {}
        for rule in rules:
            given: dict[str, Any] = shared | {"arena": where}
            learned = run("dock", rule, minutes=minutes, log=False, **given)
            given["arena"] = where.as_left_at(learned.robot_s)
            results[rule] = evaluate("dock", rule, trials=TRIALS, weights=learned.weights, **given)
        shares = (
            f"{rule} {result.docked_within(WITHIN_S):.0%}" for rule, result in results.items()
        )
        say(f"    docked within {WITHIN_S} s: {', '.join(shares)}")
        return results

    say(f"1/4 Foraging for {FORAGE_MINUTES} minutes, learning to avoid and to dock at once")
    foraging = run("forage", minutes=FORAGE_MINUTES, **shared)
    say(f"    {_foraged(foraging)}")
    assert foraging.log
    forage = load_log(foraging.log)

    say(f"2/4 Avoiding obstacles for {AVOID_MINUTES} minutes")
    avoid = {"reflex only": logged("reflex"), "hand-wired": logged("fixed"), "ICO": logged("ico")}
    say("    bumps: " + ", ".join(f"{k} {len(log.result.bumps_at_s)}" for k, log in avoid.items()))

    say(f"3/4 Learning to dock for {DOCK_MINUTES} minutes, then {TRIALS} trials from random starts")
    trials = docking(world, DOCK_MINUTES, "actor-critic", "braitenberg", "random")

    say("4/4 Crossing the wires during a run: first the range sensors', then the receivers'")
    order = tuple(reversed(range(len(forage.setup.readings("ranges")))))
    rewired = changed(Change(60 * CROSSED_MINUTES, range_order=order))
    crossed = {
        label: logged(rule, rewired, CROSSED_MINUTES + AVOID_MINUTES)
        for label, rule in {"hand-wired": "fixed", "ICO": "ico"}.items()
    }
    say("    " + ", ".join(f"{k}: {_roamed(log.result)}" for k, log in crossed.items()))
    rewired = changed(Change(60 * DOCK_MINUTES, swap_receivers=True))
    swapped = docking(rewired, DOCK_MINUTES + RELEARNING_MINUTES, "actor-critic", "braitenberg")

    path = Path(out) if out else new_log_path("demo", "report", suffix=".html")
    end_s = 60.0 * AVOID_MINUTES
    windows = [
        ("Reflex only", avoid["reflex only"], 0.0, 60.0),
        ("Hand-wired", avoid["hand-wired"], 0.0, 60.0),
        ("ICO, at first", avoid["ICO"], 0.0, 60.0),
        ("ICO, at last", avoid["ICO"], end_s - 60, end_s),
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
                "The same robot, arena and reflex. The hand-wired robot was given its weights and "
                "its sensors' sides; ICO has to find its own.",
                figures.bumps(avoid),
            ),
            Panel(
                "docking",
                "Finding the dock",
                f"{TRIALS} frozen trials after {DOCK_MINUTES} minutes. Braitenberg is hand-wired. "
                "The actor-critic was not told which receiver is on the left.",
                figures.docking_times(trials),
            ),
            Panel(
                "crossed",
                "With the range sensors' wires crossed",
                f"They are crossed after {CROSSED_MINUTES} minute. The hand-wired robot then turns "
                "towards what it sees, and ICO learns its sides anew.",
                figures.paths(
                    [
                        (f"{label}, {when}", log, from_s, from_s + 60)
                        for label, log in crossed.items()
                        for when, from_s in (("before", 0), ("after", log.result.robot_s - 60))
                    ]
                ),
            ),
            Panel(
                "swapped",
                "With the receivers' wires crossed",
                f"They are crossed after {DOCK_MINUTES} minutes, and the trials come "
                f"{RELEARNING_MINUTES} minutes later.",
                figures.docking_times(swapped),
            ),
            *(
                Panel(panel.name, f"{panel.title}, while foraging", panel.caption, panel.figure)
                for panel in run_panels({"forage": forage})[1:]
            ),
        ]
        lead = (
            f"A simulated robot with noise on. Each learner starts from zero weights. Seed {seed}."
        )
        summaries = {f"avoid, {label}": log.result.summary() for label, log in avoid.items()}
        rounds = {f"after {DOCK_MINUTES} minutes": trials, "after the wires were crossed": swapped}
        tables = [
            Table("The rules", {"what it does": RULES}),
            Table(
                "Avoiding and foraging", summaries | {"forage, actor-critic": foraging.summary()}
            ),
            Table(
                f"Docking, in {TRIALS} trials from random starts",
                {
                    when: {
                        rule: result.summary().get("docked", "") for rule, result in results.items()
                    }
                    for when, results in rounds.items()
                },
            ),
        ]
        title = "foreflex: learning to act before the reflex"
        said = [_findings(avoid, trials, swapped, foraging), lead]
        write_page(path, title, as_html(title, said, tables, panels))
        if animation:
            say("Drawing the animation")
            panes = {"Reflex only": avoid["reflex only"], "Learning (ICO)": avoid["ICO"]}
            write_animation(Path(animation), panes, 50)
    return path


def _findings(
    avoid: dict[str, Log], trials: dict[str, Result], swapped: dict[str, Result], foraging: Result
) -> str:
    bumps = {label: counted(len(log.result.bumps_at_s), "bump") for label, log in avoid.items()}
    before, after = (
        {rule: f"{result.docked_within(WITHIN_S):.0%}" for rule, result in results.items()}
        for results in (trials, swapped)
    )
    return (
        f"In {AVOID_MINUTES} minutes the reflex alone had {bumps['reflex only']}, the hand-wired "
        f"robot {bumps['hand-wired']}, and ICO {bumps['ICO']}, learning included. The actor-critic "
        f"learned to dock within {WITHIN_S} s in {before['actor-critic']} of trials, against "
        f"{before['braitenberg']} for hand wiring and {before['random']} by chance. With the "
        f"receivers' wires crossed it reached {after['actor-critic']}, and hand wiring "
        f"{after['braitenberg']}. Foraging for {FORAGE_MINUTES} minutes, it made "
        f"{_foraged(foraging)}."
    )


def _foraged(foraging: Result) -> str:
    flat = counted(foraging.flat_batteries, "flat battery", "flat batteries")
    return f"{counted(len(foraging.attempts), 'trip')} home, with {flat}"


def _roamed(result: Result) -> str:
    cells = counted(result.cells_last_2min or 0, "cell")
    return f"{counted(len(result.bumps_at_s), 'bump')} and {cells} of floor"
