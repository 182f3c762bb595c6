"""Other callers at a test robot's own loopback port. Each sends something in every step of 4 ms."""

import random
import time
from contextlib import closing, contextmanager

from foreflex.device import keys
from foreflex.link.frames import encode
from foreflex_base.cmac import Cmac, datagrams_of
from foreflex_fw.link import frames
from foreflex_fw.wifi import datagrams
from foreflex_fw.wifi.datagrams import DATAGRAM_BYTES, HALT, OPEN, TAG_AT, TICKET_AT
from tests.support.air import loopback_socket, waiting

NONCE = bytes(range(16))


def start_frames(run):
    call = frames.pack({"call": "start", "run": run, "ticks": 9999, "attended": False})
    return encode(frames.HELLO, 7) + encode(frames.CALL, 8, call)


def asker(end, key, kinds):
    """Asks as a host does, with the ticket that it was last given."""
    ticket = bytes(16)
    while True:
        for kind in kinds:
            for answer, _ in waiting(end):
                ticket = answer[TICKET_AT:TAG_AT]
            request = datagrams.signed(Cmac(key), kind, time.time_ns(), NONCE, ticket)
            yield request.ljust(DATAGRAM_BYTES, b"\0")


def wrong_key(end, run):
    """It tries the door, a session of its own making, and the bare frames of the cable."""
    key = keys.new_key()
    session = datagrams.Session(Cmac(key), datagrams.TO_ROBOT, datagrams.TO_HOST)
    for request in asker(end, key, [OPEN] * 20 + [HALT] * 20):
        yield [request]
        for plain in start_frames(run), encode(frames.STOP, 0):
            yield [plain, next(datagrams_of(session, plain)).ljust(DATAGRAM_BYTES, b"\0")]


def replay(recording):
    while True:
        yield from ([datagram] for datagram in recording)


def junk():
    """A thousand datagrams a second."""
    chance = random.Random(1)

    def datagram():
        size = chance.choice([0, 1, 63, DATAGRAM_BYTES, 1400, chance.randrange(1400)])
        return (bytes([chance.randrange(0x10, 0x19)]) + chance.randbytes(size))[:size]

    while True:
        yield [datagram() for _ in range(4)]


def second_host(end):
    """It has the key, and keeps asking for the session."""
    (known,), _ = keys.known_robots()
    return ([request] for request in asker(end, known.key, [OPEN]))


@contextmanager
def intruding(relay, volleys, end=None):
    """`volleys(end)` yields what to send in each step."""
    with closing(loopback_socket()) as own:
        end = end or own
        coming = volleys(end)
        relay.each_step = lambda: [end.sendto(data, relay.robot_address) for data in next(coming)]
        try:
            yield
        finally:
            relay.each_step = None
