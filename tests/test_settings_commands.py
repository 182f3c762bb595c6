"""`params`, `set`, `weights` and completion, against `foreflex sim`."""

import json
import os
import subprocess
import sys

import pytest

import foreflex
from benchmarks.link_trials import FOREFLEX, start_unattended, virtual
from foreflex.control.config import read_config, write_config
from foreflex_base.settings import built_in
from tests.support.commands import output, refusal


@pytest.fixture(scope="module")
def shared_port():
    with virtual() as port:
        yield port


@pytest.fixture
def port(shared_port):
    with foreflex.connect(shared_port) as robot:
        robot.stop()
        robot.set({name: parameter.default for name, parameter in robot.parameters.items()})
    return shared_port


def values(port):
    listed = json.loads(output("params", "--port", port, "--json"))
    return {name: row["value"] for name, row in listed.items()}


def test_params_come_from_the_robot_or_from_a_simulated_one(port):
    listed = json.loads(output("params", "--json"))
    assert listed == json.loads(output("params", "--port", port, "--json"))
    assert set(listed) == set(built_in())
    assert {"unit": "m/s", "min": 0, "max": 2}.items() <= listed["drive.speed_m_s"].items()
    assert "0.06 " in output("params", "WHEEL_DIA", "--robot", "xrp")
    assert "'ico.rate'" in refusal("params", "ico.rte")


def test_params_on_a_port_loads_no_numpy(port):
    command = [sys.executable, "-X", "importtime", *FOREFLEX[1:], "params", "--port", port]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "ico.rate" in done.stdout and "serial" in done.stderr and "numpy" not in done.stderr


def test_a_set_of_changes_lands_whole_or_not_at_all(port):
    before = values(port)
    assert "'ico.rate'" in refusal("set", "--port", port, "td.gamma=0.5", "ico.rat=1")
    assert "from 0 to 2" in refusal("set", "--port", port, "td.gamma=0.5", "drive.speed_m_s=7")
    assert "NAME=VALUE" in refusal("set", "--port", port, "td.gamma")
    assert values(port) == before
    output("set", "--port", port, " TD.Gamma = .5", "learn.frozen=ON")
    assert values(port) == before | {"td.gamma": 0.5, "learn.frozen": True}


def test_a_change_is_first_seen_in_the_tick_that_was_acknowledged(port):
    with foreflex.connect(port) as robot:
        start_unattended(robot, "drive")
        with robot.watch() as watch:
            watch.advance(0.04)
            tick = robot.set({"manual.speed_m_s": 0.01, "manual.turn_rad_s": 1})
            ticks = watch.advance(0.2)
    assert list(ticks["speed_m_s"] == 0.01) == list(ticks["tick"] >= tick)
    assert list(ticks["turn_rad_s"] == 1) == list(ticks["tick"] >= tick)
    assert ticks["tick"][-1] >= tick


def test_a_watch_follows_the_robot_into_its_next_run(port):
    with foreflex.connect(port) as robot:
        robot.prepare("avoid")
        with robot.watch() as watch:
            assert "charge" not in watch.advance(0.02)
            start_unattended(robot, "forage")
            watch.advance(0.1)
            assert watch.advance(0.02)["charge"].all() and watch.setup.task == "forage"


def test_saving_during_a_run_changes_nothing(port):
    with foreflex.connect(port) as robot:
        start_unattended(robot, "drive")
    assert "stop it first" in refusal("set", "--port", port, "td.gamma=0.5", "--save", "robot")
    assert values(port)["td.gamma"] != 0.5


def test_settings_go_to_a_config_file_and_back(port, tmp_path):
    output("set", "--port", port, "td.gamma=0.5", "td.traces=replacing", "ico.rate=0.000001")
    output("set", "--port", port, "--save", tmp_path / "mine.toml")
    wanted = {"td.gamma": 0.5, "td.traces": "replacing", "ico.rate": 1e-6}
    assert read_config(tmp_path / "mine.toml") == wanted
    output("set", "--port", port, "td.gamma=0.1", "ico.rate=1")
    output("set", "--port", port, "--config", tmp_path / "mine.toml", "ico.rate=2")
    assert (wanted | {"ico.rate": 2}).items() <= values(port).items()
    (tmp_path / "arena.toml").write_text("size_m = [2, 2]\n")
    assert "size_m" in refusal(
        "set", "--port", port, "ico.rate=3", "--save", tmp_path / "arena.toml"
    )
    assert values(port)["ico.rate"] == 2


@pytest.mark.parametrize(
    "text",
    [
        "# mine\nico.rate = 1\ntd.lambda = 0.3",
        "\ufeff# mine\r\n[ICO]\r\nRate = 1\r\n[td]\r\nlambda = 0.3\r\n",
        "# mine\ntd.lambda = 0.3\nico.rate = 1\ntd.gamma = 0.1\n",
        '"ico.rate" = 1 # mine\ntd = {lambda = 0.3}\n',
    ],
)
def test_saving_keeps_the_rest_of_a_config_file(tmp_path, text):
    path = tmp_path / "mine.toml"
    path.write_bytes(text.encode())
    write_config(path, {"ico.rate": 2, "td.gamma": 0.5})
    assert read_config(path) == {"ico.rate": 2, "td.gamma": 0.5, "td.lambda": 0.3}
    assert "# mine" in path.read_text()


def test_weights_are_carried_from_the_simulator_and_managed(port, tmp_path):
    learned = foreflex.run("avoid", minutes=0.3, log=False, save=tmp_path / "w.json").weights
    assert any(learned.blocks["blank-avoid.ico"])

    def held():
        output("weights", "get", tmp_path / "held.json", "--port", port)
        return foreflex.Weights.load(tmp_path / "held.json")

    output("weights", "load", tmp_path / "w.json", "--save", "robot", "--port", port)
    assert held() == learned
    output("weights", "reset", "--port", port)
    assert not any(held().blocks["blank-avoid.ico"])
    with foreflex.connect(port) as robot:
        assert robot.prepare("avoid", weights="robot").weights == learned
        start_unattended(robot, "drive")
    assert "but this run learns" in refusal("weights", "load", tmp_path / "w.json", "--port", port)
    assert "takes a FILE" in refusal("weights", "load", "--port", port)
    for action in "freeze", "unfreeze":
        output("weights", action, "--port", port)
        assert values(port)["learn.frozen"] == (action == "freeze")


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("rep", "replay"), ("set ico.r", "ico.rate"), ("run dock --rule act", "actor-critic")],
)
def test_completion(typed, offered):
    words = f"foreflex {typed}"
    asked = {"COMP_WORDS": words, "COMP_CWORD": str(words.count(" "))}
    environment = os.environ | asked | {"_FOREFLEX_COMPLETE": "bash_complete"}
    done = subprocess.run(FOREFLEX, env=environment, capture_output=True, text=True, check=True)
    assert f"plain,{offered}" in done.stdout.split()


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_the_completion_script(shell):
    assert f"_FOREFLEX_COMPLETE={shell}_complete" in output("completion", shell)
