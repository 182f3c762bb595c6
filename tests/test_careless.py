"""Slips on the command line lose nothing, and what a file says is never run."""

import json
import os
import signal
from pathlib import Path

import pytest
from PIL import Image

import foreflex
from foreflex.report.animation import write_animation
from foreflex_base import interrupts
from foreflex_base.outputs import check_target
from foreflex_sim.arenas.layouts import load_arena
from foreflex_sim.profile import PROFILES, load_profile
from tests.support.commands import command, output, refusal
from tests.support.rigs import needs_micropython

RUN = ("run", "avoid", "--minutes", 0.02)
LAB = ("lab", "maze", "--set", "episodes=2")
ROOM = "size_m = [2, 2]\n[dock]\nat_m = [0, 0.8]\n"
PICO = (PROFILES / "pico.toml").read_text("utf-8")


@pytest.fixture(autouse=True)
def logged(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    output(*RUN, "--log", "a.mcap", "--save", "w.json")


@pytest.mark.parametrize(
    ("words", "name"),
    [
        (("report", "a.mcap", "--out", "x.html"), "x.html"),
        (("report", "a.mcap", "--figures", "."), "a-bumps.pdf"),
        (("export", "a.mcap"), "a.csv"),
        ((*LAB, "--out", "x.png"), "x.png"),
        ((*LAB, "--out", "x.svg"), "x.svg"),
        ((*LAB, "--csv", "x.csv"), "x.csv"),
    ],
)
def test_a_command_replaces_only_what_it_made(words, name):
    Path(name).write_text("mine")
    assert "did not make it" in refusal(*words)
    assert Path(name).read_text() == "mine"
    Path(name).unlink()
    output(*words)
    output(*words)


@pytest.mark.parametrize(
    "words", [("report", "a.mcap", "--out", "x.pdf"), ("export", "a.mcap", "--csv", "x.XLSX")]
)
def test_no_file_is_written_under_the_suffix_of_another_format(words):
    assert "this writes no" in refusal(*words)
    assert not Path(words[-1]).exists()


def test_an_animation_is_marked_and_still_a_gif():
    write_animation(Path("x.gif"), {"one": foreflex.load_log("a.mcap")}, 0.5)
    check_target(Path("x.gif"), ".gif")
    with Image.open("x.gif") as picture:
        picture.seek(picture.n_frames - 1)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (("--port", ""), "after --port is empty"),
        (("--save=",), "after --save is empty"),
        (("--log", "z", "--save", "./z"), "both the log and the weights"),
        (("--log", "z", "--no-log"), "not both"),
        (("--log", "caf\udce9"), "is not UTF-8"),
        *(((f"--{option}", "x" * 300), "too long") for option in ("log", "save", "arena")),
    ],
    ids=lambda value: ascii(value)[:24],
)
def test_slips_are_refused_before_the_run(words, said):
    assert said in refusal(*RUN, *words)
    assert sorted(map(str, Path().iterdir())) == ["a.mcap", "w.json"]


def test_evaluate_checks_all_its_logs_first():
    Path("t-003.mcap").touch()
    assert "t-003.mcap: already" in refusal("evaluate", "dock", "--trials", 3, "--log", "t.mcap")
    assert not Path("t-001.mcap").exists()


@pytest.mark.skipif(os.name != "posix", reason="needs pipes and links")
def test_special_files_stay_what_they_are(monkeypatch, tmp_path):
    os.mkfifo("pipe")
    assert "device or a pipe" in refusal(*RUN, "--save", "pipe")
    Path("link").symlink_to("w.json")
    output("run", "dock", "--minutes", 0.3, "--save", "link")
    assert Path("link").is_symlink() and foreflex.Weights.load("w.json").task == "dock"
    Path("w.json").chmod(0o444)
    assert "write-protected" in refusal(*RUN, "--save", "w.json")
    monkeypatch.setenv("HOME", str(tmp_path))
    output(*RUN, "--log=~/b.mcap", "--save", "x" * 255)
    assert Path("b.mcap").exists() and not Path("~").exists()


def test_text_copied_from_a_page():
    Path("clean.toml").write_text(ROOM)
    Path("a.toml").write_text(ROOM.replace(" ", "\xa0"), "utf-8")
    assert load_arena("a.toml", 1) == load_arena("clean.toml", 1)
    Path("a.toml").write_text(ROOM.replace("[0,", "[\u22120.1,"), "utf-8")
    assert r"line 3, column 9) in 'at_m = [\u22120.1" in refusal(*RUN, "--arena", "a.toml")


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ('blind = "Range_Left"', "blind: unknown value 'Range_Left'; did you mean 'range_left'?"),
        ('"x - at y" = 1', "change #1: unknown key 'x - at y'"),
        (
            "dock_at_m = [0, 0.92]\nbox = [{at_m = [0, -0.1], size_m = [2, 1.9]}]",
            "at 900 s, arena: no room to start",
        ),
    ],
)
def test_bad_changes(change, said):
    Path("a.toml").write_text(f"{ROOM}[[change]]\nat_s = 900\n{change}\n")
    assert said in refusal(*RUN, "--arena", "a.toml")


