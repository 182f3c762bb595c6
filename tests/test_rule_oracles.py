"""ICO, ISO, TD and the actor-critic against float64, written from their equations."""

import math
from array import array

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foreflex_fw import exact
from foreflex_fw.core.context import Context
from foreflex_fw.kernels import ONE, WEIGHT_ONE
from foreflex_fw.kernels.sampling import choose, draw
from foreflex_fw.learning.td import Td
from foreflex_fw.learning.tiles import Tiles
from foreflex_fw.portable import zeros
from foreflex_fw.rules.ico import Ico
from foreflex_fw.rules.iso import Iso
from tests.support.oracles import actor_critic_errors, context, correlation_errors

quick = settings(max_examples=100, derandomize=True, deadline=None)


@pytest.mark.parametrize("rate_hz", [25, 50, 200])
@pytest.mark.parametrize(("rule", "rate"), [(Ico, 0.05), (Ico, 0.001), (Iso, 0.005)])
def test_correlation_rules_match(rule, rate, rate_hz):
    assert max(correlation_errors(rule, rate, rate_hz)) < 0.01


def test_actor_critic_matches():
    assert max(actor_critic_errors()) < 0.01


def test_ico_holds_still_without_the_reflex_and_iso_does_not():
    for rule_class, still in (Ico, True), (Iso, False):
        rule = rule_class(context(), "w", 1)
        rule.w[0] = before = WEIGHT_ONE // 5
        for step in range(500):
            rule.x[0] = ONE * (step % 100 < 30)
            rule.step(True)
        assert (rule.w[0] == before) == still


def test_td_finds_the_values_of_a_chain():
    td = Td(context(td__gamma=0.8), "v", 4, 1)
    for _ in range(200):
        for state in range(4):
            td.step(array("i", [state]), 0)
        td.finish(ONE)
    assert np.divide(td.w, WEIGHT_ONE) == pytest.approx([0.512, 0.64, 0.8, 1], abs=0.002)


@quick
@given(st.lists(st.integers(-65535, 65535), min_size=1, max_size=6), st.integers(1, 200 << 6))
def test_softmax(h, sharpness):
    chance = zeros(len(h))
    choose(chance, array("i", h), len(h), sharpness, 0, 0)
    shares = np.exp((np.array(h) - max(h)) / ONE * sharpness / 64)
    assert np.divide(chance, ONE) == pytest.approx(shares / shares.sum(), abs=0.001)


@pytest.mark.parametrize("epsilon", [0, 0.3, 1])
def test_a_choice_follows_the_chances(epsilon):
    h = array("i", [1, 0, 1])
    picks = [choose(zeros(3), h, 3, 0, round(epsilon * ONE), rng) for rng in range(ONE)]
    expected = np.array([0.5, 0, 0.5]) * (1 - epsilon) + epsilon / 3
    assert np.bincount(picks, minlength=3) / ONE == pytest.approx(expected, abs=0.001)


def test_the_generator_has_full_period_and_is_even():
    def stepped(bits):
        state = array("i", [bits & 0xFFFF, bits >> 16])
        draw(state)
        return state[0] | state[1] << 16

    step = np.array([[stepped(1 << i) >> j & 1 for j in range(32)] for i in range(32)])

    def returns_after(steps):
        power, square = np.eye(32, dtype=int), step
        for bit in reversed(f"{steps:b}"):
            power, square = power @ square % 2 if bit == "1" else power, square @ square % 2
        return (power == np.eye(32)).all()

    assert returns_after(2**32 - 1)
    assert not any(returns_after((2**32 - 1) // prime) for prime in (3, 5, 17, 257, 65537))
    state = Context({}, 1).rng("test")
    counts = np.bincount([draw(state) >> 10 for _ in range(32_000)])
    assert len(counts) == 16 and abs(counts - 2000).max() < 200


@quick
@given(st.integers(0, ONE), st.integers(0, ONE), st.integers(1, 8))
def test_each_tiling_has_one_tile_of_its_own(x, y, tilings):
    tiles, active = Tiles((4, 2), tilings), zeros(tilings)
    tiles.encode(array("i", [x, y]), active)
    assert [feature // 15 for feature in active] == list(range(tilings))


@quick
@given(st.integers(1, 99_999), st.integers(-6, 0))
def test_declared_numbers_survive_single_precision(digits, exponent):
    single = float(np.float32(digits * 10.0**exponent))
    assert exact.millionths(single) == digits * 10 ** (6 + exponent)


@quick
@given(st.floats(0, math.pi))
def test_series(x):
    assert exact.sin(int(x * exact.UNIT)) / exact.UNIT == pytest.approx(math.sin(x), abs=1e-8)
    assert exact.exp(int(-3 * x * exact.UNIT)) / exact.UNIT == pytest.approx(math.exp(-3 * x))
