"""From one reset to the next, as in rp2's main.c: boot.py, main.py, then the REPL."""

import os
import sys

import micropython  # type: ignore[import-not-found]

from . import runtime
from .wire import Any, ask

CTRL_A, CTRL_B, CTRL_C, CTRL_D, CTRL_E = (bytes([code]) for code in range(1, 6))
_PASTE_WINDOW = 128
_port = runtime.console.buffer


class Interpreter:
    def __init__(self, banner: str, raw: bool) -> None:
        self.raw = raw
        self._banner = banner
        self._globals: dict[str, Any] = {"__name__": "__main__"}

    def live(self) -> None:
        """Run until a soft reset, which is a SystemExit."""
        booted = self._run_file("boot.py")
        ask("usb_start")
        if booted and not self.raw:
            self._run_file("main.py")
        while True:
            (self._raw_repl if self.raw else self._friendly_repl)()
            _port.write(b"\r\n")
            self.raw = not self.raw

    def _run_file(self, name: str) -> bool:
        if name not in os.listdir("/"):  # noqa: PTH208
            return True
        with open(name, "rb") as file:  # noqa: PTH123
            return self._run(file.read(), name, "exec")

    def _run(self, source: bytes, name: str, mode: str, mark: bytes = b"") -> bool:
        failure = None
        try:
            ask("ctrl_c_interrupts", 1)
            try:
                exec(compile(source, name, mode), self._globals)
            finally:
                while micropython.heap_unlock() > 0:
                    pass
                ask("ctrl_c_interrupts", 0)
        except BaseException as error:
            failure = error
        _port.write(mark)
        if failure and not isinstance(failure, SystemExit):
            runtime.print_exception(failure)
        _port.write(mark)
        if isinstance(failure, SystemExit):
            raise failure
        return failure is None

    def _raw_repl(self) -> None:
        prompt = b"raw REPL; CTRL-B to exit\r\n>"
        _port.write(prompt)
        line = bytearray()
        while (key := _port.read(1)) != CTRL_B:
            if key == CTRL_A and line == CTRL_E + b"A":
                self._run(self._paste(), "<stdin>", "exec", CTRL_D)
                _port.write(b">")
            elif key == CTRL_A:
                _port.write(prompt)
            elif key == CTRL_D:
                _port.write(b"OK" if line else b"OK\r\n")
                if not line:
                    raise SystemExit
                self._run(bytes(line), "<stdin>", "exec", CTRL_D)
                _port.write(b">")
            elif key != CTRL_C:
                line += key
                continue
            line = bytearray()

    def _paste(self) -> bytes:
        _port.write(b"R\x01" + bytes([_PASTE_WINDOW, 0]) + CTRL_A)
        source = bytearray()
        while (key := _port.read(1)) not in (CTRL_C, CTRL_D):
            source += key
            if len(source) % _PASTE_WINDOW == 0:
                _port.write(CTRL_A)
        _port.write(CTRL_D)
        return bytes(source) if key == CTRL_D else b"raise KeyboardInterrupt"

    def _friendly_repl(self) -> None:
        """Single lines, with no editing."""
        greeting = self._banner + '\r\nType "help()" for more information.\r\n>>> '
        _port.write(greeting)
        line = b""
        while (key := _port.read(1)) != CTRL_A or line:
            if key == CTRL_D and not line:
                _port.write(b"\r\n")
                raise SystemExit
            if key == CTRL_B and not line:
                _port.write("\r\n" + greeting)
            elif key in (CTRL_C, b"\r"):
                _port.write(b"\r\n")
                if line and key != CTRL_C:
                    self._run(line, "<stdin>", "single")
                _port.write(b">>> ")
                line = b""
            elif b" " <= key <= b"~":
                line += key
                _port.write(key)


def main() -> None:
    folder, board, version, mode = sys.argv[1:]
    runtime.install(folder, board, version)
    interpreter = Interpreter(f"MicroPython v{version} on 2026-01-01; {board}", mode == "raw")
    try:
        interpreter.live()
    except SystemExit:
        _port.write(b"MPY: soft reboot\r\n")
        ask("soft_reset", interpreter.raw)
