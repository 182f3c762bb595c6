"""The firmware on the real rp2 MicroPython, in an emulated Pico: time, stack and heap.

Run `python -m tests.support.emulator` first. FOREFLEX_UF2 names another MicroPython.
The figures are in the chip's time, so they do not depend on this computer or its load.
"""

import re
import tempfile
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np

import foreflex
from benchmarks import chip_trials as trials
from benchmarks import float_rules
from benchmarks.table import Plan, Row, Section, main
from foreflex.device.repl import interrupted
from foreflex_build.linker import linked
from foreflex_build.mpy import compiled
from foreflex_fw.behaviours.racing import RACING
from tests.support.emulator import EmulatedPico, Tick, firmware_files

EXAMPLE = Path(__file__).parents[1] / "examples" / "leaky_ico.py"
CLOCK_HZ = 125e6
TICK_RUN_S = 60
# So that a minute holds roaming, searches, the map's steering and the dock.
BUSY_DAY = {"battery.life_s": 40, "battery.charge_s": 1, "battery.hungry": 0.9}
RACE_S = 30
FLOAT_RUN_S = 10
NO_LATE_TICK = f"{1000 * trials.LATE_GAP_S:g} ms"


def _spread(values: Sequence[float], style: str = ",.0f") -> str:
    return f"median {np.median(values):{style}}, worst {max(values):{style}}"


def _times(ticks: Sequence[Tick]) -> str:
    return _spread([1000 * tick.duration_s for tick in ticks], ".2f") + " ms"


def _gap(what: str, gap_s: float) -> Row:
    return Row(what, f"{1000 * gap_s:.1f} ms", NO_LATE_TICK, gap_s <= trials.LATE_GAP_S)


def _tick_row(what: str, ticks: Sequence[Tick], cycles: int, most_ms: float) -> Row:
    busy_ms = 1000 * cycles / CLOCK_HZ / len(ticks)
    late = sum(b.start_s - a.start_s > 1.25 * _period_s(ticks) for a, b in pairwise(ticks))
    measured = f"{_times(ticks)}; {late} of {len(ticks):,} late; busy {busy_ms:.2f} ms a period"
    met = not late and 1000 * max(tick.duration_s for tick in ticks) <= most_ms
    return Row(what, measured, f"{most_ms} ms", met)


def _period_s(ticks: Sequence[Tick]) -> float:
    return float(np.median(np.diff([tick.start_s for tick in ticks])))


def ticks(plan: Plan) -> Iterator[Row]:
    seed = plan.seeds[0]
    for task, attended in ("avoid", True), ("forage", True), ("forage", False):
        with trials.on_the_floor(seed) as (pico, robot):
            setup = robot.prepare(task, seed=seed, settings=BUSY_DAY)
            robot.connection.watch(attended)
            robot.call("start", run=setup.run, ticks=10**6, attended=attended)
            pico.forget()
            cycles, sent_bytes, plant = pico.cycles, pico.sent_bytes, pico.plant
            touched, docked = [], []
            while len(pico.ticks) < 50 * TICK_RUN_S:
                robot.connection.pump()
                touched.append(plant.readings["bumper_left"] or plant.readings["bumper_right"])
                docked.append(plant.readings["on_dock"])
            seen, cycles = list(pico.ticks), pico.cycles - cycles
            sent_bytes = pico.sent_bytes - sent_bytes
            assert robot.call("stop")["state"] == "stopped", "the run ended early"
        bumps, visits = (np.sum(np.diff(each) > 0) for each in (touched, docked))
        how = "with full telemetry" if attended else "detached, with its journal"
        yield _tick_row(f"a tick of `{task}`, {how}", seen, cycles, 2.0 if attended else 2.3)
        yield Row("its bumps, and times on the dock's pad", f"{bumps} and {visits}")
        yield Row("its telemetry", f"{sent_bytes / len(seen):.0f} bytes a tick")
        yield Row("its misses of the flash cache", _spread([tick.misses for tick in seen]))


def race(plan: Plan) -> Iterator[Row]:
    for task, seconds in ("line", 8), ("race", RACE_S):
        with (
            trials.on_the_floor(plan.seeds[0], "3pi", "oval") as (pico, robot),
            tempfile.TemporaryDirectory() as folder,
        ):
            log = Path(folder, "run.mcap")
            run = robot.start(robot.prepare(task, settings={"tick.rate_hz": 200}), 1, log=log)
            pico.forget()
            cycles, columns = pico.cycles, run.advance(seconds)
            seen, cycles = list(pico.ticks), pico.cycles - cycles
            run.close()
            identical = foreflex.replay(log).identical
        yield _tick_row(f"a tick of `{task}` on `3pi` at 200 Hz", seen, cycles, 2.0)
        yield Row("its log replays", "identically" if identical else "differently", "", identical)
    yield Row("its time on fast laps", f"{np.sum(columns['race_stage'] == RACING) / 200:.0f} s")


