"""The baselines for speed: the firmware's rules, at the same sizes, in plain float MicroPython.

`benchmarks.chip` runs this file on the emulated Pico.
"""

import math
import random
import time
from array import array

from foreflex_fw.core.context import Context
from foreflex_fw.core.declarations import Signal
from foreflex_fw.learning.reward import Problem
from foreflex_fw.learning.tiles import Tiles
from foreflex_fw.portable import Any, micropython

clock: Any = time  # MicroPython's, with its ticks
ONE = 1 << 14
STEPS = 400
CORRELATION_RULES = "ico", "iso", "iso3"
TILINGS, BINS, ACTIONS = 4, (2, 1), 3


class Resonator:
    def __init__(self, f: float, quality: float) -> None:
        a = math.pi * f / quality
        b = math.sqrt((2 * math.pi * f) ** 2 - a * a)
        self.a1, self.a2 = 2 * math.exp(-a) * math.cos(b), -math.exp(-2 * a)
        self.gain = 1 - self.a1 - self.a2
        self.y1 = self.y2 = 0.0

    def step(self, x: float) -> float:
        y = self.gain * x + self.a1 * self.y1 + self.a2 * self.y2
        self.y1, self.y2 = y, self.y1
        return y


class FloatIco:
    def __init__(self) -> None:
        self.banks = [[Resonator(0.2 / (j + 1), 0.6) for j in range(5)] for _ in range(2)]
        self.reflex = Resonator(0.04, 0.6)
        self.w = [0.0] * 10
        self.u0, self.mu, self.limit = 0.0, 2.5, 0.35

    def step(self, x: list[float], x0: float) -> float:
        u = [each.step(value) for value, bank in zip(x, self.banks) for each in bank]  # noqa: B905
        u0 = self.reflex.step(x0)
        for j, value in enumerate(u):
            weight = self.w[j] + self.mu * value * (u0 - self.u0)
            self.w[j] = max(-self.limit, min(weight, self.limit))
        self.u0 = u0
        return u0 + sum(w * value for w, value in zip(self.w, u))  # noqa: B905


class FloatActorCritic:
    def __init__(self) -> None:
        features = TILINGS * (BINS[0] + 1) * (BINS[1] + 1)
        self.w, self.e = [0.0] * features, [0.0] * features
        self.h = [[0.0] * ACTIONS for _ in range(features)]
        self.z = [[0.0] * ACTIONS for _ in range(features)]
        self.value = 0.0
        self.alpha, self.beta, self.gamma, self.decay, self.doubt = 0.025, 1.0, 0.9, 0.63, 0.018
        self.actor_decay = 0.18

    def step(self, x: list[float], reward: float) -> int:
        active = []
        for t in range(TILINGS):
            index = t
            for d, bins in enumerate(BINS):
                offset = (t * (2 * d + 1) % TILINGS + 0.5) / TILINGS
                index = index * (bins + 1) + int(x[d] * bins + offset)
            active.append(index)
        odds = [math.exp(sum(self.h[f][a] for f in active)) for a in range(ACTIONS)]
        total = sum(odds)
        pi = [odd / total for odd in odds]
        rng, action = random.random() - pi[0], 0
        while rng > 0 and action < ACTIONS - 1:
            action += 1
            rng -= pi[action]
        delta = reward + self.gamma * sum(self.w[f] for f in active) - self.value
        for f, trace in enumerate(self.e):
            if trace:
                self.w[f] += self.alpha * delta * trace
                self.e[f] = trace * self.decay if trace > 0.002 else 0.0
                for a in range(ACTIONS):
                    self.h[f][a] += self.beta * delta * self.z[f][a]
                    self.z[f][a] *= self.actor_decay
        for f in active:
            self.e[f] += 1
            for a in range(ACTIONS):
                self.h[f][a] *= 1 - self.doubt
                self.z[f][a] += (a == action) - pi[a]
        self.value = sum(self.w[f] for f in active)
        return action


