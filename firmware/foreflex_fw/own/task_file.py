"""A user's task file: its declarations checked, and made one more row of the catalog."""

from foreflex_fw.behaviours.roaming import AVOIDERS
from foreflex_fw.core.catalog import Catalog, rules_of
from foreflex_fw.core.declarations import Param, ParamRow
from foreflex_fw.core.task import declare
from foreflex_fw.own.loading import UserFile
from foreflex_fw.own.task import CorrelationTask, RewardTask
from foreflex_fw.own.task_adapters import (
    DECISIONS,
    TILINGS,
    OwnCorrelationLoop,
    OwnRewardLoop,
    OwnTask,
)
from foreflex_fw.portable import Any

MOST_NAMES = 16
MOST_BINS = 32
UNDERNEATH = "flank", "ahead", "reflex"  # learned avoidance shows weights by these names
TRIAL = Param("own.trial_s", 30, (1, 3600), "s", "Length of a trial of `evaluate`")


class TaskFile(UserFile):
    def __init__(self, record: "dict[str, Any]") -> None:
        super().__init__(record, "task", (CorrelationTask, RewardTask))
        kind, fault = self.kind, self.guard.fault
        self.rewards = self.base is RewardTask
        self._check_names("needs", 0)
        if self.rewards:
            self._check_names("observation", 1)
            self._check_names("actions", 2)
            if type(kind.bins) is not int or not 1 <= kind.bins <= MOST_BINS:
                raise fault("bins must be a whole number from 1 to %d" % MOST_BINS, 0)
        else:
            for name in self._check_names("predictors", 1):
                if kind.avoids and (name in UNDERNEATH or name.startswith("range_")):
                    raise fault("the predictor's name %s is taken; choose another" % name, 0)
        for name in self._check_names("scores", 0):
            if name not in dict(self.signals):
                raise fault("the score %s is no signal; add %s = Signal()" % (name, name), 0)
        for attribute in "rule", "robot", "arena":
            if not isinstance(getattr(kind, attribute), (str, type(getattr(self.base, attribute)))):
                raise fault("%s must be a name in quotes" % attribute, 0)
        for method in "observe", "reward" if self.rewards else "reflex", "act":
            if getattr(kind, method) is getattr(self.base, method):
                raise fault("Task needs a method %s; add it" % method, 0)

    def add_to(self, catalog: Catalog, params: "dict[str, ParamRow]") -> None:
        super().add_to(catalog, params)
        kind = self.kind
        scores = tuple(["task_" + name for name in kind.scores] + ["reward"] * self.rewards)
        loops: dict[str, Any] = {"reward" if self.rewards else "correlation": "own loop"}
        if kind.avoids:
            loops["underneath"] = AVOIDERS
        declaration = declare(
            "Your own task.",
            needs=kind.needs,
            loops=loops,
            default_rule=kind.rule,
            reference="random" if self.rewards else "reflex",
            scores=scores + ("bumps", "contact_s", "distance_m"),
            curves=scores[:1] + ("bumps_per_min",),
            cost="-" + scores[0] if scores else "",
            trial={"settings": {}, "limit": TRIAL.name},
            robot=kind.robot,
            arena=kind.arena,
        )
        loop = OwnRewardLoop if self.rewards else OwnCorrelationLoop
        classes = {"own task": self.adapted(OwnTask), "own loop": self.adapted(loop)}
        rules = rules_of(declaration, catalog.rows())
        if kind.rule not in rules or kind.rule.endswith(".py"):
            choices = ", ".join(sorted([name for name in rules if rules[name] == "learner"]))
            raise self.guard.fault("rule cannot be %r; choose from %s" % (kind.rule, choices), 0)
        catalog.add({"task": self.name, "class": "own task"} | declaration, classes)
        params[TRIAL.name] = TRIAL
        if self.rewards:
            params[DECISIONS.name], params[TILINGS.name] = DECISIONS, TILINGS

    def _check_names(self, attribute: str, least: int) -> Any:
        names = getattr(self.kind, attribute)
        if not (
            isinstance(names, (list, tuple))
            and all(isinstance(name, str) for name in names)
            and least <= len(set(names)) == len(names) <= MOST_NAMES
        ):
            cure = '%s must list %d to %d different names, as in %s = ["a", "b"]'
            raise self.guard.fault(cure % (attribute, least, MOST_NAMES, attribute), 0)
        for name in names:
            self.check_name(name)
        return names
