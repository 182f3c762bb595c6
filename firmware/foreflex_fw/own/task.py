"""The two kinds of task that a user can write. Subclass one, as a class named `Task`."""

from foreflex_fw.core.senses import Senses
from foreflex_fw.own.base import UserCode
from foreflex_fw.portable import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Sequence


class UserTask(UserCode):
    needs: "Sequence[str]" = ()  # the senses that it reads
    scores: "Sequence[str]" = ()  # some of its signals; `tune` makes the first one's mean large
    robot: "str | None" = None  # what the simulator takes by default: a name, or a file nearby
    arena: "str | None" = None
    avoids = True  # whether wander, the bump reflex and learned avoidance act underneath
    speed_m_s: float  # the setting `drive.speed_m_s`

    taken = (
        "setup random sense needs scores robot arena avoids speed_m_s rule observation actions "
        "bins predictors observe reward done reflex act output decisions_hz tilings"
    )
    _senses: Senses

    def sense(self, name: str) -> "list[float]":
        """The present readings of a sense, in real units and in the profile's order."""
        if name not in self.needs:
            raise ValueError("add %r to needs" % name)
        readings, scale = self._senses.scaled(name)
        return [reading / scale for reading in readings]


class RewardTask(UserTask):
    """For `actor-critic`, `sarsa`, `q` and the other rules that learn from reward."""

    rule = "sarsa"  # the default
    observation: "Sequence[str]" = ()  # a name for each number that `observe` returns
    actions: "Sequence[str]" = ()  # a name for each
    bins = 3  # how finely each of those numbers is tiled

    def observe(self) -> "Sequence[float] | None":
        """Each decision: numbers from 0 to 1, or None while there is nothing to decide."""
        raise NotImplementedError("Task needs a method observe(self)")

    def reward(self) -> float:
        """Each decision, after `observe`: what the last action has earned."""
        raise NotImplementedError("Task needs a method reward(self)")

    def done(self) -> bool:
        """Each decision, after `reward`: whether the episode has come to its end."""
        return False

    def act(self, action: int) -> "tuple[float, float]":
        """Each tick: the speed in m/s and the leftward turn in rad/s that an action stands for."""
        raise NotImplementedError("Task needs a method act(self, action)")


class CorrelationTask(UserTask):
    """For `ico`, `iso`, `iso3` and the other rules that learn to forestall a reflex."""

    rule = "ico"  # the default
    predictors: "Sequence[str]" = ()  # a name for each number that `observe` returns

    def observe(self) -> "Sequence[float]":
        """Each tick: the predictors, from -1 to 1."""
        raise NotImplementedError("Task needs a method observe(self)")

    def reflex(self) -> float:
        """Each tick, after `observe`: the late, inborn response, from -1 to 1."""
        raise NotImplementedError("Task needs a method reflex(self)")

    def act(self, output: float) -> "tuple[float, float]":
        """Each tick: the speed in m/s and the leftward turn in rad/s, from the neuron's output."""
        raise NotImplementedError("Task needs a method act(self, output)")
