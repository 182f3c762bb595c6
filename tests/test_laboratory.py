"""`play` behind its page: what each request does to the robots, the logs and the arena."""

import json
import tomllib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure
from PIL import Image

import foreflex
from foreflex.live.laboratory import Laboratory
from foreflex.live.lessons import Lessons
from foreflex.live.menu import Menu
from foreflex.report.floor import draw_path
from foreflex.why.events import window
from foreflex_sim.arenas.layouts import load_arena

EXAMPLES = Path(__file__).parents[1] / "examples"
BOX = {"at_m": [0.5, 0.5], "size_m": [0.2, 0.1]}


class Driven(Laboratory):
    """It takes requests with no socket, and keeps its replies."""

    def __init__(self, folder, task=None, rule=None, beside=None, arena="empty", **more):
        super().__init__(Menu(task, rule, beside, None, arena, 1), logs=folder, **more)
        self.replies = []
        self.server.reply = lambda page, kind, **fields: self.replies.append(fields)

    def ask(self, **request):
        self.replies.clear()
        self.server.requests.put((None, json.dumps(request)))
        self.turn()
        return self.replies[0] if self.replies else None

    def do(self, **request):
        assert self.ask(**request) is None

    @property
    def poses(self):
        return [station.body.world.attitude()[0] for station in self.stations]


@pytest.fixture(autouse=True)
def without_numba(monkeypatch):
    monkeypatch.setattr("foreflex_sim.runtimes.compiled.compile_kernels", lambda: None)


def logs_in(folder):
    return sorted(map(foreflex.load_log, folder.glob("*.mcap")), key=lambda log: log.setup.rule)


def test_a_run_with_edits_replays_and_its_report_shows_them(tmp_path):
    with Driven(tmp_path, beside="reflex") as lab:
        lab.do(place={"robot": 0, "pose": [-0.5, 0, 0]})
        lab.do(set={"drive.speed_m_s": 0.2})
        lab.advance(1)
        assert lab.poses[0] == lab.poses[1]  # the same world, and nothing learned yet
        lab.do(edit={"thing": "box", "becomes": BOX})
        lab.do(do="step")
        lab.do(place={"robot": 0, "pose": [0.2, 0.5, 0]})
        lab.do(cross="ranges")
        lab.advance(3)
        assert any(map(any, lab.stations[0].robot.weights().blocks.values()))
        lab.do(do="forget")
        lab.advance(1)
        assert not any(station.feed.inside.insight.lost for station in lab.stations)
    learner, baseline = logs_in(tmp_path)
    assert all(foreflex.replay(log.path).identical for log in (learner, baseline))
    assert learner.setup.settings["drive.speed_m_s"] == 0.2 and len(learner["tick"]) == 251
    assert not learner.arena.at(0.99).box and learner.arena.at(1).box[0].at_m == (0.5, 0.5)
    assert 1.02 < learner.result.bumps_at_s[0] < 2.5 and not baseline.result.bumps_at_s
    assert learner.placed_s == [1.02] and learner["truth_x_m"][51] == pytest.approx(0.2)
    assert learner.result.distance_m < 1.05  # being carried is not driving

    draw_path(axes := Figure().subplots(), learner, 0, 5)
    assert any(np.isnan(line.get_xdata()).any() for line in axes.lines)
    page = foreflex.write_report(learner.path).read_text()
    assert "box changed at 1 s" in page and "robot carried to (0.20, 0.50) m at 1.02 s" in page


def test_restart_repeats_the_run_in_the_edited_arena_and_can_keep_the_weights(tmp_path):
    with Driven(tmp_path) as lab:
        lab.do(edit={"thing": "box", "becomes": BOX})
        lab.do(place={"robot": 0, "pose": [0.2, 0.5, 0]})
        lab.advance(2)
        learned, ended = lab.stations[0].robot.weights(), lab.poses
        lab.do(do="again")
        assert lab.stations[0].setup.weights == learned and any(map(any, learned.blocks.values()))
        lab.do(do="restart")
        assert lab.poses[0][:2] == pytest.approx((0.2, 0.5))
        lab.advance(2)
        assert lab.poses[0] == pytest.approx(ended[0], abs=0.02)
    assert [len(log.setup.arena.box) for log in logs_in(tmp_path)] == [1, 1]


def test_an_unedited_run_is_that_of_the_command_line(tmp_path):
    wanted = foreflex.run("avoid", minutes=0.1, log=False)
    with Driven(tmp_path, arena=None) as lab:
        lab.do(do="step")
        lab.do(do="restart")
        lab.advance(6)
        assert lab.stations[0].robot.weights() == wanted.weights and wanted.bumps_at_s


def test_new_tape_moves_the_start_and_is_logged(tmp_path):
    with Driven(tmp_path) as lab:
        lab.do(edit={"thing": "line", "becomes": {"points_m": [[0.1, -0.5], [0.1, 0.5]]}})
        assert lab.poses[0] == pytest.approx((0.1, -0.5, np.pi / 2))
        lab.advance(0.2)
        lab.do(edit={"thing": "line", "number": 0})
    (log,) = logs_in(tmp_path)
    assert log.arena.at(0).line and not log.arena.at(0.2).line


