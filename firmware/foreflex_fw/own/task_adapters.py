"""A user's task, made into a `Task` on one of the two loops, as the built-in ones are."""

from foreflex_fw.behaviours.roaming import CRUISE, Roaming
from foreflex_fw.core.context import Context
from foreflex_fw.core.declarations import Param, Settings, Signal
from foreflex_fw.core.senses import Senses
from foreflex_fw.core.task import Task
from foreflex_fw.core.wheels import Wheels
from foreflex_fw.exact import MILLION
from foreflex_fw.kernels import ONE
from foreflex_fw.learning.correlation_loop import CorrelationLoop
from foreflex_fw.learning.reward_loop import RewardLoop
from foreflex_fw.own.instance import Instance, is_within
from foreflex_fw.own.loading import UserFile
from foreflex_fw.portable import Any, Ints
from foreflex_fw.rules.ico import Ico

DECISIONS = Param("task.decisions_hz", 5, (0.5, 25), "Hz", "Decisions a second")
TILINGS = Param("task.tilings", 4, (1, 8), "", "Tilings; 1 is a table", whole=True, live=False)
FASTEST_M_S = 5
SHARPEST_RAD_S = 50
WILDEST = 1000


class OwnTask(Task):
    def __init__(
        self, file: UserFile, context: Context, senses: Senses, wheels: Wheels, make_loop: Any
    ) -> None:
        super().__init__(context, senses, wheels, make_loop)
        self.instance = Instance(file, context, {"_senses": senses})
        self.roaming = None
        if file.kind.avoids:
            avoider = context.underneath(context, "ico", Ico)
            self.roaming = Roaming(context, senses, wheels, avoider, self.mode)
        self.loop: OwnRewardLoop | OwnCorrelationLoop = make_loop()
        context.on_settings(self.set_speed)

    def set_speed(self, settings: Settings) -> None:
        self.instance.user.speed_m_s = settings[CRUISE] / MILLION

    def step(self) -> None:
        instance, roaming = self.instance, self.roaming
        output = self.loop.step(instance)
        speed_m_s, turn_rad_s = self._command(output)
        instance.show()
        if roaming:
            roaming.set_speed(round(1000 * speed_m_s))
            roaming.step(round(1000 * turn_rad_s), False)
            roaming.avoider.show()
        else:
            self.wheels.drive(round(1000 * speed_m_s), round(1000 * turn_rad_s))

    def _command(self, output: "float | None") -> "tuple[float, float]":
        instance = self.instance
        if output is None:
            return instance.user.speed_m_s, 0
        command = instance.call(instance.user.act, output)
        if not (
            _has_length(command, 2)
            and is_within(command[0], FASTEST_M_S)
            and is_within(command[1], SHARPEST_RAD_S)
        ):
            wanted = "a speed within %d m/s and a turn within %d rad/s"
            raise instance.nonsense("act", command, wanted % (FASTEST_M_S, SHARPEST_RAD_S))
        return command[0], command[1]


class OwnRewardLoop(RewardLoop):
    block = "task"
    goal = True

    def __init__(self, file: UserFile, context: Context, name: str, rule: Any) -> None:
        kind, self.title = file.kind, file.guard.file
        self.observed = tuple([Signal("seen_" + each, ONE, "", "") for each in kind.observation])
        self.bins = (kind.bins,) * len(kind.observation)
        self.actions = len(kind.actions)
        meanings = ", ".join(["%d %s" % numbered for numbered in enumerate(kind.actions)])
        self.action_signal = Signal("action", 1, "", meanings)
        self.tilings, self.decisions_hz = TILINGS, DECISIONS
        super().__init__(context, name, rule)

    def step(self, instance: Instance) -> "int | None":
        """The action, or None between episodes."""
        if self.due():
            user = instance.user
            seen = instance.call(user.observe)
            if seen is not None:
                _fill(self.observation, len(self.observed), instance, seen, 0)
            reward = _signal(instance, "reward", instance.call(user.reward), -4, 4)
            if self.deciding and instance.call(user.done):
                self.finish(reward)
            elif seen is not None:
                self.reward = reward if self.deciding else 0
                self.decide()
            elif self.deciding:
                self.abandon()
            else:
                self.shown[1] = 0  # or the last reward would count in the mean until the next
            self.wait_ticks = self.period_ticks
        return self.rule.action if self.deciding else None


class OwnCorrelationLoop(CorrelationLoop):
    block = "task"

    def __init__(self, file: UserFile, context: Context, name: str, rule: Any) -> None:
        names = file.kind.predictors
        self.inputs = len(names)
        self.weights = tuple([Signal("weight_" + n, ONE, "", "Summed weights") for n in names])
        self.shown = context.signals.claim(
            Signal("task_reflex", ONE, "", "The task's filtered reflex u0"),
            Signal("task_output", ONE, "", "The task's neuron's output v"),
        )
        super().__init__(context, name, rule)

    def step(self, instance: Instance) -> float:
        user = instance.user
        _fill(self.predictors, self.inputs, instance, instance.call(user.observe), -1)
        v = self.respond(_signal(instance, "reflex", instance.call(user.reflex), -1, 1), True)
        self.shown[0] = self.rule.u0
        self.shown[1] = v
        self.show()
        return v / ONE


def _fill(signals: Ints, count: int, instance: Instance, numbers: Any, low: int) -> None:
    if not (_has_length(numbers, count) and all(is_within(n, WILDEST) for n in numbers)):
        raise instance.nonsense("observe", numbers, "%d numbers from %d to 1" % (count, low))
    for at, number in enumerate(numbers):
        signals[at] = round(max(low, min(number, 1)) * ONE)


def _signal(instance: Instance, method: str, number: Any, low: int, high: int) -> int:
    """A little too much is cut off. Far too much, or no number, is a fault."""
    if not is_within(number, WILDEST):
        raise instance.nonsense(method, number, "a number from %d to %d" % (low, high))
    return int(round(max(low, min(number, high)) * ONE))  # noqa: RUF046 (for the type checker)


def _has_length(numbers: Any, count: int) -> bool:
    return isinstance(numbers, (list, tuple)) and len(numbers) == count
