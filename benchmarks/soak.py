"""Long unbroken runs, linked as for a chip: no growth, no overflow, no loss of skill.

An integer that outgrows a small one allocates, which ends the run as a fault. One that wraps in a
kernel differs from CPython's, whose integers never wrap, so the log is replayed there.
"""

import argparse
import math
import statistics
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from unittest import mock

from benchmarks.faulty.files import EXAMPLES
from benchmarks.table import FRESH_SEED, Row, print_table
from foreflex.control.replay import replay
from foreflex.control.run import RunFailed
from foreflex.control.simulation import simulate
from foreflex.records.result import Result
from foreflex_build.linker import linked
from foreflex_build.mpy import build
from foreflex_sim.runtimes import compiled
from foreflex_sim.runtimes.launchers import BOOT, HEAP_BYTES, MicroPython

# The task, the rule and the robot of each run. The first is the long one.
RUNS: dict[str, tuple[str | Path, str | Path | None, str | None]] = {
    "forage": ("forage", None, "pico"),
    "dqn": ("dock", "dqn", "pico"),
    "xrp-kit": ("forage", None, "xrp-kit"),
    "xrp-beta": ("line", None, "xrp-beta"),
    "car": ("avoid", None, "car"),
    "line": ("line", None, "3pi"),
    "race": ("race", None, "3pi"),
    "own-rule": ("avoid", EXAMPLES / "leaky_ico.py", "pico"),
    "own-task": (EXAMPLES / "own_task.py", None, None),
}
PARTS = 24
MOST_GROWTH_BYTES = 512  # the collector is conservative, so a few dead objects come and go
# One more call for the firmware, as its own figure of the free heap counts garbage as used.
_HEAP_CALL = """
from foreflex_fw.boards.lockstep import Commands, pack
def call_heap(self):
    gc.threshold(-1)
    gc.collect()
    return pack({"free_bytes": gc.mem_free()})
Commands.call_heap = call_heap
"""
_BOOT = BOOT.replace("main()", _HEAP_CALL + "main()")


@dataclass(frozen=True)
class Skill:
    bumps_an_hour: float
    searches: int
    docked_share: float
    median_search_s: float

    @classmethod
    def between(cls, result: Result, start_s: float, end_s: float) -> "Skill":
        bumps = sum(start_s <= at_s < end_s for at_s in result.bumps_at_s)
        # The run's end may cut the last search short.
        tries = [each for each in result.attempts[:-1] if start_s <= each.start_s < end_s]
        return cls(
            3600 * bumps / (end_s - start_s),
            len(tries),
            statistics.mean([each.docked for each in tries] or [math.nan]),
            statistics.median([each.duration_s for each in tries] or [math.nan]),
        )


def soak(
    name: str, hours: float, seed: int, executable: Path | None, heap_bytes: int
) -> Iterator[Row]:
    task, rule, profile = RUNS[name]
    own_task, own_rule = (each if isinstance(each, Path) else None for each in (task, rule))
    total_s, free_bytes = 3600 * hours, []
    with tempfile.TemporaryDirectory() as folder:
        build(linked("boards.lockstep"), "x86" if executable else "x64", Path(folder))
        boot = f"import sys; sys.path[:] = [{folder!r}]; {_BOOT}"
        launch = partial(MicroPython, executable=executable, heap_bytes=heap_bytes, boot=boot)
        log = Path(folder, "soak.mcap")
        with simulate(None, profile, seed, runtime=launch, rule=rule, task=task) as robot:
            run = robot.start(robot.prepare(task, rule, seed=seed), 60 * hours, log=log)
            for part in range(1, PARTS + 1):
                while not run.over and run.robot_s < total_s * part / PARTS:
                    run.advance(min(60, total_s / PARTS))
                free_bytes.append(robot.call("heap")["free_bytes"])
            with suppress(RunFailed):
                run.wait()
            result = run.close()
        lasted = f"{result.robot_s / 3600:g} h, {result.distance_m / 1000:.1f} km, {result.ended}"
        yield Row(f"run: {name}", lasted, "finished", result.ended == "finished")
        yield Row(
            f"free heap of {heap_bytes:,} bytes: first, least and last of {PARTS} looks",
            f"{free_bytes[0]:,}, {min(free_bytes):,}, {free_bytes[-1]:,}",
            f"within {MOST_GROWTH_BYTES}",
            free_bytes[0] - min(free_bytes) <= MOST_GROWTH_BYTES,
        )
        with mock.patch.object(compiled, "WORTH_IT_TICKS", math.inf):  # numba's integers wrap too
            again = replay(log, rule=own_rule, task=own_task)
    measured = f"{again.ticks:,} ticks, {'identical' if again.identical else again.difference}"
    yield Row("replay with unbounded integers", measured, "identical", again.identical)
    if name == "forage":
        yield from _skill(result, total_s)


def _skill(result: Result, total_s: float) -> Iterator[Row]:
    """The first quarter, less the part in which it learns, against the last."""
    early = Skill.between(result, total_s / PARTS, total_s / 4)
    late = Skill.between(result, 3 * total_s / 4, total_s)
    yield Row("searches, early and late", f"{early.searches}, {late.searches}")
    yield Row(
        "bumps an hour, early and late",
        f"{early.bumps_an_hour:.1f}, {late.bumps_an_hour:.1f}",
        "at most 25% and 1 more",
        late.bumps_an_hour <= 1.25 * early.bumps_an_hour + 1,
    )
    yield Row(
        "searches that docked, early and late",
        f"{early.docked_share:.1%}, {late.docked_share:.1%}",
        "at most 2 points fewer",
        late.docked_share >= early.docked_share - 0.02,
    )
    yield Row(
        "median search, early and late",
        f"{early.median_search_s:.1f} s, {late.median_search_s:.1f} s",
        "at most 25% longer",
        late.median_search_s <= 1.25 * early.median_search_s,
    )
    yield Row("flat batteries in all", str(result.flat_batteries))


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument(
        "runs", nargs="*", help=f"any of {', '.join(RUNS)}, or others; default forage"
    )
    options.add_argument("--hours", type=float, default=24, help="for each")
    options.add_argument("--seed", type=int, default=FRESH_SEED)
    options.add_argument("--micropython", type=Path, help="a 32-bit build for x86")
    options.add_argument("--heap", type=int, default=HEAP_BYTES, help="188000 for a 32-bit one")
    given = options.parse_args()
    executable = given.micropython and given.micropython.resolve()
    names = list(RUNS)[1:] if given.runs == ["others"] else given.runs or ["forage"]
    if stray := set(names) - set(RUNS):
        options.error(f"no run {min(stray)}")
    rows = (soak(name, given.hours, given.seed, executable, given.heap) for name in names)
    print_table(chain.from_iterable(rows))


if __name__ == "__main__":
    main()
