"""The arenas that have a name: files that ship in the package, and layouts drawn from a seed."""

import random
from collections.abc import Callable
from pathlib import Path

from foreflex_base.files import find
from foreflex_sim.arenas.arena import Arena, Box, Cylinder, Dock, Point
from foreflex_sim.arenas.files import DOCK_FROM_WALL_M, read_arena
from foreflex_sim.arenas.tracks import TRACKS

ARENAS = Path(__file__).parent
DOOR_M = 0.45
PARTITION_M = 0.04


def scattered(rng: random.Random, side_m: float, count: int, scale: float, gap_m: float) -> Arena:
    """A dock by one wall, and obstacles that leave room round it and `gap_m` between them."""
    along_m = round(rng.uniform(-0.3, 0.3) * side_m, 3)
    out_m = side_m / 2 - DOCK_FROM_WALL_M
    dock = rng.choice([(along_m, out_m), (along_m, -out_m), (out_m, along_m), (-out_m, along_m)])

    def length_m(least_m: float, most_m: float) -> float:
        return round(scale * rng.uniform(least_m, most_m), 3)

    placed: list[Box | Cylinder] = []
    while len(placed) < count:
        within_m = side_m / 2 - 0.2
        x_m, y_m = (round(rng.uniform(-within_m, within_m), 3) for _ in "xy")
        obstacle: Box | Cylinder
        if rng.random() < 0.5:
            size_m = length_m(0.1, 0.35), length_m(0.1, 0.25)
            obstacle = Box((x_m, y_m), size_m, rng.randrange(180))
        else:
            obstacle = Cylinder((x_m, y_m), length_m(0.05, 0.13))
        apart = all(other.distance_m(x_m, y_m) > obstacle.reach_m + gap_m for other in placed)
        if apart and obstacle.distance_m(*dock) > 0.35:
            placed.append(obstacle)
    boxes = tuple(obstacle for obstacle in placed if isinstance(obstacle, Box))
    cylinders = tuple(obstacle for obstacle in placed if isinstance(obstacle, Cylinder))
    return Arena((side_m, side_m), Dock(dock), boxes, cylinders)


def two_rooms(rng: random.Random) -> Arena:
    """A partition with one door, and a dock that cannot be seen straight through it."""
    door_m = round(rng.uniform(-0.65, 0.65), 3)
    spans_m = (-1, door_m - DOOR_M / 2), (door_m + DOOR_M / 2, 1)
    partition = tuple(
        Box((0, round((low_m + high_m) / 2, 4)), (PARTITION_M, round(high_m - low_m, 4)))
        for low_m, high_m in spans_m
    )
    out_m = 1 - DOCK_FROM_WALL_M
    while True:
        by_back_wall = out_m, round(rng.uniform(-0.7, 0.7), 3)
        by_side_wall = round(rng.uniform(0.35, 0.7), 3), rng.choice((out_m, -out_m))
        dock: Point = rng.choice((by_back_wall, by_side_wall))
        if abs(dock[1] - door_m) > DOOR_M:
            return Arena((2, 2), Dock(dock), partition)


DRAWN: dict[str, Callable[[random.Random], Arena]] = {
    "random": lambda rng: scattered(rng, 2, rng.randint(3, 6), 1, 0),
    "clutter": lambda rng: scattered(rng, 2, 12, 0.6, 0.1),
    "large": lambda rng: scattered(rng, 4, 14, 1.3, 0),
    "two-rooms": two_rooms,
    **TRACKS,
}


def load_arena(name: str | Path, seed: int) -> Arena:
    """The arena shipped under `name`, the one that `seed` draws, or the one in that file."""
    if isinstance(name, str) and name.lower() in DRAWN:
        return DRAWN[name.lower()](random.Random(f"arena {seed}"))
    return read_arena(find("arena", name, ARENAS, tuple(DRAWN)), random.Random(f"arena {seed}"))
