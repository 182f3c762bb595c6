"""A robot, real or simulated, as the Python API sees it."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, TypedDict

from foreflex.control.client import Client
from foreflex.link.connection import Refused, Stream
from foreflex.records.tasks import Task, task_named
from foreflex.records.weights import Weights
from foreflex_base.errors import ForeflexError, unknown
from foreflex_base.outputs import as_place
from foreflex_base.settings import to_robot
from foreflex_build.user_files import file_hash, is_user_file, short_name
from foreflex_fw.core.weights import Misfit

if TYPE_CHECKING:  # these load numpy, which would slow `stop` and `set`
    from foreflex.control.run import Run
    from foreflex.control.watch import Watch
    from foreflex.records.setup import Setup
    from foreflex_sim.simulator import Simulator

MAX_SEED = 2**63 - 1
# "robot" means the weights stored on it, and "kept" those that its last run ended with.
StartingWeights = Weights | Path | Literal["robot", "kept"] | str | None


class Preparation(TypedDict, total=False):
    """The keywords of `Robot.prepare`."""

    seed: int
    settings: Mapping[str, object] | None
    config: str | Path | None
    weights: StartingWeights
    freeze: bool


class Robot(Client):
    """Get one from `connect` or `simulate`, and close it, or use it in a `with` block."""

    def __init__(self, stream: Stream, name: str, simulator: Simulator | None = None) -> None:
        super().__init__(stream, name, simulator)
        self.run: Run | None = None  # the latest that this object started
        # Made since the last `prepare` and outside a run, so the next run's log must hold them.
        self._early_changes: list[dict[str, Any]] = []

    def __repr__(self) -> str:
        return f"<Robot {self.identity['about'].get('profile')} on {self.connection.name}>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop a run that this object started and attends, and let go of the robot."""
        try:
            if self.run:
                self.run.close()
        finally:
            self.connection.stream.close()

    def prepare(
        self,
        task: str | Path,
        rule: str | Path | None = None,
        *,
        seed: int = 1,
        settings: Mapping[str, object] | None = None,
        config: str | Path | None = None,
        weights: StartingWeights = None,
        freeze: bool = False,
    ) -> Setup:
        """Set up a run without starting it.

        `settings` overrule those in the file `config`. Both hold for this run alone.
        Of `weights`, it takes the blocks that the run has too.
        """
        from foreflex.control.needs import check_arena, check_names, check_senses
        from foreflex.control.saving import tell_blocks

        settings = self.merged_settings(config, settings)
        weights = as_place(weights) if isinstance(weights, str) else weights
        source = weights
        declared = self.task(task)
        task = declared.name
        if not 0 <= seed <= MAX_SEED:
            raise ForeflexError(f"seed {seed} is out of range; give one from 0 to {MAX_SEED}")
        check_senses(declared, self.identity["about"]["senses"], self.tasks)
        if self.simulator:
            check_arena(declared, self.simulator.body)
        if isinstance(weights, Path | str) and weights not in ("robot", "kept"):
            weights = Weights.load(weights)
        if is_user_file(rule):
            self._check_own("rule", Path(rule))
        elif rule is None and isinstance(weights, Weights):
            rule = self._rule_of(weights, declared)
        rule = short_name(rule or declared.default_rule)
        if rule not in declared.rules:
            if Path(f"{rule}.py").is_file():
                raise ForeflexError(f"no built-in rule is named {rule}; give {rule}.py")
            raise ForeflexError(unknown(f"rule for {task}", rule, declared.rules))
        values = to_robot(settings, self.parameters) if settings else {}
        if freeze:
            values["learn.frozen"] = True
        data, start = b"", "stored" if weights == "robot" else weights
        if isinstance(weights, Weights):
            data, start = weights.data, weights.layout  # type: ignore[assignment]
        if self.run and self.run.result is None and not self.running:
            self.run.close()
        try:
            self.call(
                "prepare", data, task=task, rule=rule, seed=seed, values=values, weights=start
            )
        except Refused as refusal:
            if isinstance(source, Path | str) and refusal.code == Misfit.code:
                raise Refused(f"{source}: {refusal}", refusal.code) from None
            raise
        self._early_changes.clear()
        check_names(setup := self.describe())
        if weights is not None:
            tell_blocks(setup, source if isinstance(source, Path | str) else "the weights")
        return setup

    def task(self, task: str | Path) -> Task:
        """What the robot declares of a built-in task, or of the task file that it holds."""
        if is_user_file(task):
            self._check_own("task", Path(task))
        return task_named(task, self.tasks)

    def present_name(self, noun: str, name: str) -> str:
        """What the robot calls this "rule" or "task". A user's file may have been renamed."""
        held: dict[str, str] = self.identity["about"].get(f"own_{noun}", {})
        return held.get("name", name) if is_user_file(name) else name

    def _rule_of(self, weights: Weights, declared: Task) -> str | None:
        """The rule that learned them, if it would learn the same thing in this task."""
        learned_in = self.tasks.get(self.present_name("task", weights.task))
        if not learned_in or learned_in.loops != declared.loops:
            return None
        if is_user_file(weights.rule) and weights.rule not in declared.rules:
            raise ForeflexError(f"{weights.rule} learned these weights; name it with --rule")
        return weights.rule if weights.rule in declared.rules else None

    def _check_own(self, noun: str, path: Path) -> None:
        """Code never crosses the link, so the robot must hold this very file already."""
        held = self.identity["about"].get(f"own_{noun}", {})
        if held.get("name") != short_name(path):
            problem = f"does not have this {noun}"
        elif not self.simulator and path.exists() and file_hash(path) != held["hash"]:
            problem = f"has another version of this {noun}"
        elif "fault" in held:
            raise ForeflexError(held["fault"])
        else:
            return
        raise ForeflexError(f"{path}: the robot {problem}; give it to `flash` or `sim` as --{noun}")

    def start(self, setup: Setup, minutes: float, *, log: str | Path | None = None) -> Run:
        """Start a prepared run. It goes on only while the returned `Run` is being read."""
        from foreflex.control.run import Run

        self.run = Run(self, setup, minutes, log, self._early_changes)
        return self.run

    def watch(self) -> Watch:
        """Follow whatever the robot is doing, without taking charge of it."""
        from foreflex.control.watch import Watch

        if self.simulator or (self.run and self.run.result is None):
            raise ForeflexError("this robot's ticks come from its run; use `Run.stream`")
        return Watch(self)

    def _note(self, tick: int, **change: Any) -> None:
        if self.run and self.run.result is None:
            self.run.note_change(tick, **change)
        else:
            self._early_changes.append(change)
