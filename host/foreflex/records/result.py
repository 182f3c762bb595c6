"""What a run or an evaluation comes to."""

import msgspec

from foreflex.records.means import Mean
from foreflex.records.places import Places
from foreflex.records.weights import Weights
from foreflex_base.tables import html_table
from foreflex_base.words import counted
from foreflex_sim.laps import Lap
from foreflex_sim.scoring import RECENT_S, Attempt


def only_invalid(sensors: tuple[str, ...]) -> str:
    return f"only invalid readings from {', '.join(sensors)}; run `foreflex selftest`"


def _lap_lines(laps: list[Lap]) -> dict[str, str]:
    whole = [lap for lap in laps if lap.whole]
    lines = {"laps": f"{len(whole)}, and the line was lost in {sum(lap.lost for lap in laps)}"}
    for label, lap in zip(("first lap", "last lap"), whole[:1] + whole[1:][-1:], strict=False):
        lines[label] = (
            f"{lap.duration_s:.2f} s, {counted(lap.reflex_events, 'reflex event')}, "
            f"{1000 * lap.rms_error_m:.1f} mm from the line (RMS)"
        )
    return lines


class Health(msgspec.Struct, frozen=True):
    """How the firmware fared on a chip."""

    board: str
    mean_tick_s: float
    worst_tick_s: float
    free_heap_bytes: int  # the least seen


class Result(msgspec.Struct, frozen=True, kw_only=True):
    """In the simulator the figures come from truth; on a real robot, from its sensors."""

    task: str
    rule: str
    seed: int
    robot_s: float
    wall_s: float
    bumps_at_s: list[float]
    contact_s: float
    distance_m: float
    cells_last_2min: int | None
    attempts: list[Attempt]
    flat_batteries: int
    frames_dropped: int
    weights_crc32: str | None  # None if the robot was lost before it could be asked
    ended: str  # "finished", or why the run was cut short
    log: str | None
    weights: Weights | None
    health: Health | None = None
    places: Places | None = None
    invalid_sensors: tuple[str, ...] = ()  # the signals of those that gave only invalid readings
    saved: str | None = None  # where `save` put them: a file, "robot" or "robot, unfinished"
    scored: tuple[str, ...] = ()  # the scores that its task declares
    means: dict[str, Mean] = {}  # of those that are signals
    blocks_taken: tuple[str, ...] = ()  # from the weights that it started with
    laps: list[Lap] | None = None  # only on a line

    @property
    def scores(self) -> dict[str, float]:
        """The mean of each signal that its task is scored by."""
        shares = {name: mean.share() for name, mean in self.means.items()}
        return {name: round(total / count, 6) for name, (total, count) in shares.items() if count}

    def docked_within(self, seconds: float) -> float:
        """The share of attempts that docked in this time; 0 if there were none."""
        docked = sum(attempt.docked and attempt.duration_s <= seconds for attempt in self.attempts)
        return docked / max(len(self.attempts), 1)

    def summary(self) -> dict[str, str]:
        """The figures in words, by label."""
        bumps = self.bumps_at_s
        lines = {
            "time": f"{self.robot_s:g} s" + (f", in {self.wall_s:.1f} s" if self.wall_s else ""),
            "bumps": f"{len(bumps)}, the last at {bumps[-1]:.1f} s" if bumps else "none",
            "contact": f"{self.contact_s:.1f} s",
            # A real robot with no encoders measures none, however far it drives.
            "distance": f"{self.distance_m:.1f} m" if self.distance_m else "none measured",
        }
        if self.invalid_sensors:
            lines["sensors"] = only_invalid(self.invalid_sensors)
        if self.laps is not None:
            lines |= _lap_lines(self.laps)
        elif self.cells_last_2min is not None:
            recently = " in the last 2 min" * (self.robot_s > RECENT_S)
            lines["coverage"] = counted(self.cells_last_2min, "floor square") + recently
        if self.attempts:
            times_s = [attempt.duration_s for attempt in self.attempts if attempt.docked]
            lines["docked"] = f"{len(times_s)} of {counted(len(self.attempts), 'attempt')}"
            if times_s:
                lines["docked"] += (
                    f", in {sum(times_s) / len(times_s):.1f} s on average; "
                    f"{self.docked_within(15):.0%} of attempts within 15 s"
                )
        if self.flat_batteries or "flat_batteries" in self.scored:
            lines["flat batteries"] = str(self.flat_batteries)
        lines |= {name: f"{mean:.3g} on average" for name, mean in self.scores.items()}
        if health := self.health:
            lines["board"] = health.board
            lines["tick time"] = (
                f"{1000 * health.mean_tick_s:.2f} ms, at worst {1000 * health.worst_tick_s:.2f} ms"
            )
            lines["free heap"] = f"{health.free_heap_bytes} bytes"
            lines["weights_crc32"] = str(self.weights_crc32)
        if self.frames_dropped:
            lines["frames dropped"] = str(self.frames_dropped)
        if self.ended != "finished":
            lines["ended"] = self.ended
        return lines

    def figures(self) -> dict[str, object]:
        """What `--json` prints: all but what was learned."""
        figures: dict[str, object] = msgspec.to_builtins(
            msgspec.structs.replace(self, weights=None, places=None, means={})
        )
        del figures["weights"], figures["places"], figures["scored"], figures["means"]
        if self.laps is None:
            del figures["laps"]
        return figures | {"scores": self.scores}

    def _repr_html_(self) -> str:
        return html_table({f"{self.task} by {self.rule}, seed {self.seed}": self.summary()})

    def __repr__(self) -> str:
        docked = sum(attempt.docked for attempt in self.attempts)
        return (
            f"<Result {self.task} by {self.rule}, {self.robot_s:g} s: "
            f"{len(self.bumps_at_s)} bumps, docked {docked} of {len(self.attempts)}>"
        )
