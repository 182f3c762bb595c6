import csv
import json
import socket
import sys
from pathlib import Path

import msgspec
import pytest
from click.testing import CliRunner

import foreflex
from foreflex import ForeflexError
from foreflex.cli import foreflex as command_line
from foreflex.study import jobs, pool
from foreflex.study.measures import Stretch
from foreflex_sim.scoring import Attempt

SMALL = {"task": "avoid", "rules": ["reflex", "ico"], "seeds": 3, "minutes": 0.4}
FILES = [
    "summary.csv",
    "curves.csv",
    "runs.csv",
    "comparison.json",
    "curves.svg",
    "summary.pdf",
    "report.html",
]


def rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def assert_same_files(first, second):
    for name in FILES:
        assert (first.folder / name).read_bytes() == (second.folder / name).read_bytes(), name


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    return foreflex.compare(**SMALL, jobs=1, out=tmp_path_factory.mktemp("alone"))


def test_each_run_is_the_one_that_run_gives_and_the_figures_are_theirs(alone):
    runs = rows(alone.folder / "runs.csv")
    single = foreflex.run("avoid", "ico", seed=2, minutes=0.4, log=False)
    assert (runs[4]["rule"], runs[4]["seed"]) == ("ico", "2")
    assert runs[4]["weights_crc32"] == single.weights_crc32
    bumps = [float(run["bumps"]) for run in runs]
    assert bumps[4] == len(single.bumps_at_s)
    reflex, ico = (r for r in rows(alone.folder / "summary.csv") if r["figure"] == "bumps")
    assert float(ico["value"]) == pytest.approx(sum(bumps[3:]) / 3)
    assert float(ico["difference_value"]) == pytest.approx((sum(bumps[3:]) - sum(bumps[:3])) / 3)
    assert float(ico["difference_high"]) < 0
    assert reflex["difference_value"] == ""
    curve = [r for r in rows(alone.folder / "curves.csv") if r["rule"] == "reflex"]
    area = sum(float(r["value"]) * (float(r["to_s"]) - float(r["from_s"])) / 60 for r in curve)
    assert area == pytest.approx(sum(bumps[:3]) / 3)


def test_two_processes_write_the_same_files_as_one(alone, tmp_path):
    assert_same_files(alone, foreflex.compare(**SMALL, jobs=2, out=tmp_path))


def test_a_dask_cluster_gives_what_one_process_does(alone, tmp_path):
    from distributed import LocalCluster

    search = {"params": ["ico.rate"], "candidates": 2, "seeds": 1, "check_seeds": 2, "minutes": 0.2}
    with LocalCluster(
        host="127.0.0.1",
        scheduler_port=0,
        n_workers=1,
        threads_per_worker=2,
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    ) as cluster:
        there = {"cluster": cluster.scheduler_address}
        assert_same_files(alone, foreflex.compare(**SMALL, **there, out=tmp_path / "compare"))
        tuned = foreflex.tune("avoid", **search, **there, out=tmp_path / "there")
    here = foreflex.tune("avoid", **search, jobs=1, out=tmp_path / "here")
    assert (tuned.tried, tuned.difference) == (here.tried, here.difference)


def test_an_interrupted_comparison_resumes_and_repeats_only_what_is_damaged(
    alone, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)

    def interrupted(job, *more):
        if job.rule == "ico" and job.seed == 2:
            raise KeyboardInterrupt
        return jobs.perform(job, *more)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(pool, "perform", interrupted)
        foreflex.compare(**SMALL, jobs=1)
    kept = sorted(tmp_path.glob("runs/*/finished-v1/*.json"))
    assert len(kept) == 4
    kept[0].write_bytes(kept[0].read_bytes()[:50])
    resumed = foreflex.compare(**SMALL, jobs=1)
    assert resumed.ran == 3
    assert_same_files(alone, resumed)


def test_an_edited_arena_or_firmware_is_run_again(tmp_path, monkeypatch):
    monkeypatch.setattr("foreflex.study.compare.publish", lambda *_: None)
    arena = tmp_path / "mine.toml"

    def ran(side_m):
        arena.write_text(f"size_m = [{side_m}, 1]")
        given = {"seeds": 1, "minutes": 0.02, "jobs": 1, "out": tmp_path / "out"}
        return foreflex.compare("avoid", "ico", arenas=arena, **given).ran

    assert [ran(1), ran(1.0), ran(2)] == [1, 0, 1]
    for module in jobs, pool:
        monkeypatch.setattr(module, "code", lambda: "edited")
    assert ran(2) == 1


