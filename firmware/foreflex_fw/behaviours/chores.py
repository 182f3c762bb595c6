"""Spreading the load on the processor: jobs that can wait take turns, one in a tick."""

from foreflex_fw.portable import TYPE_CHECKING, inlined

if TYPE_CHECKING:
    from collections.abc import Callable


class Chores:
    def __init__(self, *jobs: "Callable[[], None]") -> None:
        self.jobs: list[Callable[[], None]] = []
        self.count = self.next = 0
        self.add(*jobs)

    def add(self, *jobs: "Callable[[], None]") -> None:
        self.jobs += jobs
        self.count = len(self.jobs)

    @inlined
    def step(self) -> None:
        """Call it in each tick that has time to spare."""
        now = self.next
        self.next = (now + 1) % self.count
        self.jobs[now]()
