"""Put the models in the place of unix MicroPython's own modules and file system."""

import builtins
import io
import os
import sys
from collections import namedtuple

import micropython  # type: ignore[import-not-found]

from . import clock, lwip, machine, network, rp2, usb
from .wire import Any, ask

console = usb.Text()
_unix: Any = sys
_unix_os: Any = os
uname = namedtuple("uname", ("sysname", "nodename", "release", "version", "machine"))


class _Overlay:
    """A built-in module, or another object, with a few names replaced."""

    def __init__(self, below: Any, **names: Any) -> None:
        self._below = below
        for name, value in names.items():
            setattr(self, name, value)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._below, name)


def print_exception(error: BaseException, file: Any = console) -> None:
    text = io.StringIO()
    _unix.print_exception(error, text)
    lines = text.getvalue().split("\n")
    file.write("\n".join(line for line in lines if "/chip/" not in line))


def _print(*values: object, sep: str = " ", end: str = "\n", file: Any = console) -> None:
    file.write(sep.join(str(value) for value in values) + end)


def _mount_flash(folder: str) -> None:
    files = _unix_os.VfsPosix(folder)

    def slow(change: Any) -> Any:
        def wait_and_change(*arguments: Any) -> Any:
            ask("flash_write")
            return change(*arguments)

        return wait_and_change

    def open_file(path: str, mode: str) -> Any:
        return (files.open if mode[0] == "r" else slow(files.open))(path, mode)

    def list_with_sizes(path: str) -> Any:
        for name, kind, *_ in files.ilistdir(path):
            yield name, kind, 0, files.stat(path + "/" + name if path else name)[6]

    changes = {name: slow(getattr(files, name)) for name in ("mkdir", "remove", "rename", "rmdir")}
    _unix_os.umount("/")
    _unix_os.mount(_Overlay(files, open=open_file, ilistdir=list_with_sizes, **changes), "/")
    os.chdir("/")


def install(folder: str, board: str, version: str) -> None:
    number = tuple(int(part) if part else "" for part in (version + ".").split("."))
    modules: Any = sys.modules
    modules["machine"] = machine
    modules["rp2"] = rp2
    if " W with " in board or "XRP" in board:
        modules["network"], modules["socket"] = network, lwip
    modules["time"] = clock
    modules["select"] = usb
    modules["micropython"] = _Overlay(micropython, alloc_emergency_exception_buf=int)  # it has one
    modules["os"] = _Overlay(os, uname=lambda: uname("rp2", "rp2", version, "v" + version, board))
    modules["sys"] = _Overlay(
        sys,
        platform="rp2",
        implementation=_Overlay(
            sys.implementation, _machine=board.partition(" with ")[0], version=number
        ),
        stdin=console,
        stdout=console,
        stderr=console,
        print_exception=print_exception,
    )
    overridden: Any = builtins
    overridden.print = _print
    overridden.__repl_print__ = lambda value: None if value is None else _print(repr(value))
    sys.path[:] = ["", "/lib"]
    _mount_flash(folder)
