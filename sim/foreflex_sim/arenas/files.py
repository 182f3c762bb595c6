"""An arena from a user's file: TOML, which may name a picture or a map, or a ROS map alone."""

import random
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from foreflex_base.errors import ForeflexError
from foreflex_base.files import convert, read_toml
from foreflex_sim.arenas.arena import DATA_URL, Arena, Dock
from foreflex_sim.arenas.starts import START_GAP_M, Starts

MAP_SUFFIXES = ".yaml", ".yml"
PICTURE_SUFFIXES = ".png .jpg .jpeg .pgm .ppm .pbm .bmp .gif .tif .tiff .webp"
DOCK_FROM_WALL_M = 0.15


def read_arena(path: Path, rng: random.Random) -> Arena:
    """`rng` places the dock in a ROS map, which has none."""
    if path.suffix.lower() in MAP_SUFFIXES:
        return _with_dock(convert(_mapped(path), Arena, path), rng)
    if path.suffix.lower() in PICTURE_SUFFIXES.split():
        raise ForeflexError(
            f"{path}: a picture has no scale; for a ROS map give its .yaml file, and for a floor "
            f'write an arena file with size_m, and picture = "{path.name}" under [floor]'
        )
    document = read_toml(path)
    if isinstance(name := document.pop("map", None), str) and name:
        if "size_m" in document:
            raise ForeflexError(f"{path}: the map decides size_m; remove one of the two")
        mapped, own = _mapped(path.parent / name), document.get("box", [])
        document |= mapped | {"box": own + mapped["box"] if isinstance(own, list) else own}
    elif name is not None:
        raise ForeflexError(f'{path}: map must name a file, as in map = "room.yaml"')
    floor = document.get("floor")
    if isinstance(floor, dict) and isinstance(name := floor.get("picture"), str):
        from foreflex_sim.arenas import pictures  # here, as most runs need no Pillow

        if not name:
            raise ForeflexError(f'{path}: picture must name a file, as in picture = "track.png"')
        if not name.startswith(DATA_URL):
            floor["picture"] = pictures.embedded(path.parent / name)
        pictures.darkness_of(floor["picture"])  # a damaged one fails now, and not in a run
    return convert(document, Arena, path)


def _mapped(path: Path) -> dict[str, Any]:
    from foreflex_sim.arenas.ros_map import read_ros_map  # here, as most runs need no YAML

    return read_ros_map(path)


def _with_dock(arena: Arena, rng: random.Random) -> Arena:
    """By a wall or an obstacle, as in the arenas that are drawn from a seed."""
    try:
        places_m = Starts(arena, DOCK_FROM_WALL_M - START_GAP_M).by_walls_m
    except ForeflexError:
        return arena  # too narrow for one
    x_m, y_m = places_m[rng.randrange(len(places_m))].round(3).tolist()
    return replace(arena, dock=Dock((x_m, y_m)))
