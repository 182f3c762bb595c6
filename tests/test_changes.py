"""A change of settings is worked out in short steps, and then takes effect whole."""

import math
import random
from array import array

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.extremes import PARAMS, RUNS, ends
from foreflex_fw import exact
from foreflex_fw.boards.lockstep import Lockstep
from foreflex_fw.core.declarations import Settings
from tests.support.readings import ABOUT_EQUIPPED


def numbers(thing, seen):
    """All the numbers that can be reached from `thing`, other than the settings themselves."""
    if isinstance(thing, int):
        return thing
    if id(thing) in seen or isinstance(thing, Settings | type):
        return None
    if isinstance(thing, array | list | tuple | memoryview):
        return [numbers(each, seen) for each in thing]
    seen.add(id(thing))
    attributes = getattr(thing, "__dict__", {}).items()
    return {name: numbers(each, seen) for name, each in attributes if "design" not in name}


@pytest.mark.parametrize(("task", "rule"), RUNS)
def test_no_step_shows_before_the_last_and_no_follower_is_left_behind(tmp_path, task, rule):
    robot = Lockstep({}, str(tmp_path), ABOUT_EQUIPPED).robot
    robot.prepare(task, rule, 1, {}, None)
    context, rng = robot.brain.context, random.Random(1)

    def state():
        return numbers(robot.brain, set())

    for _ in range(2):  # some settings are read only after others have changed
        live = [name for name in context.settings.readers if PARAMS[name].live]
        for name in rng.sample(live, len(live)):
            before = state()
            for piece in robot.change({name: rng.choice(ends(PARAMS[name]))}):
                assert piece == b"" or state() == before, name
            after = state()
            for tune in context.followers:
                tune(Settings(context.settings.values))
            assert state() == after, name


@settings(derandomize=True)
@given(st.integers(0, 1 << 90))
def test_square_root(square):
    assert exact.isqrt(square) == math.isqrt(square)


@settings(derandomize=True)
@given(st.integers(1, 10**6), st.integers(10**6, 10**8))
def test_a_packed_rate_keeps_fourteen_bits(numerator, denominator):
    mantissa, shift = divmod(exact.packed(numerator, denominator), 64)
    assert 1 << 13 <= mantissa <= 1 << 14
    assert mantissa / 2**shift == pytest.approx(numerator / denominator, rel=2**-14)
