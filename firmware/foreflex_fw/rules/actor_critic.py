"""Actor-critic with eligibility traces (Barto, Sutton and Anderson, 1983).

In a state with features x, reached with reward r:

    a is drawn from pi = softmax(h . x)
    delta = r + gamma v . x - V,  where V was v . x in the state before
    v += alpha delta e_v;  e_v = gamma lambda e_v + x
    h += beta delta e_h;   e_h = gamma lambda_h e_h + x (1[a] - pi)

The actor has its own lambda, a short one: long traces blame an action for its successors' luck.
Preferences in use also decay a little, so the actor never grows too sure to change its mind.
"""

from foreflex_fw.core.context import Context
from foreflex_fw.core.declarations import Param, Settings
from foreflex_fw.kernels import SHARPNESS_ONE
from foreflex_fw.kernels.fixed_point import times_rounded
from foreflex_fw.kernels.sampling import choose, draw
from foreflex_fw.learning.reward import Problem, RewardRule
from foreflex_fw.learning.table import Table
from foreflex_fw.portable import Ints, hot

BETA = Param("actor.rate", 4, (0, 20), "", "Step size of the actor's preferences")
ACTOR_LAMBDA = Param("actor.lambda", 0.2, (0, 1), "", "Decay a decision of the actor's own traces")
DECAY = Param("actor.doubt", 0.018, (0, 0.2), "", "Share of a preference lost each time it is used")
# A reward that comes only at the end must reach further back, and be remembered for longer.
SPARSE_LAMBDA = Param("actor.sparse_lambda", 0.7, (0, 1), "", "actor.lambda with no shaping")
SPARSE_DECAY = Param("actor.sparse_doubt", 0.005, (0, 0.2), "", "actor.doubt with no shaping")


class ActorCritic(RewardRule):
    def __init__(self, context: Context, name: str, problem: Problem) -> None:
        super().__init__(context, name, problem)
        self.critic = Table(context, name + ".critic", problem.features, problem.n, 1)
        self.actor = Table(context, name + ".actor", problem.features, problem.n, problem.actions)
        self.pi = self.actor.values
        self.begun = False
        context.on_settings(self.critic.set_rates)
        context.on_settings(self.set_actor_rates)

    def set_actor_rates(self, settings: Settings) -> None:
        if self.problem.is_sparse(settings):
            self.actor.set_rates(settings, BETA, SPARSE_LAMBDA, SPARSE_DECAY)
        else:
            self.actor.set_rates(settings, BETA, ACTOR_LAMBDA, DECAY)

    @hot
    def act(self, x: Ints, reward: int) -> None:
        self.actor.evaluate(x)
        self.action = choose(self.pi, self.pi, self.actions, SHARPNESS_ONE, 0, draw(self.rng))
        self.reward = reward
        self.pending = True

    @hot
    def learn(self, x: Ints) -> None:
        critic, delta = self.critic, 0
        if self.begun:
            delta = self.reward + times_rounded(critic.gamma, critic.evaluate(x)) - self.value
        self.value = critic.update(delta, x, 0, critic.no_baseline)
        self.actor.update(delta, x, self.action, self.pi)
        self.delta = delta
        self.begun = True
        self.pending = False

    def finish(self, reward: int) -> None:
        self.delta = reward - self.value if self.begun else 0
        self._end(self.delta)

    def abandon(self) -> None:
        self._end(0)

    def _end(self, delta: int) -> None:
        self.critic.end(delta)
        self.actor.end(delta)
        self.begun = False