def test_a_rule_file_is_swept_beside_a_built_in_rule_and_run_again_once_edited(
    tmp_path, monkeypatch
):
    monkeypatch.setattr("foreflex.study.compare.publish", lambda *_: None)
    rule = tmp_path / "Mine.py"
    rule.write_text((Path(__file__).parents[1] / "examples/leaky_ico.py").read_text())
    given = {"seeds": 1, "minutes": 0.2, "jobs": 1, "out": tmp_path / "out"}
    given |= {"task": "avoid", "rules": ["reflex", rule], "sweep": {"rule.rate": [0, 1]}}
    reflex, idle, keen = (o[0].result for o in foreflex.compare(**given).outcomes.values())
    assert reflex.bumps_at_s == idle.bumps_at_s != keen.bumps_at_s
    rule.write_text(rule.read_text().replace("u0 + learned", "u0 + learned / 2"))
    assert foreflex.compare(**given).ran == 2


def test_a_worker_with_other_source_refuses(tmp_path, monkeypatch):
    monkeypatch.setattr(pool, "code", lambda: "another")
    with pytest.raises(ForeflexError, match="other foreflex source"):
        foreflex.compare(**SMALL, jobs=1, out=tmp_path)


def test_the_command_crosses_arenas_and_sweeps_and_keeps_names_as_text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "=a,b.toml").write_text("size_m = [1.5, 1.5]\n[dock]\nat_m = [0, 0.6]")
    line = "compare dock --rule Braitenberg --arena empty --arena =a,b.toml --seeds 1 --jobs 1"
    line += " --sweep drive.speed_m_s=0.1,.10,0.3 --minutes 0.05 --trials 1 --out o"
    printed = json.loads(CliRunner().invoke(command_line, f"{line} --json").stdout)
    conditions = printed["conditions"]
    assert [(c["arena"], c["drive.speed_m_s"]) for c in conditions] == [
        (arena, speed) for arena in ("empty", "=a,b.toml") for speed in (0.1, 0.3)
    ]
    assert conditions[1]["differences"]["trials_search_s"]["value"] < 0
    assert rows(tmp_path / "o/runs.csv")[-1]["arena"] == "'=a,b.toml"
    assert "Minus braitenberg, drive.speed_m_s=0.1" in CliRunner().invoke(command_line, line).stdout


def test_a_robot_that_stops_itself_is_counted_and_not_dropped(tmp_path):
    flat = {"safety.low_battery_v": 20}
    comparison = foreflex.compare("avoid", "ico", seeds=2, settings=flat, jobs=1, out=tmp_path)
    assert [row["Ended early"] for row in comparison.table().values()] == ["2 of 2"]
    assert {run["ended"] for run in rows(tmp_path / "runs.csv")} == {"low battery"}


def test_a_search_counts_in_the_stretch_where_it_ends(alone):
    result = next(iter(alone.outcomes.values()))[0].result
    attempts = [Attempt(10, 15, True), Attempt(50, 16, True), Attempt(70, 30, False)]
    result = msgspec.structs.replace(result, attempts=attempts)
    assert Stretch(result, 0, 60).quick_percent() == (100, 1)
    assert Stretch(result, 60, 120).quick_percent() == (0, 2)
    assert Stretch(result, 60, 120).docked_percent() == (100, 2)
    assert Stretch(result, 60, 120).search_s() == (46, 2)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"rules": ["ico", "icoo"]}, "did you mean 'ico'"),
        ({"arenas": ["empty", "nowhere"]}, "unknown arena"),
        ({"sweep": {"ico.rate": [0.1, 99]}}, "ico.rate cannot be '99'"),
        ({"sweep": {"ico.rate": []}}, "no value of ico.rate"),
        ({"sweep": {"ico.rate": [n / 100 for n in range(300)]}}, "at most 500"),
        ({"sweep": {"iso.rate": [0.1, 0.2]}}, "none of these rules uses iso.rate"),
        ({"seeds": 0}, "0 seeds"),
        ({"seeds": 10**9}, "at most 100000"),
        ({"minutes": float("nan")}, "cannot last"),
        ({"trials": 5}, "avoid cannot be evaluated"),
        ({"jobs": 0}, "0 processes"),
    ],
)
def test_a_bad_design_is_refused_before_anything_is_run_or_written(given, message, tmp_path):
    with pytest.raises(ForeflexError, match=message):
        foreflex.compare(**SMALL | given, out=tmp_path / "out")
    assert not any(tmp_path.iterdir())


def test_a_folder_of_other_files_is_left_alone(tmp_path):
    (tmp_path / "summary.csv").write_text("mine")
    with pytest.raises(ForeflexError, match="holds other files"):
        foreflex.compare(**SMALL, out=tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_missing_scheduler_or_library_is_one_line(tmp_path, monkeypatch):
    monkeypatch.setattr(pool, "CONNECT_S", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        there = {"cluster": f"tcp://127.0.0.1:{deaf.getsockname()[1]}", "out": tmp_path}
        with pytest.raises(ForeflexError, match="no Dask scheduler answers"):
            foreflex.compare(**SMALL, **there)
        monkeypatch.setitem(sys.modules, "distributed", None)
        with pytest.raises(ForeflexError, match=r'pip install -e "\.\[cluster\]"'):
            foreflex.compare(**SMALL, **there)
