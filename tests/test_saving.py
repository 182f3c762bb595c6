"""No save costs what was learned or written before, on disk or on the robot."""

import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from mcap.reader import make_reader

import foreflex
from benchmarks.link_trials import virtual
from foreflex import Weights
from foreflex.control.config import read_config
from foreflex.logs.writer import new_log_path
from foreflex_base.outputs import beside
from foreflex_build.user_files import put_files, user_files
from foreflex_fw.boards.lockstep import Lockstep
from tests.support.commands import command, output, refusal
from tests.support.readings import ABOUT

SAMPLES = Path(__file__).with_name("samples")
TRAINED = Weights.load(SAMPLES / "weights-format-1.json")
FLAT = ("--set", "safety.low_battery_v=20")
RULE = """
from foreflex_fw.own import Reward

class Rule(Reward):
    def setup(self):
        self.extra = self.weights("extra", 2)

    def step(self, active, reward):
        self.extra[0] += 0.125
        assert self.extra[0] < {limit}
        return 0
"""


@pytest.fixture(autouse=True)
def trained(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("foreflex_base.progress.COUNTDOWN_S", 0)
    TRAINED.save("dock.json")
    Path("mine.py").write_text(RULE.format(limit=4.1))
    Path("faulty.py").write_text(RULE.format(limit=0.3))


def weights_in(folder):
    return [Weights.load(path) for path in sorted(Path(folder).glob("*.json"))]


def run(task, *words):
    return command("run", task, "--minutes", 0.5, "--no-log", "--json", *words)


@pytest.mark.parametrize("words", [FLAT, ("--freeze",)], ids=["flat battery", "frozen"])
def test_a_run_that_learned_nothing_writes_nothing(words):
    done = run("dock", *words, "--save", "dock.json")
    assert weights_in(".") == [TRAINED] and json.loads(done.out)["saved"] is None
    assert f"learned nothing, so dock.json keeps its weights of {TRAINED.label}" in done.err


def test_failed_runs_keep_their_learning_beside_the_file():
    crc32s = []
    for limit, name in (0.3, "dock-unfinished.json"), (0.6, "dock-unfinished-2.json"):
        Path("faulty.py").write_text(RULE.format(limit=limit))
        done = run("avoid", "--rule", "faulty.py", "--save", "dock.json")
        assert done.status == 1 and name in done.err and json.loads(done.out)["saved"] == name
        crc32s.append(json.loads(done.out)["weights_crc32"])
    assert {found.crc32 for found in weights_in(".")} == {TRAINED.crc32, *crc32s}
    assert Weights.load("dock.json") == TRAINED


@pytest.mark.parametrize(
    ("start", "raised", "saved"),
    [
        (None, KeyboardInterrupt, "dock-unfinished.json"),
        ("dock.json", KeyboardInterrupt, "dock.json"),
        ("dock.json", ZeroDivisionError, "dock-unfinished.json"),
    ],
)
def test_an_interrupted_run_replaces_only_what_it_went_on_from(start, raised, saved):
    def attend(running):
        running.advance(60)
        raise raised

    with pytest.raises(raised):
        foreflex.run("dock", minutes=2, weights=start, save="dock.json", log=False, attend=attend)
    assert Weights.load(saved) != TRAINED
    assert TRAINED in weights_in("replaced" if saved == "dock.json" else ".")


def test_whatever_is_replaced_is_kept_and_named():
    learned = [TRAINED]
    for seed in 1, 2, 2:
        done = command("run", "avoid", "--minutes", 0.5, "--seed", seed, "--save", "dock.json")
        learned.append(Weights.load("dock.json"))
        assert f"Saved the weights of {learned[-1].label} to dock.json." in done.err
        if learned[-1] != learned[-2]:
            kept = done.err.partition(" is kept as ")[2].splitlines()[0].removesuffix(".")
            assert Weights.load(kept) == learned[-2]
    assert len(weights_in("replaced")) == 2


@pytest.mark.skipif(os.name != "posix", reason="needs a terminal that can be closed")
def test_a_closed_terminal_ends_a_run_as_sigterm_does():
    ours, theirs = os.openpty()
    words = "run dock --minutes 600 --runtime cpython --log a.mcap --save new.json"
    with subprocess.Popen(
        [sys.executable, "-m", "foreflex", *words.split()],
        preexec_fn=lambda: (signal.signal(signal.SIGHUP, signal.SIG_DFL), os.login_tty(theirs)),
    ) as process:
        os.close(theirs)
        log = Path("a.mcap")
        while process.poll() is None and not (log.exists() and log.stat().st_size > 100_000):
            time.sleep(0.05)
        os.close(ours)
    assert not (found := foreflex.load_log(log)).cut
    assert found.result.weights == Weights.load("new.json")


@pytest.mark.parametrize("words", ["pull --port x --save Robot", "replay a.mcap --save robot"])
def test_the_word_robot_never_names_a_file(words):
    assert "only a file will do" in refusal(*words.split())


def test_a_renamed_rule_file_keeps_its_weights():
    def learn(rule, **more):
        return foreflex.run("avoid", rule, minutes=0.5, **more).weights

    learned = learn("mine.py", save="mine.json", log=False)
    learn("mine.py", weights="mine.json", log="a.mcap")
    Path("mine.py").rename("z.pyramid.v2.py")
    again = learn("z.pyramid.v2.py", weights="mine.json", freeze=True)
    assert again.blocks["avoid.z.pyramid.v2.py.extra"] == learned.blocks["avoid.mine.py.extra"]
    assert any(learned.data) and again.data != learned.data  # the blocks now sort differently
    assert foreflex.replay("a.mcap", "z.pyramid.v2.py").identical
    with pytest.raises(foreflex.ForeflexError, match="but this run learns"):
        learn("sarsa", weights="mine.json")


def test_the_button_goes_on_with_a_rule_file_that_was_flashed_under_a_new_name():
    def boot(rule):
        put_files(user_files(rule), ".")
        return Lockstep({}, ".", ABOUT).robot

    robot = boot("mine.py")
    robot.prepare("avoid", "mine.py", 1, {}, None)
    dict(robot.brain.context.weights.blocks)["avoid.mine.py.extra"][0] = 5
    robot.save_weights()
    robot = boot(Path("mine.py").rename("yours.py"))
    assert dict(robot.brain.context.weights.blocks)["avoid.yours.py.extra"][0] == 5


@pytest.fixture
def port():
    with virtual("--speed", "4", "--rule", "faulty.py") as port:
        output("weights", "load", "dock.json", "--save", "Robot", "--port", port)
        yield port


def test_the_robot_keeps_its_weights_from_runs_that_fail_or_learn_nothing(port):
    assert "learned nothing" in run("dock", *FLAT, "--save", "robot", "--port", port).err
    failed = run("avoid", "--rule", "faulty.py", "--save", "robot", "--port", port)
    assert json.loads(failed.out)["saved"] == "robot, unfinished"
    output("weights", "freeze", "--port", port)
    assert "Learning is off" in run("dock", "--detach", "--save", "robot", "--port", port).err
    output("stop", "--port", port)
    pulled = foreflex.pull(port)
    assert pulled.weights == TRAINED and pulled.journals[0].saved is None
    (unfinished,) = Path("runs").glob("*unfinished*")
    assert Weights.load(unfinished).crc32 == json.loads(failed.out)["weights_crc32"]


def test_what_a_save_on_the_robot_replaced_can_be_put_back(port):
    done = command("weights", "reset", "--save", "robot", "--port", port)
    assert f"replace those of {TRAINED.label}" in done.err
    output("pull", "--save", "dock.json", "--port", port)
    assert weights_in("replaced") == weights_in("runs/replaced") == [TRAINED]
    (earlier,) = Path("runs/replaced").iterdir()
    output("weights", "load", earlier, "--save", "robot", "--port", port)
    assert foreflex.pull(port).weights == TRAINED


def test_weights_of_a_renamed_rule_file_go_to_the_robot(port):
    learned = foreflex.run("avoid", "mine.py", minutes=0.5, save="mine.json", log=False).weights
    output("weights", "load", "mine.json", "--save", "robot", "--port", port)
    assert foreflex.pull(port).weights.data == learned.data


@pytest.mark.parametrize("place", ["Robot", "mine.toml"])
def test_saving_all_settings_drops_the_stale_and_leaves_out_a_freeze(port, place):
    output("set", "td.gamma=0.5", "td.lambda=0.25", "--save", place, "--port", port)
    output("set", "td.gamma=0.9", "learn.frozen=true", "--port", port)
    assert "td.gamma is back at its default (was 0.5)" in output(
        "set", "--save", place, "--port", port
    )
    output("pull", "--port", port)
    with foreflex.connect(port) as robot:
        saved = robot.stored_settings() if place == "Robot" else read_config(place)
    assert saved == {"td.lambda": 0.25} and not Path("Robot").exists()
    (earlier,) = Path().glob("**/replaced/*.toml")
    assert read_config(earlier) == {"td.gamma": 0.5, "td.lambda": 0.25}


@pytest.fixture
def log():
    return Path(foreflex.run("avoid", minutes=0.3, log="a.mcap").log)


@pytest.mark.parametrize(
    "text",
    [
        "time_s,stopwatch_bumps,notes\n12.5,1,hit chair\n",
        "time_s,stopwatch_bumps\n12.5,1\n",
        "time_s,run,tick,state,notes\n0,1,0,0,\n",
        "time_s,tick\r\n0,0\r\n",  # a spreadsheet has saved it
        "time_s,",
    ],
)
def test_export_leaves_a_users_table_alone(log, text):
    Path("a.csv").write_bytes(text.encode())
    assert "did not make it" in refusal("export", log)
    assert Path("a.csv").read_bytes() == text.encode()


def test_an_export_that_was_edited_far_down_is_kept(log):
    table = foreflex.export_csv(log, signals=["tick"]).path
    table.write_bytes(edited := table.read_bytes() + b"my note\n")
    foreflex.export_csv(log)
    assert [path.read_bytes() for path in Path("replaced").iterdir()] == [edited]
    foreflex.export_csv(foreflex.run("forage", minutes=0.01).log, table)
    foreflex.export_csv(log)


def test_each_overlay_has_its_own_name_and_the_same_again_leaves_no_copies(log):
    for name in "b.mcap", "c.mcap":
        Path(name).write_bytes(log.read_bytes())
    pages = [foreflex.write_report([log, f"{other}.mcap"]) for other in "bcb"]
    assert pages[0] == pages[2] != pages[1] and not Path("replaced").exists()


def test_writers_at_the_same_moment_get_names_of_their_own():
    assert len({new_log_path("dock", "q") for _ in range(50)}) == 50
    contents = [b"%d" % number for number in range(20)]
    with ThreadPoolExecutor(8) as pool:
        paths = list(pool.map(lambda content: beside(Path("x.txt"), content), contents))
    assert [path.read_bytes() for path in paths] == contents


@pytest.mark.parametrize("harm", ["none", "cut", "cut in the summary", "damaged"])
def test_a_mended_log_opens_in_other_tools_with_all_that_was_intact(log, harm):
    whole = log.read_bytes()
    at = len(whole) * 2 // 3
    harmed = {
        "none": whole,
        "cut": whole[:at],
        "cut in the summary": whole[:-20],
        "damaged": whole[:at] + bytes(5000) + whole[at + 5000 :],
    }[harm]
    log.write_bytes(harmed)
    assert output("mend", log) == "a-mended.mcap\n" and log.read_bytes() == harmed
    before, after = foreflex.load_log(log), foreflex.load_log("a-mended.mcap")
    with Path("a-mended.mcap").open("rb") as file:
        reader = make_reader(file, validate_crcs=True)
        ticks = [message.sequence for *_, message in reader.iter_messages()]
        assert reader.get_summary().statistics.message_count == len(ticks) > 0
    assert ticks == before["tick"].tolist() and after.setup == before.setup
    assert after.cut == before.cut == (harm in ("cut", "damaged"))
    assert foreflex.replay(after.path).first_difference_tick is None
    assert "already exists" in refusal("mend", log)