class FloatDqn:
    def __init__(self) -> None:
        self.hidden = [[random.uniform(-0.5, 0.5) for _ in range(3)] for _ in range(16)]
        self.out = [[random.uniform(-0.125, 0.125) for _ in range(17)] for _ in range(ACTIONS)]
        self.memory: list[tuple[list[float], int, float, list[float]]] = []
        self.last: tuple[list[float], int] | None = None
        self.decisions, self.alpha, self.gamma, self.epsilon = 0, 0.3, 0.5, 0.25

    def forward(
        self, hidden: list[list[float]], out: list[list[float]], s: list[float]
    ) -> tuple[list[float], list[float]]:
        h = [max(0.0, sum(w * v for w, v in zip(row, s))) for row in hidden] + [1.0]  # noqa: B905
        return h, [sum(w * v for w, v in zip(row, h)) for row in out]  # noqa: B905

    def step(self, x: list[float], reward: float) -> int:
        state = [4 * value - 2 for value in x] + [1.0]
        if self.last:
            self.memory.append((self.last[0], self.last[1], reward, state))
            del self.memory[:-128]
        _, q = self.forward(self.hidden, self.out, state)
        action = random.randrange(ACTIONS) if random.random() < self.epsilon else q.index(max(q))
        self.last = state, action
        if self.decisions % 10 == 0:
            self.target = [row[:] for row in self.hidden], [row[:] for row in self.out]
        self.decisions += 1
        for _ in range(5 if self.memory else 0):
            s, a, r, after = random.choice(self.memory)
            y = r + self.gamma * max(self.forward(self.target[0], self.target[1], after)[1])
            h, q = self.forward(self.hidden, self.out, s)
            gain = self.alpha * max(-1, min(y - q[a], 1)) / sum(v * v for v in s + h)
            for j, row in enumerate(self.hidden):
                if h[j]:
                    back = gain * self.out[a][j]
                    for i, value in enumerate(s):
                        row[i] += back * value
            for j, value in enumerate(h):
                self.out[a][j] += gain * value
        return action


FLOAT_TWINS = {"ico": FloatIco, "actor-critic": FloatActorCritic, "dqn": FloatDqn}


def inputs(step: int) -> tuple[list[float], float]:
    """Two inputs that sweep their range, and pulses so close that the reflex never rests."""
    return [step % 37 / 37, step % 61 / 61], float(step % 20 < 8)


class Fixed:
    """One of the firmware's rules. It is timed as the loops call it."""

    def __init__(self, name: str) -> None:
        self.correlates = correlates = name in CORRELATION_RULES
        words = name.split("-")
        member = "".join(word[0].upper() + word[1:] for word in words)
        module = __import__("foreflex_fw.rules." + "_".join(words), None, None, [member])
        kind = getattr(module, member)
        self.tiles = Tiles(BINS, TILINGS)
        observed = (Signal("seen", ONE, "", ""),) * len(BINS)
        problem = 2 if correlates else Problem(self.tiles.features, TILINGS, ACTIONS, observed)
        self.rule = kind(Context({}, 1), "w", problem)
        self.observation = array("i", [0] * len(BINS))
        self.active = array("i", [0] * TILINGS)

    def step_us(self, x: list[float], pulse: float) -> int:
        rule, tiles, active, reward = self.rule, self.tiles, self.active, int(pulse * ONE / 4)
        into = rule.x if self.correlates else self.observation
        for place, value in enumerate((x[0], x[1], pulse)[: len(into)]):
            into[place] = int(value * ONE)
        now_us = clock.ticks_us
        if self.correlates:
            respond = rule.step
            micropython.heap_lock()  # as in the tick
            began_us = now_us()
            respond(True)
        elif not rule.tiled:
            whole_step = rule.step  # with all its replays
            micropython.heap_lock()
            began_us = now_us()
            whole_step(into, reward)
        else:
            encode, act, learn = tiles.encode, rule.act, rule.learn
            micropython.heap_lock()
            began_us = now_us()
            encode(into, active)
            act(active, reward)
            learn(active)
        ended_us = now_us()
        micropython.heap_unlock()
        return int(clock.ticks_diff(ended_us, began_us))


def step_us(name: str, style: str) -> float:
    """The mean time of a step, garbage collection included, less that of reading the clock."""
    fixed, correlates, now_us = Fixed(name), name in CORRELATION_RULES, clock.ticks_us
    plain: Any = FLOAT_TWINS[name]() if style == "float" else None
    total_us = 0
    for step in range(STEPS):
        x, pulse = inputs(step)
        if style == "fixed":
            total_us += fixed.step_us(x, pulse)
        else:
            reward = pulse if correlates else pulse / 4
            began_us = now_us()
            plain.step(x, reward)
            total_us += clock.ticks_diff(now_us(), began_us)
        began_us = now_us()
        ended_us = now_us()
        total_us -= clock.ticks_diff(ended_us, began_us)
    return total_us / STEPS
