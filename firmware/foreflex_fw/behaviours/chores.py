"""Spreading the load on the processor: jobs that can wait take turns, one in a tick."""

from foreflex_fw.portable import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Callable


class Chores:
    def __init__(self, *jobs: "Callable[[], None]") -> None:
        self.jobs = jobs
        self.next = 0

    def step(self) -> None:
        """Call it in each tick that has time to spare."""
        jobs, now = self.jobs, self.next
        self.next = now + 1 if now + 1 < len(jobs) else 0
        jobs[now]()
