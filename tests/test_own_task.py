"""A user's task file, in every tool and on every runtime."""

import json
from pathlib import Path

import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env

import foreflex
from foreflex.records.tasks import declared
from foreflex_build.user_files import put_files, user_files
from foreflex_fw.boards.lockstep import Lockstep
from tests.support.commands import command, output, refusal
from tests.support.readings import ABOUT
from tests.support.rigs import PICO_HEAP_BYTES, connected, flashed, needs_micropython
from tests.support.tasks import CORRELATED, REWARDED

EXAMPLES = Path(__file__).parent.parent / "examples"
SOURCES = {"rewarded.py": REWARDED, "correlated.py": CORRELATED}


@pytest.fixture(autouse=True)
def _with_task_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, source in SOURCES.items():
        Path(name).write_text(source)


def edited(old, new, path="Edited.py"):
    assert old in REWARDED
    Path(path).write_text(REWARDED.replace(old, new))
    return path


@pytest.mark.parametrize(
    ("task", "own_rule"), [("rewarded.py", "one_step_q.py"), ("correlated.py", "leaky_ico.py")]
)
def test_every_rule_of_its_family_runs(task, own_rule):
    with foreflex.simulate(task=task, rule=EXAMPLES / own_rule) as robot:
        rules = robot.task(task).rules
        assert own_rule in rules and len(rules) > 5
        for rule in rules:
            result = robot.start(robot.prepare(task, rule), 0.1).wait()
            assert result.ended == "finished" and result.scores


@needs_micropython
@pytest.mark.parametrize("task", SOURCES)
def test_micropython_learns_the_same_and_the_log_replays(task):
    here = foreflex.run(task, minutes=0.3, log="a.mcap")
    there = foreflex.run(task, minutes=0.3, log=False, runtime="micropython")
    assert here.weights_crc32 == there.weights_crc32
    assert any(any(block) for name, block in here.weights.blocks.items() if "task." in name)
    assert "give that file as --task" in refusal("replay", "a.mcap")
    assert output("replay", "a.mcap", "--task", task).startswith("identical")


def test_another_version_of_the_file_replays_in_open_loop():
    foreflex.run("rewarded.py", minutes=0.05, log="a.mcap")
    assert foreflex.replay("a.mcap", task=edited("/ 8", "/ 4")).open_loop


def test_a_score_is_its_signals_mean_in_the_result_the_log_and_the_report():
    figures = json.loads(output("run", "rewarded.py", "--minutes=0.6", "--log=a.mcap", "--json"))
    log = foreflex.load_log("a.mcap")
    assert figures["scores"]["task_heard"] == pytest.approx(log["task_heard"].mean(), abs=1e-6)
    assert figures["scores"]["task_heard"] > 0 and log.result.scores == figures["scores"]
    assert log.result.means["task_heard"].counts == [750, 750, 300]
    assert "Mean task_heard" in foreflex.write_report("a.mcap").read_text()


def test_its_robot_and_arena_are_found_beside_it():
    Path("lab").mkdir()
    Path("lab/room.toml").write_text("size_m = [1.25, 1.5]\n[dock]\nat_m = [0, 0]\n")
    task = edited("    needs", '    robot, arena = "xrp", "room.toml"\n    needs', "lab/a.py")
    with foreflex.simulate(task=task) as robot:
        setup = robot.prepare(task)
    assert (setup.robot["profile"], setup.arena.size_m) == ("xrp", (1.25, 1.5))
    with foreflex.simulate("open", "pico", task=task) as robot:
        assert robot.identity["about"]["profile"] == "pico"
    assert "task.turn" in output("params", "--task", task)


def test_weights_outlast_a_new_name_and_bring_their_rule():
    learned = foreflex.run("rewarded.py", "q", minutes=0.2, log=False, save="w.json")
    task = edited("/ 8", "/ 8")
    again = foreflex.run(task, minutes=0.02, log=False, weights="w.json", freeze=True)
    assert (again.rule, again.weights_crc32) == ("q", learned.weights_crc32)
    tried = foreflex.evaluate(task, weights="w.json", trials=2, settings={"own.trial_s": 1})
    assert tried.robot_s == 2 and tried.means["task_heard"].counts == [100]


def test_compare_and_tune_use_its_scores():
    shared = {"minutes": 0.05, "seeds": 2, "jobs": 1}
    compared = foreflex.compare("rewarded.py", **shared).figures()
    rules = [condition["rule"] for condition in compared["conditions"]]
    assert rules[:2] == ["random", "constant"] and "sarsa" in rules and "external" not in rules
    assert {"task_heard", "reward", "bumps"} <= set(compared["conditions"][0]["figures"])
    tuned = foreflex.tune("rewarded.py", candidates=2, check_seeds=2, **shared)
    assert "task.turn" in tuned.start and tuned.defaults_cost.value < 0
    assert "drive has no scores" in refusal("compare", "drive")


def test_gymnasium_takes_its_spaces_from_the_robot():
    with gymnasium.make("foreflex.gym:foreflex/Task-v0", task="rewarded.py") as env:
        assert (env.action_space.n, env.observation_space.shape) == (4, (1,))
        check_env(env.unwrapped, skip_render_check=True)
        with pytest.raises(foreflex.ForeflexError, match="give 0, 1, 2 or 3"):
            env.unwrapped.step(4)
    with pytest.raises(foreflex.ForeflexError, match="has no actions"):
        gymnasium.make("foreflex.gym:foreflex/Task-v0", task="correlated.py")


