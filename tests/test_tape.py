"""Tape on the floor, tracks, and what a floor sensor sees of them."""

import math

import numpy as np
import pytest
from msgspec.structs import replace

from foreflex_base.errors import ForeflexError
from foreflex_sim.arenas.arena import Arena, Floor, Line
from foreflex_sim.arenas.layouts import load_arena
from foreflex_sim.arenas.shading import blurred, darkness
from foreflex_sim.arenas.tape import Course
from foreflex_sim.body import Body
from foreflex_sim.modelling.floor_sensors import FloorSensors
from foreflex_sim.profile import load_profile

STRAIGHT = Line(((-0.3, 0), (0.3, 0)), darkness=1, start_mark=True, gaps_m=((0.4, 0.44),))
WHITE = Arena((1, 1), line=(STRAIGHT,), floor=Floor(darkness=0))


@pytest.mark.parametrize(
    ("x_m", "y_m", "dark"),
    [(0, 0.009, 1), (0, 0.0105, 0), (0.12, 0, 0), (0.145, 0, 1), (0.302, 0, 0), (-0.3, 0.05, 1)],
)
def test_tape_has_its_width_gaps_ends_and_mark(x_m, y_m, dark):
    assert darkness(WHITE, np.array([x_m]), np.array([y_m])) == pytest.approx(dark)


def test_a_spot_blurs_the_edge_as_a_gaussian():
    seen, width_m = (
        blurred(WHITE.floor, WHITE.size_m, WHITE.line, 0.008),
        0.008 / 2.355 * math.sqrt(2),
    )
    for y_m in np.linspace(-0.03, 0.03, 47):
        exact = (math.erf((0.0095 - y_m) / width_m) + math.erf((0.0095 + y_m) / width_m)) / 2
        assert seen.at(complex(-1e-20, y_m)) == pytest.approx(exact, abs=0.01)


def test_the_robot_starts_on_the_line_and_its_sensors_differ():
    row = FloorSensors(kind="row", positions_m=((0.04, 0.03), (0.04, 0), (0.04, -0.03)), noise=0)
    body = Body(replace(WHITE, floor=Floor()), replace(load_profile("pico"), part=(row,)), 1)
    left, centre, right = body.sense()
    body.close()
    assert body.truth[:3] == pytest.approx((-0.3, 0, 0))
    assert centre > 950 and left != right and max(left, right) < 300


@pytest.mark.parametrize("seed", range(5))
def test_a_drawn_track_is_closed_smooth_and_the_seeds_own(seed):
    arena = load_arena("track", seed)
    assert arena == load_arena("track", seed) != load_arena("track", seed + 1)
    course = Course(arena.line[0])
    bends_per_m = course.curvature_per_m(np.arange(0, course.length_m, 0.01))
    assert 4 <= course.length_m <= 8 and np.abs(bends_per_m).max() < 10.3
    assert abs(bends_per_m.sum() * 0.01) == pytest.approx(math.tau, abs=0.05)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("points_m = [[0, 0], [0, 0]]", "2 different points"),
        ("points_m = [[0, 0], [0.1, 0]]\nclosed = true", "3 different points"),
        ("points_m = [[0, 0], [3, 0]]", "outside the walls"),
        ("points_m = [[0, 0], [0.3, 0]]\ngaps_m = [[0.2, 0.1]]", r"\[from, to\]"),
    ],
)
def test_a_bad_line_is_refused(tmp_path, keys, words):
    path = tmp_path / "arena.toml"
    path.write_text(f"size_m = [2, 2]\n[[line]]\n{keys}\n")
    with pytest.raises(ForeflexError, match=words):
        load_arena(path, 1)
