"""One check for each kind of file that describes a world, a robot, a task or a policy.

Each takes any bytes. The file is refused in one short line, or a robot runs with it.
"""

import io
import struct
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from unittest import mock

import numpy as np
from PIL import Image

from foreflex.control.simulation import simulate
from foreflex.gym import networks
from foreflex_base.errors import ForeflexError
from foreflex_fw.kernels import WEIGHT_MAX
from foreflex_sim.image import robot_image
from foreflex_sim.profile import load_profile

EXAMPLES = Path(__file__).parents[2] / "examples"
_LONGEST_MESSAGE = 700


def _picture(kind: str, mode: str = "L") -> bytes:
    """A room with a post in it."""
    picture = Image.new("L", (12, 10), 254)
    picture.paste(0, (1, 1, 3, 3))
    picture.convert(mode).save(data := io.BytesIO(), kind)
    return data.getvalue()


ARENA = b"""size_m = [2.0, 1.5]
dock = {at_m = [0.0, 0.6]}
box = [{at_m = [0.7, 0.4], size_m = [0.1, 0.2], angle_deg = 30}]
lamp = [{at_m = [-0.6, 0.6], brightness = 1.0}]
floor = {darkness = 0.15, grip = 0.5}
[[line]]
points_m = [[0, -0.3], [0.4, -0.3], [0.4, 0.1]]
closed = true
start_mark = true
width_m = 0.019
gaps_m = [[0.2, 0.23]]
[[change]]
at_s = 0.02
motor_left = 0.6
blind = "floor_1"
line = [{points_m = [[0, 0], [0.3, 0]]}]
"""
PICTURED = b'size_m = [2.0, 1.5]\n[floor]\npicture = "room.pgm"\nstart = [-0.5, -0.4, 0]\n'
MAPPED = b'map = "room.yaml"\ncylinder = [{at_m = [0.3, 0.2], radius_m = 0.05}]\n'
MAP = b"""image: room.pgm
resolution: 0.1
origin: [-1.0, -1.0, 0.0]
negate: 0
free_thresh: 0.196
mode: trinary
"""
DERIVED = b"""name = "mine"
base = "xrp-kit"
without = ["beacon-receivers", "dock-sensor"]
body = {size_m = [0.2, 0.19], corner_m = 0.02, axle_from_back_m = 0.05, mass_kg = 0.6}
motor = {free_speed_rpm = 200, counts_per_turn = 585, lag_s = 0.1}
battery = {nominal_v = 6, low_v = 4.2, regulated_v = 6}
settings = {drive.speed_m_s = 0.15}
[[part]]
kind = "hc-sr04"
trigger = 2
period_s = 0.08
reach_m = 1.5
cone_deg = 30
[[part]]
kind = "lsm6dso"
x_axis_deg = 90
[[part]]
kind = "analogue-floor"
positions_m = [[0.13, 0.0115], [0.13, -0.0115]]
spot_m = 0.008
"""
SWEEPING = b"""name = "mine"
base = "car"
[[part]]
kind = "servo-sonar"
bearings_deg = [25, 0, -25]
servo_ahead_us = 1500
servo_us_per_deg = 10
setback_m = 0.025
[[part]]
kind = "digital-floor"
floor = [6, 7, 8]
black_level = 1
"""
_BESIDE = {  # the sound files that the one under test may name
    "room.pgm": _picture("ppm"),
    "room.yaml": MAP,
    "floor.toml": PICTURED,
    **{path.name: path.read_bytes() for path in EXAMPLES.glob("l[ia]*.*")},
}


@cache
def _folder() -> "tempfile.TemporaryDirectory[str]":
    return tempfile.TemporaryDirectory()


@contextmanager
def _tried(name: str, data: bytes) -> Iterator[Path]:
    folder = Path(_folder().name)
    for each, content in (_BESIDE | {name: data}).items():
        (folder / each).write_bytes(content)
    try:
        yield folder / name
    except ForeflexError as error:
        text = str(error)
        assert text.isprintable() and len(text) < _LONGEST_MESSAGE, ascii(text)
        assert name.endswith(".py") or "Error" not in text, "a fault of the firmware's: " + text


def _run(task: str | Path, arena: str | Path | None, robot: str | Path | None) -> None:
    with simulate(arena, robot, task=task) as simulated:
        setup = simulated.prepare(task)
        simulated.start(setup, 12 / 60 / setup.rate_hz).wait()


def arena(data: bytes) -> None:
    with _tried("arena.toml", data) as path:
        _run("line" if b"line" in data or b"picture" in data else "avoid", path, "xrp-kit")


def ros_map(data: bytes) -> None:
    with _tried("room.yaml", data) as path:
        _run("avoid", path, "pico")


def picture(data: bytes) -> None:
    with _tried("room.pgm", data) as path:
        _run("line", path.with_name("floor.toml"), "3pi")
        _run("avoid", path.with_name("room.yaml"), "pico")


def profile(data: bytes) -> None:
    """It can be simulated, and its files for the robot can be made."""
    with _tried("robot.toml", data) as path:
        _run("avoid", "empty", path)
        with mock.patch("foreflex_build.linker.linked", lambda *_: {}):
            robot_image(load_profile(path))


def part(data: bytes) -> None:
    with _tried("light_model.py", data) as path:
        _run("avoid", path.with_name("lamp_arena.toml"), path.with_name("light_robot.toml"))


def task(data: bytes) -> None:
    with _tried("task.py", data) as path:
        _run(path, None, None)


def policy(data: bytes) -> None:
    """Any finite network is refused, or becomes weights within the chip's range."""
    numbers = np.resize(np.frombuffer(data[: len(data) & ~3].ljust(4), "<f4"), 17)
    if np.isfinite(numbers).all():
        layers = [numbers[:9].reshape(3, 3).astype(float), numbers[9:].reshape(2, 4).astype(float)]
        with suppress(ForeflexError), mock.patch.object(networks, "PROBES", 50):
            assert max(map(abs, networks.chip_words(layers))) <= WEIGHT_MAX


_PICTURES = (
    ("ppm", "L"),
    ("png", "RGBA"),
    ("png", "P"),
    ("jpeg", "RGB"),
    ("bmp", "1"),
    ("tiff", "L"),
)
# Each check, and the sound inputs that fuzzing starts from.
FILE_CHECKS: dict[str, tuple[Callable[[bytes], None], list[bytes]]] = {
    "arena": (arena, [ARENA, PICTURED, MAPPED]),
    "map": (ros_map, [MAP]),
    "picture": (picture, [_picture(*each) for each in _PICTURES]),
    "profile": (profile, [DERIVED, SWEEPING]),
    "part": (part, [_BESIDE["light_model.py"]]),
    "task": (task, [(EXAMPLES / "own_task.py").read_bytes()]),
    "policy": (policy, [struct.pack("<17f", *(at * 7 % 5 - 1.7 for at in range(17)))]),
}
