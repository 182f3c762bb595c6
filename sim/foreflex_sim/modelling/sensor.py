"""A part in the PyBullet world: what it can look at, and what it must answer."""

import random
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from foreflex_sim.arenas.arena import Arena, Change
from foreflex_sim.arenas.starts import Pose
from foreflex_sim.vehicle import Vehicle
from foreflex_sim.world.bullet import Vector
from foreflex_sim.world.motors import Motors
from foreflex_sim.world.world import World


@dataclass(slots=True)
class Scene:
    """The truth, as it is in this tick."""

    vehicle: Vehicle
    world: World
    motors: Motors
    rng: random.Random  # seeded, and the source of all noise
    arena: Arena  # after the changes so far
    now_s: float = 0.0
    pose: Pose = (0.0, 0.0, 0.0)
    touches: Sequence[Vector] = ()
    on_pad: bool = False


class Sensor:
    def __init__(self, scene: Scene, part: Any) -> None:
        self.scene, self.part = scene, part

    def read(self) -> Sequence[int]:
        """In each tick: the integers that the driver would give, one for each reading."""
        raise NotImplementedError

    def place(self) -> None:
        """The robot has been put down somewhere else."""

    def change(self, change: Change) -> None:
        """One of the arena's changes has come."""

    def mend(self) -> None:
        """Undo all changes."""


class Sampled(Sensor):
    """It measures once in its part's `period_s`, and reports after its `delay_s`.

    Between reports it reads `idle` or, if it `holds`, its last report.
    """

    holds = False

    def __init__(self, scene: Scene, part: Any, idle: Sequence[int]) -> None:
        super().__init__(scene, part)
        self.period_s: float = part.period_s
        self.delay_s: float = part.delay_s
        self.idle = self.last = idle
        self.next_s = 0.0
        self.pending: deque[tuple[float, Sequence[int]]] = deque()

    def read(self) -> Sequence[int]:
        now_s, pending = self.scene.now_s, self.pending
        if now_s >= self.next_s:
            self.next_s = max(self.next_s + self.period_s, now_s) - 1e-9
            pending.append((now_s + self.delay_s - 1e-6, self.measure()))
        news = self.last if self.holds else self.idle
        while pending and pending[0][0] <= now_s:
            self.last = news = pending.popleft()[1]
        return news

    def place(self) -> None:
        self.pending.clear()
        self.last = self.idle

    def measure(self) -> Sequence[int]:
        raise NotImplementedError
