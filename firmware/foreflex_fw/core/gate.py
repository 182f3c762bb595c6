"""The motor gate. Every motor command crosses it, and it is closed unless a run is sound."""

from foreflex_fw.core.board import FULL_DUTY, Board
from foreflex_fw.core.declarations import Param, Settings
from foreflex_fw.portable import Ints, inlined

LOW_BATTERY = Param(
    "safety.low_battery_v", 4.0, (1, 30), "V", "Stop when the battery stays below this for 0.2 s"
)

REASONS = (
    "running",
    "idle",
    "finished",
    "stopped",
    "button",
    "host silent",
    "stale sensor",
    "low battery",
    "stalled",
    "fault",
    "left wheel reversed",
    "right wheel reversed",
    "both wheels reversed",
    "gave up",
)
(
    RUNNING,
    IDLE,
    FINISHED,
    STOPPED,
    BUTTON,
    HOST_SILENT,
    STALE_SENSOR,
    LOW_VOLTAGE,
    STALLED,
    FAULT,
    LEFT_REVERSED,
    RIGHT_REVERSED,
    BOTH_REVERSED,
    GAVE_UP,
) = range(len(REASONS))

# Not parameters: no setting may keep the robot from stopping.
SILENCE_MS = 400
STALE_MS = 300
LOW_VOLTAGE_MS = 200
STALL_MS = 2000
REVERSED_MS = 250


class Gate:
    def __init__(self, board: Board) -> None:
        self.board = board
        self.is_open = False
        self.reason = IDLE
        self.ticks = 0
        board.halt()

    def configure(self, settings: Settings) -> None:
        self.low_mv = settings.scaled(LOW_BATTERY, 1000)

    def open(self, ticks: int, attended: bool, rate_hz: int) -> None:
        """Let the motors run for `ticks`; if `attended`, only while the host is heard."""
        self.last_tick = ticks
        self.attended = attended
        self.most_silent = SILENCE_MS * rate_hz // 1000
        self.most_stale = STALE_MS * rate_hz // 1000
        self.most_low = LOW_VOLTAGE_MS * rate_hz // 1000
        self.most_stalled = STALL_MS * rate_hz // 1000
        self.most_opposed = REVERSED_MS * rate_hz // 1000
        self.ticks = self.silent_ticks = self.low_ticks = 0
        self.reason = RUNNING
        self.is_open = True

    def close(self, reason: int) -> None:
        """Stop the motors now. The first reason stands."""
        if self.is_open:
            self.is_open = False
            self.reason = reason
        self.board.halt()

    def hear(self) -> None:
        self.silent_ticks = 0

    @inlined
    def supervise(
        self, stale_ticks: int, stalled_ticks: int, opposed: Ints, battery_mv: int
    ) -> None:
        """Once a tick while open, before anything is driven.

        `opposed` holds the ticks that each wheel has turned against its drive.
        """
        self.silent_ticks += 1
        self.low_ticks = self.low_ticks + 1 if battery_mv < self.low_mv else 0
        if self.ticks >= self.last_tick:
            self.close(FINISHED)
        elif self.attended and self.silent_ticks > self.most_silent:
            self.close(HOST_SILENT)
        elif stale_ticks > self.most_stale:
            self.close(STALE_SENSOR)
        elif self.low_ticks > self.most_low:
            self.close(LOW_VOLTAGE)
        elif stalled_ticks > self.most_stalled:
            self.close(STALLED)
        elif opposed[0] > self.most_opposed:
            self.close(BOTH_REVERSED if opposed[1] > 0 else LEFT_REVERSED)
        elif opposed[1] > self.most_opposed:
            self.close(BOTH_REVERSED if opposed[0] > 0 else RIGHT_REVERSED)

    @inlined
    def drive(self, left: int, right: int) -> None:
        if not (-FULL_DUTY <= left <= FULL_DUTY and -FULL_DUTY <= right <= FULL_DUTY):
            self.close(FAULT)
        elif self.is_open:
            self.ticks += 1
            self.board.drive(left, right)
