"""Trials over Wi-Fi, which `benchmarks.wifi` runs at length and the tests in short."""

import itertools
import os
import queue
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import foreflex
from foreflex.device import keys
from foreflex.link.frames import encode
from foreflex.records.telemetry import decode
from foreflex.session.serve import serve_many
from foreflex_fw.link.frames import BEAT
from tests.support import intruders
from tests.support.air import Relay
from tests.support.commands import command
from tests.support.intruders import intruding

INTRUDERS = "a wrong key", "a replay", "junk", "a second host", "a peer that never reads"


def attended(
    relay: Relay, seconds: float, looks: int = 2, log: Path | None = None
) -> SimpleNamespace:
    """One run, with the heap looked at so many times."""
    with foreflex.connect("ada") as robot:
        run = robot.start(robot.prepare("avoid"), (seconds + 1) / 60, log=log)
        heaps, late = [], 0
        for _ in range(looks):
            late = int(run.advance(seconds / looks)["overruns"].max(initial=late))
            heaps.append(robot.call("heap"))
        with suppress(foreflex.RunFailed):
            run.wait()
        return SimpleNamespace(result=run.close(), heaps=heaps, late=late)


def beating(robot):
    """A step of a host that sends heartbeats, twenty a second, and reads nothing."""
    steps, beat = itertools.count(), encode(BEAT, robot.connection._session)
    return lambda: next(steps) % 12 or robot.connection.stream.write(beat)


def _stop_s(relay):
    began_s = relay.rig.now_s
    assert not relay.rig.parts.motor_pins_low
    assert foreflex.stop("ada") and relay.rig.parts.motor_pins_low
    return relay.rig.now_s - began_s


def intruded(relay: Relay, kind: str, seconds: float) -> SimpleNamespace:
    """The intruder meets a robot that is ready to start, and then one that is running."""
    if kind == "a peer that never reads":
        return _never_read(relay, seconds)
    rig, relay.recording = relay.rig, []
    with foreflex.connect("ada") as robot:
        robot.start(robot.prepare("avoid"), 1).advance(0.2)
        foreflex.stop("ada")
        number = robot.prepare("avoid").run
    relay.wait(0.2)
    recording, relay.recording = relay.recording, None
    volleys = {
        "a wrong key": lambda end: intruders.wrong_key(end, number),
        "a replay": lambda end: intruders.replay(recording),
        "junk": lambda end: intruders.junk(),
        "a second host": intruders.second_host,
    }[kind]
    edges, owners_end = len(rig.motor_pins_high_s), list(relay.backs.values())[-2]
    for end in None, owners_end:  # from anywhere, and from the owner's own address
        with intruding(relay, volleys, end):
            relay.wait(max(seconds / 2, 0.004 * len(recording)))
    moved = len(rig.motor_pins_high_s) > edges
    relay.wait(1.1)
    with foreflex.connect("ada") as robot:
        moved |= robot.status()["run"] != number or robot.status()["state"] != "idle"
        run = robot.start(robot.prepare("avoid"), 60)
        with intruding(relay, volleys):
            run.advance(0.5)
            used = robot.call("heap")["used"]
            late = int(run.advance(seconds)["overruns"][-1])
            garbage = robot.call("heap")["with_garbage"] - used
            went_on = robot.running
            relay.also = beating(robot)
            stop_s = _stop_s(relay)
            relay.also = None
            went_on &= run.close().ended == "stopped"
    return SimpleNamespace(moved=moved, late=late, went_on=went_on, stop_s=stop_s, garbage=garbage)


def _never_read(relay, seconds):
    """It has the key and the session, and sends heartbeats for ever."""
    with foreflex.connect("ada") as deaf:
        run = deaf.prepare("avoid").run
        edges = len(relay.rig.motor_pins_high_s)
        relay.also = beating(deaf)
        relay.wait(seconds)
        moved = len(relay.rig.motor_pins_high_s) > edges
        deaf.call("start", run=run, ticks=10**6, attended=True)
        relay.wait(seconds)
        stop_s = _stop_s(relay)
        with foreflex.connect("ada") as robot:
            relay.also = None
            went_on = robot.status()["state"] == "stopped"
            robot.connection.watch(True)
            while not robot.connection.telemetry:
                robot.connection.pump()
            late = int(decode(robot.connection.telemetry, robot.describe())["overruns"][-1])
    return SimpleNamespace(moved=moved, late=late, went_on=went_on, stop_s=stop_s, garbage=None)


@contextmanager
def fleet(folder, count):
    """Virtual robots bot1, bot2 and so on, which are then all that this user has."""
    ready, over = queue.Queue(), threading.Event()
    with (
        mock.patch.dict(os.environ, {keys.KEYS: str(folder / "keys")}),
        mock.patch("foreflex.device.devices.attached", dict),
        ThreadPoolExecutor(1) as pool,
    ):
        serving = pool.submit(
            serve_many, count, "bot", arena="empty", ready=ready.put, until=over.is_set
        )
        try:
            yield [ready.get(timeout=120) for _ in range(count)]
        finally:
            over.set()
            serving.result()


def stop_a_fleet(count: int) -> SimpleNamespace:
    """Each is started by name, with a seed of its own, and then found again by it."""
    names = [f"bot{n + 1}" for n in range(count)]
    for seed, name in enumerate(names):
        with foreflex.connect(name) as robot:
            robot.call("prepare", task="avoid", rule="reflex", seed=seed, values={})
            robot.call("start", run=robot.status()["run"], ticks=10**6, attended=False)
    running = {device.name for device in foreflex.devices() if device.state == "running"}
    began_s = time.monotonic()
    status = command("stop").status
    stop_s, stopped, told_apart = time.monotonic() - began_s, 0, 0
    for seed, name in enumerate(names):
        with foreflex.connect(name) as robot:
            stopped += robot.status()["state"] == "stopped"
            told_apart += (robot.identity["name"], robot.call("describe")["seed"]) == (name, seed)
    counts = len(running & set(names)), told_apart, stopped
    return SimpleNamespace(counts=counts, status=status, stop_s=stop_s)
