"""A user's kind of part: two files, in the simulator and on the pins, and with faults in them."""

import pickle
import shutil
from pathlib import Path

import pytest

import foreflex
from benchmarks.planted import Builder, built
from foreflex.device.selftest import selftest
from foreflex_base.errors import ForeflexError
from foreflex_sim.profile import load_profile
from tests.support.commands import output, refusal
from tests.support.rigs import needs_micropython

ROBOT, MODEL, DRIVER = map(Path, ("light_robot.toml", "light_model.py", "light_driver.py"))
RUN = "run", "avoid", "--robot", ROBOT, "--arena", "lamp_arena.toml", "--minutes", 0.02
TASK = """
from foreflex_fw.own import RewardTask

class Task(RewardTask):
    needs, observation, actions = ["light"], ["left"], ["on", "back"]
    def observe(self): return self.sense("light")[:1]
    def reward(self): return 0
    def act(self, action): return 0.1, 0
"""


@pytest.fixture(autouse=True)
def copied(tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).parents[1] / "examples", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


def test_its_log_opens_in_every_tool_and_runs_no_code():
    output(*RUN, "--log", "a.mcap")
    assert foreflex.load_log("a.mcap")["light_left"].max() > 0
    MODEL.write_text("raise SystemExit")
    assert foreflex.replay("a.mcap").identical
    for words in (
        ("report", "a.mcap"),
        ("export", "a.mcap"),
        ("profile", "a.mcap", "--out", "p.toml"),
    ):
        output(*words)
    assert "light_model.py line 1" in refusal("run", "avoid", "--robot", "p.toml")


def test_it_can_be_sent_to_another_process():
    profile = load_profile(ROBOT)
    assert pickle.loads(pickle.dumps(profile)) == profile
    assert b"foreflex_own_part" not in pickle.dumps(profile)


def test_a_task_is_told_of_a_missing_sensor_or_lamp():
    Path("seek.py").write_text(TASK)
    assert "a part of your own that gives light" in refusal("run", "seek.py")
    assert "needs a lamp; add a [[lamp]]" in refusal("run", "seek.py", "--robot", ROBOT)


@pytest.mark.parametrize(
    ("path", "old", "new", "said"),
    [
        (ROBOT, "light_model.py", "none.py", "none.py: No such file"),
        (ROBOT, 'model = "light_model.py"', "", "part #7: model is missing"),
        (ROBOT, "[27, 28]", "[27, 22]", "light right is on GPIO 22, which cannot measure volts"),
        (ROBOT, "light =", "lihgt =", "part #7 (eyes): unknown key 'lihgt'; did you mean 'light'"),
        (MODEL, "import math", "import math)", "light_model.py line 3: unmatched ')'"),
        (MODEL, "import math", "", "NameError: name 'math' is not defined"),
        (MODEL, "class Model", "class Mine", "light_model.py: it has no model"),
        (MODEL, "def sensor(", "def sensors(", "add a method sensor"),
        (MODEL, "return Eyes(scene, self)", "return Eyes(scene)", "light_model.py line 27: TypeE"),
        (MODEL, "return Eyes(scene, self)", "pass", "light_model.py: sensor must return a Sensor"),
        (MODEL, "[round(1000", "[(1000.0", "return a list of 2 whole numbers"),
        (MODEL, '"light_{side}", "light"', '"light {side}", "light"', "readings #1: name"),
        (MODEL, '"light_{side}", "light"', '"duty_{side}", "light"', "duty_left is taken"),
        (MODEL, 'varies = ("noise",)', 'varies = ("nosie",)', "unknown key 'nosie'; did you"),
        (MODEL, '("noise",)', '("noise")', "light_model.py: noises: expected a list, got text"),
        (MODEL, '"lamp"', '"lamps"', "seeks: unknown value 'lamps'; did you mean 'lamp'"),
        (DRIVER, "class Driver:", "class Driver", "light_driver.py line 6: expected ':'"),
        (DRIVER, "class Driver:", "class Mine:", "light_driver.py: it has no driver"),
        (DRIVER, "from machine", "from foreflex_fw", "line 3: a driver cannot import foreflex"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_files_are_refused_by_place(path, old, new, said):
    edit(path, old, new)
    assert said in refusal(*RUN)


@needs_micropython
def test_its_driver_is_flashed_and_its_faults_are_named():
    profile = load_profile(ROBOT)
    with built(profile, ["right eye dead"]) as (rig, robot):
        rig.forced["light_left"] = 345
        ticks = robot.start(robot.prepare("avoid"), 0.01).advance(2)
        assert ticks["light_left"] == pytest.approx(0.345, abs=0.002)
        rig.forced.clear()
        assert selftest(robot, Builder(rig, spins=False), profile=profile).faults == [
            "right eye dead"
        ]
        assert "give its profile as --robot" in "".join(map(str, selftest(robot).findings))


@needs_micropython
@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('keys["light"]', 'keys["lihgt"]', "eyes did not start.*KeyError.*light_driver.py line 8"),
        ("* 1000 >> 16", "/ 65.536", "MemoryError.*light_driver.py line 12"),
    ],
)
def test_a_faulty_driver_keeps_the_robot_still_and_is_named(old, new, said):
    edit(DRIVER, old, new)
    with built(load_profile(ROBOT)) as (rig, robot):
        with pytest.raises(ForeflexError, match=said):
            robot.start(robot.prepare("avoid"), 0.01).wait()
        assert not rig.motor_pins_high_s
