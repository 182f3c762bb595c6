"""Things that befall a link, a host or a log. `link.py` measures them, and tests run them short."""

import resource
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from mcap.reader import make_reader
from mcap.writer import Writer
from mcap_protobuf.decoder import DecoderFactory

import foreflex
from foreflex.control.robot import Robot
from foreflex_sim.pins.rig import Rig, SteppedStream

# The command line, without the three seconds' wait before a robot moves.
FOREFLEX = (
    sys.executable,
    "-c",
    "from foreflex_base import progress; progress.COUNTDOWN_S = 0; import foreflex.__main__",
)
ENDINGS = ("Ctrl-C", "SIGTERM", "unplugging", "a full disk", "kill -9")


@contextmanager
def started(*words: object, **more: Any) -> Iterator["subprocess.Popen[str]"]:
    """A foreflex command in the background."""
    command = [*FOREFLEX, *map(str, words)]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True, **more) as process:
        try:
            yield process
        finally:
            process.terminate()


def first_line(process: "subprocess.Popen[str]") -> str:
    assert process.stdout
    return str(process.stdout.readline().strip())


@contextmanager
def virtual(*options: object) -> Iterator[str]:
    """The port of a new `foreflex sim`."""
    with started("sim", *options) as process:
        yield first_line(process)


@contextmanager
def board() -> Iterator[Rig]:
    """The flashed firmware, under real MicroPython, on models of the chip and its parts."""
    with tempfile.TemporaryDirectory() as folder, Rig("pico", Path(folder)) as rig:
        rig.install_firmware()
        rig.advance(1)
        yield rig


def start_unattended(robot: Robot, task: str) -> None:
    robot.call("start", run=robot.prepare(task).run, ticks=1_000_000, attended=False)


def meddled_run(robot: Robot, task: str, seed: int, seconds: float, log: Path) -> foreflex.Result:
    """A run with settings changed and weights reset and loaded along the way."""
    hurried = {"dock.wander_min_s": 1, "dock.wander_max_s": 2, "battery.life_s": 10}
    run = robot.start(robot.prepare(task, seed=seed, settings=hurried), seconds / 60, log=log)
    run.advance(seconds / 4)
    robot.set({"drive.speed_m_s": 0.2 + seed % 7 / 100, "bank.fastest_hz": 4, "td.gamma": 0.8})
    run.advance(seconds / 4)
    halfway = robot.weights()
    robot.load_weights(None)
    run.advance(seconds / 8)
    robot.load_weights(halfway)
    robot.set({"drive.speed_m_s": 0.3})
    return run.wait()


def rewrite(source: Path, target: Path, tick: int, field: str | None, by: float = 0) -> None:
    """Copy a log with the reference library, adding to one field or leaving one tick out."""
    with source.open("rb") as old, target.open("wb") as new:
        reader, writer = make_reader(old, decoder_factories=[DecoderFactory()]), Writer(new)
        writer.start()
        channel_id = 0
        for schema, channel, message, values in reader.iter_decoded_messages():
            if schema and not channel_id:
                kind = writer.register_schema(schema.name, schema.encoding, schema.data)
                channel_id = writer.register_channel(channel.topic, channel.message_encoding, kind)
            if values.tick == tick:
                if field is None:
                    continue
                setattr(values, field, getattr(values, field) + by)
            time_ns = message.log_time
            writer.add_message(channel_id, time_ns, values.SerializeToString(), time_ns)
        for note in reader.iter_metadata():
            writer.add_metadata(note.name, note.metadata)
        writer.finish()  # type: ignore[no-untyped-call]


@dataclass(frozen=True)
class Stall:
    late_ticks: int
    missing: int  # by the ticks' own numbers
    counted: int  # by the host
    counted_by_robot: int
    missing_afterwards: int
    running: bool


def stall(uart: bool, seconds: float) -> Stall:
    """A host attaches to a running robot, stops reading for a while, and goes on."""
    with (
        board() as rig,
        Robot(SteppedStream(rig, rig.uart_port if uart else rig.port), "") as robot,
    ):
        start_unattended(robot, "forage")
        with robot.watch() as watch:
            before = watch.advance(0.5)
            rig.advance(seconds)
            during, after = watch.advance(1.5), watch.advance(1)
            ticks = np.concatenate([batch["tick"] for batch in (before, during, after)])
            status = robot.status()
        return Stall(
            late_ticks=int(after["overruns"][-1]),
            missing=int((np.diff(ticks) - 1).sum()),
            counted=watch.frames_dropped,
            counted_by_robot=status["dropped"],
            missing_afterwards=int((np.diff(after["tick"]) - 1).sum()),
            running=status["state"] == "running",
        )


@dataclass(frozen=True)
class Ending:
    stopped_after_s: float  # from the event until the motor pins stayed low
    lost_s: float  # what was driven before the event and is not in the log
    log: foreflex.Log
    status: int
    said: str


def ending(how: str, log: Path, after_s: float) -> Ending:
    """`foreflex run --port` in real time, ended in one of the ENDINGS."""
    with board() as rig, rig.running():
        edges_s = rig.motor_pins_high_s
        with started("run", "avoid", "--port", rig.port, "--log", log) as host:
            while not edges_s or rig.now_s < edges_s[0] + after_s:
                assert host.poll() is None, host.communicate()[1]
                time.sleep(0.01)
            event_s = rig.now_s
            if how == "unplugging":
                rig.plug(False)
            elif how == "a full disk":
                room_bytes = log.stat().st_size + 100
                resource.prlimit(host.pid, resource.RLIMIT_FSIZE, (room_bytes, room_bytes))
            else:
                signals = {"Ctrl-C": signal.SIGINT, "SIGTERM": signal.SIGTERM}
                host.send_signal(signals.get(how, signal.SIGKILL))
            said = "".join(host.communicate(timeout=30))
        quiet_from_s = rig.now_s
        while rig.now_s < quiet_from_s + 0.7:
            time.sleep(0.01)
        stopped_s = np.inf if len(edges_s) % 2 else edges_s[-1]
    kept = foreflex.load_log(log)
    lost_s = max(event_s - edges_s[0] - len(kept["tick"]) / kept.setup.rate_hz, 0)
    return Ending(stopped_s - event_s, lost_s, kept, host.returncode, said)
