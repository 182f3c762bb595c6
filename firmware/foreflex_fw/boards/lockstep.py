"""A board with no pins: a simulator hands it readings and link bytes, and takes the duty."""

import gc
import struct
import sys
import time
from array import array

from foreflex_fw.commands import Commands
from foreflex_fw.core.board import Board, Port
from foreflex_fw.core.building import AT_BOOT, Building
from foreflex_fw.core.layout import Layout
from foreflex_fw.kernels.framing import copy
from foreflex_fw.link.frames import unpack
from foreflex_fw.link.link import OUT_BYTES
from foreflex_fw.portable import Any, Ints, micropython, zeros
from foreflex_fw.robot import Robot
from foreflex_fw.storage.store import Store

ASK = "<B%di"  # whether to tick, and so many readings
ANSWER = "<hhBBHH"  # see `Lockstep.state`


class LockstepBoard(Board):
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.readings = memoryview(zeros(layout.count))
        self.left = self.right = 0

    def read(self, readings: Ints) -> None:
        readings[:] = self.readings  # type: ignore[call-overload]

    def drive(self, left: int, right: int) -> None:
        self.left = left
        self.right = right

    def halt(self) -> None:
        self.left = self.right = 0


class LockstepPort(Port):
    """Link bytes that wait in buffers until the simulator next calls."""

    def __init__(self) -> None:
        self.incoming = b""
        self.outgoing = memoryview(bytearray(OUT_BYTES))
        self.filled = 0

    def read(self, into: bytearray) -> int:
        if not self.incoming:
            return 0
        count = min(len(into), len(self.incoming))
        into[:count] = self.incoming[:count]
        self.incoming = self.incoming[count:]
        return count

    def write(self, data: bytearray, start: int, end: int) -> int:
        count = min(end - start, OUT_BYTES - self.filled)
        self.filled = copy(self.outgoing, self.filled, data, start, count)
        return count


class Lockstep:
    """The whole firmware, stepped from outside. about["readings"] holds the lines of a `Layout`."""

    def __init__(self, defaults: "dict[str, Any]", folder: str, about: "dict[str, Any]") -> None:
        about = dict(about)
        text = about.pop("readings", "")
        self.board = LockstepBoard(Layout(lambda: iter(text.splitlines())))
        self.port = LockstepPort()
        self.robot = Robot(self.board, defaults, Store(folder), about)
        self.robot.listen([self.port], Commands(self.robot).answer)

    def serve(self, incoming: bytes) -> None:
        self.port.incoming = incoming
        while self.robot.serve():
            pass

    def tick(self) -> None:
        """One tick on `board.readings`. The heap is locked, so any allocation is a fault."""
        if self.robot.brain.context.allocates:
            self.robot.tick()
            return
        micropython.heap_lock()
        try:
            self.robot.tick()
        finally:
            micropython.heap_unlock()

    def state(self) -> "tuple[int, int, bool, int, int, int]":
        """Left and right duty, whether a run is under way, ticks a second, and `cells_s`."""
        board, gate, brain = self.board, self.robot.gate, self.robot.brain
        life_s, charge_s = brain.context.cells_s
        return board.left, board.right, gate.is_open, brain.rate_hz, life_s, charge_s

    def take(self) -> bytes:
        """What the robot has sent since the last call."""
        port = self.port
        sent = bytes(port.outgoing[: port.filled])
        port.filled = 0
        return sent


def main() -> None:
    """Serve a simulator on standard input and output, until it sends an empty packet.

    The first packet is a message with `Lockstep`'s arguments. Each later one is ASK and the
    host's bytes, and gets ANSWER and the robot's bytes in return.
    """
    arguments, _ = unpack(_receive())
    with Building(AT_BOOT):
        lockstep = Lockstep(**arguments)
    del arguments
    board, robot = lockstep.board, lockstep.robot
    ask_format = ASK % board.layout.count
    idle_threshold = gc.threshold()
    while packet := _receive():
        ask = struct.unpack_from(ask_format, packet)
        if ask[0]:
            board.readings[:] = array("i", ask[1:])
            gc.threshold(-1)  # no collection in the tick, where a user's rule would be blamed
            began_us = time.ticks_us()
            lockstep.tick()
            robot.brain.health[0] = time.ticks_diff(time.ticks_us(), began_us)
            gc.threshold(idle_threshold)
        else:
            lockstep.serve(packet[struct.calcsize(ask_format) :])
            if robot.gate.is_open and not robot.gate.ticks:
                gc.collect()  # or garbage would count as used
                robot.brain.health[2] = gc.mem_free()
        sys.stdout.write(envelope(struct.pack(ANSWER, *lockstep.state()) + lockstep.take()))


def envelope(packet: bytes) -> str:
    """A packet as text that no console treats specially: four hex digits of length, then hex."""
    return "%04x%s" % (len(packet), packet.hex())


def _receive() -> bytes:
    length = int(sys.stdin.read(4) or "0", 16)
    return bytes.fromhex(sys.stdin.read(2 * length)) if length else b""
