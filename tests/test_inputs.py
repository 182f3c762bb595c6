"""Files and options as people really give them: the clean result, or one line that helps."""

import json

import pytest

import foreflex
from foreflex_sim.arenas.layouts import load_arena
from foreflex_sim.profile import PROFILES, load_profile
from tests.support.commands import refusal

ARENA = """size_m = [2.0, 2.0]
[dock]
at_m = [0.0, 0.85]
[[box]]
at_m = [0.4, 0.2]
size_m = [0.3, 0.2]
"""


@pytest.fixture
def fails(tmp_path, monkeypatch):
    """Runs a command that must fail and leave no log, and returns its one line."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        line = refusal(*words)
        assert not (tmp_path / "runs").exists()
        return line

    return run


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace("size_m", "Size_M").replace("[dock]", "[DOCK]"),
        lambda text: text.replace("2.0", "2"),
        lambda text: text.replace(" = ", "\t=  ").replace("\n", "  \n  "),
    ],
)
def test_files_as_people_save_them(tmp_path, saved):
    clean, other = tmp_path / "clean.toml", tmp_path / "mon arène.toml"
    clean.write_text(ARENA)
    other.write_bytes(saved(ARENA).encode())
    assert load_arena(str(other), 1) == load_arena(clean, 1)
    other.write_bytes(saved((PROFILES / "pico.toml").read_text("utf-8")).encode())
    assert load_profile(other) == load_profile("PICO")


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("size_m = [0.3", "sise_m = [0.3", "box #1: unknown key 'sise_m'; did you mean 'size_m'?"),
        ("[[box]]", "[[boxes]]", "did you mean 'box'?"),
        ("[[box]]", "[box]", "box: expected a list, got a table"),
        ("[0.3, 0.2]", "[nan, 0.2]", "box #1 size_m #1: expected a number >= 0.002"),
        ("[0.3, 0.2]", "[-0.3, 0.2]", "box #1 size_m #1: expected a number >= 0.002"),
        ("[2.0, 2.0]", "[2000, 2000]", "size_m #1: expected a number <= 20"),
        ("[2.0, 2.0]", "[2.0 2.0]", "line 1"),
        ("size_m = [2.0, 2.0]", "", "size_m is missing"),
        ("[0.0, 0.85]", "[0.4, 0.2]", "the dock is inside box #1"),
        ("[0.0, 0.85]", "[0.0, 1.85]", "dock at_m is outside the walls"),
        ("[0.4, 0.2]\nsize_m = [0.3, 0.2]", "[0, -0.1]\nsize_m = [2, 1.85]", "no room to start"),
        ("[dock]\nat_m = [0.0, 0.85]", "", "needs a dock"),
        ("[dock]", "[[change]]\nat_s = 5\ndock_at_m = [0.4, 0.2]\n[dock]", "change at 5 s"),
        ("[dock]", "#" * 1_000_001 + "\n[dock]", "limit of 1 MB"),
    ],
    ids=lambda text: text[:20],
)
def test_bad_arenas(fails, tmp_path, old, new, said):
    (tmp_path / "a.toml").write_text(ARENA.replace(old, new))
    assert said in fails("run", "dock", "--arena", "a.toml")


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("run avoid --set ico.rat=1", "did you mean 'ico.rate'?"),
        ("run avoid --set ico.rate=nan", "give a number from 0 to 10"),
        ("run avoid --set ico.rate=11", "give a number from 0 to 10"),
        ("run avoid --set ico.rate=1e-9", "rounds to 0"),
        ("run avoid --set bank.filters=2.5", "a whole number"),
        ("run avoid --set ico.rate", "NAME=VALUE"),
        ("run avoid --rule icco", "did you mean 'ico'?"),
        ("run avoid --arena rondom", "did you mean 'random'?"),
        ("run avoid --arena none.toml", "none.toml: No such file"),
        ("run avoid --minutes 0", "cannot last"),
        ("run avoid --minutes nan", "cannot last"),
        ("run avoid --save no/w.json", "there is no folder"),
        ("run avoid --set xyzzy=1", "'xyzzy'; `foreflex params` lists them"),
        ("run avoid --set rate=1", "'ico.rate' or 'ilc.rate' or"),
        ("run avoid --arena xyzzy", "choose from clutter, corridor"),
        ("run avoid --seed -1", "seed -1 is out of range"),
        ("run avoid --minute 1", "'--minutes'? See `foreflex run --help`."),
        ("lab", "Choose from: rescorla-wagner"),
        ("report a.mcap --format png", "add --figures"),
        ("run fly", "unknown task 'fly'"),
        ("evaluate dock --trials 0", "give 1 to"),
    ],
)
def test_bad_options(fails, words, said):
    assert said in fails(*words.split())


def test_a_file_named_without_its_suffix_is_pointed_to(fails, tmp_path):
    (tmp_path / "room.toml").write_text(ARENA)
    assert "did you mean 'room.toml'?" in fails("run", "avoid", "--arena", "room")


def test_bad_weights_and_precious_files(fails, tmp_path):
    path = tmp_path / "w.json"
    foreflex.run("avoid", minutes=0.01, save=path, log=False)
    good = json.loads(path.read_text())
    other_rule = "run", "avoid", "--rule", "q", "--weights", "w.json"
    assert "w.json: the weights hold blank-avoid.ico[16]" in fails(*other_rule)
    for content, said in (
        (good | {"version": 99}, "upgrade foreflex"),
        (good | {"blocks": {"avoid.ico": [5] * 11}}, "expected a number <= 4"),
        (good | {"blocks": {"avoid.ico": [float("nan")] * 11}}, "expected a number"),
        ([], "not a weights file"),
    ):
        path.write_text(json.dumps(content))
        assert said in fails("run", "avoid", "--weights", "w.json")
    assert "choose another name" in fails("run", "avoid", "--save", "w.json")
    assert "already exists" in fails("run", "avoid", "--log", "w.json")
    assert path.read_text() == "[]"
