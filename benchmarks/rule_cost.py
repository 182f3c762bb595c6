"""A rule's step against plain floats, and the kernels' cycles on ARMv6-M."""

import re
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from benchmarks import callgrind, float_rules
from benchmarks.table import Plan, Row
from foreflex_sim.runtimes import micropython
from foreflex_sim.runtimes.compiled import swap_kernels
from tests.support import armv6m

SCRIPT = Path(float_rules.__file__)


@cache
def instructions(rule: str, style: str, native: bool = False) -> float:
    """The mean for one step, garbage collection included, less the marks' own cost."""
    source = SCRIPT.read_text("utf-8")
    if native:
        source = re.sub(r"(?m)^    def step\(", "    @micropython.native\n    def step(", source)
    with tempfile.TemporaryDirectory() as folder:
        script, counts = Path(folder, "steps.py"), Path(folder, "counts")
        script.write_text(source, "utf-8")
        command = callgrind.command(counts, "-X", "heapsize=448K", script, rule, style)
        subprocess.run(command, env=micropython.environment(), check=True)
        mean = statistics.fmean(callgrind.stretches(counts))
    return mean if style == "nothing" else mean - instructions("ico", "nothing")


def cycles(rule: str) -> float:
    """Inside the kernels, for one step."""
    counters: list[armv6m.ArmKernel] = []

    def on_arm(kernel: armv6m.Kernel) -> Any:
        counters.append(counter := armv6m.ArmKernel(kernel))
        counter.count_cycles()
        return counter

    before, steps = swap_kernels(on_arm), 40
    try:
        fixed = float_rules.Fixed(rule)
        for step in range(steps):
            fixed.advance(*float_rules.inputs(step), str, str)
    finally:
        swap_kernels(before.__getitem__)
    return sum(counter.cycles for counter in counters) / steps


def rules(plan: Plan) -> Iterator[Row]:
    for rule in "ico", "actor-critic", "iso", "iso3", "sarsa", "q", "ico-ac":
        mine = instructions(rule, "fixed")
        measured = f"{mine:,.0f} instructions; {cycles(rule):,.0f} ARMv6-M cycles in kernels"
        if rule in ("ico", "actor-critic"):
            plain, native = (instructions(rule, "float", n) / mine for n in (False, True))
            measured += f"; {plain:.1f}x fewer than floats, {native:.1f}x than `@native` floats"
            yield Row(f"a step of `{rule}`", measured, "12x", plain >= 12)
        else:
            yield Row(f"a step of `{rule}`", measured)
