"""A flash in memory that can fill up, or lose power at any byte."""

import errno
import io
import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self
from unittest import mock

from foreflex_fw import robot
from foreflex_fw.storage import store


class PowerCut(BaseException):
    """No handler in the firmware gets to run on."""


class Flash:
    """Harsher than littlefs: opening a file empties it at once, and each byte lands by itself."""

    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}
        self.room_bytes = self.power_bytes = math.inf  # how many more can be written

    @contextmanager
    def mounted(self) -> Iterator[None]:
        """While this lasts, the firmware finds and keeps its files here."""
        with (
            mock.patch.multiple(store, create=True, open=self.open, os=self),
            mock.patch.object(robot, "open", self.open, create=True),
        ):
            yield

    def open(self, path: str, mode: str = "r") -> "io.BytesIO | _Writer":
        if mode == "wb":
            self.files[path] = b""
            return _Writer(self, path)
        if path not in self.files:
            raise OSError(errno.ENOENT, "no such file")
        return io.BytesIO(self.files[path])

    def remove(self, path: str) -> None:
        del self.files[path]


class _Writer:
    def __init__(self, flash: Flash, path: str) -> None:
        self.flash, self.path = flash, path

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def write(self, part: Any) -> None:
        flash, data = self.flash, bytes(part)
        count = int(min(len(data), flash.room_bytes, flash.power_bytes))
        flash.files[self.path] += data[:count]
        flash.room_bytes -= count
        flash.power_bytes -= count
        if not flash.power_bytes:
            flash.power_bytes = math.inf
            raise PowerCut
        if count < len(data):
            raise OSError(28, "no space")
