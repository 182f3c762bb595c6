"""What a replay comes to."""

import math
from dataclasses import asdict, dataclass, field

from foreflex.logs.schema import CHECKSUM
from foreflex.records.telemetry import Columns
from foreflex.records.weights import Weights


@dataclass(frozen=True)
class Difference:
    tick: int
    signal: str
    recorded: float
    replayed: float


@dataclass(frozen=True, kw_only=True)
class Replay:
    task: str
    rule: str
    open_loop: bool
    ticks: int  # how many were replayed
    difference: Difference | None  # the first
    gap_tick: int | None  # the first tick that the log lacks; nothing after it can be replayed
    cut: bool
    firmware: str
    log_firmware: str | None
    weights: Weights = field(repr=False)  # as the replay left them
    log_weights: Weights | None = field(repr=False)
    columns: Columns = field(repr=False)  # in open loop, the other learner's signals

    @property
    def first_difference_tick(self) -> int | None:
        return self.difference.tick if self.difference else None

    @property
    def identical(self) -> bool:
        """Every tick of a whole log, and its final weights, came out the same on its firmware."""
        return not self.findings

    @property
    def findings(self) -> list[str]:
        """Each reason why it is not identical."""
        found = []
        if self.firmware != self.log_firmware:
            found.append(
                f"another firmware version made this log ({self.log_firmware}; "
                f"this is {self.firmware})"
            )
        if (first := self.difference) and first.signal == CHECKSUM.name:
            found.append(f"a reading of tick {first.tick} was altered after it was logged")
        elif first:
            found.append(
                f"{first.signal} first differs at tick {first.tick}: "
                f"{first.recorded:.9g} in the log, {first.replayed:.9g} replayed"
            )
        if self.gap_tick is not None:
            found.append(f"the log has a gap at tick {self.gap_tick}, so the replay ends there")
        elif self.cut:
            found.append("the log was cut short, so its final weights cannot be checked")
        elif self.log_weights is None:
            found.append("the robot was lost before its final weights could be fetched")
        elif not first and self.log_weights.by_role != self.weights.by_role:
            found.append("the final weights differ")
        return found

    def figures(self) -> dict[str, object]:
        """What `--json` prints."""
        return {
            "identical": self.identical,
            "first_difference_tick": self.first_difference_tick,
            "first_difference": asdict(self.difference) if self.difference else None,
            "findings": self.findings,
            "open_loop": self.open_loop,
            "task": self.task,
            "rule": self.rule,
            "ticks": self.ticks,
            "gap_tick": self.gap_tick,
            "cut": self.cut,
            "firmware": self.firmware,
            "log_firmware": self.log_firmware,
            "weights_crc32": self.weights.crc32,
            "log_weights_crc32": self.log_weights.crc32 if self.log_weights else None,
            "weights": self.weights.blocks if self.open_loop else None,
        }

    def summary(self) -> list[str]:
        """The same in words, a line each."""
        head = f"{self.ticks} ticks of {self.task} by {self.rule}"
        if self.identical and not self.open_loop:
            return [f"identical: {head}, and the final weights ({self.weights.crc32})"]
        lines = [f"  {finding}" for finding in self.findings]
        if not self.open_loop:
            agreed = [] if self.difference else [f"  {head} agree"]
            return ["not identical", *lines, *agreed]
        for source, weights in ("replayed", self.weights), ("in the log", self.log_weights):
            for name, block in weights.blocks.items() if weights else ():
                lines.append(
                    f"  {source:<11}{name}[{len(block)}]: sum {sum(block):.4f}, "
                    f"norm {math.hypot(*block):.4f}"
                )
        return [
            f"open loop: {head}",
            "  The readings are the recorded robot's, and do not answer this learner's commands.",
            *lines,
        ]
