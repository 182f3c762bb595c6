"""A user's correlation rule in whole numbers, and what makes it look like a built-in one."""

from foreflex_fw.core.context import Context
from foreflex_fw.exact import MILLION, divide
from foreflex_fw.kernels import ONE
from foreflex_fw.kernels.fixed_point import limited
from foreflex_fw.kernels.sampling import draw
from foreflex_fw.learning.correlation import CorrelationRule
from foreflex_fw.own.base import RateParam
from foreflex_fw.own.guard import STEP_MS
from foreflex_fw.own.loading import UserFile
from foreflex_fw.own.rule import UserRule
from foreflex_fw.own.rule_adapters import RuleInstance
from foreflex_fw.own.vectors import StepSize, Vector, WeightVector
from foreflex_fw.portable import Any, hot, micropython, zeros

MOST_OUTPUT = 4 * ONE
MOST_SIGNAL = (1 << 30) - 1  # past this, a chip would allocate


class IntegerCorrelation(UserRule):
    """As `Correlation`, but every number is whole, and stands for itself over ONE.

    `step` must make no float, list or new attribute. Its blocks of weights are `WeightVector`s.
    """

    taken = UserRule.taken + " vector"
    _kind_of_weights = WeightVector
    traces: Vector

    def step(self, u: Vector, u0: int, du0: int) -> int:
        """Each tick: the output, from the predictors, the reflex and its change since the last."""
        raise NotImplementedError("Rule needs a method step(self, u, u0, du0)")

    def vector(self, count: int) -> Vector:
        """In `setup`: a vector of zeros, for the rule's own state."""
        if not 0 < count <= 2048:
            raise ValueError("a vector holds 1 to 2048 numbers")
        return Vector(zeros(count), count)

    def random(self) -> int:
        """From 0 up to ONE, decided by the run's seed."""
        return draw(self._rng)


class IntegerInstance(RuleInstance):
    allocates = False

    def inside(self, param: Any, millionths: int) -> Any:
        if isinstance(param, RateParam):
            return StepSize(millionths)
        return divide(millionths * ONE, MILLION)


class OwnIntegerCorrelation(CorrelationRule):
    def __init__(
        self, file: UserFile, context: Context, name: str, predictors: int, *bank: Any
    ) -> None:
        super().__init__(context, name, predictors, *bank)
        self.context = context
        self.vector = WeightVector(self.w, self.n)
        self.vector.limit = self.limit
        for _, signal in file.signals:
            signal.scale = ONE
        instance = self.instance = IntegerInstance(
            file, context, name, self.vector, traces=Vector(self.e, self.n)
        )
        names = tuple([attribute for attribute, _ in file.signals])
        self.guard, self.predictors = file.guard, Vector(self.u, self.n)
        # One tuple costs the tick one look-up, where attributes would cost one apiece.
        self.parts: Any = instance.user, names, instance.shown

    def step(self, plastic: bool) -> int:
        user, names, shown = self.parts
        try:
            v = self._ask_user(plastic)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            raise self._explained(error, None, None)
        if type(v) is not int:
            raise self._explained(None, "step returned", v)
        for at in range(len(names)):
            value = getattr(user, names[at])
            if type(value) is not int or not -MOST_SIGNAL <= value <= MOST_SIGNAL:
                raise self._explained(None, names[at], value)
            shown[at] = value
        return limited(v, MOST_OUTPUT)

    @hot
    def _ask_user(self, plastic: bool) -> Any:
        instance, guard = self.instance, self.guard
        u0, before = self.filter(), self.u0
        self.u0 = u0
        self.vector.limit = self.limit
        for block in instance.blocks:
            block.plastic = plastic and not instance.frozen
        guard.begin(instance.most_turns, STEP_MS)
        v = instance.user.step(self.predictors, u0, u0 - before)
        guard.check(0, 0)
        return v

    def _explained(self, error: Any, what: "str | None", value: Any) -> Any:
        """The fault in words, for which the heap is unlocked."""
        guard, locked = self.guard, not self.context.allocates
        if locked:
            micropython.heap_unlock()
        try:
            if isinstance(error, MemoryError) and not guard.overrun:
                cause = "step made a float or another object; keep to whole numbers"
                return guard.fault(cause + ", and make state in setup", guard.line_of(error))
            if error:
                return guard.failure(error)
            what = what if " " in str(what) else "self.%s is" % what
            cause = "%s %s; it must be a whole number" % (what, repr(value)[:40])
            return guard.fault(cause, guard.left_at)
        finally:
            if locked:
                micropython.heap_lock()
