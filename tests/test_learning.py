"""A few seeds of the main job's benchmark, and what a run promises."""

import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import foreflex
from benchmarks import hard_worlds, main_job
from benchmarks.table import WIRING_VARIABLE, Plan
from benchmarks.trials import docked, evaluated, run, traced
from foreflex_fw.navigation.places import Places
from foreflex_sim.arenas.arena import Arena, Dock
from tests.support.commands import output
from tests.support.rigs import needs_micropython

PLAN = Plan(range(1, 4))


@pytest.mark.parametrize(
    "section", ["avoid", "iso", "frozen", pytest.param("runtimes", marks=needs_micropython)]
)
def test_targets_are_met(section, monkeypatch):
    if section in ("iso", "frozen"):  # the wiring for which docs/results.md gives them
        monkeypatch.setenv(WIRING_VARIABLE, "mirrored")
    rows = list(main_job.SECTIONS[section](PLAN))
    assert any(row.met for row in rows)
    assert [row for row in rows if row.target and not row.met] == []


def test_docking_is_learned():
    learned = [evaluated("actor-critic", 3, seed) for seed in PLAN.seeds]
    assert docked(learned, 30).value >= 0.95 and docked(learned, 15).value >= 0.85
    assert evaluated("actor-critic", 0, 1).docked_within(15) < 0.5


def test_docking_is_learned_from_the_first_search():
    lives = [run("dock", None, 1, seed) for seed in range(1, 8)]
    trials = [foreflex.evaluate(weights=r.weights, seed=r.seed, trials=10) for r in lives]
    assert np.median([each.docked_within(15) for each in trials]) >= 0.8


def test_with_no_beacon_it_makes_for_open_floor():
    with foreflex.simulate(arena=Arena((4, 4), Dock((1.8, -1.8))), noise=False) as robot:
        robot.simulator.body.place((-1.5, 1.6, 0))  # along a wall, too far off to avoid it
        settings = {"wander.turn_rad_s": 0, "dock.once": True, "learn.wiring": "mirrored"}
        ticks = robot.start(robot.prepare("dock", "braitenberg", settings=settings), 1).advance(5)
    assert not ticks["beacon_right"].any() and ticks["truth_y_m"][-1] < 1.3


def test_forage_drains_in_three_minutes_and_charges_in_twenty_seconds():
    result, ticks = traced("forage", None, 10, 1)
    change_per_s, charging = 50 * np.diff(ticks["charge"]), ticks["mode"][1:] == 2
    assert np.median(change_per_s[~charging]) == pytest.approx(-1 / 180, rel=0.01)
    assert np.median(change_per_s[charging]) == pytest.approx(1 / 20, rel=0.01)
    assert ticks["truth_on_pad"][1:][charging].all()
    assert not result.flat_batteries and len(result.attempts) >= 3


def test_a_flat_battery_is_counted_punished_and_refilled():
    settings = {"battery.life_s": 10, "drive.speed_m_s": 0}
    with foreflex.simulate() as robot:
        running = robot.start(robot.prepare("forage", settings=settings), 25 / 60)
        ticks = running.advance(30)
        result = running.wait()
    assert result.flat_batteries == 2 and [a.docked for a in result.attempts] == [False, False]
    assert ticks["reward"].min() <= -1 and ticks["charge"][-1] > 0.4


def test_the_map_leads_home_from_the_other_room():
    result, ticks = traced("dock", None, 15, 2, arena="two-rooms")
    far = [a for a in result.attempts[5:] if ticks["truth_x_m"][round(50 * a.start_s)] < 0]
    assert len(far) >= 2 and all(attempt.docked for attempt in far)
    slip_rad = np.unwrap(ticks["map_heading_rad"] - ticks["truth_heading_rad"])[9000:]
    assert np.ptp(slip_rad) < 0.4
    turned_rad = (ticks["wheel_right_m_s"] - ticks["wheel_left_m_s"]).cumsum() / 50 / 0.078
    assert np.abs(np.unwrap(ticks["odometry_heading_rad"]) - turned_rad).max() < 0.5
    values = sorted(value for _, _, value in result.places.cells)
    assert len(values) > 100 and values[-1] == 1 and 0.1 < np.median(values) < 0.7


