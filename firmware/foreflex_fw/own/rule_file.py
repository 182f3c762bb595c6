"""A user's rule file, as one more row of the catalog."""

from foreflex_fw.core.catalog import Catalog
from foreflex_fw.core.declarations import ParamRow
from foreflex_fw.own.integer_rule import IntegerCorrelation, OwnIntegerCorrelation
from foreflex_fw.own.loading import UserFile
from foreflex_fw.own.rule import Correlation, Reward
from foreflex_fw.own.rule_adapters import OwnCorrelation, OwnReward
from foreflex_fw.portable import Any

ADAPTERS: "dict[Any, Any]" = {
    Correlation: OwnCorrelation,
    IntegerCorrelation: OwnIntegerCorrelation,
    Reward: OwnReward,
}


class RuleFile(UserFile):
    def __init__(self, record: "dict[str, Any]") -> None:
        super().__init__(record, "rule", (Correlation, IntegerCorrelation, Reward))

    def add_to(self, catalog: Catalog, params: "dict[str, ParamRow]") -> None:
        super().add_to(catalog, params)
        adapter = ADAPTERS[self.base]
        row = {"rule": self.name, "class": "own rule", "family": adapter.family, "role": "learner"}
        catalog.add(row | {"wiring": "mirrored"}, {"own rule": self.adapted(adapter)})
