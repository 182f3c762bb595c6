"""ICO, ISO and the actor-critic in float64, written from their equations, beside the firmware's."""

import math
import random
from array import array
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from foreflex_base.arrays import Floats
from foreflex_fw.core.context import Context
from foreflex_fw.kernels import ONE, WEIGHT_ONE
from foreflex_fw.learning.correlation import CorrelationRule
from foreflex_fw.learning.reward import Problem
from foreflex_fw.rules.actor_critic import ActorCritic
from foreflex_fw.rules.ico import Ico
from foreflex_fw.rules.iso import Iso


def context(**values: float) -> Context:
    return Context({k.replace("__", "."): round(v * 1e6) for k, v in values.items()}, 1)


def off_by(actual: ArrayLike, expected: ArrayLike) -> float:
    """The largest error, as a share of the largest value."""
    return float(np.abs(np.subtract(actual, expected)).max() / np.abs(expected).max())


def filtered(x: Floats, f: float, quality: float) -> Floats:
    """Convolution with exp(-a t) sin(b t), scaled to unit gain."""
    a = math.pi * f / quality
    t = np.arange(1, len(x) + 1)
    h = np.exp(-a * t) * np.sin(math.sqrt((2 * math.pi * f) ** 2 - a * a) * t)
    return np.convolve(x, h / h.sum())[: len(x)]


def approaches(steps: int) -> tuple[Floats, ...]:
    """Two predictors that ramp up before each reflex pulse, and the pulse."""
    phase = np.arange(steps) % 200
    ramp = np.where(phase < 45, phase / 45, 0)
    return ramp, ramp**2 / 2, ((phase >= 40) & (phase < 52)).astype(float)


def correlation_errors(
    rule_class: type[CorrelationRule], rate: float, rate_hz: int = 50
) -> tuple[float, float]:
    name = rule_class.__name__.lower()
    parts = context(
        **{f"{name}__rate": rate}, bank__weight_limit=4, bank__fastest_hz=5, tick__rate_hz=rate_hz
    )
    rule, inputs, outputs = rule_class(parts, "w", 2), approaches(2000), []
    for x in zip(*inputs, strict=True):
        rule.x[:] = array("i", [round(value * ONE) for value in x])
        outputs.append(rule.step(True) / ONE)

    banks = [filtered(x, 5 / (j + 1) / rate_hz, 0.6) for x in inputs[:2] for j in range(5)]
    u = np.column_stack([*banks, filtered(inputs[2], 2 / rate_hz, 0.6)])
    w, expected, last_u0, last_v = np.zeros(11), [], 0.0, 0.0
    for now in u:
        if name == "ico":
            w[:10] += rate * now[:10] * (now[10] - last_u0)
        v = now[10] + w @ now
        if name == "iso":
            w += rate * now * (v - last_v)
        expected.append(v)
        last_u0, last_v = now[10], v
    return off_by(outputs, expected), off_by(np.divide(rule.w, WEIGHT_ONE), w)


def actor_critic_errors() -> tuple[float, float]:
    """The oracle is told the firmware's actions, so that both live the same life."""
    gamma, lam, own_lam, alpha, beta, doubt = 0.9, 0.7, 0.4, 0.1, 0.2, 82 / ONE
    parts = context(
        td__gamma=gamma,
        td__lambda=lam,
        td__rate=alpha,
        actor__lambda=own_lam,
        actor__rate=beta,
        actor__doubt=doubt,
    )
    rule, rng = ActorCritic(parts, "w", Problem(12, 2, 3)), random.Random(1)
    w, e, h, z = np.zeros(12), np.zeros(12), np.zeros((12, 3)), np.zeros((12, 3))
    value: Any = None
    reward = 0.0
    for step in range(3000):
        state = [rng.randrange(6), 6 + rng.randrange(6)]
        action = rule.step(array("i", state), round(reward * ONE))
        pi = np.exp(h[state].sum(axis=0))
        delta = 0 if value is None else reward + gamma * w[state].sum() - value
        w += alpha / 2 * delta * e
        h += beta / 2 * delta * z
        h[state] *= 1 - doubt
        e *= gamma * lam
        z *= gamma * own_lam
        e[state] += 1
        z[state] += np.eye(3)[action] - pi / pi.sum()
        value, reward = w[state].sum(), 0.25 * (action == state[0] % 3)
        if step % 50 == 49:
            rule.finish(ONE // 2)
            w += alpha / 2 * (0.5 - value) * e
            h += beta / 2 * (0.5 - value) * z
            e[:], z[:], value = 0, 0, None
    learned = np.divide(rule.actor.w, WEIGHT_ONE).reshape(12, 3)
    assert list(learned[:6].argmax(axis=1)) == [0, 1, 2, 0, 1, 2]
    return off_by(np.divide(rule.critic.w, WEIGHT_ONE), w), off_by(learned, h)


def worst_errors() -> dict[str, float]:
    return {
        "ico": max(correlation_errors(Ico, 0.05)),
        "iso": max(correlation_errors(Iso, 0.005)),
        "actor-critic": max(actor_critic_errors()),
    }
