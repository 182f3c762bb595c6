"""What the benchmarks share: seeds spread over cores, and a table of figures."""

import argparse
import os
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from joblib import Parallel, delayed

from foreflex_fw.core.wiring import WIRING

# The defaults were tuned on seeds under 1000.
FRESH_SEED = 5000
WIRING_VARIABLE = "BENCHMARK_WIRING"
T = TypeVar("T")


@dataclass(frozen=True)
class Row:
    what: str
    measured: str
    target: str = ""
    met: bool | None = None  # None for a figure that is only reported


def reported(row: Row) -> Row:
    """The same figure for a control, which has no target."""
    return Row(row.what, row.measured)


@dataclass(frozen=True)
class Plan:
    seeds: Sequence[int]
    jobs: int = 1

    def each(self, trial: Callable[[int], T]) -> list[T]:
        """`trial` of every seed, in order."""
        return list(Parallel(self.jobs)(delayed(trial)(seed) for seed in self.seeds))


Section = Callable[[Plan], Iterable[Row]]


def main(about: str | None, sections: Mapping[str, Section], seeds: int = 20) -> None:
    """Print the chosen sections as a Markdown table. The exit status says if all was met."""
    parser = argparse.ArgumentParser(description=about)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(sections)}; default all")
    parser.add_argument("--seeds", type=int, default=seeds)
    parser.add_argument("--first-seed", type=int, default=FRESH_SEED)
    parser.add_argument("--jobs", type=int, default=-1, help="processes; default one a core")
    parser.add_argument("--wiring", choices=WIRING.span, help="of each run that names none")
    given = parser.parse_args()
    if given.wiring:
        os.environ[WIRING_VARIABLE] = given.wiring  # which the workers inherit
    if stray := set(given.sections) - set(sections):
        parser.error(f"no section {min(stray)}")
    plan = Plan(range(given.first_seed, given.first_seed + given.seeds), given.jobs)
    print_table(row for name in given.sections or sections for row in sections[name](plan))


def print_table(rows: Iterable[Row]) -> None:
    """Print the figures as the manual shows them, and exit. Missed targets go to standard error."""
    print("| What | Measured |\n|---|---|")
    missed = []
    for row in rows:
        print(f"| {row.what} | {row.measured} |", flush=True)
        if row.met is not None and not row.met:
            missed.append(f"missed: {row.what}: {row.measured}; the target is {row.target}")
    sys.exit("\n".join(missed) or 0)