def floats(plan: Plan) -> Iterator[Row]:
    """Users' rules, in whole numbers and in floats, beside the built-in one that they copy."""
    for file in EXAMPLE, EXAMPLE.with_stem("leaky_ico_floats"):
        with trials.booted(trials.Eventful(trials.PICO), file) as (_, robot):
            for rule in ("ico", file) if file == EXAMPLE else (file,):
                setup = robot.prepare("avoid", rule, settings={"learn.wiring": "mirrored"})
                run = robot.start(setup, 1)
                columns = run.advance(FLOAT_RUN_S)
                run.close()
                times = _spread(list(1000 * columns["loop_s"]), ".2f")
                late = int(columns["overruns"][-1])
                what = f"a tick of mirrored `avoid` with `{Path(rule).name}`"
                yield Row(what, f"{times} ms; {late} of {50 * FLOAT_RUN_S} late", "none", not late)


def rules(plan: Plan) -> Iterator[Row]:
    firmware = {f"lib/{path}": content for path, content in linked("boards.lockstep").items()}
    plain = Path(float_rules.__file__).read_bytes()
    native = re.sub(rb"(?m)^( *)(?=def (?!__init__))", rb"\1@micropython.native\n\1", plain)
    files = compiled(firmware | {"lib/plain.py": plain, "lib/native.py": native}, "armv6m")
    with EmulatedPico(files) as pico:
        pico.wait_for_port()

        def step_us(module: str, style: str) -> dict[str, float]:
            with interrupted(pico.port) as board:
                board.transport.enter_raw_repl()  # a soft reset, for an empty heap
                board.serial.timeout = 120
                board.run(f"import {module}")
                return {
                    rule: float(board.value(f"{module}.step_us({rule!r}, {style!r})"))
                    for rule in float_rules.FLOAT_TWINS
                }

        plain_us, native_us = step_us("plain", "float"), step_us("native", "float")
        for rule, mine in step_us("plain", "fixed").items():
            slow, quick = plain_us[rule] / mine, native_us[rule] / mine
            gain = f"{slow:.1f}x faster than floats, {quick:.1f}x than `@native` floats"
            yield Row(f"a step of `{rule}`", f"{mine:.0f} µs: {gain}", "20x", slow >= 20)


def requests(plan: Plan) -> Iterator[Row]:
    with trials.booted(trials.Eventful(trials.PICO)) as (pico, robot):
        for task in trials.PICO_TASKS:  # what they leave behind makes the heap slower to collect
            for rule in robot.tasks[task].rules:
                robot.start(robot.prepare(task, rule), 0.1 / 60).wait()
        for task, rule in ("forage", "ico-ac"), ("avoid", "ico"):
            gaps_s = trials.request_gaps_s(pico, robot, task, rule)
            all_at_once_s = gaps_s.pop(trials.ALL_AT_ONCE)
            for kind, names in (
                ("ten slider moves a second", [name for name in gaps_s if name.startswith("set ")]),
                ("any other request", [name for name in gaps_s if not name.startswith("set ")]),
            ):
                worst = max(names, key=gaps_s.__getitem__)
                yield _gap(f"`{task}`: tick to tick under {kind} (`{worst}`)", gaps_s[worst])
            late = sum(gap_s > trials.LATE_GAP_S for gap_s in gaps_s.values())
            yield Row("those requests that made a tick late", f"{late} of {len(gaps_s)}")
            yield _gap(f"`{task}`: the same under {trials.ALL_AT_ONCE}", all_at_once_s)


def cable(plan: Plan) -> Iterator[Row]:
    with EmulatedPico(firmware_files(), plant=trials.Eventful(trials.PICO)) as pico:
        stop_s, saved, _ = trials.unplugged(pico, attended=True)
        measured = (
            f"stops after {stop_s or np.inf:.2f} s, and {'saves' if saved else 'does not save'}"
        )
        met = saved and stop_s is not None and stop_s <= 0.5
        yield Row("cable pulled in an attended run", measured, "0.5 s", met)
        stop_s, _, gap_s = trials.unplugged(pico, attended=False)
        yield _gap("cable pulled in a detached run: tick to tick", np.inf if stop_s else gap_s)


