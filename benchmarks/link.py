"""The host tool on a serial link: exact replay, drops, endings, and the live page's delay."""

import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import foreflex
from benchmarks import link_trials as trials
from benchmarks.browser import chromium
from benchmarks.table import Plan, Row, main

REPLAYED_S = 120
SLIDES = 50
# Moves the slider, and waits for the frame after the one whose plot shows the robot's answer.
SLIDE = """async (position) => {
    const slider = document.querySelector('[type=range][aria-label="manual.turn_rad_s"]');
    const plotted = document.querySelector('[data-signal="turn_rad_s"]');
    const before = plotted.textContent, began = performance.now();
    slider.value = position;
    slider.dispatchEvent(new Event("input"));
    await new Promise((shown) => new MutationObserver((_, observer) => {
        if (plotted.textContent !== before) shown(observer.disconnect());
    }).observe(plotted, { childList: true, subtree: true }));
    await new Promise(requestAnimationFrame);
    return performance.now() - began;
}"""


def replays(plan: Plan) -> Iterator[Row]:
    for task in "avoid", "dock", "forage":
        identical = caught = 0
        for seed in plan.seeds:
            options = "--runtime", "micropython", "--speed", 100, "--seed", seed
            with (
                tempfile.TemporaryDirectory() as folder,
                trials.virtual(*options) as port,
                foreflex.connect(port) as robot,
            ):
                log, altered = Path(folder, "run.mcap"), Path(folder, "altered.mcap")
                trials.meddled_run(robot, task, seed, REPLAYED_S, log)
                identical += foreflex.replay(log).identical
                trials.rewrite(log, altered, seed % 6000, "range_left_m", 0.001)
                caught += foreflex.replay(altered).first_difference_tick == seed % 6000
        count = len(plan.seeds)
        yield Row(
            f"replay of `{task}`, made under MicroPython over a pty, changed mid-run",
            f"{identical} of {count} identical; a reading altered by 1 mm caught in {caught}",
            "all",
            identical == caught == count,
        )


def hour(plan: Plan) -> Iterator[Row]:
    peak_mb, results = {}, {}
    with tempfile.TemporaryDirectory() as folder, trials.virtual("--speed", 1000) as port:
        for minutes in 6, 60:
            log = Path(folder, f"{minutes}.mcap")
            with trials.started(
                "run", "forage", "--minutes", minutes, "--port", port, "--log", log
            ) as host:
                while host.poll() is None:
                    with suppress(OSError):
                        status = Path(f"/proc/{host.pid}/status").read_text()
                        for kilobytes in re.findall(r"VmHWM:\s*(\d+)", status):
                            peak_mb[minutes] = int(kilobytes) / 1000
                    time.sleep(0.02)
            results[minutes] = foreflex.load_log(log, ["tick"])
    ticks, dropped = len(results[60]["tick"]), results[60].result.frames_dropped
    yield Row(
        "full telemetry for a robot-hour, over a pty",
        f"{ticks} ticks logged, {dropped} dropped",
        "no drops",
        (ticks, dropped) == (180_000, 0),
    )
    yield Row(
        "the host's peak memory, after 6 and after 60 robot-minutes",
        f"{peak_mb[6]:.1f} and {peak_mb[60]:.1f} MB",
        "flat: within 5%",
        peak_mb[60] < 1.05 * peak_mb[6],
    )


def stalls(plan: Plan) -> Iterator[Row]:
    for uart, seconds in (False, 10), (True, 10), (True, 0):
        got = trials.stall(uart, seconds)
        link = "115200 baud" if uart else "USB"
        yield Row(
            f"{link}, with a host that " + ("stops reading for 10 s" if seconds else "reads on"),
            f"{got.late_ticks} late ticks; {got.missing} frames missing, {got.counted} counted; "
            f"{got.missing_afterwards} missing afterwards",
            "none late; all counted; recovers",
            got.running
            and got.late_ticks == got.missing_afterwards == 0
            and got.missing == got.counted == got.counted_by_robot,
        )


def endings(plan: Plan) -> Iterator[Row]:
    for how in trials.ENDINGS:
        with tempfile.TemporaryDirectory() as folder:
            got = [
                trials.ending(how, Path(folder, f"{seed}.mcap"), 2 + seed % 5 * 0.13)
                for seed in plan.seeds
            ]
            read = True
            for command in "report", "export":
                done = subprocess.run(
                    [*trials.FOREFLEX, command, got[0].log.path], capture_output=True, text=True
                )
                read &= done.returncode == 0 and ("cut" in done.stderr) == got[0].log.cut
        stopped_s, lost_s = max(g.stopped_after_s for g in got), max(g.lost_s for g in got)
        yield Row(
            f"{how}, in real time",
            f"motors off within {stopped_s:.2f} s; at most {lost_s:.2f} s of log lost; "
            + ("`report` and `export` read it" if read else "unreadable")
            + (" and say it was cut" if read and got[0].log.cut else ""),
            "stops; readable; at most 1 s lost",
            read and stopped_s < 1 and lost_s <= 1,
        )


def slider(plan: Plan) -> Iterator[Row]:
    with trials.virtual() as port, chromium() as browser:
        with foreflex.connect(port) as robot:
            trials.start_unattended(robot, "drive")
        with trials.started("live", "--no-browser", "--port", port) as live:
            page = browser.new_page()
            page.goto(trials.first_line(live))
            page.select_option("#add", "turn_rad_s")
            page.wait_for_timeout(30_000)  # until the plots are full
            delays_ms = [page.evaluate(SLIDE, 101 + slide) for slide in range(SLIDES)]
    yield Row(
        f"from slider to robot to plot, {SLIDES} times, over a pty in headless Chromium",
        f"median {statistics.median(delays_ms):.0f} ms, worst {max(delays_ms):.0f} ms",
        "under 200 ms",
        max(delays_ms) < 200,
    )


if __name__ == "__main__":
    sections = replays, hour, stalls, endings, slider
    main(__doc__, {section.__name__: section for section in sections}, seeds=3)