@pytest.mark.parametrize(
    "runtime", ["cpython", pytest.param("micropython", marks=needs_micropython)]
)
@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("self.heard / 8", "1 / 0", "line 18: ZeroDivisionError"),
        ("self.heard / 8", "None", "line 18: reward returned None"),
        ("[(left - right + 8) / 16]", "[left, right]", "line 15: observe returned"),
        ("self.speed_m_s, self", "250, self", "line 26: act returned"),
        ('sense("beacon")', 'sense("ranges")', "line 13: ValueError: add 'ranges' to needs"),
        ("return self.heard / 8", "while True: pass", "line 18: it overran"),
    ],
)
def test_a_fault_stops_the_motors_and_names_the_line(old, new, told, runtime):
    task = edited(old, new)
    with foreflex.simulate(task=task, runtime=runtime) as robot:
        with pytest.raises(foreflex.RunFailed, match=f"Edited.py {told}"):
            robot.start(robot.prepare(task, "constant"), 0.1).wait()
        assert robot.simulator.runtime.serve(b"")[:3] == (0, 0, False)


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("class Task", "class Mine", "it needs `class Task("),
        ("def reward(self):", "def reward(self)", "line 17: expected ':'"),
        ("def reward", "def rewards", "needs a method reward"),
        ('["beacon"]', '"beacon"', "needs must list"),
        ('["heard"]', '["seen"]', "add seen = Signal()"),
        ("    needs", "    rule = 'ico'\n    needs", "rule cannot be 'ico'; choose from"),
        ("    needs", "    rule = None\n    needs", "rule must be a name"),
        ("\n\nclass", "import numpy\nclass", "line 2: a task cannot import numpy"),
        ('["side"]', "list('abcdef')", "observe fewer numbers"),
    ],
)
def test_a_bad_file_gets_one_line(old, new, told):
    line = refusal("run", edited(old, new), "--no-log")
    assert told in line and "Edited.py" in line


def test_a_file_saved_on_windows_is_the_same_task():
    Path("b.py").write_bytes(b"\xef\xbb\xbf" + REWARDED.replace("\n", "\r\n").encode())
    assert declared("b.py").scores == declared("rewarded.py").scores
    assert "give rewarded.py" in refusal("run", "rewarded")


def test_a_run_takes_the_blocks_that_fit_and_a_save_keeps_the_rest():
    avoided = foreflex.run("avoid", minutes=0.5, log=False, save="w.json").weights
    quick = "--minutes", 0.2, "--no-log", "--weights", "w.json", "--save", "w.json"
    assert "Took blank-avoid.ico, blank-avoid.sides from w.json. Not learned yet: task.sarsa" in (
        command("run", "rewarded.py", *quick).err
    )
    both = foreflex.Weights.load("w.json")
    assert (
        "w.json keeps its task.sarsa"
        in command("run", "avoid", "--set=avoid.reach_m=0.04", *quick, "--minutes=0.5").err
    )
    after = foreflex.Weights.load("w.json")
    assert (after.task, after.blocks["task.sarsa.q"]) == (
        "rewarded.py",
        both.blocks["task.sarsa.q"],
    )
    frozen = foreflex.run("dock", minutes=0.01, log=False, weights=avoided, freeze=True)
    assert frozen.blocks_taken == ("blank-avoid.ico", "blank-avoid.sides")
    assert frozen.weights.blocks["blank-avoid.ico"] == avoided.blocks["blank-avoid.ico"]
    assert any(avoided.blocks["blank-avoid.ico"])
    assert "w.json: the weights hold" in refusal("run", "correlated.py", *quick)
    assert "the weights hold" in refusal("run", "rewarded.py", "--set=task.tilings=2", *quick)
    assert "no longer holds task.sarsa" in command("run", "avoid", *quick[:3], *quick[5:]).err


@needs_micropython
@pytest.mark.parametrize("task", SOURCES)
def test_flashed_it_fits_a_pico_and_replays(task, tmp_path):
    files = user_files(task=task)
    with (
        flashed("pico", tmp_path / "board", changed=files, heap_bytes=PICO_HEAP_BYTES) as rig,
        connected(rig) as robot,
    ):
        assert robot.describe().task == task
        for _ in range(2):
            robot.start(robot.prepare(task), 0.02, log=f"{_}.mcap").wait()
        assert foreflex.replay("1.mcap", task=task).identical
        with pytest.raises(foreflex.ForeflexError, match="give it to `flash` or `sim` as --task"):
            robot.prepare(edited("/ 8", "/ 4"))


def test_the_button_goes_on_with_what_a_task_file_has_learned():
    def press(robot):
        robot.button.clicked = True
        robot.serve()
        assert robot.gate.is_open and robot.brain.task_name == "rewarded.py"
        return dict(robot.brain.context.weights.blocks)["task.sarsa.q"]

    put_files(user_files(task="rewarded.py"), ".")
    robot = Lockstep({}, ".", ABOUT).robot
    press(robot)[0] = 5
    robot.stop()
    robot.serve()
    assert press(Lockstep({}, ".", ABOUT).robot)[0] == 5


def test_the_example_learns_to_seek_light_and_replays():
    task = EXAMPLES / "own_task.py"

    def light(rule=None, action=0, log=False):
        given = {"minutes": 1.5, "settings": {"constant.action": action}, "log": log}
        return foreflex.run(task, rule, **given).scores["task_light"]

    baselines = light("random"), *(light("constant", action) for action in range(3))
    assert light(log="a.mcap") > 1.2 * max(baselines)
    assert foreflex.replay("a.mcap", task=task).identical
