"""What a reward rule is told of its task, and what it must offer."""

from foreflex_fw.core.context import Context
from foreflex_fw.core.declarations import Param, Settings, Signal
from foreflex_fw.portable import Ints, zeros


class Problem:
    """A choice among `actions`, in states that have `n` active features out of `features`.

    The features encode `observation`, whose numbers run from 0 to ONE and which `observed`
    describes. With a `goal`, reward has to be found, where otherwise it is all punishment.
    `shaping` is the setting without which the only reward comes at the goal.
    """

    def __init__(
        self,
        features: int,
        n: int,
        actions: int,
        observed: "tuple[Signal, ...]" = (),
        goal: bool = False,
        shaping: "Param | None" = None,
    ) -> None:
        self.features = features
        self.n = n
        self.actions = actions
        self.observed = observed
        self.observation: Ints = zeros(len(observed))
        self.goal = goal
        self.shaping = shaping

    def is_sparse(self, settings: Settings) -> bool:
        return bool(self.shaping and not settings[self.shaping])


class RewardRule:
    """Rewards, `value` and `delta` are in units of ONE. Values saturate at 4."""

    family = "reward"
    role = "learner"  # or a "baseline" that does not learn, or an "agent" on the host
    tiled = True  # if not, it has no features, and each `x` is the observation itself

    def __init__(self, context: Context, name: str, problem: Problem) -> None:
        self.problem = problem
        self.actions = problem.actions
        self.value = self.delta = self.action = self.reward = 0
        self.pending = False  # whether `act` has left something for `learn`
        self.backlog = 0  # work for further calls of `learn`, which may wait or be dropped
        self.rng = context.rng(name.split(".")[0] + " actions")

    def act(self, x: Ints, reward: int) -> None:
        """Set `action` for the state with the active features `x`, reached with this reward.

        It may leave the learning `pending`, so that no one tick has to do it all.
        """
        raise NotImplementedError

    def learn(self, x: Ints) -> None:
        """Do what is `pending`, with the same `x`, or else a short piece of the `backlog`."""

    def step(self, x: Ints, reward: int) -> int:
        """Act and learn at once, and return the action."""
        self.act(x, reward)
        while self.pending or self.backlog:
            self.learn(x)
        return self.action

    def finish(self, reward: int) -> None:
        """The episode has ended, with this last reward."""

    def abandon(self) -> None:
        """The episode was cut short, which says nothing about where it would have led."""
