"""ICO and actor-critic side by side, mixed by reward (after Dasgupta, Wörgötter and
Manoonpong, 2014). Each part learns as it would alone, and

    o = (1 + m) o_ico + (1 - m) o_ac
    m += eta delta (o_ac - mean o_ac) (o_ico - mean o_ac)

The actor's own chance probes which way pays; ICO gains weight if its advice lay that way.
The actions stand for the outputs 1, 0 and -1.
"""

from foreflex_fw.core.context import FROZEN, Context
from foreflex_fw.core.declarations import Param, Settings
from foreflex_fw.exact import MILLION, packed
from foreflex_fw.kernels import ONE, WEIGHT_ONE
from foreflex_fw.kernels.fixed_point import times_large, weight_as_signal
from foreflex_fw.kernels.linear import add_scaled
from foreflex_fw.learning.reward import Problem
from foreflex_fw.portable import Ints, hot, zeros
from foreflex_fw.rules.actor_critic import ActorCritic

ETA = Param("mix.rate", 0.05, (0, 1), "", "How fast reward shifts weight between ICO and the actor")
LIMIT = WEIGHT_ONE * 3 // 4  # neither is ever silenced, or it could not win its say back


class IcoAc(ActorCritic):
    family = "mixed"

    def __init__(self, context: Context, name: str, problem: Problem) -> None:
        super().__init__(context, name, problem)
        self.m = context.weights.claim(name + ".mix", 1)
        self.credit = zeros(1)
        self.advice = 0  # o_ico, within ONE of zero: the caller keeps it up to date
        context.on_settings(self.configure)

    def configure(self, settings: Settings) -> None:
        self.eta = 0 if settings[FROZEN] else packed(settings[ETA], MILLION)

    def output(self) -> int:
        m = weight_as_signal(self.m[0])
        return times_large(ONE + m, self.advice) + (ONE - m) * (1 - self.action)

    @hot
    def learn(self, x: Ints) -> None:
        ActorCritic.learn(self, x)
        self._mix()
        mean = self.pi[0] - self.pi[2]
        self.credit[0] = times_large((1 - self.action) * ONE - mean, self.advice - mean)

    def finish(self, reward: int) -> None:
        ActorCritic.finish(self, reward)
        self._mix()
        self.credit[0] = 0

    def abandon(self) -> None:
        ActorCritic.abandon(self)
        self.credit[0] = 0

    @hot
    def _mix(self) -> None:
        add_scaled(self.m, self.credit, 1, self.eta, self.delta, LIMIT)
