"""A slice of benchmarks/faults.py and benchmarks/fuzz.py, and inputs that are hard to hit."""

from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.faulty import parsers
from benchmarks.faulty.plants import PLANTS
from benchmarks.faulty.robots import ROBOTS
from benchmarks.faulty.scenario import play

# Among all faults and commands these would take hundreds of scenarios to show.
PROVOKED_BY = {
    "the heartbeat goes on during a stop": ("dead", "cut_and_stop"),
    "a silent sensor is noticed late": ("silent sensor",),
    "the host skips telemetry's checksum": ("flipped",),
    "a cut request runs into the next": ("Ctrl-C", "load_weights"),
    "an echo counts as the robot's voice": ("echo", "follow"),
    "a full flash goes unreported": ("full flash", "save_settings"),
    "a datagram counts twice": ("replay", "freeze"),
    "a save goes to blocks that have moved": ("moved saves", "save_settings"),
}


@pytest.mark.parametrize("robot", ROBOTS)
def test_no_promise_is_broken(robot):
    first = 16 * ROBOTS.index(robot)
    seen = sum((play(seed, robot=robot) for seed in range(first, first + 16)), Counter())
    assert seen["runs"] > 32 and seen["failed commands"] > 16
    assert seen["task: own_task.py"]  # which a robot with a FAT drive must find too


@pytest.mark.parametrize("name", PLANTS)
def test_a_planted_bug_is_noticed(name):
    assert PLANTS[name].caught_after(range(100), *PROVOKED_BY.get(name, ()))


@pytest.mark.parametrize("parser", parsers.CHECKS)
@settings(max_examples=60, derandomize=True, deadline=None)
@given(data=st.data())
def test_damaged_input(parser, data):
    check, samples = parsers.CHECKS[parser]
    sample = data.draw(st.sampled_from(samples))
    at = data.draw(st.integers(0, len(sample)))
    check(
        sample[:at] + data.draw(st.binary(max_size=3)) + sample[at + data.draw(st.integers(0, 3)) :]
    )


@pytest.mark.parametrize(
    ("parser", "data"),
    [
        ("store", b"W\x01\x02{}"),
        ("store", b"W\x01\x02[]\n"),
        ("store", b"W\x01\x02" + b"[" * 5000 + b"\n"),
        ("to-host", b"c\xffc{}x\n\xffc7\n\xffc\x80\n"),
        ("to-host", b"c\xffc" + b"x" * 1500),
        ("to-robot", b'D{"call":"name","name":7}\n'),
        ("weights", parsers.CHECKS["weights"][1][0].replace(b"{", b'{"a - at b":1,', 1)),
        ("to-robot", b'D{"call":"prepare","task":"avoid","rule":"ico","seed":0.5,"values":{}}\n'),
    ],
    ids=lambda value: ascii(value[:24]),
)
def test_rare_inputs(parser, data):
    parsers.CHECKS[parser][0](data)
