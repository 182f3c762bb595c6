"""Each feature's speed, beside its baseline in the same run. Use an idle machine."""

import compileall
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from mcap.reader import make_reader
from mcap_protobuf.decoder import DecoderFactory

import foreflex
from benchmarks import bare, experiments, link, link_trials
from benchmarks.table import Plan, Row, Section, main
from benchmarks.trials import driving_errors, late_bumps
from foreflex.study import stats
from foreflex_sim.arenas.arena import Arena, Cylinder, Dock
from foreflex_sim.body import Physics
from foreflex_sim.runtimes.compiled import compile_kernels

ROOT = Path(__file__).parents[1]
RUNS = {
    ("pico", "random"): ("avoid", "dock", "forage"),
    ("xrp", "random"): ("forage",),
    ("xrp-kit", "random"): ("avoid", "forage"),
    ("car", "random"): ("avoid",),
    ("xrp-kit", "track"): ("line",),
    ("3pi", "track"): ("line", "race"),
}
FOREFLEX = sys.executable, "-m", "foreflex"
# The same, leaving its peak memory in a file. A child's rusage would count this process's too.
WITH_PEAK = """
import atexit, pathlib, foreflex.cli
status = pathlib.Path("/proc/self/status")
atexit.register(lambda: pathlib.Path({!r}).write_text(status.read_text()))
foreflex.cli.main()
"""


def best_s(
    work: Callable[[], object], repeats: int = 3, clock: Callable[[], float] = time.perf_counter
) -> float:
    """The shortest time of a few."""
    times_s = []
    for _ in range(repeats):
        began_s = clock()
        work()
        times_s.append(clock() - began_s)
    return min(times_s)


def command_s(*words: object, repeats: int = 3, makes: Path | None = None) -> float:
    """Of a whole program, from its start. `makes` is a file that it will not overwrite."""

    def quietly() -> None:
        if makes:
            makes.unlink(missing_ok=True)
        subprocess.run(list(map(str, words)), stdout=subprocess.DEVNULL, cwd=ROOT, check=True)

    return best_s(quietly, repeats)


def logged_run(
    task: str, minutes: float, seed: int, arena: str | Arena, robot: str = "pico"
) -> None:
    compile_kernels()
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "run.mcap")
        foreflex.run(task, minutes=minutes, seed=seed, arena=arena, robot=robot, log=log)


def against_bare_pybullet(plan: Plan) -> Iterator[Row]:
    seed = plan.seeds[0]
    cpu_s = partial(best_s, repeats=2, clock=time.process_time)
    for (robot, arena), tasks in RUNS.items():
        bare_s = cpu_s(partial(bare.run, 10, seed, robot=robot, layout=arena))
        for task in tasks:
            run_s = cpu_s(partial(logged_run, task, 10, seed, arena, robot))
            ratio, target = bare_s / run_s, 2.5 if task == "forage" else 2
            measured = f"{600 / run_s:.0f}x real time: {ratio:.2f}x bare PyBullet"
            yield Row(f"`{task}` on `{robot}`", measured, f"{target:g}x", ratio >= target)


def commands(plan: Plan) -> Iterator[Row]:
    """Whole processes, start-up included on both sides."""
    seed = plan.seeds[0]
    on_one_core = "taskset", "--cpu-list", min(os.sched_getaffinity(0)), sys.executable
    with tempfile.TemporaryDirectory() as folder:
        costs = {}
        for minutes in 1, 6, 60:
            log = Path(folder, f"{minutes}.mcap")
            options = "--minutes", minutes, "--seed", seed, "--log", log
            peak = Path(folder, "peak")
            program = *on_one_core, "-c", WITH_PEAK.format(str(peak))
            run_s = command_s(*program, "run", "forage", *options, makes=log)
            costs[minutes] = run_s, int(re.findall(r"VmHWM:\s*(\d+)", peak.read_text())[0]) / 1000
            bare_s = command_s(*on_one_core, "-m", "benchmarks.bare", minutes, seed)
            ratio = bare_s / run_s
            what = f"`foreflex run forage`, {minutes} min"
            yield Row(what, f"{run_s:.2f} s: {ratio:.2f}x bare PyBullet", "2x", ratio >= 2)
        (short_s, short_mb), (run_s, long_mb) = costs[6], costs[60]
        measured = (
            f"{run_s / short_s / 10:.2f}x the time a tick; {short_mb:.0f} MB, then {long_mb:.0f}"
        )
        flat = run_s <= 10 * short_s and long_mb < 1.1 * short_mb
        yield Row("a run 10x as long", measured, "the same", flat)

        for name, target, more in (
            ("replay", 2, ()),
            ("export", 5, ("--csv", Path(folder, "run.csv"))),
            ("report", 5, ()),
        ):
            took_s = command_s(*FOREFLEX, name, log, *more, repeats=1)
            measured = f"{took_s:.2f} s: {run_s / took_s:.1f}x faster than the run"
            yield Row(
                f"`{name}` of the one-hour log", measured, f"{target}x", run_s / took_s >= target
            )
        load_s = best_s(partial(foreflex.load_log, log))
        ratio = best_s(partial(_reference_load, log), 1) / load_s
        measured = f"{load_s:.2f} s: {ratio:.1f}x faster than the reference reader"
        yield Row("the one-hour log into numpy", measured, "5x", ratio >= 5)
        demo_s = command_s(*FOREFLEX, "demo", "--out", Path(folder, "demo.html"), repeats=1)
        yield Row("`foreflex demo`", f"{demo_s:.1f} s", "30 s", demo_s < 30)


