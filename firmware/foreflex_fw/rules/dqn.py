"""A deep Q-network (Mnih and others, 2015), small enough for the chip.

Each decision adds a transition (s, a, r, s') to a replay memory. Then, for a few drawn from it:

    y = r + gamma max Q_target(s', .),  or r alone where the episode ended
    delta = y - Q(s, a), held to within 1 of zero
    w += alpha delta grad Q(s, a) / |h|^2

Every few decisions, Q_target becomes a copy of Q. The activations h of the inputs and the hidden
units scale the step, as in normalised least mean squares, so one alpha suits networks of any size.
The replays are a backlog, which is worked off in the ticks between two decisions.

Exploration stops fading once the memory is full. The network forgets what an action is worth when
it no longer tries it, and could then not recover from a change. It explores more where reward has
to be found than where all of it is punishment.
"""

from foreflex_fw.core.context import FROZEN, Context
from foreflex_fw.core.declarations import Param, Settings
from foreflex_fw.kernels import ONE
from foreflex_fw.kernels.fixed_point import limited, times, times_rounded
from foreflex_fw.kernels.neural import descend, duplicate, forward, recall, remember
from foreflex_fw.kernels.sampling import draw
from foreflex_fw.learning.exploration import Explorer
from foreflex_fw.learning.network import Network
from foreflex_fw.learning.reward import Problem
from foreflex_fw.portable import Ints, hot, inlined, zeros

ALPHA = Param("dqn.rate", 0.3, (0, 0.5), "", "Step size of the network")
GAMMA = Param("dqn.gamma", 0.9, (0, 1), "", "The network's discount a decision")
# Where each action earns its own reward at once, looking far ahead only adds noise.
SHAPED_GAMMA = Param("dqn.shaped_gamma", 0.5, (0, 1), "", "dqn.gamma under reward.shaping")
REPLAYS = Param("dqn.replays", 5, (1, 50), "", "Replays a decision, if there is time", whole=True)
COPY = Param("dqn.target_every", 10, (1, 10_000), "", "Decisions between target copies", whole=True)
EPSILON = Param("dqn.epsilon", 0.35, (0, 1), "", "Its explore.epsilon when seeking a goal")
MEMORY = Param("dqn.memory", 128, (1, 512), "", "Transitions kept", whole=True, live=False)

SMALL = 128  # weights; a larger network takes a tick for each of a replay's three passes


class Dqn(Explorer):
    tiled = False

    def __init__(self, context: Context, name: str, problem: Problem) -> None:
        if problem.goal:
            self.first_epsilon = EPSILON
        super().__init__(context, name, problem)
        self.n = n = len(problem.observation)
        network = Network(context, name, n, problem.actions)
        self.w, self.sizes, self.count = network.w, network.sizes, network.count
        self.target = zeros(network.count)
        self.acting, self.q = network.activations()
        self.h, self.replayed_q = network.activations()
        self.gradient = zeros(network.units)
        self.capacity = self.oldest = context.settings.scaled(MEMORY)
        self.memory = zeros(self.capacity * (n + 1))
        self.last, self.s, self.after, self.outcome = zeros(n), zeros(n), zeros(n), zeros(3)
        self.replay_rng = context.rng("replay")
        self.kept = self.next_record = self.until_copy = self.stage = self.y = 0
        self.begun = False
        context.on_settings(self.configure)

    def configure(self, settings: Settings) -> None:
        self.alpha = settings.scaled(ALPHA, ONE)
        shaped = self.problem.shaping and not self.problem.is_sparse(settings)
        self.gamma = settings.scaled(SHAPED_GAMMA if shaped else GAMMA, ONE)
        self.copy_every = settings.scaled(COPY)
        self.replays = 0 if settings[FROZEN] else settings.scaled(REPLAYS)
        self.backlog = 0

    @hot
    def act(self, x: Ints, reward: int) -> None:
        if self.begun:
            self._keep(reward, x, 0)
        duplicate(self.last, x, self.n)
        forward(self.acting, self.w, self.sizes, x)
        self.pick(self.q)
        self.value = self.q[self.action]
        self.begun = True
        self.pending = self.backlog > 0

    @hot
    def learn(self, x: Ints) -> None:
        self.pending = False
        if not self.backlog:
            return
        outcome, stage, at_once = self.outcome, self.stage, self.count <= SMALL
        if stage == 0:
            if self.until_copy <= 0:
                duplicate(self.target, self.w, self.count)
                self.until_copy = self.copy_every
            drawn = times(draw(self.replay_rng), self.kept)
            recall(self.memory, drawn, self.n, self.s, self.after, outcome)
            self.y = outcome[1]
            if not outcome[2]:
                best = forward(self.h, self.target, self.sizes, self.after)
                self.y += times_rounded(self.gamma, best)
        if stage == 1 or at_once:
            forward(self.h, self.w, self.sizes, self.s)
            delta = self.y - self.replayed_q[outcome[0]]
            self.delta = limited(delta, ONE)
        if stage == 2 or at_once:
            descend(self.w, self.h, self.gradient, self.sizes, outcome[0], self.delta, self.alpha)
            self.backlog -= 1
        self.stage = 0 if at_once else (stage + 1) % 3

    def finish(self, reward: int) -> None:
        if self.begun:
            self._keep(reward, self.last, 1)
        self.begun = False

    def abandon(self) -> None:
        self.begun = False

    @inlined
    def _keep(self, reward: int, after: Ints, ends: int) -> None:
        at = self.next_record
        remember(self.memory, at, self.n, self.last, self.action, reward, after, ends)
        self.next_record = (at + 1) % self.capacity
        if self.kept <= at:
            self.kept = at + 1
        self.backlog = self.replays
        if self.until_copy > 0:
            self.until_copy -= 1
