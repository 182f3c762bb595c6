"""The baselines for speed: the firmware's rules, at the same sizes, in plain float MicroPython.

`benchmarks.chip` runs this file on the emulated Pico, beside the linked firmware.
"""

# MicroPython's `zip` takes no `strict`.
# ruff: noqa: B905

import math
import random
import time
from array import array

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

clock: "Any" = time  # MicroPython's, with its ticks
ONE = 1 << 14
STEPS = 400
TILINGS, BINS, ACTIONS = 4, (2, 1), 3
FEATURES = TILINGS * (BINS[0] + 1) * (BINS[1] + 1)
CELLS, CELL_M, SPEED_M_S, TICK_S = 100, 0.04, 1.0, 0.005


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


class FloatNeuron:
    def __init__(self) -> None:
        self.banks = [[Resonator(0.2 / (j + 1), 0.6) for j in range(5)] for _ in range(2)]
        self.reflex = Resonator(0.04, 0.6)
        self.w = [0.0] * 11
        self.u0, self.v, self.limit = 0.0, 0.0, 0.35

    def filter(self, x: list[float]) -> list[float]:
        return [each.step(value) for value, bank in zip(x, self.banks) for each in bank]

    def learn(self, u: list[float], gain: float) -> None:
        for j, value in enumerate(u):
            self.w[j] = max(-self.limit, min(self.w[j] + gain * value, self.limit))


class FloatIco(FloatNeuron):
    def step(self, x: list[float], x0: float) -> float:
        u, u0 = self.filter(x), self.reflex.step(x0)
        self.learn(u, 2.5 * (u0 - self.u0))
        self.u0 = u0
        return u0 + sum(w * value for w, value in zip(self.w, u))


class FloatIso(FloatNeuron):
    def step(self, x: list[float], x0: float) -> float:
        u = self.filter(x)
        u.append(self.reflex.step(x0))
        v = u[-1] + sum(w * value for w, value in zip(self.w, u))
        self.learn(u, 0.0075 * (v - self.v))
        self.v = v
        return v


class FloatIso3(FloatNeuron):
    def step(self, x: list[float], x0: float) -> float:
        u, u0 = self.filter(x), self.reflex.step(x0)
        v = u0 + sum(w * value for w, value in zip(self.w, u))
        onset = abs(u0) - abs(self.u0)
        if onset > 0:
            self.learn(u, 16 * min(onset / 0.25, 1) * (v - self.v))
        self.u0, self.v = u0, v
        return v


def active_tiles(x: list[float]) -> list[int]:
    active = []
    for t in range(TILINGS):
        index = t
        for d, bins in enumerate(BINS):
            offset = (t * (2 * d + 1) % TILINGS + 0.5) / TILINGS
            index = index * (bins + 1) + int(x[d] * bins + offset)
        active.append(index)
    return active


class FloatActorCritic:
    def __init__(self) -> None:
        self.w, self.e = [0.0] * FEATURES, [0.0] * FEATURES
        self.h = [[0.0] * ACTIONS for _ in range(FEATURES)]
        self.z = [[0.0] * ACTIONS for _ in range(FEATURES)]
        self.value = 0.0
        self.alpha, self.beta, self.gamma, self.decay, self.doubt = 0.025, 1.0, 0.9, 0.63, 0.018
        self.actor_decay = 0.18

    def step(self, x: list[float], reward: float) -> int:
        active = active_tiles(x)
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
        self.delta, self.pi = delta, pi
        return action


class FloatIcoAc(FloatActorCritic):
    m = credit = advice = 0.0

    def step(self, x: list[float], reward: float) -> int:
        action = super().step(x, reward)
        self.m = max(-0.75, min(self.m + 0.05 * self.delta * self.credit, 0.75))
        mean = self.pi[0] - self.pi[2]
        self.credit = (1 - action - mean) * (self.advice - mean)
        return action


class FloatSarsa:
    greedy = False

    def __init__(self) -> None:
        self.w = [[0.0] * ACTIONS for _ in range(FEATURES)]
        self.e: dict[tuple[int, int], float] = {}  # only the traces that are alive
        self.value, self.age = 0.0, 0
        self.alpha, self.gamma, self.decay = 0.025, 0.9, 0.63

    def step(self, x: list[float], reward: float) -> int:
        active = active_tiles(x)
        q = [sum(self.w[f][a] for f in active) for a in range(ACTIONS)]
        self.age += 1
        explores = random.random() < 0.1 * 300 / (300 + self.age)
        action = random.randrange(ACTIONS) if explores else q.index(max(q))
        ahead = max(q) if self.greedy else q[action]
        delta = reward + self.gamma * ahead - self.value
        for (f, a), trace in self.e.items():
            self.w[f][a] += self.alpha * delta * trace
        decay = self.decay if q[action] == ahead else 0
        self.e = {key: trace * decay for key, trace in self.e.items() if trace * decay > 0.002}
        for f in active:
            self.e[f, action] = self.e.get((f, action), 0) + 1
        self.value = sum(self.w[f][action] for f in active)
        return action