def _reference_load(log: Path) -> None:
    """Only the decoding: gathering the fields into arrays would cost it more."""
    with log.open("rb") as file:
        for _ in make_reader(file, decoder_factories=[DecoderFactory()]).iter_decoded_messages():
            pass


def start_up(plan: Plan) -> Iterator[Row]:
    numpy_s = command_s(sys.executable, "-c", "import numpy", repeats=7)
    with link_trials.virtual() as port:
        for words, target in (("--help",), 2), (("params", "--port", port), 4):
            took_s = command_s(*FOREFLEX, *words, repeats=7)
            measured = f"{took_s:.2f} s: {took_s / numpy_s:.2f}x Python with numpy"
            yield Row(
                f"`foreflex {words[0]}`", measured, f"under {target}x", took_s < target * numpy_s
            )


def crowded(plan: Plan) -> Iterator[Row]:
    rng = np.random.default_rng(plan.seeds[0])
    grid_m = [(x, y) for x in np.linspace(-2.6, 2.6, 20) for y in np.linspace(-2.6, 2.2, 10)]
    posts = [
        Cylinder(tuple((at_m + rng.uniform(-0.05, 0.05, 2)).tolist()), 0.04) for at_m in grid_m
    ]
    usual_s, crowded_s = (
        best_s(partial(logged_run, "forage", 5, plan.seeds[0], arena))
        for arena in ("random", Arena((6, 6), Dock((0, 2.85)), cylinder=tuple(posts)))
    )
    ratio = crowded_s / usual_s
    yield Row("200 obstacles", f"{ratio:.2f}x the time a tick", "under 2x", ratio < 2)


def learning_figures(physics: Physics, seed: int) -> tuple[float, ...]:
    compile_kernels()
    with foreflex.simulate(seed=seed, physics=physics) as robot:
        reflex, ico, dock = (
            robot.start(robot.prepare(task, rule, seed=seed), minutes).wait()
            for task, rule, minutes in (
                ("avoid", "reflex", 3),
                ("avoid", "ico", 3),
                ("dock", None, 6),
            )
        )
    mean_s = float(np.mean([attempt.duration_s for attempt in dock.attempts]))
    return len(reflex.bumps_at_s) / 3, late_bumps(ico), ico.cells_last_2min or 0, mean_s


def fidelity(plan: Plan) -> Iterator[Row]:
    """Our step and solver against PyBullet's defaults (250 Hz, the nearest that divides a tick)."""
    both = Physics(), bare.DEFAULTS
    errors = [max(driving_errors("pico", 8, physics)) for physics in both]
    what = "worst driving error: our physics, and PyBullet's default"
    yield Row(what, f"{errors[0]:.1%} and {errors[1]:.1%}", "3%", max(errors) < 0.03)
    ours, fine = (np.transpose(plan.each(partial(learning_figures, physics))) for physics in both)
    names = "`reflex` bumps a minute", "`ico` bumps, last 2 min", "`ico` cells", "seconds to dock"
    for name, mine, theirs in zip(names, ours, fine, strict=True):
        gap = stats.mean(mine - theirs)
        measured = f"{mine.mean():.1f} and {theirs.mean():.1f}; difference {gap:+.1f}"
        yield Row(f"{name}, likewise", measured, "no difference", gap.low <= 0 <= gap.high)


if __name__ == "__main__":
    for package in "host", "sim", "firmware":
        compileall.compile_dir(ROOT / package, quiet=1)  # as an installation does
    sections: dict[str, Section] = {
        "run": against_bare_pybullet,
        "commands": commands,
        "start-up": start_up,
        "crowded": crowded,
        "fidelity": fidelity,
        "slider": link.slider,
        "stepping": experiments.stepping,
        "cores": experiments.cores,
    }
    main(__doc__, sections, seeds=10)
