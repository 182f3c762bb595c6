"""The link over Wi-Fi: a long run with jitter, intruders, many robots, and the cost on a chip.

All sockets are on loopback. The first two sections run real MicroPython on the pin models, in
virtual time, where only waits take time. The last counts the work too, on the emulated Pico.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks import chip_trials
from benchmarks.chip_trials import LATE_GAP_S
from benchmarks.soak import MOST_GROWTH_BYTES
from benchmarks.table import Plan, Row, Section, main
from tests.support import wifi_trials as trials
from tests.support.air import on_wifi
from tests.support.emulator import EmulatedPico, firmware_files, longest_gap_s
from tests.support.emulator.wifi import files_with_wifi

HOUR_S = 3600
INTRUSION_S = 10
ROBOTS = 25
CHIP_RUN_S = 6
CALLS_TO_COLLECT = 40


def hour(plan: Plan) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder, on_wifi(Path(folder), plan.seeds[0]) as relay:
        relay.jitter_s = 0.1
        seen = trials.attended(relay, HOUR_S, looks=12)
    result, used = seen.result, [heap["used"] for heap in seen.heaps]
    lasted = f"{result.robot_s:g} s, {result.ended}"
    yield Row("an hour with 0 to 100 ms each way", lasted, "finished", result.ended == "finished")
    yield Row("its late ticks", str(seen.late), "0", not seen.late)
    yield Row("its lost frames", str(result.frames_dropped))
    growth = max(used) - used[0]
    target = f"within {MOST_GROWTH_BYTES}"
    yield Row("its heap's growth", f"{growth} bytes", target, growth <= MOST_GROWTH_BYTES)


def intruders(plan: Plan) -> Iterator[Row]:
    for kind in trials.INTRUDERS:
        with tempfile.TemporaryDirectory() as folder, on_wifi(Path(folder)) as relay:
            seen = trials.intruded(relay, kind, INTRUSION_S)
        measured = (
            f"{'motion' if seen.moved else 'no motion'}, {seen.late} late, "
            f"{'stopped' if seen.went_on else 'not stopped'} by the owner in {seen.stop_s:.2f} s"
        )
        yield Row(kind, measured, "none; stopped", seen.went_on and not (seen.moved or seen.late))


def fleet(plan: Plan) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder, trials.fleet(Path(folder), ROBOTS):
        seen = trials.stop_a_fleet(ROBOTS)
    measured = "{} listed, {} told apart, {} stopped".format(*seen.counts)
    met = seen.counts == (ROBOTS,) * 3 and not seen.status
    yield Row(f"{ROBOTS} virtual robots", f"{measured} in {seen.stop_s:.1f} s", "all", met)


def chip(plan: Plan) -> Iterator[Row]:
    yield from _on_chip("Wi-Fi off", firmware_files())
    yield from _on_chip("telemetry over Wi-Fi and a flood of replays", files_with_wifi())


def _on_chip(what: str, files: dict[str, bytes]) -> Iterator[Row]:
    plant = chip_trials.Eventful(chip_trials.PICO)
    with EmulatedPico(files, plant=plant) as pico, pico.connect() as robot:
        setup = robot.prepare("forage", settings=chip_trials.HURRIED)
        robot.call("start", run=setup.run, ticks=10**6, attended=False)
        pico.forget()
        pico.advance(CHIP_RUN_S)
        yield _gap(f"`forage` with {what}: tick to tick", longest_gap_s(pico.ticks))
        yield Row("its datagrams", robot.call("wifi").get("address", "0").split(":")[0])
        yield Row("its free heap", f"{robot.status()['free_bytes']:,} bytes")
        pico.forget()
        for _ in range(CALLS_TO_COLLECT):
            assert robot.running, "the run ended early"
        yield _gap("the same, while a host makes calls", longest_gap_s(pico.ticks))


def _gap(what: str, gap_s: float) -> Row:
    return Row(what, f"{1000 * gap_s:.1f} ms", f"{1000 * LATE_GAP_S:g} ms", gap_s <= LATE_GAP_S)


SECTIONS: dict[str, Section] = {"hour": hour, "intruders": intruders, "fleet": fleet, "chip": chip}

if __name__ == "__main__":
    main(__doc__, SECTIONS, seeds=1)
