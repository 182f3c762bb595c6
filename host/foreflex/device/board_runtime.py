"""`--runtime board`: the firmware on a bare Pico, in lockstep with the simulator."""

from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, Any, cast

from mpremote.transport import TransportError

from foreflex.device.devices import locate
from foreflex.device.drives import is_drive
from foreflex.device.repl import interrupted
from foreflex_base.errors import ForeflexError
from foreflex_build.linker import linked
from foreflex_build.mpy import compiled
from foreflex_fw.boards.lockstep import envelope
from foreflex_sim.runtimes.launchers import Remote

# Its own copy of the firmware and its own store, apart from those of a flashed robot.
HOME = "foreflex-lockstep"
_START = f"""
import gc, sys
gc.threshold(16384)  # early collections keep the heap compact, as in main.py
sys.path.insert(0, '/{HOME}')
from foreflex_fw.boards.lockstep import main
main()
"""


class BoardRuntime(Remote):
    def __init__(
        self, port: str | None, defaults: dict[str, Any], folder: str, about: dict[str, str]
    ) -> None:
        with ExitStack() as stack:
            self.board = board = stack.enter_context(interrupted(locate(port)))
            stack.callback(self._restart)
            if is_drive(board):
                raise ForeflexError(
                    f"{board.port}: its files are on a FAT drive, which this runtime's saves "
                    "could damage; use a Pico"
                )
            code = compiled(linked("boards.lockstep"), board.architecture())  # it has no drivers
            files = {f"{HOME}/{path}": content for path, content in code.items()}
            files |= {f"{HOME}/{path.name}": path.read_bytes() for path in Path(folder).iterdir()}
            board.remove_others(HOME, files)  # the store too: each run starts naive
            board.write(board.outdated(files))
            board.transport.enter_raw_repl()  # a soft reset, for an empty heap
            board.transport.exec_raw_no_follow(_START)
            stream = cast("IO[bytes]", board.serial)
            super().__init__(stream, stream, defaults, f"/{HOME}", about | {"board": board.machine})
            self._leave = stack.pop_all().close

    def close(self) -> None:
        self._leave()

    def _restart(self) -> None:
        with suppress(TransportError, OSError):
            self.board.transport.enter_raw_repl()
            self.board.restart()

    def _send(self, packet: bytes) -> None:
        self.to_it.write(envelope(packet).encode())  # a serial port needs no flush

    def _last_words(self, heard: bytes) -> str:
        with suppress(OSError):
            heard += self.board.serial.read_until(b"\x04>")
            if words := heard.strip(b"\x04>\r\n").decode(errors="replace"):
                return f"{words.splitlines()[-1]}; try a Pico with nothing else on it, or a Pico 2"
        return f"{self.board.port} was lost; check the cable"
