"""Host and firmware under random commands and faults, and whether planted bugs are noticed."""

import os
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks.faulty.plants import PLANTS
from benchmarks.faulty.referee import HANG, LATE, LOST, UNASKED, WRONG, Broken
from benchmarks.faulty.scenario import play
from benchmarks.faulty.world import FAULTS
from benchmarks.table import Plan, Row, main
from foreflex_build.source import FIRMWARE
from foreflex_sim.runtimes import micropython


def _outcome(seed: int) -> Counter[str] | tuple[str, str]:
    try:
        return play(seed)
    except Broken as broken:
        return broken.promise, broken.how


def scenarios(plan: Plan) -> Iterator[Row]:
    outcomes = plan.each(_outcome)
    failures = [outcome for outcome in outcomes if isinstance(outcome, tuple)]
    for promise in UNASKED, LATE, WRONG, HANG, LOST:
        broken = [how for which, how in failures if which == promise]
        measured = "; ".join([f"{len(broken)} of {len(outcomes):,}", *broken[:3]])
        yield Row(f"scenarios that break: {promise}", measured, "0", not broken)
    seen = sum((outcome for outcome in outcomes if isinstance(outcome, Counter)), Counter[str]())
    for what in "commands carried out", "failed commands", "runs", "robot seconds":
        yield Row(what, f"{seen[what]:,}")
    for fault in (*FAULTS, "clock wrap"):
        yield Row(f"fault: {fault}", f"{seen[fault]:,}", "over 0", seen[fault] > 0)
    for kind in "robot", "link", "task", "rule":
        names = sorted(name for name in seen if name.startswith(f"{kind}: "))
        counts = (f"{name.partition(' ')[2]} {seen[name]:,}" for name in names)
        yield Row(f"by {kind}", ", ".join(counts))


def planted(plan: Plan) -> Iterator[Row]:
    for name, plant in PLANTS.items():
        count = plant.caught_after(plan.seeds)
        yield Row(f"planted: {name}", f"caught in scenario {count}", "caught", bool(count))


def drive_scenarios(count: int) -> str:
    """Under MicroPython, with its own FAT and littlefs. Returns "sound", or a traceback."""
    script = Path(__file__).parent.with_name("tests") / "support/fat_drive.py"
    done = subprocess.run(
        [micropython.executable(), "-X", "heapsize=32M", script, str(count)],
        env=os.environ | {"MICROPYPATH": str(FIRMWARE.parent)},
        capture_output=True,
        text=True,
    )
    # Before that, files that a power cut left open complain as they are collected.
    return done.stderr[-600:] if done.returncode else done.stdout.splitlines()[-1]


def drive(plan: Plan) -> Iterator[Row]:
    said = drive_scenarios(count := len(plan.seeds))
    yield Row(f"{count:,} scenarios on a FAT drive", said, "sound", said == "sound")


if __name__ == "__main__":
    main(__doc__, {"scenarios": scenarios, "planted": planted, "drive": drive}, seeds=1000)
