"""How dark an arena's floor is: at a point, and as a sensor with a blurred spot sees it."""

import math
from functools import lru_cache

import numpy as np

from foreflex_base.arrays import Floats
from foreflex_sim.arenas.arena import Arena, Floor, Line, Point
from foreflex_sim.arenas.tape import Places, Strip, strips

PIXEL_M = 0.001
TILE = 48  # pixels a side
MOST_TILES = 4096
SIGMAS_A_SPOT = 2.355  # a Gaussian's width at half its height


def darkness(arena: Arena, x_m: Floats, y_m: Floats) -> Floats:
    """At each point, from 0 for white to 1 for black. The two arrays broadcast."""
    return _darkness(arena.floor, arena.size_m, arena.line, x_m + 1j * y_m)


def _darkness(floor: Floor, size_m: Point, lines: tuple[Line, ...], places: Places) -> Floats:
    shade = np.full(places.shape, floor.darkness, float)
    if floor.picture:
        from foreflex_sim.arenas.pictures import darkness_at  # here, as most runs need no Pillow

        shade = darkness_at(
            floor.picture, 0.5 + places.real / size_m[0], 0.5 + places.imag / size_m[1]
        )
    for strip in _strips(lines):
        shade += (strip.darkness - shade) * _covered(strip, places)
    return shade


@lru_cache(4)
def _strips(lines: tuple[Line, ...]) -> list[Strip]:
    return [strip for line in lines for strip in strips(line)]


def _covered(strip: Strip, places: Places) -> Floats:
    """The share of a pixel at each place that is under the tape."""
    centre = places.mean()
    reach_m = np.abs(places - centre).max() + strip.width_m
    starts, steps = strip.places[:-1], np.diff(strip.places)
    nearest = starts + steps * np.clip(((centre - starts) / steps).real, 0, 1)
    inside_m = np.full(places.shape, -1.0)
    for at in np.flatnonzero(np.abs(nearest - centre) < reach_m):
        length_m = abs(steps[at])
        local = (places - starts[at]) * (length_m / steps[at])
        here_m = strip.width_m / 2 - np.abs(local - np.clip(local.real, 0, length_m))
        if at == 0:
            here_m = np.minimum(here_m, local.real)
        if at == len(steps) - 1:
            here_m = np.minimum(here_m, length_m - local.real)
        np.maximum(inside_m, here_m, out=inside_m)
    return np.asarray(np.clip(0.5 + inside_m / PIXEL_M, 0, 1))


class Blurred:
    """The floor through a Gaussian spot. It is worked out in tiles, where a sensor first looks."""

    def __init__(self, floor: Floor, size_m: Point, lines: tuple[Line, ...], spot_m: float) -> None:
        self.floor, self.size_m, self.lines = floor, size_m, lines
        sigma = spot_m / SIGMAS_A_SPOT / PIXEL_M
        margin = math.ceil(3 * sigma)
        self.pixels = np.arange(-margin, TILE + 1 + margin)
        self.blur = np.exp(-0.5 * ((np.arange(TILE + 1)[:, None] - self.pixels) / sigma) ** 2)
        self.blur /= self.blur.sum(axis=1, keepdims=True)
        self.tiles: dict[tuple[int, int], memoryview[float]] = {}
        self.plain = None if lines or floor.picture else self._tile(0, 0)[0]

    def at(self, place: complex) -> float:
        if self.plain is not None:
            return self.plain
        x, y = place.real / PIXEL_M, place.imag / PIXEL_M
        i, j = math.floor(x), math.floor(y)
        key = i // TILE, j // TILE
        tile = self.tiles.get(key) or self._tile(*key)
        x, y, at = x - i, y - j, i % TILE * (TILE + 1) + j % TILE
        near = tile[at] + y * (tile[at + 1] - tile[at])
        at += TILE + 1
        return near + x * (tile[at] + y * (tile[at + 1] - tile[at]) - near)

    def _tile(self, column: int, row: int) -> "memoryview[float]":
        if len(self.tiles) >= MOST_TILES:
            self.tiles.clear()
        pixels = np.asarray(self.pixels[:, None] + 1j * self.pixels, np.complex128)
        places = PIXEL_M * (TILE * complex(column, row) + pixels)
        shade = self.blur @ _darkness(self.floor, self.size_m, self.lines, places) @ self.blur.T
        # Rounded, so that a run's readings do not hang on how a library orders its sums.
        tile = self.tiles[column, row] = memoryview(shade.round(5).astype(np.float32).ravel())
        return tile


blurred = lru_cache(2)(Blurred)  # runs on one track share their tiles
