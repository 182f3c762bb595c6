"""Each lab against theory or the published result, at its defaults and far from them."""

import csv
import json
import math

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from foreflex import ForeflexError, lab
from foreflex.cli import foreflex as cli
from foreflex.labs import NAMES
from foreflex.labs.maze_file import read_maze
from foreflex.labs.textbook.monte_carlo import monte_carlo
from foreflex.labs.textbook.policy_iteration import policy_iteration
from foreflex.labs.textbook.value_iteration import value_iteration
from tests.support.oracles import off_by

MAZE = "#######\n#S..#.#\n#.#...#\n#...#G#\n#######\n"
MOUSE = """\
o---o---o---o
|       | G |
o   o   o   o
| S |       |
o---o---o---o
"""


def numbers(name, **values):
    return lab(name, {key.rstrip("_"): value for key, value in values.items()}).numbers


def maze_file(folder, text):
    (folder / "maze.txt").write_bytes(text.encode())
    return folder / "maze.txt"


@pytest.mark.parametrize("given_", [{}, {"rate": 0.3}, {"rate": 0}, {"rate": 1}])
def test_rescorla_wagner_follows_its_closed_form(given_):
    found, keep, n = (
        numbers("rescorla-wagner", **given_),
        1 - given_.get("rate", 0.05),
        np.arange(1, 101),
    )
    assert found["w"] == pytest.approx([*(1 - keep**n), *((1 - keep**100) * keep**n)])


def test_partial_reward_and_blocking():
    found = numbers("rescorla-wagner", trials=2000)
    assert np.mean(found["w_partial"][100:]) == pytest.approx(0.5, abs=0.03)
    assert (found["w_b"][-1], found["w_b_control"][-1]) == pytest.approx((0, 0.5), abs=1e-6)


@pytest.mark.parametrize("rate", [0.001, 0.05, 0.7])
def test_only_td_learns_secondary_conditioning(rate):
    found, n = numbers("secondary-conditioning", rate=rate), np.arange(1, 101)
    expected = (1 - (1 - rate) ** 100) * n * rate * (1 - rate) ** (n - 1)
    assert off_by(found["td_b"][100:], expected) < 0.01
    assert max(found["rescorla_wagner_b"]) == 0 > found["rescorla_wagner_b"][-1]


def test_the_td_error_moves_from_the_reward_to_the_stimulus():
    found, at = numbers("dopamine"), np.eye(300)
    assert found["delta_unpredicted"] == pytest.approx(at[200])
    assert found["delta_predicted"] == pytest.approx(at[99], abs=1e-4)
    assert found["delta_omitted"] == pytest.approx(at[99] - at[200], abs=1e-4)
    assert found["value"] == pytest.approx(at[100:201].sum(axis=0), abs=1e-4)
    assert (found["peak_step"][0], found["peak_step"][-1]) == (200, 99)


def test_the_value_creeps_back_as_a_binomial_tail():
    value = numbers("dopamine", trials=20, rate=0.3, stimulus_step=5, reward_step=50)["value"]
    chances = [math.comb(20, k) * 0.3**k * 0.7 ** (20 - k) for k in range(21)]
    assert value[50:30:-1] == pytest.approx(1 - np.cumsum(chances)[:20], abs=1e-12)


def test_monte_carlo_counts_every_visit():
    values = np.zeros(2)
    monte_carlo(values, [0, 1, 0], [0, 1, 2], rate=0.5, gamma=0.5)  # returns 1, 2 and 2
    assert list(values) == [1.25, 1]


def test_td_beats_monte_carlo_on_the_random_walk():
    found = numbers("random-walk")
    assert found["true"] == pytest.approx(np.arange(1, 6) / 6)
    for values in found["values"].values():
        assert values == pytest.approx(found["true"], abs=0.07)
    errors = {name: np.array(error) for name, error in found["rms_error"].items()}
    assert errors["td0"][-20:].mean() == pytest.approx(0.035, abs=0.01)
    assert errors["monte-carlo"][-20:].mean() == pytest.approx(0.08, abs=0.02)
    assert errors["td-lambda"][20] < errors["td0"][20]


def test_the_longest_walk_stays_in_range():
    found = numbers("random-walk", states=19, lambda_=1, rate=1, runs=1, episodes=10)
    assert all(-1e-3 <= v <= 1.001 for values in found["values"].values() for v in values)


