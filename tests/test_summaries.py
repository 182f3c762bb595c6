"""Each kind of summary gives time in contact, and names sensors that gave nothing valid."""

import json

import pytest

import foreflex
from foreflex.device.journals import stored
from foreflex_fw.core import board
from foreflex_sim.profile import load_profile
from tests.support.commands import output, refusal

PICO = load_profile("pico")
BLIND = PICO.with_keys("vl53l4cd", invalid_share=1)
ALL = ("range_left_m", "range_centre_m", "range_right_m")
INTO_THE_WALL = "run", "drive", "--arena", "empty", "--set", "manual.speed_m_s=0.4"


def test_time_in_contact_is_in_the_text_the_json_and_the_report(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    figures = json.loads(output(*INTO_THE_WALL, "--minutes", 0.2, "--json"))
    assert figures["contact_s"] > 1 and figures["invalid_sensors"] == []
    said = output(*INTO_THE_WALL, "--minutes", 0.2, "--no-log")
    assert f"contact {figures['contact_s']:.1f} s" in " ".join(said.split())
    assert "invalid" not in said
    output("report", figures["log"], "--out", "report.html")
    assert f"contact</td><td>{figures['contact_s']:.1f} s" in (tmp_path / "report.html").read_text()


def test_run_takes_the_tasks_that_the_robot_declares_and_no_other():
    with foreflex.simulate() as robot:
        tasks = ", ".join(sorted(robot.tasks))
    assert f"choose from {tasks}" in refusal("run", "juggle")


@pytest.mark.parametrize("attended", [True, False])
@pytest.mark.parametrize(("mended", "named"), [(False, ("range_right_m",)), (True, ())])
def test_a_sensor_is_named_unless_it_gave_one_valid_reading(attended, mended, named):
    with foreflex.simulate() as robot:
        stuck, setup = robot.simulator.body.sensing.stuck, robot.prepare("avoid")
        stuck["range_right_m"] = board.RANGE_INVALID
        if attended:
            run = robot.start(setup, 1)
            drive = run.advance
        else:
            robot.call("start", run=setup.run, ticks=3000, attended=False)

            def drive(seconds):
                for _ in range(round(50 * seconds)):
                    robot.simulator.tick()

        for reading in board.RANGE_INVALID, 500 if mended else -1, board.RANGE_INVALID:
            stuck["range_right_m"] = reading
            drive(0.1)
        robot.stop()
        result = run.close() if attended else stored(robot)[0][0]
    assert result.invalid_sensors == named
    assert ("only invalid readings from range_right_m" in str(result.summary())) != mended
    assert "contact" in str(result.summary())


def test_blind_sensors_are_named_by_trials_studies_and_cut_logs(tmp_path):
    assert foreflex.evaluate(trials=2, robot=BLIND).invalid_sensors == ALL
    study = foreflex.compare(
        "avoid", ["reflex"], robot=BLIND, seeds=2, minutes=0.05, jobs=1, out=tmp_path / "study"
    )
    (row,) = study.table().values()
    assert "range_left_m" in row["Only invalid readings"] and "Contact, s" in row
    log = tmp_path / "run.mcap"
    foreflex.run("avoid", robot=BLIND, minutes=1, log=log)
    assert foreflex.load_log(log).result.invalid_sensors == ALL
    log.write_bytes(log.read_bytes()[: log.stat().st_size * 3 // 4])
    cut = foreflex.load_log(log, signals=["tick"])
    assert cut.cut and cut.result.invalid_sensors == ALL
