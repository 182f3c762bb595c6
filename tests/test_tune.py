import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import foreflex
from foreflex import ForeflexError
from foreflex.cli import foreflex as command_line
from foreflex.control.config import read_config
from foreflex.records.tasks import declared
from foreflex.study.bodies import varied
from foreflex.study.design import Design
from foreflex.study.folder import Folder
from foreflex.study.jobs import Job, code, perform
from foreflex.study.scores import cost_of
from foreflex.study.space import Axis, axes
from foreflex.study.stats import Estimate
from foreflex.study.tune import _search
from foreflex_base.settings import built_in
from foreflex_sim.arenas.layouts import load_arena
from foreflex_sim.profile import load_profile, profile_defaults

NUMBERS = [p for p in built_in().values() if p.min is not None]
SLOW_LEARNER = {
    "params": {"ico.rate": (0, 1)},
    "settings": {"ico.rate": 0, "wander.time_s": 2},
    "candidates": 3,
    "seeds": 2,
    "check_seeds": 6,
    "minutes": 0.5,
    "jobs": 1,
}


@pytest.fixture(scope="module")
def tuned(tmp_path_factory):
    return foreflex.tune("avoid", **SLOW_LEARNER, out=tmp_path_factory.mktemp("tuned"))


def test_tuning_mends_a_learner_and_run_takes_its_file(tuned):
    assert tuned.verdict == "better"
    assert list(tuned.fresh) == [3, 4, 5, 6, 7, 8]
    assert replace(tuned, fresh=range(3, 6)).verdict == "unclear"
    assert tuned.tried[0][0] == {}
    assert read_config(tuned.config) == {"wander.time_s": 2, **tuned.winner}
    learned = foreflex.run("avoid", minutes=0.3, config=tuned.config, log=False).weights
    assert any(any(block) for block in learned.blocks.values())


def test_the_same_search_by_command_resumes_from_its_folder(tuned, tmp_path):
    line = "tune avoid --param ico.rate=0:1 --set ico.rate=0 --set wander.time_s=2 --json"
    line += " --candidates 3 --seeds 2 --check-seeds 6 --minutes 0.5"
    paths = ["--out", str(tuned.folder), "--save", str(tmp_path / "best.toml")]
    printed = json.loads(CliRunner().invoke(command_line, line.split() + paths).stdout)
    assert (printed["ran"], printed["winner"]) == (0, tuned.winner)
    assert (tmp_path / "best.toml").read_text() == tuned.config.read_text()


def test_a_second_search_leaves_edited_files_whole(tuned, tmp_path):
    folder, first = Folder(tmp_path), replace(tuned, config=tmp_path / "tuned.toml")
    first.write(folder)
    assert replace(first, tried=first.tried[:2]).write(folder).config == first.config
    assert [path.suffix for path in (tmp_path / "replaced").iterdir()] == [".toml"]
    for name in "tuned.toml", "candidates.csv":
        (tmp_path / name).write_text("# mine")
    assert read_config(first.write(folder).config) == tuned.settings
    (kept,) = tmp_path.glob("replaced/candidates-*.csv")
    assert first.config.read_text() == kept.read_text() == "# mine"


def test_a_winner_that_loses_on_fresh_seeds_is_not_written(tuned, tmp_path):
    lost = replace(tuned, difference=Estimate(0.1, -0.1, 0.3), config=tmp_path / "c.toml")
    lost.write(Folder(tmp_path))
    assert read_config(lost.config) == SLOW_LEARNER["settings"]


def test_the_search_closes_in_on_a_known_best():
    space = axes(Design("dock"), "actor-critic", ["td.lambda", "td.traces"])

    def costs(batch):
        return np.array(
            [[abs(c.get("td.lambda", 0.7) - 0.3) + (c.get("td.traces") is None)] for c in batch]
        )

    assert min(mean for _, mean in _search(space, 40, 1, costs)) < 0.05


def test_by_default_the_rules_own_settings_and_rewards_are_searched_but_not_the_test():
    design = Design("forage", settings={"td.gamma": 0.8})
    names = set(axes(design, "actor-critic", None))
    assert {"actor.rate", "reward.dock", "reward.shaping", "reward.flat", "ico.rate"} <= names
    assert not {"td.gamma", "iso.rate", "battery.life_s", "drive.speed_m_s"} & names


def test_a_rule_file_has_its_own_parameters_searched():
    rule = str(Path(__file__).parents[1] / "examples/leaky_ico.py")
    names = set(axes(Design("avoid", rule), rule, None))
    assert {"rule.leak", "rule.rate"} <= names
    assert not {"ico.rate", "own.most_turns"} & names


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.sampled_from(NUMBERS), st.floats(0, 1), st.floats(0, 1))
def test_every_place_on_an_axis_is_a_value_that_the_robot_takes(parameter, a, b):
    axis = Axis(parameter, parameter.default, parameter.min, parameter.max)
    parameter.to_robot(axis.value(a))
    assert axis.value(axis.home) == parameter.default
    assert (axis.value(0), axis.value(1)) == (parameter.min, parameter.max)
    assert axis.value(min(a, b)) <= axis.value(max(a, b)) + 0.005 * abs(parameter.default)


def test_bodies_vary_behind_the_firmwares_back():
    pico = load_profile("pico")
    speeds = [
        varied(pico, seed, 0.3).motor.free_speed_rpm / pico.motor.free_speed_rpm
        for seed in range(50)
    ]
    assert 0.7 <= min(speeds) < 0.8 and 1.2 < max(speeds) <= 1.3
    assert profile_defaults(varied(pico, 1, 0.3)) == profile_defaults(pico)


def test_standing_still_or_stopping_early_does_not_score():
    def cost_with(changes):
        world = {"arena": load_arena("empty", 1), "profile": load_profile("pico")}
        job = Job(task="avoid", rule="ico", seed=1, minutes=0.5, settings=changes, **world)
        return cost_of(declared(job.task)).of(job, perform(job, code(), False))

    assert (
        cost_with({}) < cost_with({"drive.speed_m_s": 0}) < cost_with({"safety.low_battery_v": 20})
    )


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"params": ["ico.rat"]}, "did you mean 'ico.rate'"),
        ({"params": ["actor.rate"]}, "does not use actor.rate"),
        ({"params": {"ico.rate": (2, 1)}}, "no values from 2 to 1"),
        ({"params": {"ico.rate": (0, 99)}}, "from 0 to 10"),
        ({"params": {"learn.frozen": (0, 1)}}, "not a number"),
        ({"body_spread": 2}, "0 to 0.5"),
        ({"arenas": ["empty", "open"], "seeds": 1}, "each arena needs a seed"),
        ({"save": __file__}, "already exists"),
    ],
)
def test_a_bad_search_is_refused_before_anything_is_run_or_written(given, message, tmp_path):
    with pytest.raises(ForeflexError, match=message):
        foreflex.tune("avoid", **given, out=tmp_path / "out")
    assert not any(tmp_path.iterdir())