@pytest.mark.parametrize("given_", [{}, {"seed": 2}, {"epsilon": 0.3}])
def test_sarsa_takes_the_safe_path_and_q_the_short_one(given_):
    found = numbers("cliff", episodes=600, **given_)
    assert found["steps"]["q"] == 13 and found["steps"]["sarsa"] in (15, 17)
    assert found["late_reward"]["sarsa"] > found["late_reward"]["q"] + 10


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(0, 10**6), st.integers(1, 30), st.sampled_from([0, 0.5, 0.9]))
def test_both_planners_solve_the_bellman_equation(seed, states, gamma):
    rng = np.random.default_rng(seed)
    following, reward = rng.integers(states, size=(states, 3)), rng.normal(size=(states, 3))
    for planner in value_iteration, policy_iteration:
        values, policy, _ = planner(following, reward, gamma)
        q = reward + gamma * values[following]
        assert values == pytest.approx(q.max(axis=1))
        assert values == pytest.approx(q[np.arange(states), policy])


SNAKE = "S.........\n#########.\n..........\n.#########\n.........G"


@pytest.mark.parametrize(
    ("text", "steps"),
    [(None, 20), (MAZE, 6), ("SG", 1), (SNAKE, 31), ("G...S.G", 2), ("S    \n     \n    G", 6)],
)
def test_every_method_finds_the_shortest_path(tmp_path, text, steps):
    found = lab("maze", file=text and maze_file(tmp_path, text)).numbers["steps"]
    assert found == dict.fromkeys(
        ["sarsa", "q", "actor-critic", "value-iteration", "policy-iteration"], steps
    )


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + MAZE.replace("\n", "\r\n"),
        "\n" + MAZE.lower().replace("\n", "  \n\n"),
        MAZE.replace("S", "A").replace("G", "B"),
        MAZE.replace("G", "e"),
        "  " + MAZE.replace(".", " ").replace("\n", "\t\n  "),
    ],
)
def test_a_maze_may_be_typed_in_many_ways(tmp_path, text):
    typed = read_maze(maze_file(tmp_path, text)).moves
    assert typed == read_maze(maze_file(tmp_path, MAZE)).moves


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "0 S and 0 G"),
        ("SSG", "2 S and 1 G"),
        ("S#G", "no path"),
        ("S.G.E", "both G and E"),
        ("S.A.G", "2 S and 1 G"),
        (MOUSE.replace("| S |", "| S  |"), "line 4: it does not fit"),
        (MOUSE.replace("G", "X"), "line 2: 'X'"),
        (MOUSE.rsplit("\n", 2)[0], "cut short"),
        (MOUSE.replace("G", " ").replace("o   o   o   o", "o---o   o   o"), "1 S and 0 G"),
        ("S..\n.x.\n..G", "line 2: 'X'"),
        ("S..\n.\n..G", "line 2: 1 squares, but line 1 has 3"),
        ("S" + "." * 3000 + "G", "keep to 2601"),
    ],
    ids=lambda value: value[:12],
)
def test_a_bad_maze_is_refused_with_the_cause(tmp_path, text, message):
    with pytest.raises(ForeflexError, match=message):
        lab("maze", file=maze_file(tmp_path, text))


@pytest.mark.parametrize(
    "text",
    [
        MOUSE,
        "\ufeff\n" + MOUSE.lower().replace("\n", " \r\n"),
        MOUSE.replace("o", "+").replace("S", "A").replace("G", "B"),
        MOUSE.replace("S", " "),
        "+--+--+--+\n|     |G |\n+  +  +  +\n|S |     |\n+--+--+--+",
    ],
)
def test_a_micromouse_maze_is_walked_cell_by_cell(tmp_path, text):
    result = lab("maze", file=maze_file(tmp_path, text))
    assert set(result.numbers["steps"].values()) == {5}
    columns, rows = result.panels[0].lines["q: 5"]
    assert (list(columns), list(rows)) == ([1, 1, 2, 2, 3, 3], [2, 1, 1, 2, 2, 1])


def test_an_unmarked_half_size_maze_has_its_goal_in_the_four_middle_cells(tmp_path):
    edge, posts, cells = "o---" * 32 + "o\n", "o   " * 32 + "o\n", "|" + " " * 127 + "|\n"
    grid = read_maze(maze_file(tmp_path, edge + posts.join([cells] * 32) + edge))
    assert grid.squares[0] == (63, 1)
    assert {grid.squares[goal] for goal in grid.goals} == {(31, 31), (31, 33), (33, 31), (33, 33)}


