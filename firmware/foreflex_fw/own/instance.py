"""The user's object in one run, with its settings and signals."""

from foreflex_fw.core.context import Context
from foreflex_fw.core.declarations import Settings
from foreflex_fw.exact import MILLION
from foreflex_fw.own.guard import STEP_MS
from foreflex_fw.own.loading import TURNS, UserFile
from foreflex_fw.portable import Any


class Instance:
    allocates = True

    def __init__(self, file: UserFile, context: Context, facts: "dict[str, Any]") -> None:
        """`facts` become attributes of the object, before its `setup` is called."""
        context.allocates |= self.allocates
        self.file = file
        self.guard = file.guard
        self.user = user = self.guard.set_up(file.kind)
        user._rng = context.rng("own" if file.noun == "rule" else "own " + file.noun)
        for attribute, value in list(facts.items()) + [(name, 0) for name, _ in file.signals]:
            setattr(user, attribute, value)
        self.shown = context.signals.claim(*[signal for _, signal in file.signals])
        context.when_built(context.on_settings, self.configure)
        context.when_built(self.guard.set_up, user.setup)

    def configure(self, settings: Settings) -> None:
        self.most_turns = settings.scaled(TURNS)
        for attribute, param in self.file.params:
            setattr(self.user, attribute, self.inside(param, settings[param]))

    def inside(self, param: Any, millionths: int) -> Any:
        """A setting as the user's code sees it."""
        return millionths / MILLION

    def call(self, method: Any, *arguments: Any) -> Any:
        return self.guard.call(self.most_turns, STEP_MS, method, *arguments)

    def show(self) -> None:
        for at, (attribute, signal) in enumerate(self.file.signals):
            self.shown[at] = self.scaled(attribute, signal.scale)

    def scaled(self, attribute: str, scale: int) -> int:
        value = getattr(self.user, attribute)
        most = (1 << 30) // scale - 1
        if not is_within(value, most):
            cause = "self.%s is %s; it must be a number within %d of zero"
            raise self.guard.fault(cause % (attribute, repr(value)[:40], most), 0)
        return round(value * scale)  # type: ignore[no-any-return]

    def nonsense(self, method: str, result: Any, wanted: str) -> Exception:
        cause = "%s returned %s; it must return %s" % (method, repr(result)[:40], wanted)
        return self.guard.fault(cause, self.guard.left_at)


def is_within(value: Any, most: float) -> bool:
    return isinstance(value, (int, float)) and -most <= value <= most
