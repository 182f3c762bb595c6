"""A simulated robot as a byte stream: the firmware and a body, in lockstep."""

import math
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from foreflex_base.errors import ForeflexError
from foreflex_build.user_files import put_files
from foreflex_sim.body import Body
from foreflex_sim.image import about
from foreflex_sim.runtimes.launchers import MOST_AT_ONCE, Launcher

# One read ends before the robot would miss the host's heartbeat, or run out of credit.
BATCH_S = 0.32
BATCH_BYTES = 3000


class Simulator:
    """Time passes only inside `read`, and only during a run, so results never depend on the host.

    `truth` gains the numbers of a `Truth` in each tick that is driven, and whoever scores the run
    empties it. It is flat because a tuple a tick would keep the garbage collector busy.
    """

    def __init__(
        self,
        body: Body,
        launch: Launcher,
        defaults: dict[str, Any],
        files: dict[str, bytes] | None = None,
    ) -> None:
        """`files` are on the robot's flash when it boots."""
        self.body = body
        with ExitStack() as stack:
            stack.callback(body.close)
            folder = stack.enter_context(tempfile.TemporaryDirectory())
            put_files(files or {}, folder)
            self.runtime = launch(defaults, folder, about(body.profile))
            stack.callback(self.runtime.close)
            self.close = stack.pop_all().close
        self.incoming = b""
        self.driving = False
        self.truth: list[float] = []
        self.most_ticks = math.inf  # for a host that wants to act at a certain tick
        self.awaited: Callable[[bytes], bool] | None = None  # or upon a certain tick's frame
        self.shown_until_s = 0.0

    @property
    def running(self) -> bool:
        """Whether a run is under way, and the body can go on with it."""
        return self.driving and self.body.mishap is None

    def write(self, data: bytes) -> None:
        self.incoming += data

    def read(self) -> bytes:
        sent = self.serve()
        if sent or not self.running:
            return sent
        self.body.world.engine.require_open()
        parts = []
        room = BATCH_BYTES
        for _ in range(math.ceil(min(BATCH_S * self.body.rate_hz, self.most_ticks) - 1e-6)):
            parts.append(frames := self.tick())
            room -= len(frames)
            if not self.running or room <= 0 or (self.awaited and self.awaited(frames)):
                break
        return b"".join(parts)

    def serve(self) -> bytes:
        """Hand the robot what was written, and return its answers. No time passes."""
        sent = b""
        while True:
            some, self.incoming = self.incoming[:MOST_AT_ONCE], self.incoming[MOST_AT_ONCE:]
            _, _, self.driving, rate_hz, _, _, answers = self.runtime.serve(some)
            sent += answers
            if not self.incoming:
                break
        if rate_hz != self.body.rate_hz:
            self.body.set_rate(rate_hz)
        if not self.driving:
            self.body.motors.renew_cells()
        return sent

    def tick(self) -> bytes:
        """Let one tick pass, running or not, and return what the robot sent in it."""
        body = self.body
        if body.world.engine.gui:
            self._keep_time()
        left, right, self.driving, _, life_s, charge_s, sent = self.runtime.tick(body.sense())
        if self.driving:
            self.truth += body.truth
            if life_s:
                body.motors.use_cells(1 / body.rate_hz, body.scene.on_pad, life_s, charge_s)
        body.advance(left, right)
        return sent

    def _keep_time(self) -> None:
        """A window shows the run in real time."""
        now_s = time.monotonic()
        self.shown_until_s = max(self.shown_until_s + 1 / self.body.rate_hz, now_s)
        time.sleep(self.shown_until_s - now_s)
        if not self.body.world.engine.connected:
            raise ForeflexError("the window was closed, which ends the run")