def test_a_notebook_gets_the_figure_as_a_picture():
    assert lab("rescorla-wagner").figure()._repr_png_().startswith(b"\x89PNG")


def timing_curve(f, q, intervals):
    a, t = math.pi * f / q, np.arange(round(20 * q / f) + max(intervals))
    b = math.sqrt((2 * math.pi * f) ** 2 - a * a)
    h = np.exp(-a * (t - 1)) * np.sin(b * t) / math.sin(b)
    return np.correlate(h, np.diff(h, prepend=0), "full")[np.add(intervals, len(t) - 1)]


@pytest.mark.parametrize(("f", "q"), [(0.01, 0.6), (0.05, 5), (0.25, 0.51), (0.25, 5), (0.03, 1)])
def test_the_timing_curve_is_the_cross_correlation(f, q):
    found = numbers("ico-timing", f=f, q=q)
    expected = timing_curve(f, q, found["interval_steps"])
    assert off_by(found["dw"], expected) < 0.01
    assert off_by(found["dw_iso"], expected) < 0.02
    assert found["interval_steps"][np.argmax(found["dw"])] >= 0
    if f == 0.01:  # Porr's own demonstration, computed from its equations
        at_25 = found["dw"][found["interval_steps"].index(25)]
        assert at_25 == pytest.approx(31.10, rel=0.01)


def test_a_weight_shifts_isos_curve_and_not_icos():
    plain, weighted = (numbers("ico-timing", f=0.1, weight=w) for w in (0, 1))
    assert weighted["dw"] == pytest.approx(plain["dw"], abs=1e-4)
    shift = timing_curve(0.1, 0.6, [0])[0]
    assert np.subtract(weighted["dw_iso"], plain["dw_iso"]) == pytest.approx(shift, rel=0.02)


@pytest.mark.parametrize("given_", [{}, {"f": 0.1, "q": 2, "interval_steps": 2, "rate": 0.02}])
def test_only_iso_drifts_once_the_reflex_is_silent(given_):
    found = numbers("stability", **given_)
    assert min(w[29] for w in found["w"].values()) > 0.02
    assert found["drift"]["ico"] == found["drift"]["iso3"] == 0
    assert found["drift"]["iso"] > 0.1 * found["w"]["iso"][29]


def test_ico_learns_in_one_shot_at_rates_where_iso_cannot_learn():
    events = numbers("one-shot")["events"]
    best = events["ico"].index(1)
    assert events["iso"][best] is None
    assert min(filter(None, events["iso"])) > 2
    slower = [count for count in events["ico"][: best + 1] if count]
    assert slower == sorted(slower, reverse=True) and slower[0] > 50


QUICK = {
    "random-walk": "runs=1",
    "cliff": "episodes=1",
    "maze": "episodes=1",
    "ico-timing": "f=0.2",
    "one-shot": "rates=2",
}


@pytest.mark.parametrize("name", NAMES)
def test_the_command_writes_json_a_figure_and_a_table(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    quick = ["--set", QUICK[name]] if name in QUICK else []
    done = CliRunner().invoke(
        cli, ["lab", name, *quick, "--json", "--csv", "t.csv"], catch_exceptions=False
    )
    printed = json.loads(done.stdout, parse_constant=pytest.fail)
    assert (tmp_path / printed["figure"]).read_bytes().startswith(b"\x89PNG")
    with (tmp_path / "t.csv").open(encoding="utf-8") as file:
        assert any(math.isfinite(float(row["x"])) for row in csv.DictReader(file))


def test_bad_requests_are_refused_and_overwrite_nothing(tmp_path):
    with pytest.raises(ForeflexError, match="choose from"):
        lab("pavlov")
    with pytest.raises(ForeflexError, match=r"q cannot be '0\.5'"):
        lab("ico-timing", {"q": 0.5})
    with pytest.raises(ForeflexError, match="reads no file"):
        lab("cliff", file="maze.txt")
    result, kept = lab("rescorla-wagner"), maze_file(tmp_path, MAZE)
    for save in result.save_csv, result.save_figure:
        with pytest.raises(ForeflexError):
            save(kept)
    assert kept.read_text() == MAZE