@pytest.mark.parametrize("line", ['"ico.rate" = 0.25', "ico.rate = 0.25"])
def test_a_profile_takes_settings_as_a_config_file_holds_them(line):
    Path("p.toml").write_text(f"{PICO}[settings]\n{line}\n", "utf-8")
    assert load_profile("p.toml").firmware_defaults()["ico.rate"] == 0.25


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('"blocks": {', '"blocks": {"blank-avoid.ico": [],', "'blank-avoid.ico' is there twice"),
        (
            '"blank-avoid.ico": [',
            '"blank-avoid.ico": [0, 9,',
            "block 'blank-avoid.ico': #2: expected a number <= 4",
        ),
        ('"version": 1', '"version": "1"', "version: expected a whole number, got text"),
        ('"ico"', r'"\ud800"', "unprintable"),
    ],
)
def test_edited_weights(old, new, said):
    Path("w.json").write_text(Path("w.json").read_text().replace(old, new))
    assert said in refusal(*RUN, "--weights", "w.json")


def test_names_stay_text_in_a_report():
    name = "<script>$\\x$ --></svg>"
    Path("p.toml").write_text(PICO.replace('name = "pico"', f"name = '{name}'"), "utf-8")
    output(*RUN, "--robot", "p.toml", "--log", "&lt $x_$.mcap")
    page = Path(output("report", "a.mcap", "&lt $x_$.mcap").strip()).read_text("utf-8")
    assert "<script" not in page and "&lt;script&gt;$\\x$ --&gt;&lt;/svg&gt;" in page
    assert "&amp;lt $x_$.mcap" in page


def test_a_log_or_weights_never_runs_the_rule_that_it_names():
    rule = Path("leaky_ico.py")
    rule.write_bytes((Path(__file__).parents[1] / "examples" / rule).read_bytes())
    output(*RUN, "--rule", rule, "--log", "r.mcap", "--save", "r.json")
    assert json.loads(Path("r.json").read_text())["rule"] == rule.name
    rule.write_text("1 / 0\n")
    assert "ZeroDivisionError" in refusal("replay", "r.mcap", "--rule", rule)
    for words in ("report", "r.mcap"), ("export", "r.mcap"), ("profile", "r.mcap", "--out", "p"):
        assert command(*words).status == 0
    assert "--rule" in refusal("replay", "r.mcap")
    assert "--rule" in refusal(*RUN, "--weights", "r.json")


@needs_micropython
def test_a_request_too_large_for_the_heap_is_refused():
    with foreflex.simulate(runtime="micropython") as robot:
        with pytest.raises(foreflex.ForeflexError, match=r"(?i)memory|weights hold"):
            robot.call("load_weights", bytes(39_000), layout=[["a", 9750]])
        assert robot.status()["state"] == "idle"


@pytest.mark.parametrize(("patience_s", "finished"), [(10, [0, 1]), (0, [0])])
def test_a_second_ctrl_c_breaks_in_only_when_the_first_is_long_past(
    monkeypatch, patience_s, finished
):
    monkeypatch.setattr(interrupts, "PATIENCE_S", patience_s)
    done = []
    with pytest.raises(KeyboardInterrupt), interrupts.deferred_interrupt():
        for press in range(2):
            signal.raise_signal(signal.SIGINT)
            done.append(press)
    assert done == finished


def test_slips_with_weights_rules_and_settings_are_named():
    said = refusal("run", "dock", "--weights", "w.json", "--set", "learn.wiring=mirrored")
    assert "learns avoid.ico[11], seek.actor-critic" in said
    assert "keeps no weights" in refusal(*RUN, "--save", "Robot") and not Path("Robot").exists()
    Path("mine.py").touch()
    assert "give mine.py" in refusal(*RUN, "--rule", "mine")
    settings = "--set", "ico.rate=1", "--set", "safety.low_battery_v=3"
    assert command(*RUN, "--rule", "iso", *settings).err.count("does not use") == 1
    assert "does not use" not in command(*RUN, *settings).err
    output("evaluate", "dock", "--trials", 1, "--no-log", "--freeze")
