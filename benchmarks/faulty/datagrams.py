"""Checks of both ends of Wi-Fi. No fuzzer guesses a tag, so some steps are signed for it."""

from types import SimpleNamespace
from unittest import mock

from benchmarks.faulty.network import ROBOT, Network
from foreflex.link import wifi
from foreflex_base.cmac import Cmac, datagrams_of
from foreflex_fw.wifi import datagrams
from foreflex_fw.wifi.datagrams import DATAGRAM_BYTES, HALT, IS_GRANTED, OPEN, TAG_AT, TICKET_AT
from foreflex_fw.wifi.door import Door

APART = b"\xff"  # parts an input into steps, each named by its first byte
_KEY = bytes(range(16))
_OWNER, _OTHER = ("owner.invalid", 1), ("other.invalid", 2)


def to_door(data: bytes) -> None:
    """Only what the key's holder has just signed opens, stops or carries anything.

    A step is the holder's (O, H, S), an earlier datagram again with one byte changed or none (R),
    time that passes (T), or any bytes.
    """
    halts: list[None] = []
    door, mac = Door(_KEY, Cmac, lambda: halts.append(None)), Cmac(_KEY)
    session, tickets, sent, running = None, {OPEN: bytes(16), HALT: bytes(16)}, [b""], False
    for stamp, step in enumerate(data.split(APART)[:24], 1):
        kind, rest, nonce = step[:1], step[1:].ljust(3, b"\0"), bytes([stamp]) * 16
        asked = {b"O": OPEN, b"H": HALT}.get(kind)
        datagram, payload = bytearray(step), b""
        if asked:
            datagram = datagrams.signed(mac, asked, stamp, nonce, tickets[asked])
        elif kind == b"S" and session:
            datagram = next(datagrams_of(session, payload := rest[:200]))
        elif kind == b"R":
            datagram = bytearray(sent[rest[0] % len(sent)].ljust(256, b"\0"))
            datagram[rest[1]] ^= rest[2]
        elif kind == b"T":
            door.pass_time(20 * rest[0], running := bool(rest[1] & 1))
        sent.append(bytes(datagram))
        size, before = min(len(datagram), DATAGRAM_BYTES), (door.session, len(halts))
        datagram = datagram[:size].ljust(DATAGRAM_BYTES, b"\0")
        if datagram[0] == datagrams.TO_ROBOT:
            length = door.admit(datagram, size)
            assert datagram[8 : 8 + length] == payload, "it took false bytes, or lost true ones"
        elif door.consider(datagram, size, _OWNER if asked else _OTHER, running) and asked:
            ticket = tickets[asked] = bytes(door.answer[TICKET_AT:TAG_AT])
            if door.session is not before[0]:
                key = datagrams.session_key(mac, nonce, ticket)
                session = datagrams.Session(Cmac(key), datagrams.TO_ROBOT, datagrams.TO_HOST)
        assert asked or (door.session, len(halts)) == before, "it obeyed without the key"


def from_door(data: bytes) -> None:
    """The host passes on only what the robot sent, once and in order.

    A step is the robot's next datagram (S), one that is held back (L), an earlier one with one
    byte changed or none (R), or any bytes.
    """
    network, clock = Network(), iter(range(10_000))
    answering: list[Door] = []

    def wait(*_: object) -> None:
        for door in answering:
            request, sender, _to = network.sent[-1]
            door.consider(bytearray(request), len(request), sender, False)
            network.deliver(bytes(door.answer), ROBOT, sender)

    with mock.patch.multiple(
        wifi,
        socket=SimpleNamespace(socket=network.host_socket, AF_INET=0, SOCK_DGRAM=0),
        time=SimpleNamespace(monotonic=lambda: next(clock) / 50, time_ns=lambda: next(clock)),
        select=SimpleNamespace(select=wait),
    ):
        stream, door = wifi.WifiStream(ROBOT), Door(_KEY, Cmac, lambda: None)
        (host,) = network.sockets
        steps = data.split(APART)[:24]
        host.queue.extend((step, ROBOT) for step in steps)
        assert not any(answer.key for answer in stream.knock(OPEN, [_KEY], 0.05)), "a false answer"
        answering.append(door)
        stream.begin(next(a for a in stream.knock(OPEN, [_KEY], 3) if a.flags & IS_GRANTED))
        answering.clear()
        assert door.session
        sent, heard = [b""], b""
        for step in steps:
            kind, rest = step[:1], step[1:].ljust(3, b"\0")
            if kind in (b"S", b"L"):
                sent.append(bytes(next(datagrams_of(door.session, bytes([len(sent)])))))
                step = sent[-1] if kind == b"S" else b""
            elif kind == b"R":
                changed = bytearray(sent[rest[0] % len(sent)].ljust(256, b"\0"))
                changed[rest[1]] ^= rest[2]
                step = bytes(changed)
            host.queue.append((step, ROBOT))
            heard += stream.read()
    assert list(heard) == sorted(set(heard)) and set(heard) <= set(range(1, len(sent)))