def test_crossed_wires_cross_the_readings_and_a_saved_arena_loads(tmp_path):
    def first_readings(lab):
        lab.do(do="restart")
        lab.do(place={"robot": 0, "pose": [0, 0.8, 0]})
        lab.advance(0.2)
        lab.do(do="restart")
        log = foreflex.load_log(max(tmp_path.glob("*.mcap"), key=lambda p: p.stat().st_mtime_ns))
        return [log[f"range_{side}_m"].max() for side in ("left", "right")]

    with Driven(tmp_path) as lab:
        straight = first_readings(lab)
        for sense in "ranges", "beacon", "beacon":
            lab.do(cross=sense)
        assert first_readings(lab) == straight[::-1] != straight
        lab.do(edit={"thing": "cylinder", "becomes": {"at_m": [0, 0], "radius_m": 0.1}})
        lab.do(edit={"thing": "dock", "becomes": {"at_m": [-0.5, -0.5]}})
        text = lab.ask(do="save")["text"]
        (tmp_path / "saved.toml").write_text(text)
        assert load_arena(tmp_path / "saved.toml", 1) == lab.arena
    assert tomllib.loads(text)["change"] == [{"at_s": 0, "range_order": [2, 1, 0]}]


def test_an_arena_with_a_picture_is_saved_whole(tmp_path):
    Image.new("L", (4, 2), 17).save(tmp_path / "floor.png")
    (tmp_path / "room.toml").write_text('size_m = [2, 1]\n[floor]\npicture = "floor.png"\n')
    with Driven(tmp_path, arena=tmp_path / "room.toml") as lab:
        lab.do(edit={"thing": "box", "becomes": BOX | {"at_m": [0.9, 0.45]}})
        (tmp_path / "saved.toml").write_text(lab.ask(do="save")["text"])
    (tmp_path / "floor.png").unlink()
    assert load_arena(tmp_path / "saved.toml", 1) == lab.arena and lab.arena.floor.picture


@pytest.fixture(scope="module")
def paused(tmp_path_factory):
    with Driven(tmp_path_factory.mktemp("runs")) as lab:
        lab.do(place={"robot": 0, "pose": [0, 0, 0]})
        yield lab


@pytest.mark.parametrize(
    ("asked", "words"),
    [
        ({"choose": {"arena": str(EXAMPLES / "lamp_arena.toml")}}, "unknown arena"),
        ({"choose": {"rule": str(EXAMPLES / "leaky_ico.py")}}, "unknown rule"),
        ({"choose": {"rule": "external"}}, "unknown rule"),
        ({"choose": {"port": "loop://"}}, "unknown port"),
        ({"choose": {"seed": "-1"}}, "whole number"),
        ({"set": {"drive.speed_m_s": 9}}, "give a number from 0"),
        ({"set": {"bank.filters": 3}}, "press Restart"),
        ({"edit": {"thing": "box", "becomes": BOX | {"at_m": [0, 0]}}}, "on the robot"),
        ({"edit": {"thing": "box", "becomes": BOX | {"at_m": [5, 0]}}}, "outside the walls"),
        ({"edit": {"thing": "box", "number": 0}}, "no box #1"),
        ({"edit": {"thing": "change", "becomes": {}}}, "unknown thing"),
        ({"edit": {"thing": "dock"}}, "cannot be removed"),
        ({"place": {"robot": 0, "pose": [0.99, 0, 0]}}, "does not fit"),
        ({"cross": "battery"}, "unknown sense"),
    ],
)
def test_a_refused_request_changes_nothing(paused, asked, words):
    paused.do(do="step")
    before = paused.stations[0], paused.arena, paused.choice, dict(paused.settings), paused.poses
    assert words in paused.ask(**asked)["why"]
    assert before == (
        paused.stations[0],
        paused.arena,
        paused.choice,
        paused.settings,
        paused.poses,
    )


NUMBERS = st.floats(-1.2, 1.2) | st.sampled_from([0, 1e9, "x", None])
FIELDS = st.sampled_from(["at_m", "size_m", "radius_m", "angle_deg", "points_m"])


@settings(derandomize=True, max_examples=30, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    st.sampled_from(["box", "cylinder", "dock", "lamp", "line"]),
    st.none() | st.integers(0, 1),
    st.dictionaries(FIELDS, NUMBERS | st.lists(NUMBERS, min_size=2, max_size=2)),
)
def test_no_edit_ends_the_laboratory(paused, thing, number, becomes):
    paused.ask(edit={"thing": thing, "number": number, "becomes": becomes})
    paused.do(do="step")
    assert paused.stations[0].driving


def test_every_task_can_be_chosen_and_so_can_the_files_that_the_command_named(tmp_path):
    rule = EXAMPLES / "leaky_ico.py"
    with Driven(tmp_path, beside=rule, arena=None) as lab:
        lab.do(set={"rule.leak": 0.01})
        lab.advance(0.1)
        assert lab.stations[1].feed.inside.learners
        for task in lab.options["task"]:
            lab.do(choose={"task": task})
            lab.advance(0.1)
            assert {station.run.setup.task for station in lab.stations} == {task}
    with pytest.raises(foreflex.ForeflexError, match="unknown setting"):
        Driven(tmp_path, settings={"ico.rat": 1})


def test_events_are_found_alike_however_the_ticks_arrive(tmp_path):
    log = foreflex.run("avoid", "reflex", minutes=0.5, log=tmp_path / "run.mcap").log
    (trace,) = foreflex.explain(log).traces
    for batch_s in 0.1, 3:
        lessons, found = Lessons(trace.learner, 50), []
        for from_s in np.arange(0, 30, batch_s):
            found += lessons.add(window(trace.columns, from_s, from_s + batch_s - 0.01))
        found += lessons.up_to(np.inf)
        assert [lesson["at_s"] for lesson in found] == trace.events_s and len(found) > 2
