"""foreflex as a guest in a process: threads, memory, standard output and the locale."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pybullet
import pytest

import foreflex
from foreflex.gym import ForeflexEnv
from tests.support.rigs import needs_micropython

IN_THREADS = """
from concurrent.futures import ThreadPoolExecutor
import foreflex

def life(seed):
    print(end="begun\\n", flush=True)
    return foreflex.run("avoid", minutes=0.05, seed=seed, log=False).distance_m

with ThreadPoolExecutor(4) as pool:
    together = list(pool.map(life, range(8)))
print(together[-2:] == [life(6), life(7)])
"""
ACCENTED_RULE = """
from foreflex_fw.own import Reward

class Rule(Reward):
    "D'après Wörgötter: δ → 0."

    def step(self, active, reward):
        return len("é") - 1
"""


def python(*words, stdout=subprocess.PIPE, **more):
    command = [sys.executable, *words]
    return subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, encoding="utf-8", **more)


def test_runs_in_threads_lose_no_output_and_do_not_disturb_each_other():
    done = python("-c", IN_THREADS)
    assert (done.stdout, done.stderr) == ("begun\n" * 10 + "True\n", "")


def test_dropped_simulations_and_environments_do_not_pile_up():
    def clients():
        return sum(pybullet.isConnected(client) for client in range(100))

    before = clients()
    for seed in range(3):
        robot = foreflex.simulate("empty")
        robot.start(robot.prepare("avoid"), 1).advance(0.1)
        del robot
        ForeflexEnv("avoid", arena="table").reset(seed=seed)
        assert clients() <= before + 1


def test_a_closed_simulation_does_not_drive_the_next_ones_body():
    with foreflex.simulate("empty") as closed:
        pass
    with foreflex.simulate("empty") as robot:
        before = robot.simulator.body.world.attitude()
        with pytest.raises(foreflex.ForeflexError, match="is closed"):
            closed.start(closed.prepare("avoid"), 0.01).wait()
        assert robot.simulator.body.world.attitude() == before


@needs_micropython
def test_a_dropped_simulation_ends_its_micropython():
    process = foreflex.simulate("empty", runtime="micropython").simulator.runtime.process
    foreflex.simulate("empty").close()
    assert process.poll() is not None


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("words", [["--help"], ["lab", "maze", "--params", "--json"]])
def test_a_full_disk_under_the_output_is_one_line(words):
    with Path("/dev/full").open("wb") as full:
        done = python("-m", "foreflex", *words, stdout=full)
    assert done.returncode == 1
    assert done.stderr.startswith("foreflex: cannot write") and done.stderr.count("\n") == 1


def test_a_closed_pipe_ends_a_command_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    done = python("-m", "foreflex", "lab", "maze", "--params", stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, "")


def test_no_text_depends_on_the_locale(tmp_path):
    (tmp_path / "rule.py").write_text(ACCENTED_RULE, "utf-8")
    strict = "-X", "warn_default_encoding", "-W", "error::EncodingWarning"
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    words = "run dock --rule rule.py --minutes 0.02 --save weights.json --json"
    done = python(*strict, "-m", "foreflex", *words.split(), cwd=tmp_path, env=os.environ | locale)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["ended"] == "finished"
