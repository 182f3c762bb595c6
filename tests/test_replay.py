"""Replay says "identical" for a true log, and for nothing else."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import foreflex
from benchmarks.link_trials import meddled_run, rewrite, virtual
from foreflex_build import source
from foreflex_sim.profile import load_profile
from tests.support.commands import command, output, refusal
from tests.support.rigs import connected, flashed, needs_micropython

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    path = tmp_path_factory.mktemp("replay") / "avoid.mcap"
    foreflex.run("avoid", minutes=0.3, seed=1, log=path)
    assert any(foreflex.load_log(path).result.weights.blocks["blank-avoid.ico"])
    return path


def verdict(*words):
    done = command("replay", *words, "--json")
    figures = json.loads(done.out)
    assert done.status == (0 if figures["identical"] or figures["open_loop"] else 1)
    return figures


@needs_micropython
def test_runs_under_micropython_over_a_pty_replay_exactly(tmp_path):
    with virtual("--runtime", "micropython", "--speed", 50) as port, foreflex.connect(port) as bot:
        for task in "avoid", "dock", "forage":
            result = meddled_run(bot, task, 5, 24, tmp_path / f"{task}.mcap")
            figures = verdict(result.log)
            assert figures["identical"] and figures["first_difference_tick"] is None
            assert (figures["ticks"], figures["weights_crc32"]) == (1200, result.weights_crc32)
            assert len(foreflex.load_log(result.log).changes) == 4


@needs_micropython
def test_a_flashed_boards_log_holds_its_profile_and_replays(tmp_path):
    with flashed("xrp", tmp_path) as rig:
        meddled_run(connected(rig), "forage", 1, 2, tmp_path / "run.mcap")
    log = foreflex.load_log(tmp_path / "run.mcap")
    assert log.setup.profile["body"]["track_m"] == rig.profile.body.track_m
    assert log["free_bytes"].all() and log["loop_s"].any()
    assert foreflex.replay(log.path).identical
    assert "odometry x" in foreflex.write_report(log).read_text()


def test_changes_between_prepare_and_start_are_replayed(tmp_path):
    with foreflex.simulate() as robot:
        setup = robot.prepare("avoid")
        robot.set({"drive.speed_m_s": 0.1, "bank.filters": 3})
        robot.start(setup, 0.02, log=tmp_path / "run.mcap").wait()
    assert foreflex.load_log(tmp_path / "run.mcap")["speed_m_s"][0] == 0.1
    assert foreflex.replay(tmp_path / "run.mcap").identical


@pytest.mark.parametrize("signal", load_profile("pico").readings(), ids=lambda signal: signal.name)
def test_any_one_altered_reading_is_caught_at_its_tick(tmp_path, signal):
    foreflex.run("avoid", minutes=0.02, log=tmp_path / "true.mcap")
    step = 1 if signal.scale == 1 else 1 / signal.scale
    rewrite(tmp_path / "true.mcap", tmp_path / "altered.mcap", 40, signal.name, step)
    figures = verdict(tmp_path / "altered.mcap")
    assert (figures["identical"], figures["first_difference_tick"]) == (False, 40)


def test_an_altered_output_is_caught(log, tmp_path):
    rewrite(log, tmp_path / "altered.mcap", 333, "duty_left", 2**-14)
    difference = verdict(tmp_path / "altered.mcap")["first_difference"]
    assert (difference["tick"], difference["signal"]) == (333, "duty_left")


def test_altered_final_weights_are_caught(log, tmp_path):
    head, mark, tail = log.read_bytes().rpartition(b'"blank-avoid.ico":[0.')
    (tmp_path / "x.mcap").write_bytes(head + mark.replace(b"0.", b"1.") + tail)
    figures = verdict(tmp_path / "x.mcap")
    assert not figures["identical"] and figures["findings"] == ["the final weights differ"]


@pytest.mark.parametrize("tick", [0, 400, 898])
def test_a_gap_is_reported_as_one(log, tmp_path, tick):
    rewrite(log, tmp_path / "gap.mcap", tick, None)
    figures = verdict(tmp_path / "gap.mcap")
    assert (figures["identical"], figures["first_difference_tick"]) == (False, None)
    assert figures["ticks"] == tick and figures["gap_tick"] == tick


def test_a_cut_log_is_no_match(log, tmp_path):
    (tmp_path / "cut.mcap").write_bytes(log.read_bytes()[: log.stat().st_size // 2])
    figures = verdict(tmp_path / "cut.mcap")
    assert figures["cut"] and figures["ticks"] and not figures["identical"]


def test_another_firmware_is_no_match(log, tmp_path):
    other = log.read_bytes().replace(source.firmware_hash().encode(), b"0" * 16)
    (tmp_path / "other.mcap").write_bytes(other)
    figures = verdict(tmp_path / "other.mcap")
    assert not figures["identical"] and "another firmware" in figures["findings"][0]
    (tmp_path / "other.mcap").write_bytes(other.replace(b'"rule":"ico"', b'"rule":"old"'))
    assert "another firmware" in refusal("replay", tmp_path / "other.mcap")


def test_the_hash_covers_what_decides_a_tick_and_no_more(tmp_path, monkeypatch):
    shipped = source.firmware_hash()
    monkeypatch.setattr(source, "FIRMWARE", shutil.copytree(source.FIRMWARE, tmp_path / "firmware"))

    def hash_after(name, edit):
        path = source.FIRMWARE / name
        before = path.read_bytes()
        path.write_bytes(edit(before))
        try:
            return source.firmware_hash.__wrapped__()
        finally:
            path.write_bytes(before)

    assert all((source.FIRMWARE / name).exists() for name in source.CARRIERS)
    for name in "rules/ico.py", "kernels/linear.py", "core/gate.py", "exact.py":
        assert hash_after(name, lambda text: text + b"X = 1\n") != shipped
        assert hash_after(name, lambda text: text.replace(b"\n", b"\r\n")) == shipped
    for name in "drivers/led.py", "link/link.py", "storage/store.py":
        assert hash_after(name, lambda text: text + b"X = 1\n") == shipped


def test_another_learner_is_replayed_in_open_loop(log, tmp_path):
    assert "open loop" in output("replay", log, "--rule", "iso", "--save", tmp_path / "iso.json")
    assert any(foreflex.Weights.load(tmp_path / "iso.json").blocks["blank-avoid.iso"])
    recorded = foreflex.load_log(log)
    slow = foreflex.replay(log, settings={"ico.rate": recorded.setup.settings["ico.rate"] / 100})
    assert slow.open_loop and not slow.identical and slow.ticks == 900
    assert np.array_equal(slow.columns["range_left_m"], recorded["range_left_m"])
    assert 0 < slow.columns["weight_range_1"][-1] < recorded["weight_range_1"][-1] / 2
    assert "tick.rate_hz" in refusal("replay", log, "--set", "tick.rate_hz=100")
    assert "'ico.rate'" in refusal("replay", log, "--set", "ico.rat=1")


def test_an_own_rule_is_run_only_from_the_file_that_the_user_names(tmp_path):
    rule = Path(shutil.copy(EXAMPLES / "leaky_ico.py", tmp_path))
    log = foreflex.run("avoid", rule, minutes=0.2, log=tmp_path / "own.mcap").log
    assert "--rule" in refusal("replay", log)
    figures = verdict(log, "--rule", rule)
    assert figures["identical"] and not figures["open_loop"]
    rule.write_text(rule.read_text() + "\nEDITED = True\n")
    assert verdict(log, "--rule", rule)["open_loop"]