def stack(plan: Plan) -> Iterator[Row]:
    with trials.booted(trials.Eventful(trials.PICO)) as (pico, robot):
        runs = {
            f"`{task} --rule {rule}`": run
            for task in trials.PICO_TASKS
            for rule, run in trials.every_rule(pico, robot, task).items()
        }
    same = sum(run.identical for run in runs.values())
    what = "tasks and rules with CPython's outputs and `weights_crc32`"
    yield Row(what, f"{same} of {len(runs)}", "all", same == len(runs))
    least, name = min((run.spare_stack_bytes, name) for name, run in runs.items())
    yield Row(f"least stack to spare ({name})", f"{least:,} bytes", "1,024", least >= 1024)
    rooms = [room for kind in trials.RULE_KINDS for room in trials.nested_calls(kind).values()]
    for name, room in zip(("setup", "step"), np.min(rooms, axis=0), strict=True):
        yield Row(f"nested calls that a user's `{name}` has room for", str(room), "10", room >= 10)


@cache
def _blank_free_bytes() -> int:
    with EmulatedPico() as pico:
        pico.wait_for_port()
        with interrupted(pico.port) as board:
            board.transport.enter_raw_repl()  # a soft reset, for an empty heap
            return int(board.run("import gc; gc.collect(); print(gc.mem_free())"))


def heap(plan: Plan) -> Iterator[Row]:
    whole = _blank_free_bytes()
    yield Row("free heap of a blank board", f"{whole / 1000:.1f} kB")
    with trials.booted(trials.Eventful(trials.PICO)) as (_, robot):

        def used_kb(rule: str | None) -> float:
            run = robot.start(robot.prepare("forage", rule), 1)
            free_bytes = int(run.advance(0.1)["free_bytes"][-1])
            run.close()
            return (whole - free_bytes) / 1000

        yield Row("heap in use with `forage` and its default rule", f"{used_kb(None):.1f} kB")
        used = used_kb("ico-ac")
        yield Row("with the largest learner, `ico-ac`", f"{used:.1f} kB")
        run = robot.prepare("forage", "ico-ac").run
        robot.call("start", run=run, ticks=10**6, attended=False)
        free = robot.call("status")["free_bytes"] / 1000
        robot.stop()
        yield Row("free heap with it, detached", f"{free:.1f} kB", "84 kB", free >= 84)
        started = 0
        try:
            for started in range(1, 11):  # noqa: B007 (it is the count)
                run = robot.prepare("forage", "ico-ac").run
                robot.call("start", run=run, ticks=10**6, attended=False)
                robot.stop()
        except foreflex.ForeflexError:
            started -= 1
        what = "detached runs of it in a row, each with the largest journal"
        yield Row(what, f"{started} of 10", "all", started == 10)


def _bumps(seed: int) -> tuple[int, int, bool]:
    counts, identical = [], True
    for rule in "ico", "reflex":
        with trials.on_the_floor(seed) as (pico, robot):
            run = trials.replayed(pico, robot, "avoid", rule, seconds=60, seed=seed)
        counts.append(len(run.result.bumps_at_s))
        identical &= run.identical
    return counts[0], counts[1], identical


def learning(plan: Plan) -> Iterator[Row]:
    ico, reflex, identical = np.sum(plan.each(_bumps), axis=0)
    what = f"`avoid` in {len(plan.seeds)} arenas: bumps in the first minute, `ico` and `reflex`"
    yield Row(what, f"{ico} and {reflex}", "a fifth", 5 * ico <= reflex)
    everywhere = identical == len(plan.seeds)
    yield Row(
        "those logs replay identically", "all" if everywhere else "not all", "all", everywhere
    )


def cuts(plan: Plan) -> Iterator[Row]:
    with EmulatedPico(firmware_files(), plant=trials.Eventful(trials.PICO)) as pico:
        found = trials.cuts_while_saving(pico, every=1)
    measured = ", ".join(f"{found[kind]} {kind}" for kind in ("old", "new", "damaged"))
    what = "weights after a power cut in each flash write of a save"
    yield Row(what, measured, "none damaged", not found["damaged"])


if __name__ == "__main__":
    sections: list[Section] = [ticks, race, floats, rules, requests, stack, heap]
    sections += cable, cuts, learning
    main(__doc__, {section.__name__: section for section in sections}, seeds=3)
