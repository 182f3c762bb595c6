"""A user's rule in whole numbers: as exact as a built-in one, and as well guarded as any."""

from pathlib import Path

import pytest

import foreflex
from tests.support.rigs import needs_micropython

LEAKY = Path(__file__).parents[1] / "examples" / "leaky_ico.py"
RUNTIMES = ["cpython", pytest.param("micropython", marks=needs_micropython)]
RULE = """\
from foreflex_fw.own import ONE, IntegerCorrelation, Param, Rate, Signal, times

class Rule(IntegerCorrelation):
    rate = Rate(1, 0, 2)
    gain = Param(-0.5, -1, 1)
    size = Signal()

    def setup(self):
        self.two = self.vector(2)
        self.more = self.weights("more", 2)
        self.more[0] = ONE // 2

    def step(self, u, u0, du0):
        {}
        return u0
"""
FAULTS = {
    "return 1 // u0": "line 14: ZeroDivisionError",
    "while True: pass": "line 14: it overran 2000 loop turns",
    "self.w.dot(self.two)": "line 14: ValueError",
    "self.w.add(self.rate, None, u)": "line 14: ValueError",
    "self.w.decay(3)": "line 14: AttributeError",
    "return None": "line 14: step returned None; it must be a whole number",
    "self.size = 'big'": "self.size is 'big'; it must be a whole number",
}


def lived(rule, minutes=0.5, **given):
    return foreflex.run("avoid", rule, minutes=minutes, **{"log": False} | given)


def written(folder, line):
    (path := folder / "mine.py").write_text(RULE.format(line))
    return path


def test_without_its_leak_the_example_learns_the_very_bits_of_ico():
    ico = lived("ico", settings={"learn.wiring": "mirrored"}).weights
    assert any(ico.data) and lived(LEAKY, settings={"rule.leak": 0}).weights.data == ico.data
    assert lived(LEAKY, freeze=True).weights.data == bytes(len(ico.data))


def test_it_leaks_as_the_float_version_does():
    whole, floats = (
        list(*lived(rule, 0.3, settings={"rule.leak": 0.001}).weights.blocks.values())
        for rule in (LEAKY, LEAKY.with_stem("leaky_ico_floats"))
    )
    assert 0.01 < max(whole) < 0.35 and whole == pytest.approx(floats, abs=0.01)


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_settings_signals_and_vectors_are_in_units_of_one(tmp_path, runtime):
    line = "self.two[0] = times(self.gain, ONE); self.size = self.more.dot(self.two)"
    result = lived(written(tmp_path, line), 0.01, runtime=runtime, log=tmp_path / "run.mcap")
    assert set(foreflex.load_log(result.log)["rule_size"]) == {-0.25}


@pytest.mark.parametrize("runtime", RUNTIMES)
@pytest.mark.parametrize("line", FAULTS)
def test_a_fault_stops_the_robot_and_is_told_by_line(tmp_path, runtime, line):
    with pytest.raises(foreflex.RunFailed, match=f"after 0 s: fault: mine.py.*{FAULTS[line]}"):
        lived(written(tmp_path, line), runtime=runtime)


@needs_micropython
def test_a_float_is_a_fault_where_the_heap_is_locked(tmp_path):
    with pytest.raises(foreflex.RunFailed, match="line 14: step made a float"):
        lived(written(tmp_path, "u0 = int(u0 * 0.5)"), runtime="micropython")
