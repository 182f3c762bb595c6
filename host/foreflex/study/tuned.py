"""What a search came to, and the `--config` file that it leaves."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from foreflex.study.comparison import plain
from foreflex.study.folder import Folder
from foreflex.study.stats import Estimate
from foreflex_base.outputs import beside
from foreflex_base.settings import Value

CONFIG = "tuned.toml"
TELLING_SEEDS = 6  # with fewer, a coin would win them all more than once in 40
VERDICTS = {
    "better": "The winner is better than the defaults.",
    "unclear": "The winner did better, but within chance; more --check-seeds would tell.",
    "no better": "The winner did no better on fresh seeds, so the defaults are kept.",
}


@dataclass(frozen=True, kw_only=True)
class Tuned:
    """The defaults are the robot's, under any `fixed` settings. Costs are on the `fresh` seeds."""

    task: str
    rule: str
    cost: str  # in words
    fixed: dict[str, Value]
    start: dict[str, Value]  # each searched setting's default
    winner: dict[str, Value]  # those that it changes
    tried: list[tuple[dict[str, Value], float]]
    fresh: range
    defaults_cost: Estimate
    winner_cost: Estimate
    difference: Estimate
    folder: Path
    config: Path
    ran: int  # the other runs were already in the folder

    @property
    def verdict(self) -> str:
        if self.difference.high < 0 and len(self.fresh) >= TELLING_SEEDS:
            return "better"
        return "unclear" if self.difference.value < 0 else "no better"

    @property
    def settings(self) -> dict[str, Value]:
        """What the config file holds."""
        return self.fixed | ({} if self.verdict == "no better" else self.winner)

    def summary(self) -> list[str]:
        return [
            f"{self.task} by {self.rule}: the best of {len(self.tried)} candidates, checked on "
            f"fresh seeds {self.fresh[0]} to {self.fresh[-1]}, with 95% intervals",
            f"  cost        {self.cost}",
            f"  defaults    {self.defaults_cost}",
            f"  winner      {self.winner_cost}",
            f"  difference  {self.difference:+.3g}",
            VERDICTS[self.verdict],
        ]

    def figures(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {
            "task": self.task,
            "rule": self.rule,
            "candidates": len(self.tried),
            "fresh_seeds": list(self.fresh),
            "defaults_cost": plain(self.defaults_cost),
            "winner_cost": plain(self.winner_cost),
            "difference": plain(self.difference),
            "verdict": self.verdict,
            "winner": self.winner,
            "settings": self.settings,
            "config": str(self.config),
            "folder": str(self.folder),
            "ran": self.ran,
        }

    def write(self, folder: Folder) -> "Tuned":
        """Returns itself with the `config` that was written: never over a file of the user's."""
        folder.write_csv(
            "candidates.csv",
            [{"cost": round(cost, 6), **self.start, **changes} for changes, cost in self.tried],
        )
        lines = [f"# {line}" for line in self.summary()]
        for name, value in sorted(self.settings.items()):
            was = (
                f"  # was {json.dumps(self.start[name])}"
                if value != self.start.get(name, value)
                else ""
            )
            lines.append(f"{name} = {json.dumps(value)}{was}")
        content = ("\n".join(lines) + "\n").encode()
        if self.config != folder.path / CONFIG or folder.edited(CONFIG):
            return replace(self, config=beside(self.config, content))
        folder.write(CONFIG, content, keep_old=True)
        return self