class FloatQ(FloatSarsa):
    greedy = True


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
        h = [max(0.0, sum(w * v for w, v in zip(row, s))) for row in hidden] + [1.0]
        return h, [sum(w * v for w, v in zip(row, h)) for row in out]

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


class FloatIlc:
    """A tick of a fast lap, once its speeds are planned."""

    def __init__(self) -> None:
        self.steering, self.place_m, self.peak = [0.0] * CELLS, 0.0, 0.0

    def step(self, x: list[float], _: float) -> None:
        error, change = x
        self.place_m += SPEED_M_S * TICK_S
        self.peak = max(self.peak, abs(error))
        amount = 0.13 * max(-4, min(error + change * 7, 4)) * SPEED_M_S * TICK_S / CELL_M
        cell, share = divmod((self.place_m - SPEED_M_S * 0.06) / CELL_M, 1)
        for at, part in (int(cell) % CELLS, 1 - share), ((int(cell) + 1) % CELLS, share):
            self.steering[at] = max(-1, min(self.steering[at] + amount * part, 1))


FLOAT_TWINS = {
    "ico": FloatIco,
    "iso": FloatIso,
    "iso3": FloatIso3,
    "actor-critic": FloatActorCritic,
    "ico-ac": FloatIcoAc,
    "sarsa": FloatSarsa,
    "q": FloatQ,
    "dqn": FloatDqn,
    "ilc": FloatIlc,
}


def inputs(step: int) -> tuple[list[float], float]:
    """Two inputs that sweep their range, and pulses so close that the reflex never rests."""
    return [step % 37 / 37, step % 61 / 61], float(step % 20 < 8)


class Fixed:
    """One of the linked firmware's rules. It is timed as the loops call it."""

    def __init__(self, name: str) -> None:
        linked: Any = __import__("foreflex_fw.boards.lockstep", None, None, ["main"])
        member = "".join(word[0].upper() + word[1:] for word in name.split("-"))
        kind = linked.class_named(".".join(["rules", name.replace("-", "_"), member]))
        self.family, self.heap = kind.family, __import__("micropython")
        with linked.Building():
            self.tiles = linked.Tiles(BINS, TILINGS)
            problem = linked.Problem(self.tiles.features, TILINGS, ACTIONS, (0,) * len(BINS))
            size = {"correlation": 2, "course": CELLS}.get(kind.family, problem)
            self.rule = kind(linked.Context({}, 1), "w", size)
        self.observation = array("i", [0] * len(BINS))
        self.active = array("i", [0] * TILINGS)
        self.place_um = 0

    def step_us(self, x: list[float], pulse: float) -> int:
        rule, active, reward = self.rule, self.active, int(pulse * ONE / 4)
        into = rule.x if self.family == "correlation" else self.observation
        for place, value in enumerate((x[0], x[1], pulse)[: len(into)]):
            into[place] = int(value * ONE)
        now_us, lock = clock.ticks_us, self.heap.heap_lock  # as in the tick
        if self.family == "correlation":
            respond = rule.step
            lock()
            began_us = now_us()
            respond(True)
        elif self.family == "course":
            learn, error, change = rule.learn, into[0], into[1]
            self.place_um = place_um = self.place_um + 5000
            lock()
            began_us = now_us()
            learn(CELLS, place_um, 5000, 1000, error, change)
        elif not rule.tiled:
            whole_step = rule.step  # with all its replays
            lock()
            began_us = now_us()
            whole_step(into, reward)
        else:
            encode, act, learn = self.tiles.encode, rule.act, rule.learn
            lock()
            began_us = now_us()
            encode(into, active)
            act(active, reward)
            learn(active)
        ended_us = now_us()
        self.heap.heap_unlock()
        return int(clock.ticks_diff(ended_us, began_us))


def step_us(name: str, style: str) -> float:
    """The mean time of a step, garbage collection included, less that of reading the clock."""
    rule: Any = FLOAT_TWINS[name]() if style == "float" else Fixed(name)
    total_us, now_us = 0, clock.ticks_us
    for step in range(STEPS):
        x, pulse = inputs(step)
        if style == "fixed":
            total_us += rule.step_us(x, pulse)
        else:
            reward = pulse if isinstance(rule, FloatNeuron) else pulse / 4
            began_us = now_us()
            rule.step(x, reward)
            total_us += clock.ticks_diff(now_us(), began_us)
        began_us = now_us()
        ended_us = now_us()
        total_us -= clock.ticks_diff(ended_us, began_us)
    return total_us / STEPS
