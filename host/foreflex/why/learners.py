"""The learning loops of a run, and what can be read from each after a tick."""

import struct
from collections.abc import Iterator
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from foreflex.records.setup import meanings
from foreflex.records.telemetry import Columns
from foreflex_base.arrays import Floats
from foreflex_fw.core.brain import Brain
from foreflex_fw.kernels import ONE, WEIGHT_ONE
from foreflex_fw.learning.correlation_loop import CorrelationLoop
from foreflex_fw.learning.reward_loop import RewardLoop

Part = TypeVar("Part")
_STATE = struct.Struct("=2i")  # u0, and whether it could learn


class Neuron:
    """A correlation loop. Its columns are `reflex` (u0), `slope` (du0/dt) and three a predictor.

    `predictor_NAME` is the mean of what that predictor's weights learn from: its filters, or
    their traces. `product_NAME` is that times the slope, or 0 while the loop lets nothing be
    learned. `weight_NAME` is the sum of its weights.
    """

    kind = "correlation"
    least_share = 0.05  # of the largest event; a smaller one is not worth showing

    def __init__(self, loop: CorrelationLoop, rate_hz: int) -> None:
        self.name = loop.block
        self.rule = loop.rule
        self.rate_hz = rate_hz
        named = [signal.name.removeprefix("weight_") for signal in loop.weights]
        numbered = [f"input_{at}" for at in range(loop.inputs)]
        self.predictors = named[: loop.inputs] if len(named) >= loop.inputs else numbered
        self.described = {  # each column's unit and meaning
            "reflex": ("", "The filtered reflex u0"),
            "slope": ("/s", "Its derivative du0/dt"),
        }
        for name in self.predictors:
            self.described[f"predictor_{name}"] = "", "The mean of that predictor's filters"
            self.described[f"product_{name}"] = "/s", "That mean times du0/dt"
            self.described[f"weight_{name}"] = "", "The sum of that predictor's weights"
        self._words = bytearray()
        self._last_reflex = 0.0
        self._plastic = False
        self._respond = loop.respond
        loop.respond = self._listen  # type: ignore[method-assign]

    def _listen(self, reflex: int, plastic: bool) -> int:
        self._plastic = plastic
        return self._respond(reflex, plastic)

    def note(self) -> None:
        rule = self.rule
        self._words += b"".join((rule.e, rule.w, _STATE.pack(rule.u[rule.n], self._plastic)))
        self._plastic = False

    def take(self, recorded: Columns) -> Columns:
        """The ticks noted since the last call, whose signals were `recorded`."""
        n, words, self._words = self.rule.n, self._words, bytearray()
        rows = np.frombuffer(words, np.int32).reshape(-1, 2 * (n + 1) + 2)
        u, w, (u0, plastic) = rows[:, :n], rows[:, n + 1 : 2 * n + 1], rows[:, -2:].T
        banks = len(u), len(self.predictors), self.rule.filters
        predictors = u.reshape(banks).mean(axis=2).T / ONE
        weights = w.reshape(banks).sum(axis=2).T / WEIGHT_ONE
        reflex = u0 / ONE
        slope = np.diff(reflex, prepend=self._last_reflex) * self.rate_hz
        self._last_reflex = reflex[-1]
        columns = {"reflex": reflex, "slope": slope}
        for name, predictor, weight in zip(self.predictors, predictors, weights, strict=True):
            columns[f"predictor_{name}"] = predictor
            columns[f"product_{name}"] = predictor * slope * plastic
            columns[f"weight_{name}"] = weight
        return columns

    def salience(self, columns: Columns) -> Floats:
        """How much there is to learn in each tick."""
        return np.asarray(np.abs([columns[f"product_{n}"] for n in self.predictors]).sum(axis=0))


class Chooser:
    """A reward loop. Its columns are the SIGNALS, `action`, `deciding` and each `seen_NAME`.

    Each holds its value from one decision to the next. The SIGNALS return to 0 one decision
    after an episode has ended, where the logged ones hold until the next episode.
    """

    kind = "reward"
    least_share = 0.5
    SIGNALS = "reward", "value", "td_error"

    def __init__(self, loop: RewardLoop) -> None:
        self.name = loop.block
        self.loop = loop
        self.observed = {s.name.removeprefix("seen_"): s.help for s in loop.observed}
        told = meanings(loop.action_signal.help)
        self.actions = [told.get(action, f"action {action}") for action in range(loop.actions)]
        self.described = dict.fromkeys(self.SIGNALS, ("", "As logged, but 0 between episodes"))
        self.described["deciding"] = "", "1 while the rule's action steers"
        self.described |= {f"seen_{name}": ("", help) for name, help in self.observed.items()}
        self._left_ticks = 0
        self._rows: list[tuple[int, ...]] = []

    def note(self) -> None:
        loop = self.loop
        self._left_ticks = loop.period_ticks if loop.deciding else self._left_ticks - 1
        self._rows.append((loop.deciding, self._left_ticks >= 0, *loop.observation))

    def take(self, recorded: Columns) -> Columns:
        """The ticks noted since the last call, whose signals were `recorded`."""
        rows: NDArray[np.float64] = np.array(self._rows, float)
        self._rows = []
        seen = zip(self.observed, rows[:, 2:].T / ONE, strict=True)
        logged = {name: recorded[name] * rows[:, 1] for name in self.SIGNALS}
        chosen = {"action": np.asarray(recorded["action"], float), "deciding": rows[:, 0]}
        return logged | chosen | {f"seen_{name}": x for name, x in seen}

    def salience(self, columns: Columns) -> Floats:
        """The size of each reward, in the tick in which it comes."""
        reward = columns["reward"]
        return np.where(np.diff(reward, prepend=reward[:1]) != 0, np.abs(reward), 0)


Learner = Neuron | Chooser


def learners_in(brain: Brain) -> list[Learner]:
    """The loop of the run's rule comes first, and then any that run beneath it."""
    return [
        Neuron(part, brain.rate_hz) if isinstance(part, CorrelationLoop) else Chooser(part)
        for part in parts_of(brain, object)
        if isinstance(part, CorrelationLoop | RewardLoop)
    ]


def parts_of(brain: Brain, kind: type[Part]) -> Iterator[Part]:
    """The firmware's objects that the task is built from, nearest first."""
    found, seen = [brain.task], {id(brain.task)}
    for whole in found:
        if isinstance(whole, kind):
            yield whole
        for part in vars(whole).values():
            if id(part) not in seen and type(part).__module__.startswith("foreflex_fw."):
                seen.add(id(part))
                found.append(part)
