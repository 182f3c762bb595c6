"""A world of squares, and the firmware's reward rules let loose in it."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from foreflex.labs.lab import Panel
from foreflex_base.arrays import Indices
from foreflex_fw.learning.reward import RewardRule
from foreflex_fw.learning.table import Table
from foreflex_fw.portable import zeros

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOVES = ((-1, 0), (0, 1), (1, 0), (0, -1))
WALL, START, GOAL, CLIFF = "#SGC"
FALL = -100
THIN_WALL = 0.16  # as drawn, in cells
Route = list[int] | None  # the states from start to goal; None if the goal is never reached


class Grid:
    """Each move costs 1. Stepping off the cliff costs 100 instead, and leads back to the start.

    The states are the squares that can be reached, and the start is state 0. With a `stride` of
    2, every other row and column holds the thin walls between cells, and a move passes over it.
    """

    def __init__(self, rows: list[str], stride: int = 1) -> None:
        self.rows, self.stride = rows, stride
        kinds = {(y, x): kind for y, row in enumerate(rows) for x, kind in enumerate(row)}
        self.squares = [square for square in kinds if kinds[square] == START]
        states = {self.squares[0]: 0}
        self.moves: list[list[tuple[int, int]]] = []  # next state and reward, by state and action
        for y, x in self.squares:  # which grows meanwhile
            self.moves.append([])
            for down, across in MOVES:
                to, reward = (y + stride * down, x + stride * across), -1
                if kinds[y, x] == GOAL:
                    to, reward = (y, x), 0
                elif WALL in (kinds.get(to, WALL), kinds.get((y + down, x + across))):
                    to = y, x
                elif kinds[to] == CLIFF:
                    to, reward = self.squares[0], FALL
                if to not in states:
                    states[to] = len(states)
                    self.squares.append(to)
                self.moves[-1].append((states[to], reward))
        self.goals = {state for square, state in states.items() if kinds[square] == GOAL}

    def episode(self, rule: RewardRule, unit: int, most_steps: int) -> tuple[int, int]:
        """Learn from one trip, with a reward of 1 scaled to `unit`. Returns steps and reward."""
        active, moves, goals = zeros(1), self.moves, self.goals
        reward = total = 0
        for steps in range(1, most_steps + 1):
            active[0], reward = moves[active[0]][rule.step(active, reward * unit)]
            total += reward
            if active[0] in goals:
                rule.finish(reward * unit)
                return steps, total
        rule.abandon()
        return most_steps, total

    def path(self, policy: Indices) -> Route:
        states = [0]
        while states[-1] not in self.goals:
            if len(states) > len(self.squares):
                return None
            states.append(self.moves[states[-1]][policy[states[-1]]][0])
        return states

    def panel(self, title: str, paths: Mapping[str, Route]) -> Panel:
        lines = {}
        for name, path in paths.items():
            y, x = np.array([self.squares[state] for state in path or [0]]).T // self.stride + 1
            lines[f"{name}: {len(path) - 1 if path else 'no path'}"] = x, y

        def draw(axes: "Axes") -> None:
            self._draw_floor(axes)
            for n, (label, (x, y)) in enumerate(lines.items()):
                aside = 0.5 * (n + 0.5) / len(lines) - 0.25  # so that like paths all show
                axes.plot(x + aside, y + aside, label=label)
            axes.legend(loc="upper left", bbox_to_anchor=(1, 1))

        return Panel(title, "column", "row", lines, draw, wide=True)

    def _draw_floor(self, axes: "Axes") -> None:
        shades = [[{WALL: 0.7, CLIFF: 0.3}.get(kind, 0) for kind in row] for row in self.rows]
        edges = self._edges(len(shades[0])), self._edges(len(shades))
        axes.pcolormesh(*edges, shades, cmap="Greys", vmin=0, vmax=1)
        axes.set_aspect("equal")
        axes.invert_yaxis()
        axes.locator_params(integer=True)
        size = min(9, 200 * self.stride / len(shades))
        for y, row in enumerate(self.rows):
            for x, kind in enumerate(row):
                if kind in (START, GOAL, CLIFF):
                    at = x // self.stride + 1, y // self.stride + 1
                    axes.text(*at, kind, ha="center", va="center", weight="bold", size=size)

    def _edges(self, count: int) -> list[float]:
        """Where `count` rows or columns begin and end, if the first cell's centre is at 1."""
        half_wall = THIN_WALL / 2 * (self.stride - 1)
        return [n // self.stride + 0.5 - half_wall * (-1) ** n for n in range(count + 1)]


def greedy_policy(table: Table) -> Indices:
    policy: Indices = np.asarray(table.w).reshape(-1, len(MOVES)).argmax(axis=1)
    return policy


def length(path: Route) -> int | None:
    return len(path) - 1 if path else None


def lengths_in_words(paths: Mapping[str, Route]) -> str:
    told = (f"{name} {length(path) or 'none yet'}" for name, path in paths.items())
    return f"Steps on the final path: {', '.join(told)}."
