"""What every kind of floor sensor has in common: where each looks, and what it sees there."""

import cmath
from collections import deque
from typing import Annotated, ClassVar

from msgspec import Meta

from foreflex_sim.arenas.shading import blurred
from foreflex_sim.modelling.part import Part, Reading
from foreflex_sim.modelling.sensor import Scene, Sensor

BLACK = 1000
Position = tuple[Annotated[float, Meta(ge=0.01, le=0.4)], Annotated[float, Meta(ge=-0.2, le=0.2)]]


class FloorSensors(Part, frozen=True, kw_only=True):
    """Each reads from 0 on white to BLACK. The firmware calibrates them, so that is only rough."""

    positions_m: Annotated[tuple[Position, ...], Meta(min_length=2, max_length=16)]  # ahead, left
    spot_m: Annotated[float, Meta(ge=0.002, le=0.03)] = 0.008  # its width at half strength
    noise: Annotated[float, Meta(ge=0, le=0.2)] = 0.016  # standard deviation, as a share of BLACK
    gain_spread: Annotated[float, Meta(ge=0, le=0.5)] = 0.15  # largest error of a sensor's gain

    gives = ("floor",)
    seeks = "line"
    noises = varies = ("noise", "gain_spread")
    delay_ticks: ClassVar[int] = 1

    def readings(self) -> list[Reading]:
        return [
            Reading(
                f"floor_{at}",
                "floor",
                BLACK,
                help="That floor sensor: 0 on white, 1 on black",
                mount={"ahead_m": round(ahead_m, 4), "left_m": round(left_m, 4)},
            )
            for at, (ahead_m, left_m) in enumerate(self.positions_m)
        ]

    def sensor(self, scene: Scene) -> Sensor:
        return Spots(scene, self)

    def raw(self, darkness: float) -> int:
        """What the driver gives for this, which gain and noise may have taken past 0 or 1."""
        return 0 if darkness < 0 else BLACK if darkness > 1 else int(BLACK * darkness)


class Spots(Sensor):
    """A sensor's gain scales the light that comes back, so it shows most on a pale floor."""

    def __init__(self, scene: Scene, part: FloorSensors) -> None:
        super().__init__(scene, part)
        self.spots = [
            (complex(*position_m), 1 + part.gain_spread * scene.rng.uniform(-1, 1))
            for position_m in part.positions_m
        ]
        self.recent: deque[list[int]] = deque(maxlen=part.delay_ticks + 1)
        self._look()

    def _look(self) -> None:
        self.arena = arena = self.scene.arena
        self.darkness_at = blurred(arena.floor, arena.size_m, arena.line, self.part.spot_m).at

    def read(self) -> list[int]:
        scene = self.scene
        if scene.arena is not self.arena:
            self._look()
        x_m, y_m, heading_rad = scene.pose
        axle, ahead = complex(x_m, y_m), cmath.rect(1, heading_rad)
        darkness_at, raw = self.darkness_at, self.part.raw
        gauss, noise = scene.rng.gauss, self.part.noise
        self.recent.append(
            [
                raw(1 - gain * (1 - darkness_at(axle + ahead * spot)) + gauss(0, noise))
                for spot, gain in self.spots
            ]
        )
        return self.recent[0]

    def place(self) -> None:
        self.recent.clear()
