"""Frames in both directions, and the session's guarantees."""

from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import foreflex
from foreflex.link.frames import Decoder, encode
from foreflex_fw.boards.lockstep import Lockstep
from foreflex_fw.core.gate import STOPPED
from foreflex_fw.kernels.framing import enframe
from foreflex_fw.link import frames
from foreflex_sim.runtimes.compiled import BY_LIBRARY
from tests.support.readings import ABOUT

quick = settings(max_examples=100, derandomize=True, deadline=None)
payloads = st.lists(st.sampled_from(b"\x7e\x7d\x5e\x5d\x03") | st.integers(0, 255), max_size=256)


@pytest.fixture
def robot(tmp_path):
    lockstep = Lockstep({}, str(tmp_path), ABOUT)
    ask(lockstep, encode(frames.HELLO, 10))
    return lockstep


def ask(lockstep, data):
    lockstep.serve(data)
    return Decoder().feed(lockstep.take())


def call(sequence, **request):
    return encode(frames.CALL, sequence, frames.pack(request))


@quick
@given(payloads.map(bytes), st.integers(1, 50))
def test_the_host_reads_what_the_robot_frames_however_it_is_split(payload, size):
    out, body = bytearray(600), bytearray(b"head" + payload)
    sent = b"junk" + out[: enframe(out, 0, body, len(body), frames.CRC_TABLE)]
    decoder = Decoder()
    found = [f for at in range(0, len(sent), size) for f in decoder.feed(sent[at : at + size])]
    assert [frame[:-4] for frame in found] == [body] and decoder.garbled == 1


@quick
@given(payloads.map(bytes), st.integers(0, 9), st.integers(0, 4))
def test_the_library_frames_and_copies_as_the_kernels_do(payload, at, spare):
    data = bytearray(payload + b"\x7e" * 2 * spare)
    ends = {"enframe": (len(payload), frames.CRC_TABLE), "copy": (spare, len(payload))}
    for kernel, stand_in in BY_LIBRARY.items():
        ours, theirs = bytearray(b"." * 600), bytearray(b"." * 600)
        more = ends[kernel.__name__]
        assert stand_in(ours, at, memoryview(data), *more) == kernel(theirs, at, data, *more)
        assert ours == theirs


@quick
@given(payloads.map(bytes), st.integers(0, frames.SEQUENCE_MASK))
def test_the_host_never_sends_a_control_character(payload, sequence):
    assert min(encode(frames.PART, sequence, payload)) >= 0x20


def test_no_single_flipped_bit_gets_a_request_through(robot):
    request = call(11, call="set", values={"ico.rate": 1})
    for bit in range(8, 8 * (len(request) - 1)):
        flipped = bytearray(request)
        flipped[bit // 8] ^= 1 << bit % 8
        assert ask(robot, bytes(flipped)) == []
    assert ask(robot, request)[0][0] == frames.DONE
    assert robot.robot.settings.values["ico.rate"] == 1


def test_a_repeated_or_late_request_is_not_carried_out_again(robot):
    start = call(11, call="start", run=1, ticks=100, attended=False)
    assert ask(robot, start) == ask(robot, start) and robot.robot.gate.is_open
    ask(robot, call(12, call="stop"))
    assert ask(robot, start)[0][0] == frames.STRANGER and not robot.robot.gate.is_open


def test_an_endless_line_costs_nothing_and_the_next_frame_is_read(robot):
    assert ask(robot, b"A" * 5000 + call(11, call="status"))[0][0] in (frames.DONE, frames.PAGE)


def test_telemetry_stops_at_the_credit_and_the_rest_is_counted(robot):
    ask(robot, encode(frames.BEAT, 10))
    sent = b""
    for _ in range(100):
        robot.tick()
        sent += robot.take()
    assert len(sent) < 4096
    assert len(Decoder().feed(sent)) + robot.robot.links[0].dropped == 100


def test_a_refused_set_changes_nothing():
    with foreflex.simulate() as robot:
        before = robot.settings()
        with pytest.raises(foreflex.ForeflexError, match=r"iso\.rate"):
            robot.call("set", values={"ico.rate": 1, "iso.rate": -1})
        assert robot.settings() == before


def test_ctrl_c_inside_a_tick_is_a_stop_and_no_fault(robot):
    ask(robot, call(11, call="start", run=1, ticks=100, attended=False))
    robot.tick()
    assert robot.board.left
    robot.board.read = mock.Mock(side_effect=KeyboardInterrupt)
    with pytest.raises(KeyboardInterrupt):
        robot.tick()
    assert (robot.board.left, robot.robot.gate.reason, robot.robot.fault) == (0, STOPPED, None)
