"""A user's rule file: in every tool, on every runtime, and stopping the robot when it is wrong."""

import json
from pathlib import Path

import pytest

import foreflex
from foreflex import ForeflexError
from foreflex.control.replay import replay
from foreflex.control.run import RunFailed
from foreflex_build.user_files import user_files
from foreflex_fw.core.context import Context
from foreflex_fw.kernels import ONE, WEIGHT_ONE
from foreflex_fw.own.rule_adapters import OwnCorrelation
from foreflex_fw.own.rule_file import RuleFile
from foreflex_fw.rules.ico import Ico
from tests.support.rigs import PICO_HEAP_BYTES, connected, flashed, needs_micropython

EXAMPLES = Path(__file__).parents[1] / "examples"
LEAKY = EXAMPLES / "leaky_ico_floats.py"
RUNTIMES = ["cpython", pytest.param("micropython", marks=needs_micropython)]

# The robot is under way when the body, which starts on line 15, is reached.
NEURON = """\
import math
from foreflex_fw.own import Correlation, Signal

def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)

class Rule(Correlation):
    size = Signal()
    ticks = 0

    def step(self, u, u0, du0):
        self.ticks += 1
        if self.ticks <= 25:
            return u0

        {}
"""
FAULTS = {
    "return 1 / 0": "line 15: ZeroDivisionError",
    "return math.sqrt(-1)": "line 15: ValueError",
    "raise SystemExit": "line 15: SystemExit",
    "x = 1; y = 2\n        return missing": "line 16: NameError",
    "while True: pass": "line 15: it overran",
    "while fib(1):\n            for j in u: fib(1)": "line 15: it overran",
    "for j in range(10**9): pass": "line 15: it overran",
    "return sum(range(10**9))": "line 15: it overran",
    "return sum(1 for j in range(10**9))": "line 15: it overran",
    "return fib(25)": "line 4: it overran",
    "while True:\n            try:\n                while True: pass\n            except: pass": (
        "line 17: it overran"
    ),
    "try:\n            while True: pass\n        except: return 0": "line 16: it overran",
    "return float('nan')": "line 15: step returned nan",
    "return 1e9": "line 15: step returned 1",
    "return 'left'": "line 15: step returned 'left'",
    "pass": "line 10: step returned None",
    "self.w[0] = float('inf')": "line 15: ValueError: a weight cannot be inf",
    "self.w[99] = 0": "line 15: IndexError",
    "self.w = [0] * 10": "line 15: TypeError: self.w cannot be replaced",
    "self.size = None; return 0": "self.size is None",
}


def written(folder, text, name="mine.py"):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def test_the_example_is_short_and_without_its_leak_learns_what_ico_does():
    assert len(LEAKY.read_text().splitlines()) < 30
    record = json.loads(user_files(LEAKY)["rule.json"])
    settings = {"rule.leak": 0, "rule.rate": 200_000, "ico.rate": 200_000}
    own = OwnCorrelation(RuleFile(record), Context(settings, 1), "own", 1)
    ico = Ico(Context(settings, 1), "ico", 1)
    for tick in range(200):
        for rule in own, ico:
            rule.x[0], rule.x[1] = ONE * (tick % 100 < 20), ONE * (15 < tick % 100 < 30)
        assert own.step(True) == pytest.approx(ico.step(True), abs=ONE / 1000)
    assert max(ico.w) > 0.05 * WEIGHT_ONE
    assert list(own.w) == pytest.approx(list(ico.w), rel=0.01)


@needs_micropython
@pytest.mark.parametrize(
    ("task", "file"), [("avoid", "leaky_ico.py"), ("avoid", LEAKY.name), ("dock", "one_step_q.py")]
)
def test_both_runtimes_learn_the_same(task, file):
    common = {"minutes": 0.5, "log": False, "settings": {"dock.wander_max_s": 0}}
    here, there = (
        foreflex.run(task, EXAMPLES / file, runtime=runtime, **common).weights
        for runtime in ("cpython", "micropython")
    )
    assert here == there
    assert any(any(block) for name, block in here.blocks.items() if file in name)


def test_parameters_and_signals_are_like_any_other(tmp_path):
    with foreflex.simulate(rule=LEAKY) as robot:
        assert robot.parameters["rule.rate"].allowed == "a number from 0 to 10"
        run = robot.start(robot.prepare("avoid", LEAKY), 0.5, log=tmp_path / "run.mcap")
        run.advance(20)
        assert any(robot.weights().blocks[f"avoid.{LEAKY.name}"])
        robot.set({"rule.rate": 0, "rule.leak": 0.01})
        assert max(run.wait().weights.blocks[f"avoid.{LEAKY.name}"]) < 0.005
    assert foreflex.load_log(tmp_path / "run.mcap")["rule_anticipation"].any()
    assert replay(tmp_path / "run.mcap", LEAKY).identical
    with pytest.raises(ForeflexError, match="--rule"):
        replay(tmp_path / "run.mcap")
    edited = written(tmp_path, LEAKY.read_text().replace("u0 + learned", "u0"), LEAKY.name)
    assert replay(tmp_path / "run.mcap", edited).open_loop


