"""What reports say and draw."""

import io
import re
import shutil
import warnings
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import foreflex
from foreflex.report import facts, figures
from foreflex.report.laps import lap_panels
from foreflex.report.page import load_for_report
from foreflex.report.style import styled
from foreflex.report.track import PAPERS_M, STRAY_M, Track, waypoints
from foreflex.report.why import why_panels
from foreflex.report.window import cropped
from foreflex_sim.arenas.layouts import load_arena
from foreflex_sim.arenas.tape import Course
from tests.support.commands import output, refusal

MOVED = """size_m = [2, 2]
[[change]]
at_s = 2
[[change.box]]
at_m = [0.7, 0.7]
size_m = [0.2, 0.2]
"""


@pytest.fixture(scope="module")
def logged(tmp_path_factory):
    folder = tmp_path_factory.mktemp("logs")

    def run(task="avoid", rule=None, minutes=0.05, **given):
        path = folder / f"{len(list(folder.iterdir()))}.mcap"
        foreflex.run(task, rule, minutes=minutes, log=path, **given)
        return foreflex.load_log(path)

    return run


@pytest.fixture(scope="module")
def learner(logged):
    return logged(minutes=0.3, arena="posts")


@pytest.fixture(scope="module")
def lapped(logged):
    return logged("line", minutes=0.3, arena="gaps")


def marked(page):
    return re.findall('<tr class="marked"><td>(.*?)</td>', page.read_text("utf-8"))


def test_an_overlay_marks_and_is_labelled_by_what_differs(logged, learner):
    elsewhere = logged(arena="corridor")
    assert facts.labels([learner, elsewhere]) == ["posts", "corridor"]
    assert marked(foreflex.write_report([learner, elsewhere])) == ["arena"]
    frozen = logged(arena="posts", weights=learner.result.weights, freeze=True)
    crc32 = learner.result.weights.crc32
    both = [learner, frozen]
    assert facts.labels(both) == ["from zero, learning", f"from weights {crc32[:4]}, frozen"]
    assert marked(foreflex.write_report(both)) == ["first weights", "learning"]
    assert "learning</td><td>frozen" in foreflex.write_report(frozen).read_text("utf-8")
    assert facts.labels([learner, learner]) == ["run 1", "run 2"]


def test_equal_lines_all_show(learner):
    under, over = figures.bumps({"a": learner, "b": learner}).axes[0].lines
    assert under.get_linewidth() > over.get_linewidth()
    assert under.get_linestyle() != over.get_linestyle()


def test_a_path_is_drawn_in_the_layout_of_its_time(logged, tmp_path):
    (arena := tmp_path / "moved.toml").write_text(MOVED)
    before, after = figures.paths([("", logged(arena=arena), 0, 3)]).axes
    assert [len(axes.collections[0].get_paths()) for axes in (before, after)] == [0, 1]
    assert [len(axes.lines[0].get_xdata()) for axes in (before, after)] == [100, 50]


def test_each_run_has_its_own_hunger_level(logged):
    levels = {"a": 0.3, "b": 0.6}
    logs = {k: logged("forage", settings={"battery.hungry": v}).path for k, v in levels.items()}
    loaded = dict(zip(logs, load_for_report([*logs.values()]), strict=True))
    dotted = [line for line in figures.battery(loaded).axes[0].lines if line.get_ls() == ":"]
    assert [line.get_ydata()[-1] for line in dotted[:2]] == pytest.approx([30, 60], abs=0.1)


def test_a_range_is_drawn_only_where_it_was_measured(learner):
    raw = learner["range_centre_m"]
    assert raw.min() < 0
    (line,) = figures.signal({"": learner}, "range_centre_m").axes[0].lines
    drawn = line.get_ydata()
    assert list(drawn[~np.isnan(drawn)]) == list(raw[(raw >= 0) & (raw < 2)])


def test_a_short_run_and_a_name_in_any_script_read_well(logged, tmp_path):
    log = logged(minutes=0.005)
    assert re.fullmatch("1 floor square|2 floor squares", log.result.summary()["coverage"])
    rule = shutil.copy(Path(__file__).parents[1] / "examples/leaky_ico.py", tmp_path / "mine.py")
    named = shutil.copy(logged(rule=rule).path, tmp_path / "実験.mcap")
    with warnings.catch_warnings(action="error"), styled():
        figures.bumps({"実験": log}).savefig(io.BytesIO(), format="pdf")
    assert "give that file as --rule" in foreflex.write_report(named).read_text("utf-8")
    assert "not shown" not in Path(output("report", named, "--rule", rule).strip()).read_text(
        "utf-8"
    )


def test_why_it_learned_shows_the_weights_moving_with_the_product(learner):
    (panel,), notes = why_panels(learner, 0, np.inf, None, None)
    *_, product, weight = (axes.lines[0] for axes in panel.figure.axes)
    assert not notes and "rose by" in panel.caption
    assert min(abs(weight.get_xdata().mean() - t) for t in learner.result.bumps_at_s) < 1
    assert np.corrcoef(product.get_ydata()[1:], np.diff(weight.get_ydata()))[0, 1] > 0.7


