"""Where the firmware runs while the simulator steps it: in this process, or in another."""

import struct
import subprocess
import weakref
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from time import perf_counter_ns
from typing import IO, Any, Protocol

from foreflex_base.errors import ForeflexError
from foreflex_fw.boards.lockstep import ANSWER, ASK, Lockstep, envelope
from foreflex_fw.link.frames import pack
from foreflex_sim.runtimes import compiled, micropython

Outcome = tuple[int, int, bool, int, int, int, bytes]  # `Lockstep.state`, and the host's bytes
MOST_AT_ONCE = 1024
# Early collections keep the heap compact, as in the chip's main.py.
BOOT = "import gc; gc.threshold(16384); from foreflex_fw.boards.lockstep import main; main()"
HEAP_BYTES = 484_000  # a Pico's 242 kB, doubled for 64-bit objects


class Runtime(Protocol):
    def serve(self, incoming: bytes) -> Outcome:
        """Hand over at most MOST_AT_ONCE of the host's bytes. No time passes."""

    def tick(self, readings: Sequence[int]) -> Outcome: ...

    def close(self) -> None: ...


# From the profile's settings, in the robot's form, a folder for its flash, and its `about`.
Launcher = Callable[[dict[str, Any], str, dict[str, str]], Runtime]


class InProcess:
    def __init__(self, defaults: dict[str, Any], folder: str, about: dict[str, str]) -> None:
        compiled.frame_by_library()
        self.lockstep = Lockstep(defaults, folder, about)
        board = self.lockstep.board
        self.fill = partial(struct.Struct(f"{board.layout.count}i").pack_into, board.readings, 0)

    def serve(self, incoming: bytes) -> Outcome:
        self.lockstep.serve(incoming)
        return *self.lockstep.state(), self.lockstep.take()

    def tick(self, readings: Sequence[int]) -> Outcome:
        self.fill(*readings)
        lockstep = self.lockstep
        robot, began_ns = lockstep.robot, perf_counter_ns()
        robot.tick()
        robot.brain.health[0] = (perf_counter_ns() - began_ns) // 1000 & 0x3FFFFFFF
        return *lockstep.state(), lockstep.take()

    def close(self) -> None:
        pass


class Remote:
    """`foreflex_fw.boards.lockstep.main`, at the far end of two streams."""

    def __init__(
        self,
        to_it: IO[bytes],
        from_it: IO[bytes],
        defaults: dict[str, Any],
        folder: str,
        about: dict[str, str],
    ) -> None:
        self.to_it = to_it
        self.from_it = from_it
        self.asking = struct.Struct(ASK % about["readings"].count("\n"))
        self._send(pack({"defaults": defaults, "folder": folder, "about": about}))

    def serve(self, incoming: bytes) -> Outcome:
        return self._ask(bytes(self.asking.size) + incoming)

    def tick(self, readings: Sequence[int]) -> Outcome:
        return self._ask(self.asking.pack(True, *readings))

    def close(self) -> None:
        self._send(b"")

    def _send(self, packet: bytes) -> None:
        self.to_it.write(envelope(packet).encode())
        self.to_it.flush()

    def _ask(self, packet: bytes) -> Outcome:
        heard = b""
        try:
            self._send(packet)
            heard = self.from_it.read(4)
            answer = bytes.fromhex(self.from_it.read(2 * int(heard, 16)).decode())
            left, right, running, rate_hz, life_s, charge_s = struct.unpack_from(ANSWER, answer)
        except (ValueError, OSError, struct.error):
            raise ForeflexError(
                f"the firmware stopped answering: {self._last_words(heard)}"
            ) from None
        sent = answer[struct.calcsize(ANSWER) :]
        return left, right, bool(running), rate_hz, life_s, charge_s, sent

    def _last_words(self, heard: bytes) -> str:
        return " ".join((heard + self.from_it.read(2000)).decode(errors="replace").split())


class MicroPython(Remote):
    def __init__(
        self,
        defaults: dict[str, Any],
        folder: str,
        about: dict[str, str],
        *,
        executable: Path | None = None,
        heap_bytes: int = HEAP_BYTES,
        boot: str = BOOT,
    ) -> None:
        self.process = subprocess.Popen(
            [
                executable or micropython.executable(),
                *("-X", f"heapsize={heap_bytes}"),
                *("-c", boot),
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            cwd=folder,
            env=micropython.environment(),
            start_new_session=True,  # Ctrl-C is for the host, which then stops the run
        )
        self._end = weakref.finalize(self, _kill, self.process)
        assert self.process.stdin and self.process.stdout
        super().__init__(self.process.stdin, self.process.stdout, defaults, folder, about)

    def close(self) -> None:
        self._end()


def _kill(process: "subprocess.Popen[bytes]") -> None:
    process.kill()
    process.communicate()


RUNTIMES: dict[str, Launcher] = {"cpython": InProcess, "micropython": MicroPython}