def test_weights_are_saved_and_frozen_and_never_run_a_file_unasked(tmp_path):
    rule, saved = EXAMPLES / "one_step_q.py", tmp_path / "w.json"
    learned = foreflex.run("dock", rule, minutes=1.5, save=saved, log=False)
    assert foreflex.evaluate("dock", rule, weights=saved, trials=2).weights == learned.weights
    with pytest.raises(ForeflexError, match="name it with --rule"):
        foreflex.evaluate("dock", weights=saved, trials=1)


@pytest.mark.parametrize("runtime", RUNTIMES)
@pytest.mark.parametrize("body", FAULTS)
def test_a_fault_stops_the_robot_in_that_tick_and_is_told_by_line(tmp_path, runtime, body):
    rule = written(tmp_path, NEURON.format(body))
    with pytest.raises(RunFailed, match=f"mine.py.* {FAULTS[body]}") as failure:
        foreflex.run("avoid", rule, arena="empty", runtime=runtime, log=False)
    assert failure.value.result.robot_s == 0.5


@pytest.mark.parametrize("action", ["3", "-1", "1.0", "True"])
def test_only_a_real_action_is_taken(tmp_path, action):
    text = "from foreflex_fw.own import Reward\nclass Rule(Reward):\n"
    rule = written(tmp_path, f"{text} def step(self, active, reward):\n  return {action}\n")
    with pytest.raises(RunFailed, match=f"line 4: step returned {action}; .* from 0 to 2"):
        foreflex.evaluate("dock", rule, trials=1)


HEAD = "from foreflex_fw.own import *\nclass Rule(Correlation):\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "needs `class Rule"),
        ("x = 1\ndef f(:\n", "line 2: invalid syntax"),
        ("x = 1\nbreak\n", "line 2: 'break' outside loop"),
        ("\nimport numpy\n", "line 2: a rule cannot import numpy"),
        ("from random import random\n", "use self.random"),
        ("\n\nwhile 1: pass\n", "line 3: it overran"),
        (HEAD + " rate = Param(2, 0, 1)\n", "line 3: ValueError: a Param needs"),
        (HEAD + " w = Signal()\n", "the name w is taken"),
        (HEAD + " Rate = Param(0, 0, 1)\n", "small letters"),
        (HEAD + " def setup(self):\n  self.weights('big', 10**6)\n", "line 4: ValueError"),
        ("x = 0\n" * 5000, "shorten it"),
        ("\0", "null bytes"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_is_refused_before_anything_moves(tmp_path, text, message):
    with pytest.raises(ForeflexError, match=message) as refusal:
        foreflex.run("avoid", written(tmp_path, text), arena="empty", log=False)
    assert not isinstance(refusal.value, RunFailed)


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_a_file_from_windows_that_prints_runs_and_keeps_off_the_output(tmp_path, capsys, runtime):
    text = "\ufeff" + NEURON.format("print('größe', u0); return u0").replace("\n", "\r\n")
    rule = written(tmp_path, text, "My Rule.PY")
    assert foreflex.run("avoid", rule, minutes=0.02, runtime=runtime, log=False).robot_s == 1.2
    assert capsys.readouterr().out == ""


@needs_micropython
def test_a_flashed_rule_fits_in_a_picos_heap_beside_forage(tmp_path):
    rule = EXAMPLES / "one_step_q.py"
    with flashed("pico", tmp_path, changed=user_files(rule), heap_bytes=PICO_HEAP_BYTES) as rig:
        robot = connected(rig)
        assert "rule.rate" in robot.parameters
        for _ in range(3):
            assert robot.start(robot.prepare("forage", rule), 0.005).wait().ended == "finished"


@needs_micropython
def test_on_a_board_an_endless_loop_ends_before_the_watchdog_bites(tmp_path):
    rule = written(tmp_path, NEURON.format("while True: pass"))
    with (
        flashed("pico", tmp_path / "board", changed=user_files(rule)) as rig,
        connected(rig) as robot,
    ):
        run = robot.start(robot.prepare("avoid", rule), 1)
        with pytest.raises(RunFailed, match=r"after 0.5 s: .*mine.py line 15: it overran"):
            run.wait()
        with pytest.raises(ForeflexError, match="does not have this rule"):
            robot.prepare("avoid", LEAKY)
        rule.write_text(NEURON.format("return 0"))
        with pytest.raises(ForeflexError, match="another version"):
            robot.prepare("avoid", rule)
