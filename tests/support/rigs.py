"""Helpers for tests on the pin-level models, which step virtual time themselves."""

import ast
import textwrap
from contextlib import contextmanager

import pytest
import serial

from foreflex.control.robot import Robot
from foreflex_build.mpy import compiled
from foreflex_build.source import FIRMWARE
from foreflex_sim.image import robot_image
from foreflex_sim.pins.rig import Rig, SteppedStream
from foreflex_sim.runtimes import micropython

needs_micropython = pytest.mark.skipif(not micropython.available(), reason="needs x86-64")
PICO_HEAP_BYTES = 363_000  # stands for its 242 kB, as 64-bit objects are up to twice as large
ROBOTS = ("pico", "xrp")


def wait_for(rig, condition, seconds=5.0, step_s=0.002):
    """Let time pass until `condition()`, and return how long that took."""
    start_s = rig.now_s
    while not condition():
        assert rig.now_s - start_s < seconds, "it never happened"
        rig.advance(step_s)
    return rig.now_s - start_s


def open_port(rig):
    wait_for(rig, lambda: rig.mcu.usb.terminal.path.exists())
    return serial.Serial(rig.port, timeout=0)


class Repl:
    """The raw REPL, entered as mpremote enters it."""

    def __init__(self, rig, port=None):
        self.rig = rig
        self.port = port or open_port(rig)
        self.send(b"\r\x03", b">>> ")
        self.send(b"\r\x01", b"exit\r\n>")

    def send(self, data, until):
        self.port.write(data)
        heard = bytearray()
        wait_for(self.rig, lambda: heard.extend(self.port.read(4096)) or heard.endswith(until), 30)
        return bytes(heard)

    def run(self, code):
        reply = self.send(textwrap.dedent(code).encode() + b"\x04", b"\x04>")
        printed, error, _ = reply.removeprefix(b"OK").split(b"\x04")
        assert not error, error.decode()
        return printed.decode()

    def value(self, expression):
        return ast.literal_eval(self.run(f"print(repr({expression}))"))

    def soft_reset(self):
        self.send(b"\x04", b"exit\r\n>")


def modules():
    paths = FIRMWARE.rglob("*.py")
    return {f"lib/{p.relative_to(FIRMWARE.parent)}": p.read_bytes() for p in paths}


@contextmanager
def flashed(profile, folder, *, linked=True, without=(), changed=None, **options):
    """Not `linked`, each module is on the flash as it is written, for a test to reach into."""
    with Rig(profile, folder, **options) as rig:
        image = robot_image(rig.profile)
        image = compiled(image, "x64") if linked else image | modules()
        image |= changed or {}
        rig.install({name: content for name, content in image.items() if name not in without})
        yield rig


def connected(rig, port=None):
    """The host's own `Robot`, on a rig whose time passes as the host reads."""
    wait_for(rig, lambda: rig.mcu.machines)
    rig.advance(0.3)
    return Robot(SteppedStream(rig, port or rig.port), "rig")


def press(rig, seconds=0.1):
    rig.forced["button"] = 1
    rig.advance(seconds)
    del rig.forced["button"]