def test_the_map_does_not_steer_among_walls_that_are_not_square(monkeypatch):
    steer, turns = Places.steer, []
    monkeypatch.setattr(Places, "steer", lambda self: turns.append(steer(self)) or turns[-1])
    run("dock", None, 10, 1, arena=hard_worlds.hexagon(1))
    assert len(turns) > 1000 and turns.count(None) > 0.95 * len(turns)


def test_a_way_that_drift_has_worn_through_a_thin_wall_is_closed_on_sight():
    """Halfway, every cell beside a known one is made free, those of the partition too."""
    with foreflex.simulate(seed=4, arena="two-rooms") as robot:
        running = robot.start(robot.prepare("dock", seed=4), 20)
        cells = robot.simulator.runtime.lockstep.robot.brain.task.map.value
        running.advance(360)
        for cell in [cell for cell, value in enumerate(cells) if value]:
            for beside in cell - 1, cell + 1, cell - 32, cell + 32:
                cells[beside % 1024] |= 7
        ticks = running.advance(841)
        late = [a for a in running.wait().attempts if a.start_s > 600]
    far = [a for a in late if ticks["truth_x_m"][round(50 * (a.start_s - 360))] < 0]
    assert len(far) >= 2 and np.mean([attempt.duration_s for attempt in far]) < 15


@pytest.mark.parametrize("bend_mrad_m", [-128, 128])
def test_a_slip_past_an_eighth_of_a_turn_does_not_teach_the_wrong_bend(bend_mrad_m):
    with foreflex.simulate() as robot:
        robot.prepare("dock")
        compass = robot.simulator.runtime.lockstep.robot.brain.task.map.compass
    error_mrad = 0
    for gap_mm in [0, 7400, 7400] + [2700, 1900, 4200] * 10:
        compass.unchecked_mm += gap_mm
        error_mrad += (bend_mrad_m - compass.bend // 64) * gap_mm // 1000
        error_mrad -= compass._correction_mrad(error_mrad)
    assert compass.bend / 64 == pytest.approx(bend_mrad_m, rel=0.1)


@pytest.mark.parametrize("rate_hz", [25, 100])
def test_another_tick_rate_needs_no_retuning(rate_hz):
    result = run("avoid", "ico", 2, 1, settings={"tick.rate_hz": rate_hz})
    assert result.robot_s == 120 and len(result.bumps_at_s) <= 4 and result.distance_m > 27


def test_frozen_weights_stay_and_act(tmp_path):
    learned = run("avoid", "ico", 1, 1, save=tmp_path / "w.json")
    frozen = run("avoid", None, 1, 2, weights=tmp_path / "w.json", freeze=True)
    assert frozen.weights_crc32 == learned.weights_crc32 and len(frozen.bumps_at_s) <= 2


def test_the_command_prints_one_object_and_repeats_itself(tmp_path):
    command = [sys.executable, "-m", "foreflex", "run", "dock", "--minutes", "1", "--json"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    printed, again = json.loads(done.stdout), run("dock", None, 1, 1).figures()
    assert not done.stderr and (tmp_path / printed["log"]).exists()
    assert printed | {"wall_s": 0, "log": None} == json.loads(json.dumps(again)) | {"wall_s": 0}


def test_the_demo_writes_one_self_contained_page(tmp_path):
    subprocess.run([sys.executable, "-m", "foreflex", "demo"], cwd=tmp_path, check=True)
    (page,) = (tmp_path / "runs").glob("*.html")
    text = page.read_text("utf-8")
    assert text.count("<svg") >= 7 and " src=" not in text
    assert "hand-wired: " in text and text.count(">braitenberg</text>") == 2  # in the legends
    assert "learned to dock within" in text and text.count("<td>braitenberg</td>") == 2


def test_worksheet_3_shows_what_shaping_and_the_wiring_give(tmp_path, monkeypatch):
    page = Path(__file__).parents[1] / "docs" / "worksheets" / "3-control.md"
    monkeypatch.chdir(tmp_path)
    lines = re.findall(r"(?m)^foreflex ((?:run|evaluate) .*)", page.read_text("utf-8"))
    *_, shaped, sparse, constant, wired = (
        sum(a["docked"] and a["duration_s"] <= 15 for a in json.loads(printed)["attempts"])
        for printed in (output(*line.split(), "--json") for line in lines)
    )
    assert wired > shaped > 10 and max(sparse, constant) <= 8  # of 20, as the answers say
