"""A reward rule's policy and values, found by showing it observations with learning frozen."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from foreflex.why.learners import Chooser
from foreflex_base.arrays import Floats
from foreflex_fw.core.context import FROZEN
from foreflex_fw.kernels import ONE
from foreflex_fw.learning.exploration import EPSILON, METHOD
from foreflex_fw.rules import dqn

# Without its random moves, a rule that learns the values of actions shows the best and its value.
PROBING = {FROZEN.name: True, METHOD.name: "epsilon", EPSILON.name: 0, dqn.EPSILON.name: 0}
SAMPLES = 12  # of a rule that does not show its chances, such as a user's


@dataclass(frozen=True)
class PolicyMap:
    """`chance[row, column, action]` and `value[row, column]`, where x runs along a row.

    Both axes take the `levels`. With no `y` there is one row. Any other numbers are as in `held`.
    """

    x: str
    y: str | None
    levels: Floats
    held: dict[str, float]
    actions: list[str]
    chance: Floats
    value: Floats
    sampled: bool  # the chances are counts of a few tries, with the rule's own exploration


def policy_map(
    chooser: Chooser,
    x: str | None = None,
    y: str | None = None,
    held: dict[str, float] | None = None,
    steps: int = 15,
    meanwhile: Callable[[], None] = lambda: None,
) -> PolicyMap:
    """By default over the first two numbers that it observes, with the others at 0.

    `meanwhile` is called often, for a host that has a heartbeat to keep up.
    """
    names = list(chooser.observed)
    x = x or names[0]
    y = y or next((name for name in names if name != x), None)
    rest = {name: (held or {}).get(name, 0.0) for name in names if name not in (x, y)}
    levels = (np.arange(steps) + 0.5) / steps
    rows = [rest | {y: up} for up in levels] if y else [rest]
    grid = [row | {x: across} for row in rows for across in levels]
    choices = []
    for seen in grid:
        choices.append(choice(chooser, seen))
        meanwhile()
    chances, values = zip(*choices, strict=True)
    chance = np.reshape(chances, (-1, steps, len(chooser.actions)))
    sampled = _shown_chances(chooser) is None
    return PolicyMap(
        x, y, levels, rest, chooser.actions, chance, np.reshape(values, (-1, steps)), sampled
    )


def choice(chooser: Chooser, seen: dict[str, float]) -> tuple[Floats, float]:
    """The chance of each action, and the value, for one observation."""
    loop, rule = chooser.loop, chooser.loop.rule
    for at, name in enumerate(chooser.observed):
        loop.observation[at] = round(seen[name] * ONE)
    if loop.encode:
        loop.encode(loop.observation, loop.active)
    actions, values = [], []
    for _ in range(SAMPLES):
        actions.append(rule.step(loop.active, 0))
        values.append(rule.value / ONE)
        shown = _shown_chances(chooser)
        rule.abandon()
        if shown is not None:
            return shown, values[0]
    return np.bincount(actions, minlength=loop.actions) / SAMPLES, float(np.mean(values))


def _shown_chances(chooser: Chooser) -> Floats | None:
    rule = chooser.loop.rule
    chances = getattr(rule, "chance", None) or getattr(rule, "pi", None)
    return np.array(chances) / ONE if chances else None
