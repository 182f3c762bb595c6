"""The firmware's calls, in real units: what can be asked of a robot, whoever started its run."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from foreflex.control.config import read_config
from foreflex.link.connection import Connection, LinkError, Stream
from foreflex.records.tasks import Task, tasks_in
from foreflex.records.weights import Weights
from foreflex_base.errors import ForeflexError
from foreflex_base.settings import Parameter, Value, by_plain_name, from_robot, to_robot
from foreflex_fw.link.frames import PROTOCOL

if TYPE_CHECKING:  # these load numpy, which would slow `stop` and `set`
    from foreflex.records.setup import Setup
    from foreflex_sim.simulator import Simulator

_A_LINE = 32  # settings that a chip can parse between two ticks


class Client:
    def __init__(self, stream: Stream, name: str, simulator: Simulator | None = None) -> None:
        self.simulator = simulator
        try:
            self.connection = Connection(stream, name)
            self.identity: dict[str, Any] = self.call("identify")
            if self.identity.get("protocol") != PROTOCOL:
                raise LinkError(f"{name}: its firmware is of another release; run `foreflex flash`")
        except BaseException:
            stream.close()
            raise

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

    def merged_settings(
        self, config: str | Path | None, settings: Mapping[str, object] | None
    ) -> dict[str, object]:
        """Those in the file `config`, overruled by the others."""
        from_file = read_config(config) if config else {}
        if from_file:
            to_robot(from_file, self.parameters, config)
        return from_file | by_plain_name(settings)

    def set(self, settings: Mapping[str, object], *, save: bool = False) -> int:
        """Change all of `settings` between two ticks, or none. Returns the first tick to see them.

        They last until the robot is switched off or, with `save`, for good.
        """
        values = to_robot(settings, self.parameters)
        pairs = list(values.items())
        first, *rest = [dict(pairs[at : at + _A_LINE]) for at in range(0, len(pairs) or 1, _A_LINE)]
        lines = b"\n".join(map(msgspec.json.encode, rest))
        tick: int = self.call("set", lines, values=first, save=save)["tick"]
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
        """Take the blocks that the run shares with `weights`, or with None reset them all.

        Returns the first tick to use them.
        """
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

    def describe(self) -> Setup:
        """The run that is prepared, under way or just over, with its weights as they are now."""
        from foreflex.records.setup import Setup, Signal

        fields = self.call("describe")
        about = dict(self.identity["about"])
        profile = msgspec.json.decode(about.pop("profile_json", "null"))
        weights = self.weights()
        taken, left = weights.shared_with(fields["offered"])
        return Setup(
            run=fields["run"],
            task=fields["task"],
            rule=fields["rule"],
            seed=fields["seed"],
            settings=_in_units(fields["settings"]),
            signals=[Signal(*row) for row in fields["signals"]],
            weights=weights,
            robot={"name": self.identity["name"], "runtime": self.identity["runtime"], **about},
            arena=self.simulator.body.arena if self.simulator else None,
            profile=profile,
            scores=tuple(fields["scores"]),
            actions=fields["actions"],
            blocks_taken=taken,
            blocks_left=left,
        )

    def _note(self, tick: int, **change: Any) -> None:
        """A setting or the weights were changed, from this tick on."""


def _in_units(values: Mapping[str, object]) -> dict[str, Any]:
    return {name: from_robot(values[name]) for name in sorted(values)}
