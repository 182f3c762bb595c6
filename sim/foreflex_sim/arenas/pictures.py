"""Reading a picture that a user gives: of a floor, or of a room's occupancy."""

import base64
import io
import math
import warnings
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from foreflex_base.arrays import Floats
from foreflex_base.errors import ForeflexError
from foreflex_sim.arenas.arena import DATA_URL

MAX_PIXELS = 25_000_000
FLOOR_PIXELS = 1_000_000
GREY_STEP = 17  # which gives sixteen greys


def read_picture(path: Path) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """Its grey levels and its opacity, each from 0 to 255, top row first."""
    too_large = ForeflexError(f"{path}: over {MAX_PIXELS:,} pixels; scale it down, or crop it")
    try:
        with (
            warnings.catch_warnings(action="ignore"),  # of its size, or of damaged metadata
            Image.open(path) as picture,
        ):
            if picture.width * picture.height > MAX_PIXELS:
                raise too_large
            upright = ImageOps.exif_transpose(picture)
            if upright.mode.startswith("I"):  # 16 bits, which `convert` would clip
                grey = (np.asarray(upright) >> 8).astype(np.uint8)
                return grey, np.full_like(grey, 255)
            both = np.asarray(upright.convert("RGBA").convert("LA"))
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError, TypeError) as error:
        if cause := getattr(error, "strerror", None):
            raise ForeflexError(f"{path}: {cause}; check the path") from None
        raise ForeflexError(f"{path}: not a whole picture; save it as PNG") from None
    return both[..., 0], both[..., 1]


def embedded(path: Path) -> str:
    """A floor's picture as a data URL, so that a log or a job holds all of its arena.

    With these pixels and greys it always fits in an arena file. What is transparent is white.
    """
    grey, opacity = read_picture(path)
    picture = Image.composite(
        Image.fromarray(grey), Image.new("L", grey.shape[::-1], 255), Image.fromarray(opacity)
    )
    scale = min(1, math.sqrt(FLOOR_PIXELS / grey.size))
    width, height = (max(2, int(scale * side)) for side in picture.size)
    levels = np.rint(np.asarray(picture.resize((width, height), Image.Resampling.BOX)) / GREY_STEP)
    indexed = Image.fromarray(levels.astype(np.uint8))
    indexed.putpalette([level for level in range(0, 256, GREY_STEP) for _ in "rgb"])
    indexed.save(data := io.BytesIO(), "png", bits=4)
    return DATA_URL + base64.b64encode(data.getvalue()).decode()


@lru_cache(2)
def darkness_of(url: str) -> Floats:
    """Of an `embedded` picture, from 0 to 1, top row first."""
    with suppress(OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        data = base64.b64decode(url.removeprefix(DATA_URL))
        with Image.open(io.BytesIO(data), formats=["png"]) as picture:
            if min(picture.size) >= 2 and picture.width * picture.height <= 2 * FLOOR_PIXELS:
                return np.asarray(1 - np.asarray(picture.convert("L")) / 255)
    raise ForeflexError("arena: the floor's picture is damaged; give the name of a picture file")


def darkness_at(url: str, across: Floats, up: Floats) -> Floats:
    """Between the picture's pixels, at these shares of its width and height."""
    dark = darkness_of(url)[::-1]
    row, column = (
        np.clip(share * count - 0.5, 0, count - 1.000001)
        for share, count in zip((up, across), dark.shape, strict=True)
    )
    i, j = row.astype(int), column.astype(int)
    low, high = (dark[k, j] + (column - j) * (dark[k, j + 1] - dark[k, j]) for k in (i, i + 1))
    return np.asarray(low + (row - i) * (high - low))