def test_a_reward_rule_shows_its_reward_policy_and_values(logged):
    panels, _ = why_panels(logged("avoid", "sarsa", 0.3, arena="posts"), 0, np.inf, None, None)
    titles = ["Why it learned from reward", "Its policy at 18 s", "Its values at 18 s"]
    assert [panel.title for panel in panels] == titles


def test_a_window_keeps_to_its_time(learner):
    first_s = learner.result.bumps_at_s[0]
    part = cropped(learner, first_s + 0.1, 17)
    assert first_s not in part.result.bumps_at_s and first_s < part.time_s[0] < part.time_s[-1] < 17
    page = Path(output("report", learner.path, "--from", 2, "--to", 8).strip())
    assert page.name.endswith("-2-to-8s.html") and "5 to 8 s: " in page.read_text("utf-8")
    assert "it runs from 0 s to 18 s" in refusal("report", learner.path, "--from", 30)
    for bad in ("--from", -1), ("--from", 5, "--to", 5), ("--to", "nan"):
        assert "a later end" in refusal("report", learner.path, *bad)


def test_laps_and_the_steering_along_them_are_drawn(lapped):
    laps, along, _ = lap_panels({"": lapped}, {"": lapped})
    times_s = [lap.duration_s for lap in lapped.result.laps]
    assert list(laps.figure.axes[0].lines[0].get_ydata()) == times_s
    along_m, steering = along.figure.axes[0].lines[-1].get_data()
    bends = Course(lapped.arena.line[0]).curvature_per_m(along_m)
    assert steering[bends > 3].mean() == pytest.approx(1 / 0.29, rel=0.3)
    assert abs(steering[bends < 0.1].mean()) < 1
    assert len(figures.floor(lapped).axes[0].lines) == 5  # between three gaps, and the start mark


def test_a_picture_is_drawn_as_the_floor_the_right_way_up(logged, tmp_path):
    Image.fromarray(np.repeat(np.uint8([[0], [255]]), 2, 1)).save(tmp_path / "floor.png")
    (arena := tmp_path / "a.toml").write_text('size_m = [2, 2]\n[floor]\npicture = "floor.png"')
    (image,) = figures.floor(logged(arena=arena)).axes[0].images
    assert (image.origin, list(image.get_array()[:, 0])) == ("upper", [1, 0])


@pytest.mark.parametrize("paper", ["a4", "letter"])
def test_the_sheets_hold_all_the_tape_at_full_size(paper):
    track = Track(load_arena("oval", 1).line, PAPERS_M[paper])
    black = 0
    for column, row in track.sheets:
        sheet = track.sheet(column, row)
        sheet.axes[0].set(title="", frame_on=False)
        sheet.savefig(picture := io.BytesIO(), format="png", dpi=25.4)  # a pixel a millimetre
        black += (1 - np.asarray(Image.open(picture).convert("L")) / 255).sum()
    assert black == pytest.approx(19 * (1000 * track.course.length_m + 120 - 19), rel=0.02)


@pytest.mark.parametrize("seed", range(3))
def test_tape_laid_through_the_numbered_points_keeps_to_the_track(seed):
    places = Course(load_arena("track", seed).line[0]).places
    points = waypoints(places)
    laid = np.linspace(points[:-1], points[1:], 1000).ravel()
    assert len(points) < len(places) / 2
    assert np.abs(places[:, None] - laid).min(axis=1).max() < STRAY_M + 0.001


def test_the_track_command_replaces_only_its_own_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "has no tape" in refusal("track", "posts")
    Path("track.pdf").write_text("mine")
    assert "did not make it" in refusal("track")
    for _ in range(2):
        output("track", "oval", "--paper", "A3", "--out", "oval.pdf")
    assert Path("oval.pdf").read_bytes().startswith(b"%PDF") and not Path("replaced").exists()


def test_a_comparison_runs_a_rule_once_for_what_it_does_not_read_and_says_what_was_run(tmp_path):
    given = {"seeds": 2, "minutes": 0.02, "jobs": 1, "out": tmp_path, "robot": "xrp"}
    given |= {"sweep": {"ico.rate": [1, 2]}, "settings": {"drive.speed_m_s": 0.17}}
    comparison = foreflex.compare("avoid", ["reflex", "ico"], **given)
    reflex, *others = comparison.outcomes
    assert reflex.label == "reflex" and [comparison.reference(c) for c in others] == [reflex] * 2
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "robot</td><td>xrp" in page and "drive.speed_m_s</td><td>0.17" in page
    assert "Minus reflex, paired by seed" in page and "last 2 min" not in page
    assert (tmp_path / "runs.csv").read_text().splitlines()[1].startswith("reflex,random,,1,")
