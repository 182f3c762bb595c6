"""A robot, real or simulated, as the Python API sees it."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, TypedDict

import msgspec

from foreflex.control.config import merged_settings
from foreflex.link.connection import Connection, LinkError, Stream
from foreflex.records.tasks import Task, tasks_in
from foreflex.records.weights import Weights
from foreflex_base.errors import ForeflexError, unknown
from foreflex_base.outputs import as_place
from foreflex_base.settings import Parameter, Value, from_robot, to_robot
from foreflex_build.rule_files import is_rule_file, rule_hash, rule_name
from foreflex_fw.link.frames import PROTOCOL

if TYPE_CHECKING:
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


class Robot:
    """Get one from `connect` or `simulate`, and close it, or use it in a `with` block."""

    def __init__(self, stream: Stream, name: str, simulator: "Simulator | None" = None) -> None:
        self.simulator = simulator
        self.run: Run | None = None  # the latest that this object started
        # Made since the last `prepare` and outside a run, so the next run's log must hold them.
        self._early_changes: list[dict[str, Any]] = []
        try:
            self.connection = Connection(stream, name)
            self.identity: dict[str, Any] = self.call("identify")
            if self.identity.get("protocol") != PROTOCOL:
                raise LinkError(f"{name}: its firmware is of another release; run `foreflex flash`")
        except BaseException:
            stream.close()
            raise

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

    def call(self, call: str, data: bytes = b"", /, **arguments: Any) -> Any:
        """Any of the firmware's calls, by name."""
        return self.connection.call(call, data, **arguments)[0]

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        """Names, units, ranges and help, as the robot gives them."""
        rows = self.connection.call("params")[1].splitlines()
        found = [Parameter.from_row(msgspec.json.decode(row)["row"]) for row in rows]
        return {parameter.name: parameter for parameter in sorted(found, key=lambda p: p.name)}

    @cached_property
    def tasks(self) -> dict[str, Task]:
        """What it can be asked to do, and by which rules."""
        return tasks_in(map(msgspec.json.decode, self.connection.call("catalog")[1].splitlines()))

    def settings(self) -> dict[str, Value]:
        """The value of each parameter now."""
        return _in_units(self.call("settings"))

    def set(self, settings: Mapping[str, object], *, save: bool = False) -> int:
        """Change all of `settings` between two ticks, or none. Returns the first tick to see them.

        They last until the robot is switched off or, with `save`, for good.
        """
        values = to_robot(settings, self.parameters)
        tick: int = self.call("set", values=values, save=save)["tick"]
        self._note(tick, settings=_in_units(values))
        return tick

    def status(self) -> dict[str, Any]:
        """`state` is "running", or why it is not."""
        return dict(self.call("status"))

    @property
    def running(self) -> bool:
        return bool(self.status()["state"] == "running")

    def require_idle(self, action: str) -> None:
        if self.running:
            raise ForeflexError(f"the robot cannot {action} while it is running; stop it first")

    def stop(self) -> None:
        """Stop the motors, whoever started them."""
        with self.connection.hushed():
            self.call("stop")

    def weights(self) -> Weights:
        """The weights as they are now."""
        return Weights.from_robot(*self.connection.call("weights"))

    def load_weights(self, weights: Weights | str | Path | None) -> int:
        """Replace the weights, or with None reset them. Returns the first tick to use them."""
        if isinstance(weights, str | Path):
            weights = Weights.load(weights)
        data, layout = (weights.data, weights.layout) if weights else (b"", None)
        tick: int = self.call("load_weights", data, layout=layout)["tick"]
        self._note(tick, weights=weights, reset=weights is None)
        return tick

    def freeze(self, frozen: bool = True) -> int:
        """Stop or resume learning, in this run and later ones. Returns the first such tick."""
        return self.set({"learn.frozen": frozen})

    def save_weights(self) -> None:
        """Store the present weights on the robot, for its button and for `weights="robot"`.

        It keeps those that they replace: see `stored_weights`.
        """
        self.call("save_weights")

    def stored_weights(self, back: int = 0, *, unfinished: bool = False) -> Weights | None:
        """Those on the robot's flash `back` saves ago, or those of a run that was cut short."""
        record = "unfinished" if unfinished else "weights"
        fields, data = self.connection.call("stored", record=record, back=back)
        return Weights.from_robot(fields["record"], data) if fields["record"] else None

    def stored_settings(self, back: int = 0) -> dict[str, Value]:
        """Those on the robot's flash `back` saves ago."""
        record = self.call("stored", record="settings", back=back)["record"]
        return _in_units(record["settings"]) if record else {}

    def prepare(
        self,
        task: str,
        rule: str | Path | None = None,
        *,
        seed: int = 1,
        settings: Mapping[str, object] | None = None,
        config: str | Path | None = None,
        weights: StartingWeights = None,
        freeze: bool = False,
    ) -> "Setup":
        """Set up a run without starting it.

        `settings` overrule those in the file `config`. Both hold for this run alone.
        """
        settings = merged_settings(self, config, settings)
        weights = as_place(weights) if isinstance(weights, str) else weights
        task, source = task.lower(), weights
        if task not in self.tasks:
            raise ForeflexError(unknown("task", task, self.tasks))
        declared = self.tasks[task]
        if not 0 <= seed <= MAX_SEED:
            raise ForeflexError(f"seed {seed} is out of range; give one from 0 to {MAX_SEED}")
        if "dock" in declared.needs and self.simulator and not self.simulator.body.arena.dock:
            raise ForeflexError(
                f"arena: {task} needs a dock; add a [dock] table with at_m = [x, y]"
            )
        if isinstance(weights, Path | str) and weights not in ("robot", "kept"):
            weights = Weights.load(weights)
        if is_rule_file(rule):
            self._check_own_rule(Path(rule))
        elif rule is None and isinstance(weights, Weights):
            if weights.rule in declared.rules and (weights.task == "avoid") == (task == "avoid"):
                rule = weights.rule
            elif is_rule_file(weights.rule) and weights.task == task:
                raise ForeflexError(f"{weights.rule} learned these weights; name it with --rule")
        rule = rule_name(rule or declared.default_rule)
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
        except ForeflexError as error:
            if isinstance(source, Path | str) and str(error).startswith("the weights"):
                raise ForeflexError(f"{source}: {error}") from None
            raise
        self._early_changes.clear()
        return self.describe()

    def _check_own_rule(self, path: Path) -> None:
        """Code never crosses the link, so the robot must hold this very file already."""
        held = self.identity["about"].get("own_rule", {})
        if held.get("name") != rule_name(path):
            problem = "does not have this rule"
        elif not self.simulator and path.exists() and rule_hash(path) != held["hash"]:
            problem = "has another version of this rule"
        elif "fault" in held:
            raise ForeflexError(held["fault"])
        else:
            return
        raise ForeflexError(f"{path}: the robot {problem}; give it to `flash` or `sim` as --rule")

    def describe(self) -> "Setup":
        """The run that is prepared, under way or just over, with its weights as they are now."""
        from foreflex.records.setup import Setup, Signal

        fields = self.call("describe")
        about = dict(self.identity["about"])
        profile = msgspec.json.decode(about.pop("profile_json", "null"))
        return Setup(
            run=fields["run"],
            task=fields["task"],
            rule=fields["rule"],
            seed=fields["seed"],
            settings=_in_units(fields["settings"]),
            signals=[Signal(*row) for row in fields["signals"]],
            weights=self.weights(),
            robot={"name": self.identity["name"], "runtime": self.identity["runtime"], **about},
            arena=self.simulator.body.arena if self.simulator else None,
            profile=profile,
        )

    def start(self, setup: "Setup", minutes: float, *, log: str | Path | None = None) -> "Run":
        """Start a prepared run. It goes on only while the returned `Run` is being read."""
        from foreflex.control.run import Run

        self.run = Run(self, setup, minutes, log, self._early_changes)
        return self.run

    def watch(self) -> "Watch":
        """Follow whatever the robot is doing, without taking charge of it."""
        from foreflex.control.watch import Watch

        return Watch(self)

    def _note(self, tick: int, **change: Any) -> None:
        if self.run and self.run.result is None:
            self.run.note_change(tick, **change)
        else:
            self._early_changes.append(change)


def _in_units(values: Mapping[str, object]) -> dict[str, Any]:
    return {name: from_robot(values[name]) for name in sorted(values)}
