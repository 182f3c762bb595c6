"""Every kernel gives the same bits on ARMv6-M as with exact integers."""

from array import array
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.extremes import RUNS, abuse, corner
from foreflex_fw.exact import MILLION, packed, resonator
from foreflex_fw.kernels import ONE, WEIGHT_MAX, WEIGHT_ONE
from foreflex_fw.portable import zeros
from tests.support.armv6m import KERNEL, checked

quick = settings(max_examples=60, derandomize=True, deadline=None)


def edgy(limit, low=None):
    low = -limit if low is None else low
    return st.sampled_from([low, limit, max(low, 0), 1]) | st.integers(low, limit)


def vectors(limit, count, low=None):
    return st.lists(edgy(limit, low), min_size=count, max_size=count).map(lambda v: array("i", v))


def test_an_overflow_shows():
    with pytest.raises(AssertionError, match="other bits"):
        checked(KERNEL["dot"], array("i", [2**30]), array("i", [-(2**20)]), 0, 1)


def test_the_running_firmware_matches_in_every_kernel():
    calls = Counter()
    for seed, (task, rule) in enumerate(RUNS):
        calls += abuse(task, rule, {}, seed, 40) + abuse(task, rule, corner(seed), seed + 1, 25)
    # Two take a whole lap, and one is a driver's.
    assert set(calls) == set(KERNEL) - {"copy_ring", "unlikeness", "high_times"}


@quick
@given(st.lists(st.integers(0, 48), min_size=5, max_size=5), st.permutations(range(5)))
def test_high_times(counts, places):
    words, out = zeros(8), zeros(5)
    for pin, count in enumerate(counts):
        for sample in range(count):
            words[sample // 6] |= 1 << 5 * (5 - sample % 6) + pin
    checked(KERNEL["high_times"], out, array("i", places), words, 5, 1000 * 65536 // 48 + 1)
    assert [out[place] for place in places] == [1000 * count // 48 for count in counts]


@quick
@given(vectors(WEIGHT_MAX, 7), vectors(WEIGHT_ONE, 9), edgy(2**29), edgy(2**29))
def test_the_tables_of_a_lap(table, ring, place_um, amount):
    assert (
        min(table) // 1024 <= checked(KERNEL["read_at"], table, 7, place_um) <= max(table) // 1024
    )
    assert checked(KERNEL["unlikeness"], table, 7, ring, 9, 4, 7) >= 0
    checked(KERNEL["add_at"], table, 7, place_um, amount)
    checked(KERNEL["copy_ring"], table, 7, ring, 9, 6, 5)
    assert list(table) == [*ring[6:], *ring[:2], 0, 0]


@quick
@given(st.integers(1, 400), st.integers(510_000, MILLION), st.integers(1, 12))
def test_resonate_at_resonance(period, quality, half_period):
    k, d = (array("i", [value]) for value in resonator(1, period, quality))
    u, y, v = zeros(1), zeros(1), zeros(1)
    for step in range(30):
        x = array("i", [ONE if step // half_period % 2 else -ONE])
        checked(KERNEL["resonate"], u, x, zeros(1), k, d, y, v, 1)


@quick
@given(vectors(WEIGHT_MAX, 21), vectors(2 * ONE - 1, 21))
def test_dot(w, u):
    checked(KERNEL["dot"], w, u, 0, 21)


@quick
@given(vectors(WEIGHT_MAX, 4), vectors(8 * ONE - 1, 4), edgy(20 * MILLION, 0), edgy(2**29))
def test_add_scaled(w, x, rate, error):
    checked(KERNEL["add_scaled"], w, x, 4, packed(rate, MILLION), error, WEIGHT_MAX)
    assert max(map(abs, w)) <= WEIGHT_MAX


@quick
@given(vectors(WEIGHT_MAX, 4), edgy(100 * MILLION, 0) | st.integers(0, MILLION))
def test_shrink(w, rate):
    expected = np.multiply(w, 1 - min(rate / MILLION, 1))
    checked(KERNEL["shrink"], w, 4, packed(rate, MILLION))
    assert list(w) == pytest.approx(expected, abs=1 + min(rate / MILLION, 1) * WEIGHT_MAX / 8000)


@quick
@given(vectors(WEIGHT_MAX, 48))
def test_gather(w):
    checked(KERNEL["gather"], zeros(3), 3, w, array("i", range(16)), 16)


@quick
@given(
    vectors(WEIGHT_MAX, 6),
    vectors(8 * ONE - 1, 6).filter(all),
    vectors(ONE, 5, 0),
    edgy(20 * MILLION, 0),
    edgy(2**29),
)
def test_reinforce(w, e, shares, rate, delta):
    alive, (decay, doubt) = array("i", [6, *range(6)]), shares[3:]
    how = array("i", [2, 3, packed(rate, MILLION), decay, 1, doubt])
    gain = np.clip(rate / MILLION * np.clip(delta / ONE, -4, 4), -4, 4)
    expected = np.clip(np.divide(w, WEIGHT_ONE) + gain * np.divide(e, ONE), -4, 4)
    checked(KERNEL["reinforce"], w, e, alive, how, delta, array("i", [0, 1]), shares, 1)
    assert np.divide(w, WEIGHT_ONE) == pytest.approx(expected * (1 - doubt / ONE), abs=0.003)


@quick
@given(vectors(4 * ONE - 1, 5), edgy(200 << 6, 0), edgy(ONE, 0), edgy(ONE - 1, 0))
def test_choosing(h, sharpness, epsilon, rng):
    assert 0 <= checked(KERNEL["choose"], zeros(5), h, 5, sharpness, epsilon, rng) < 5


@quick
@given(vectors(2000, 3, 0), edgy(250, 0), edgy(ONE, 0), edgy(ONE, 0))
def test_wall_angle(ranges_mm, radius, cos, sin):
    checked(KERNEL["wall_angle"], ranges_mm, radius, radius, cos, sin, radius)
