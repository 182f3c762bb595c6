"""Reading a maze as people type it, or as micromouse contests publish it."""

import math
import re
import textwrap
from pathlib import Path

import numpy as np

from foreflex.labs.grid import GOAL, START, WALL, Grid
from foreflex_base.errors import ForeflexError
from foreflex_base.files import read_text

FLOOR = ". "
STARTS, GOALS = "SA", "GBEFT"  # start; goal, end, finish or target; or from A to B
MOST_SQUARES = 2601  # 51 by 51
POSTS = re.compile(r"\s*[O+.](-+)[O+.]")  # how the top wall of a micromouse maze begins
Rows = dict[int, str]  # by line number


def read_maze(path: Path) -> Grid:
    text = read_text(path).upper()
    posts = POSTS.match(text)
    rows = _thin_walled(path, text, len(posts[1]) + 1) if posts else _blocks(text)
    _check_rows(path, rows)
    stride = 2 if posts else 1
    if (squares := sum(len(row) // stride for row in rows.values()) // stride) > MOST_SQUARES:
        raise ForeflexError(f"{path}: {squares} squares; keep to {MOST_SQUARES}, as in 51 by 51")
    letters = str.maketrans(dict.fromkeys(STARTS, START) | dict.fromkeys(GOALS, GOAL))
    marked = [row.translate(letters) for row in rows.values()]
    if posts:
        marked = _with_contest_marks(marked)
    if len(goals := [letter for letter in GOALS if letter in text]) > 1:
        raise ForeflexError(f"{path}: both {goals[0]} and {goals[1]}; mark goals with one letter")
    starts, ends = ("".join(marked).count(kind) for kind in (START, GOAL))
    if starts != 1 or not ends:
        raise ForeflexError(
            f"{path}: {starts} S and {ends} G; mark one start and at least one goal"
        )
    grid = Grid(marked, stride)
    if not grid.goals:
        raise ForeflexError(f"{path}: no path leads from the start to a goal; open a wall")
    return grid


def _numbered(lines: list[str]) -> Rows:
    return {number: line for number, line in enumerate(lines, 1) if line}


def _trimmed(text: str) -> list[str]:
    return [line.rstrip() for line in textwrap.dedent(text).split("\n")]


def _blocks(text: str) -> Rows:
    lines = text.split("\n")
    # Spaces at a row's ends are floor only where nothing else marks the edge.
    if "." in text or all(line.rstrip().endswith(WALL) for line in lines if line.strip()):
        lines = _trimmed(text)
    return _numbered(lines)


def _thin_walled(path: Path, text: str, pitch: int) -> Rows:
    """One character for each post, wall and cell. Posts stand `pitch` columns apart."""
    lines = _numbered(_trimmed(text))
    width = len(next(iter(lines.values())))
    rows = {}
    for index, (number, line) in enumerate(lines.items()):
        post, between = ("[| ]", r" *(?:[A-Z] *)?") if index % 2 else ("[O+.]", "-+| +")
        line = line.ljust(width)
        parts = [(line[x], line[x + 1 : x + pitch]) for x in range(0, width, pitch)]
        if len(line) > width or not all(
            re.fullmatch(f"{post}({between})?", "".join(part)) for part in parts
        ):
            raise ForeflexError(
                f"{path} line {number}: it does not fit the posts of the first line; "
                "let rows of posts and - take turns with rows of | and cells"
            )
        row = "".join(edge + (inside.strip() or inside)[:1] for edge, inside in parts)
        rows[number] = re.sub(r"[|-]" if index % 2 else r"\S", WALL, row)
    if len(rows) % 2 == 0 or len(rows) == 1 or width % pitch != 1:
        raise ForeflexError(f"{path}: the maze is cut short; end each side with its posts")
    return rows


def _check_rows(path: Path, rows: Rows) -> None:
    for number, row in rows.items():
        if stray := [kind for kind in row if kind not in WALL + STARTS + GOALS + FLOOR]:
            raise ForeflexError(
                f"{path} line {number}: {stray[0]!r} is no part of a maze; "
                "use # for wall, . or a space for floor, S for the start and G for a goal"
            )
        first = next(iter(rows))
        if len(row) != len(rows[first]):
            raise ForeflexError(
                f"{path} line {number}: {len(row)} squares, but line {first} has "
                f"{len(rows[first])}; fill each row out with # or ."
            )


def _with_contest_marks(rows: list[str]) -> list[str]:
    """Unless marked, a mouse starts at the bottom left and makes for the middle of its area."""
    cells = np.array([list(row) for row in rows])
    if START not in cells and cells[-2, 1] != GOAL:
        cells[-2, 1] = START
    if GOAL not in cells:
        reached = Grid(["".join(row) for row in cells], 2).squares
        middle = (np.min(reached, axis=0) + np.max(reached, axis=0)) / 2
        off = {square: math.dist(square, middle) for square in reached[1:]}
        nearest = min(off.values(), default=0)
        for square in off:
            if off[square] == nearest:
                cells[square] = GOAL
    return ["".join(row) for row in cells]
