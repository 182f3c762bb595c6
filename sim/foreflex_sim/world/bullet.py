"""A PyBullet client. The library is imported when it is first needed, and kept from printing."""

import ctypes
import gc
import math
import os
import sys
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import cache
from importlib import import_module
from typing import Any

from foreflex_base.errors import ForeflexError

Vector = tuple[float, float, float]

# Collision groups. Wheels meet only the floor, as they sit inside the bumper.
RAY, FLOOR, OBSTACLE, WHEEL, SHELL, SKIN = 1, 2, 4, 8, 16, 32  # Bullet puts every ray in group 1

STDOUT, STDERR = 1, 2

_clients: set[int] = set()
_hushing = threading.RLock()


class Engine:
    """The `pybullet` module, and a new client of it, which lasts until it is closed or dropped."""

    def __init__(self, gui: bool) -> None:
        if gui and sys.platform == "linux" and not os.environ.get("DISPLAY"):
            raise ForeflexError("--gui needs a display, and DISPLAY is not set; leave out --gui")
        self.gui = gui
        self.bullet = _pybullet()
        if _clients:  # each holds 30 MB that Python cannot see, so it would collect them too late
            gc.collect()
        with hushed() if gui else nullcontext():
            self.client: int = self.bullet.connect(self.bullet.GUI if gui else self.bullet.DIRECT)
        _clients.add(self.client)
        # It acts only once, which matters: PyBullet gives the client's number to the next one.
        self.close = weakref.finalize(self, _disconnect, self.client, gui)

    @property
    def connected(self) -> bool:
        """Closing the window disconnects it too."""
        return self.close.alive and bool(self.call("isConnected"))

    def require_open(self) -> None:
        if not self.close.alive:
            raise ForeflexError("this simulation is closed; make a new one with `simulate`")

    def call(self, function: str, *arguments: Any, **named: Any) -> Any:
        self.require_open()
        return getattr(self.bullet, function)(*arguments, **named, physicsClientId=self.client)

    def fix(self, shape: int, at_m: Vector, angle_rad: float = 0, visual: int = -1) -> int:
        """A body that never moves."""
        # A plain rigid body costs far less in each step than a multibody with no links.
        body: int = self.call(
            "createMultiBody", 0, shape, visual, at_m, turned(angle_rad), useMaximalCoordinates=True
        )
        return body

    def paint(self, body: int, colour: tuple[float, ...]) -> None:
        if self.gui:
            self.call("changeVisualShape", body, -1, rgbaColor=colour)


def turned(angle_rad: float) -> tuple[float, float, float, float]:
    """The quaternion of a turn about the vertical."""
    return 0, 0, math.sin(angle_rad / 2), math.cos(angle_rad / 2)


@cache
def _pybullet() -> Any:
    try:
        with hushed((STDERR,)):
            return import_module("pybullet")
    except ModuleNotFoundError:
        raise ForeflexError(
            "the simulator needs PyBullet; run `python3 bootstrap.py` in a clone of "
            "foreflex, or install it with the extra `sim`"
        ) from None


def _disconnect(client: int, gui: bool) -> None:
    _clients.discard(client)
    with hushed() if gui else nullcontext():
        if _pybullet().isConnected(client):
            _pybullet().disconnect(client)


@contextmanager
def hushed(streams: tuple[int, ...] = (STDOUT, STDERR)) -> Iterator[None]:
    """PyBullet's C code writes banners, which would spoil `--json` and one-line errors.

    This silences every thread, so it is only for the import and for the window.
    """
    with _hushing, open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        saved = {stream: os.dup(stream) for stream in streams}
        for stream in saved:
            os.dup2(nowhere.fileno(), stream)
        try:
            yield
        finally:
            ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None).fflush(None)  # C's buffers
            for stream, original in saved.items():
                os.dup2(original, stream)
                os.close(original)
