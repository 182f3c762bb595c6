"""A ROS occupancy map as an arena: the largest room that it shows, with boxes for all the rest."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
import yaml
from msgspec import Meta
from numpy.typing import NDArray

from foreflex_base.errors import ForeflexError
from foreflex_base.files import convert, read_text
from foreflex_sim.arenas.arena import MAX_OBSTACLES, MAX_SIDE_M, MIN_SIDE_M
from foreflex_sim.arenas.pictures import read_picture

Cells = NDArray[np.bool_]
MAX_RUNS = 200_000
UNKNOWN_GREY = 205  # what ROS's map saver writes, whatever the thresholds that it writes beside it
SAVED_GREYS = (0, UNKNOWN_GREY, 254, 255)


class MapFile(msgspec.Struct, frozen=True):
    """The keys that matter here. `origin` does not: an arena's origin is its centre."""

    image: str
    resolution: Annotated[float, Meta(ge=0.002, le=MAX_SIDE_M)]
    free_thresh: Annotated[float, Meta(ge=0, le=1)] = 0.196
    negate: bool | Annotated[int, Meta(ge=0, le=1)] = False
    mode: Literal["trinary", "scale", "raw"] = "trinary"


def read_ros_map(path: Path) -> dict[str, Any]:
    """The keys `size_m` and `box`, as an arena file would have them."""
    try:
        document = yaml.safe_load(read_text(path))
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f" line {mark.line + 1}" if mark else ""
        raise ForeflexError(f"{path}{place}: not YAML; correct it there") from None
    if isinstance(document, dict):
        document = {str(key).lower(): value for key, value in document.items()}
        if isinstance(document.get("mode"), str):
            document["mode"] = document["mode"].lower()
    described = convert(document, MapFile, path, strict=False)  # to PyYAML, 5e-2 is text
    room = _largest_room(_free_cells(described, path.parent), path)
    cell_m = described.resolution
    height_m, width_m = (round(cell_m * cells, 6) for cells in room.shape)
    if not MIN_SIDE_M <= min(width_m, height_m) <= max(width_m, height_m) <= MAX_SIDE_M:
        raise ForeflexError(
            f"{path}: its free floor spans {width_m:g} x {height_m:g} m, and a side may be "
            f"{MIN_SIDE_M:g} to {MAX_SIDE_M:g} m; check resolution, or crop the image"
        )
    boxes: list[dict[str, Any]] = []
    for top, bottom, left, right in _rectangles(~room):
        if len(boxes) == MAX_OBSTACLES:
            raise _too_ragged(path)
        at_m = cell_m * (left + right) / 2 - width_m / 2, height_m / 2 - cell_m * (top + bottom) / 2
        size_m = cell_m * (right - left), cell_m * (bottom - top)
        boxes.append({"at_m": np.round(at_m, 6).tolist(), "size_m": np.round(size_m, 6).tolist()})
    return {"size_m": [width_m, height_m], "box": boxes}


def _free_cells(described: MapFile, folder: Path) -> Cells:
    """Unknown floor is not free: the robot would drive out of the room that was mapped."""
    grey, opacity = read_picture(folder / described.image)
    levels = np.arange(256)
    if described.mode == "raw":
        occupancy = levels / 100
    else:
        occupancy = levels / 255 if described.negate else 1 - levels / 255
    is_free = occupancy < described.free_thresh
    if set(np.flatnonzero(np.bincount(grey.ravel())).tolist()) <= set(SAVED_GREYS):
        is_free[UNKNOWN_GREY] = False
    return np.asarray(is_free[grey] & (opacity == 255))


def _runs(cells: Cells, path: Path) -> list[tuple[int, int, int]]:
    """Row, first column and end of each stretch of true cells."""
    edges = np.diff(cells, prepend=False, append=False)
    if np.count_nonzero(edges) > 2 * MAX_RUNS:
        raise _too_ragged(path)
    rows, columns = (each.tolist() for each in np.nonzero(edges))
    return list(zip(rows[::2], columns[::2], columns[1::2], strict=True))


def _largest_room(free: Cells, path: Path) -> Cells:
    """The largest set of free cells that hang together, cropped."""
    runs = _runs(free, path)
    if not runs:
        raise ForeflexError(f"{path}: its image has no free floor; check negate and free_thresh")
    parents = list(range(len(runs)))

    def room_of(run: int) -> int:
        while parents[run] != run:
            parents[run] = run = parents[parents[run]]
        return run

    above = 0
    for run, (row, start, end) in enumerate(runs):
        while runs[above][::2] <= (row - 1, start):
            above += 1
        other = above
        while runs[other][:2] < (row - 1, end):
            parents[room_of(other)] = room_of(run)
            other += 1
    rooms = np.array([room_of(run) for run in range(len(runs))])
    rows, starts, ends = np.transpose(runs)
    kept = rooms == np.bincount(rooms, ends - starts).argmax()
    room = np.zeros_like(free)
    for row, start, end in zip(rows[kept], starts[kept], ends[kept], strict=True):
        room[row, start:end] = True
    return room[rows[kept].min() : rows[kept].max() + 1, starts[kept].min() : ends[kept].max()]


def _rectangles(blocked: Cells) -> Iterator[tuple[int, int, int, int]]:
    """Top, bottom, left and right of rectangles that cover just these cells. They may overlap."""
    uncovered = blocked.copy()
    for top, row in enumerate(uncovered):
        edges = np.flatnonzero(np.diff(row, prepend=False, append=False)).tolist()
        for left, right in zip(edges[::2], edges[1::2], strict=True):
            bottom = top + 1
            while bottom < len(blocked) and blocked[bottom, left:right].all():
                bottom += 1
            uncovered[top:bottom, left:right] = False
            yield top, bottom, left, right


def _too_ragged(path: Path) -> ForeflexError:
    return ForeflexError(
        f"{path}: its walls need over {MAX_OBSTACLES} boxes; "
        "clean the speckles out of the image, crop it, or lower its resolution"
    )
