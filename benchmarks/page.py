"""The page after an hour: its frames a second, and its memory and the host's."""

import os
import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from playwright.sync_api import CDPSession, Page

from benchmarks.browser import chromium
from benchmarks.link_trials import first_line, started
from benchmarks.table import Plan, Row, main

EARLY_MIN, LATE_MIN = 10, 60
WATCHED_S = 10
# The page asks for a frame only when it has something new to draw.
COUNTER = """
    const request = requestAnimationFrame;
    window.drawn = 0;
    window.requestAnimationFrame = (draw) => request(() => (window.drawn++, draw()));
"""


@dataclass(frozen=True)
class Sample:
    frames_per_s: float
    frame_ms: float  # processor time on the page's own thread
    heap_mb: float
    nodes: int
    host_mb: float


def sample(page: Page, devtools: CDPSession, host_pid: int) -> Sample:
    def metrics() -> dict[str, float]:
        listed = devtools.send("Performance.getMetrics")["metrics"]
        return {each["name"]: each["value"] for each in listed} | {"drawn": page.evaluate("drawn")}

    page.select_option("#speed", "1")
    page.wait_for_timeout(1000)
    before = metrics()
    page.wait_for_timeout(1000 * WATCHED_S)
    after = metrics()
    frames, wall_s, busy_s = (after[n] - before[n] for n in ("drawn", "Timestamp", "TaskDuration"))
    devtools.send("HeapProfiler.collectGarbage")
    heap = devtools.send("Runtime.getHeapUsage")
    host_kb = re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{host_pid}/status").read_text())[0]
    return Sample(
        frames / wall_s,
        1000 * busy_s / frames,
        (heap["usedSize"] + heap["backingStorageSize"]) / 1e6,
        int(metrics()["Nodes"]),
        int(host_kb) / 1000,
    )


def hour(plan: Plan, speed: str) -> Iterator[Row]:
    """Two robots, with the longest plots. The hour passes at `speed`, and the samples at 1."""
    words = "play", "dock", "--beside", "ico", "--seed", plan.seeds[0], "--no-browser"
    with (
        tempfile.TemporaryDirectory() as folder,
        started(*words, cwd=folder) as host,
        chromium() as browser,
    ):
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.add_init_script(COUNTER)
        page.goto(first_line(host))
        devtools = page.context.new_cdp_session(page)
        devtools.send("Performance.enable", {"timeDomain": "threadTicks"})
        page.select_option("#span", "120")
        page.click("#start")
        page.locator("#span").scroll_into_view_if_needed()
        samples = []
        for minutes in EARLY_MIN, LATE_MIN:
            page.select_option("#speed", speed)
            while int(page.inner_text("#time").split(":")[0]) < minutes:
                assert page.inner_text("#state") == "running"
                page.wait_for_timeout(1000)
            samples.append(sample(page, devtools, host.pid))
    early, late = samples
    when = f"after {EARLY_MIN} and after {LATE_MIN} robot-minutes at {speed} times real time"
    yield Row(
        f"frames a second, {when}",
        f"{early.frames_per_s:.0f} and {late.frames_per_s:.0f}, "
        f"at {early.frame_ms:.1f} and {late.frame_ms:.1f} ms of processor time each; "
        f"the machine's load was {os.getloadavg()[0]:.1f}",
        "30",
        late.frames_per_s >= 30,
    )
    yield Row(
        "the page's memory, then",
        f"{early.heap_mb:.1f} and {late.heap_mb:.1f} MB; {early.nodes} and {late.nodes} nodes",
        "flat: within 5%",
        late.heap_mb < 1.05 * early.heap_mb and late.nodes < 1.05 * early.nodes,
    )
    yield Row(
        "the host's memory, then",
        f"{early.host_mb:.0f} and {late.host_mb:.0f} MB",
        "flat: within 5%",
        late.host_mb < 1.05 * early.host_mb,
    )


if __name__ == "__main__":
    main(__doc__, {"quick": partial(hour, speed="16"), "real": partial(hour, speed="1")}, seeds=1)
