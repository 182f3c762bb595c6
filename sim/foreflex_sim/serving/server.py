"""A simulated robot on a serial endpoint, ticking by the clock as a real one does."""

import math
import time
from collections.abc import Callable

from foreflex_base.errors import ForeflexError
from foreflex_fw.core.gate import SILENCE_MS
from foreflex_fw.link.frames import BEAT, FLAG
from foreflex_sim.body import MISHAPS
from foreflex_sim.serving.endpoints import Endpoint
from foreflex_sim.simulator import BATCH_BYTES, BATCH_S, Simulator

SPEEDS = (0.05, 1000)
CATCH_UP_S = 0.1  # time lost beyond this, on a busy computer, is not made up
UNSENT_BYTES = 1 << 16
_BEAT = bytes([FLAG, BEAT])


class Server:
    """Runs `speed` robot seconds in each second.

    A host's heartbeat keeps to the wall clock. So above real time the robot waits for the next
    beat, as long as the firmware would in real time; then it goes on, and the firmware stops it.
    """

    def __init__(
        self,
        simulator: Simulator,
        endpoint: Endpoint,
        speed: float = 1,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        if not SPEEDS[0] <= speed <= SPEEDS[1]:
            raise ForeflexError(f"speed cannot be {speed:g}; give {SPEEDS[0]} to {SPEEDS[1]}")
        self.simulator = simulator
        self.endpoint = endpoint
        self.speed = speed
        self.clock = clock
        self.due_s = clock()
        self.unsent = b""
        self.last_byte = b""
        self.beat_at_s = -math.inf
        self.robot_s_since_beat = 0.0
        self.bytes_since_beat = 0

    def step(self) -> None:
        """Serve the host until the next tick is due or it sends something, then tick if due."""
        simulator = self.simulator
        self._take(self.endpoint.read(max(self._next_tick_s() - self.clock(), 0)))
        now_s = self.clock()
        self.due_s = max(self.due_s, now_s - CATCH_UP_S)
        # Several ticks at once where several are due, but never so many that a stop must wait.
        for _ in range(math.ceil(BATCH_S * simulator.body.rate_hz)):
            if self._next_tick_s() > now_s:
                break
            sent = simulator.tick()
            if mishap := simulator.body.mishap:
                raise ForeflexError(f"the robot cannot go on: {MISHAPS[mishap]}")
            self.unsent += sent
            self.bytes_since_beat += len(sent)
            period_s = 1 / simulator.body.rate_hz
            self.robot_s_since_beat += period_s
            self.due_s += period_s / (self.speed if simulator.running else 1)
        simulator.truth.clear()
        if self.unsent:
            self.unsent = self.unsent[self.endpoint.write(self.unsent) :][-UNSENT_BYTES:]

    def _take(self, data: bytes) -> None:
        if not data:
            return
        if _BEAT in self.last_byte + data:
            self.beat_at_s = self.clock()
            self.robot_s_since_beat = self.bytes_since_beat = 0
        self.last_byte = data[-1:]
        self.simulator.write(data)
        self.unsent += self.simulator.serve()

    def _next_tick_s(self) -> float:
        ahead = self.robot_s_since_beat >= BATCH_S or self.bytes_since_beat >= BATCH_BYTES
        if self.speed > 1 and ahead and self.simulator.running:
            return max(self.due_s, self.beat_at_s + SILENCE_MS / 1000)
        return self.due_s
