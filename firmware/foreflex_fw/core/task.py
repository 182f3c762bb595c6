"""What a task is: a declaration, from which every tool learns of it, and a class that steps."""

from foreflex_fw.core.context import Context
from foreflex_fw.core.declarations import Refusal, Signal
from foreflex_fw.core.senses import Senses
from foreflex_fw.core.wheels import Wheels
from foreflex_fw.portable import TYPE_CHECKING, Any, Ints, zeros

if TYPE_CHECKING:
    from collections.abc import Mapping

# A task that makes attempts at a goal shows this signal, by which they are counted and timed.
MODE = Signal("mode", 1, "", "0 roaming, 1 searching for the dock, 2 charging")
ROAMING, SEARCHING, CHARGING = range(3)


def declare(
    summary: str,
    *,
    default_rule: str,
    reference: str = "",
    needs: "tuple[str, ...]" = (),
    loops: "Mapping[str, str | dict[str, str]] | None" = None,
    controllers: "dict[str, str] | None" = None,
    scores: "tuple[str, ...]" = (),
    curves: "tuple[str, ...]" = (),
    cost: str = "",
    minutes: float = 5,
    tune_minutes: float = 3,
    bin_s: float = 15,
    conditions: "tuple[str, ...]" = (),
    tunes: "tuple[str, ...]" = (),
    trial: "dict[str, Any] | None" = None,
    episode_steps: "int | None" = None,
    robot: "str | None" = None,
    arena: "str | None" = None,
) -> "dict[str, Any]":
    """A task's row in the catalog. A task with no `scores` is for foreflex's own use.

    reference: the baseline that `compare` sets the other rules against.
    needs: the senses without which it cannot run.
    loops: for each family of rules that it takes, the class that wires such a rule to the senses,
        or one for each `learn.wiring`. Under the key "underneath" it may name another loop, which
        the task finds as `context.underneath` and runs whatever the rule.
    controllers: hand-wired baselines, by name. Classes are named as "folder.module.Class".
    scores, curves: the figures of `compare`, in its table and over time. Each names one of the
        host's measures. A score may be a signal instead, for its mean, and can then be a curve too.
    cost: what `tune` makes small: one of the host's costs, a score, or "-" and a score.
    minutes, tune_minutes: how long those two let it run. A curve's point spans at least `bin_s`.
    conditions: the groups of settings that describe the test, which `tune` must not ease.
    tunes: the groups that `tune` searches here, though they describe the test in other tasks.
    trial: the "settings" that make a run one trial of `evaluate`, and the one that is its "limit".
        It gets "grace_s" more to end by itself, and starts at least "from_dock_m" from the dock.
    episode_steps: the decisions after which Gymnasium cuts an episode short.
    robot, arena: what the simulator takes unless it is told otherwise.
    """
    return {
        "summary": summary,
        "default_rule": default_rule,
        "reference": reference,
        "needs": needs,
        "loops": loops or {},
        "controllers": controllers or {},
        "scores": scores,
        "curves": curves,
        "cost": cost,
        "minutes": minutes,
        "tune_minutes": tune_minutes,
        "bin_s": bin_s,
        "conditions": conditions,
        "tunes": tunes,
        "trial": trial,
        "episode_steps": episode_steps,
        "robot": robot,
        "arena": arena,
    }


class Task:
    def __init__(self, context: Context, senses: Senses, wheels: Wheels, make_loop: Any) -> None:
        """`make_loop()` builds the declared loop or controller that the run's rule calls for."""
        self.wheels = wheels
        self.done = False  # set to end the run
        self.failure: Refusal | None = None  # why, if it has given up
        self.mode: Ints = zeros(1)  # these two are for the journal, if the task has them
        self.flat_batteries: Ints = zeros(1)

    def step(self) -> None:
        """Learn from this tick's senses, and command the wheels."""
        raise NotImplementedError

    def chart(self) -> "tuple[dict[str, Any], bytes]":
        """What it has learned of places, for the host to draw."""
        return {}, b""
