"""Holding a simulator to the clock."""

import time

FRAME_S = 0.02


class Pace:
    def __init__(self) -> None:
        self.speed = 1.0  # robot seconds a second
        self._due_s = 0.0

    @property
    def frame_s(self) -> float:
        """The robot's time in one frame."""
        return FRAME_S * self.speed

    def wait(self, robot_s: float) -> None:
        """Until this much more of the robot's time is due. Time that was lost is not made up."""
        now_s = time.monotonic()
        self._due_s = max(self._due_s + robot_s / self.speed, now_s)
        time.sleep(self._due_s - now_s)
