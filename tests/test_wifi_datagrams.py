"""The signatures of the link over Wi-Fi, and what they let through."""

import random
import subprocess

from hypothesis import given, settings
from hypothesis import strategies as st

from foreflex_base.cmac import Cmac, datagrams_of
from foreflex_fw.wifi.datagrams import (
    HALT,
    IS_GRANTED,
    OPEN,
    TAG_AT,
    TICKET_AT,
    TO_HOST,
    TO_ROBOT,
    Session,
    signed,
)
from foreflex_fw.wifi.door import Door
from foreflex_sim.runtimes import micropython
from tests.support.rigs import needs_micropython

KEY = bytes.fromhex("2b7e151628aed2a6abf7158809cf4f3c")
quick = settings(max_examples=60, derandomize=True, deadline=None)
_SIGN = """
import micropython, sys
from foreflex_fw.wifi.cmac import Cmac
right = wrong = None
for line in sys.stdin.read().split("\\n"):
    key, *messages = [bytes.fromhex(word) for word in line.split()]
    mac = Cmac(key)
    for message in messages:
        data, length = bytearray(message + bytes(16)), len(message)
        micropython.heap_lock()
        mac.sign(data, length)
        right = mac.verify(data, length)
        data[length + 15] ^= 1
        wrong = mac.verify(data, length)
        data[length + 15] ^= 1
        micropython.heap_unlock()
        print(data[length:].hex(), right, wrong)
"""


def tag(key, message):
    Cmac(key).sign(data := bytearray(message), len(message))
    return data[len(message) :].hex()


@needs_micropython
def test_the_chips_cmac_is_the_standard_one_and_allocates_nothing():
    chance = random.Random(1)
    cases = {KEY: [bytes.fromhex("6bc1bee22e409f96e93d7e117393172a")]}
    for _ in range(8):
        cases[chance.randbytes(16)] = [chance.randbytes(16 * n) for n in range(35, 0, -1)]
    lines = subprocess.check_output(
        [micropython.executable(), "-c", _SIGN],
        input="\n".join(" ".join(part.hex() for part in (key, *cases[key])) for key in cases),
        env=micropython.environment(),
        text=True,
    ).splitlines()
    assert lines[0].startswith("070a16b46b4d4144f79bdd9dd04a287c")  # RFC 4493's second example
    assert lines == [f"{tag(key, message)} True False" for key in cases for message in cases[key]]


def ends():
    return Session(Cmac(KEY), TO_ROBOT, TO_HOST), Session(Cmac(KEY), TO_HOST, TO_ROBOT)


@quick
@given(st.lists(st.integers(1, 80), max_size=80))
def test_each_datagram_is_taken_once_unless_it_is_far_behind(order):
    host, robot = ends()
    sent = {number: next(datagrams_of(host, b"x")) for number in range(1, 81)}
    taken = set()
    for number in order:
        fresh = number not in taken and max(taken, default=0) - number < 29
        assert robot.unseal(sent[number], 32) == (1 if fresh else -1)
        taken |= {number} if fresh else set()
        assert robot._seen < 1 << 30


def test_a_datagram_that_is_changed_cut_or_sent_back_is_refused():
    host, robot = ends()
    (datagram,) = datagrams_of(host, b"a frame of the link")
    for bit in range(8 * len(datagram)):
        changed = bytearray(datagram)
        changed[bit // 8] ^= 1 << bit % 8
        assert robot.unseal(changed, len(changed)) == -1
    assert {robot.unseal(datagram[:size], size) for size in range(len(datagram))} == {-1}
    assert host.unseal(datagram, len(datagram)) == -1
    assert robot.unseal(datagram, len(datagram)) == 19


def test_in_a_run_recordings_soon_earn_nothing_and_a_slow_clock_is_put_right():
    door = Door(KEY, Cmac, bool)

    def ask(stamp, sender=None):
        request = signed(Cmac(KEY), HALT, stamp, stamp.to_bytes(16), bytes(16))
        door.wanted_senders = 0
        return door.consider(request, 64, sender, True)

    assert ask(1000, "owner") == "owner"
    assert ask(900, "slow clock") == "slow clock"
    assert int.from_bytes(door.answer[2:16]) == 1000
    earned = [ask(stamp) or door.wanted_senders for stamp in range(100)]
    assert not any(earned[16:])
    assert not ask(1001) and door.wanted_senders


def test_a_request_works_once_and_not_after_a_restart():
    halts = []
    door, restarted = (Door(KEY, Cmac, lambda: halts.append(1)) for _ in range(2))

    def ask(door, kind, ticket, key=KEY):
        assert door.consider(signed(Cmac(key), kind, 0, b"n" * 16, ticket), 64, "host", False)
        return bytes(door.answer)

    tickets = {kind: bytes(ask(door, kind, bytes(16))[TICKET_AT:TAG_AT]) for kind in (OPEN, HALT)}
    for kind, ticket in tickets.items():
        assert not ask(door, kind, ticket, key=bytes(16))[1]
        assert not ask(restarted, kind, ticket)[1]
    assert not (halts or door.session or restarted.session)
    assert [ask(door, HALT, tickets[HALT])[1] for _ in range(2)] == [IS_GRANTED, 0]
    ask(door, OPEN, tickets[OPEN])
    session = door.session
    ask(door, OPEN, tickets[OPEN])
    assert halts == [1] and session and door.session is session
