"""Scoring a run from its columns: from truth where there is any, else from the sensors."""

import numpy as np

from foreflex.records.lap_tally import LAP_SIGNALS, LapTally
from foreflex.records.means import Mean
from foreflex.records.result import Health, Result
from foreflex.records.setup import Setup
from foreflex.records.telemetry import TRUTH, Columns
from foreflex.records.weights import Weights
from foreflex_fw.core.board import RANGE_INVALID
from foreflex_fw.core.task import SEARCHING
from foreflex_sim.scoring import Score


def tallied(setup: Setup) -> set[str]:
    """The signals that a `Tally` looks at, if the run has them."""
    named = "tick", "mode", "flat_batteries", "loop_s", "free_bytes", "odometry_x_m", "odometry_y_m"
    sensed = *setup.readings("ranges", "contact", "dock"), *TRUTH
    return {*named, *LAP_SIGNALS, *(signal.name for signal in sensed)}


class Tally:
    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        arena = setup.arena
        corner_m = (-arena.size_m[0] / 2, -arena.size_m[1] / 2) if arena else None
        self.score = Score(setup.rate_hz, corner_m)
        self.received = 0
        self.scales = {signal.name: signal.scale for signal in setup.signals}
        self.laps = LapTally(setup) if {*LAP_SIGNALS} <= {*self.scales} else None
        self.means = {name: Mean() for name in setup.scored_signals}
        self.flat_batteries = 0
        # Only the sensors that have given no valid reading yet.
        self.distrusted = {signal.name: False for signal in setup.readings("ranges")}
        self.ticking_s = self.worst_tick_s = 0.0
        self.least_free_bytes = np.inf

    def add(self, columns: Columns) -> None:
        ticks = columns["tick"].astype(np.int64)
        if not len(ticks):
            return
        if self.setup.arena:
            at_m = columns["truth_x_m"], columns["truth_y_m"]
            touching, on_pad = columns["truth_touching"], columns["truth_on_pad"]
        else:
            nothing = np.zeros(len(ticks))
            at_m = columns.get("odometry_x_m", nothing), columns.get("odometry_y_m", nothing)
            touching, on_pad = (
                sum((columns[signal.name] for signal in self.setup.readings(sense)), nothing)
                for sense in ("contact", "dock")
            )
        searching = columns.get("mode", np.zeros(len(ticks))) == SEARCHING
        self.score.add(ticks, np.column_stack(at_m), touching > 0, searching, on_pad > 0)
        if self.laps:
            self.laps.add(columns)
        self.received += len(ticks)
        for name, mean in self.means.items():
            mean.add(ticks / self.setup.rate_hz, columns[name], self.scales[name])
        for name in list(self.distrusted):
            if (columns[name] >= 0).any():
                del self.distrusted[name]
            else:
                self.distrusted[name] |= bool((columns[name] == RANGE_INVALID / 1000).any())
        if "flat_batteries" in columns:
            self.flat_batteries = int(columns["flat_batteries"][-1])
        if "board" in self.setup.robot:
            self.ticking_s += columns["loop_s"].sum()
            self.worst_tick_s = max(self.worst_tick_s, float(columns["loop_s"].max()))
            self.least_free_bytes = min(self.least_free_bytes, columns["free_bytes"].min())

    def health(self) -> Health | None:
        if "board" not in self.setup.robot or not self.received:
            return None
        mean_s = round(float(self.ticking_s) / self.received, 6)
        board = self.setup.robot["board"]
        return Health(board, mean_s, self.worst_tick_s, int(self.least_free_bytes))

    def result(
        self, ticks: int, wall_s: float, ended: str, weights: Weights | None, log: str | None
    ) -> Result:
        """`ticks` is how many the robot says that it drove."""
        setup, score = self.setup, self.score
        ticks = max(ticks, score.ticks)
        return Result(
            task=setup.task,
            rule=setup.rule,
            seed=setup.seed,
            robot_s=ticks / setup.rate_hz,
            wall_s=round(wall_s, 3),
            bumps_at_s=score.bumps_at_s,
            contact_s=round(score.contact_s, 3),
            distance_m=round(score.distance_m, 3),
            cells_last_2min=score.cells_last_2min,
            attempts=score.attempts,
            laps=self.laps.score.laps if self.laps else None,
            flat_batteries=self.flat_batteries,
            frames_dropped=ticks - self.received,
            weights_crc32=weights.crc32 if weights else None,
            ended=ended,
            log=log,
            weights=weights,
            health=self.health(),
            scored=setup.scores,
            means=self.means,
            blocks_taken=setup.blocks_taken,
            invalid_sensors=tuple(name for name, invalid in self.distrusted.items() if invalid),
        )
