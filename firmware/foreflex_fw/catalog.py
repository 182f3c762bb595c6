"""The tasks, the rules that each can use, and the modules that declare parameters.

All are named by text, so that the chip holds in memory only what a run uses.
"""

import sys

from foreflex_fw.kit import Kit
from foreflex_fw.link.table import Param, ParamRow
from foreflex_fw.portable import LINKED, Any
from foreflex_fw.senses import Senses
from foreflex_fw.tasks.task import Task
from foreflex_fw.wheels import Wheels

# What the default rules need, which is linked into one module with the tick; and all the rest.
RESIDENT = """
    link.table kit gate button senses wheels
    rules.correlation rules.ico rules.reward rules.td rules.actor_critic
    tasks.avoiders tasks.bump tasks.wander tasks.roaming tasks.compass tasks.places tasks.seekers
    tasks.homing tasks.hunger tasks.forage
"""
OCCASIONAL = """
    rules.iso rules.iso3 rules.reflex rules.random rules.action_values rules.sarsa rules.q
    rules.constant rules.fixed rules.external rules.ico_ac
    tasks.reward_avoider tasks.attraction tasks.steered
    tasks.avoid tasks.dock tasks.drive tasks.baselines journal
"""


def parameters() -> "dict[str, ParamRow]":
    """Every parameter, by name. This imports the whole firmware."""
    modules = [_module(name) for name in (RESIDENT + OCCASIONAL).split()]
    found = [value for module in modules for value in module.__dict__.values()]
    return {value.name: value for value in found if isinstance(value, Param)}


class Entry:
    """A task and its rules. Each rule is a pair: its wiring, and the class that is wired in."""

    def __init__(self, task: str, default_rule: str, rules: "dict[str, Any]") -> None:
        self.task = task
        self.default_rule = default_rule
        self.rules = rules

    def build(self, kit: Kit, senses: Senses, wheels: Wheels, name: str) -> Task:
        wiring, rule = self.rules[name]
        wiring = _named("tasks", wiring)
        rule = _named("rules", rule) if isinstance(rule, str) else rule
        kind = _named("tasks", self.task)
        _release()
        task: Task = kind(kit, senses, wheels, lambda: wiring(kit, name, rule))
        return task


def _module(name: str) -> Any:
    __import__("foreflex_fw." + name)
    return sys.modules["foreflex_fw." + name]


def _named(package: str, name: str) -> Any:
    module, member = name.split(".")
    if LINKED and member in globals():
        return globals()[member]
    return getattr(_module(package + "." + module), member)


def _release() -> None:
    """Let the occasional modules go. One that a run uses lives on through its classes."""
    if LINKED:
        for name in list(sys.modules):
            if name.startswith(("foreflex_fw.rules.", "foreflex_fw.tasks.")):
                package, module = name.rsplit(".", 1)
                del sys.modules[name]
                delattr(sys.modules[package], module)


AVOIDERS = {
    "ico": ("avoiders.CorrelationAvoider", "ico.Ico"),
    "iso": ("avoiders.CorrelationAvoider", "iso.Iso"),
    "iso3": ("avoiders.CorrelationAvoider", "iso3.Iso3"),
    "actor-critic": ("reward_avoider.RewardAvoider", "actor_critic.ActorCritic"),
    "sarsa": ("reward_avoider.RewardAvoider", "sarsa.Sarsa"),
    "q": ("reward_avoider.RewardAvoider", "q.Q"),
    "external": ("steered.SteeredAvoider", "external.External"),
    "reflex": ("avoiders.CorrelationAvoider", "reflex.Reflex"),
    "fixed": ("avoiders.CorrelationAvoider", "fixed.Fixed"),
    "constant": ("reward_avoider.RewardAvoider", "constant.Constant"),
}
SEEKERS = {
    "actor-critic": ("seekers.RewardSeeker", "actor_critic.ActorCritic"),
    "sarsa": ("seekers.RewardSeeker", "sarsa.Sarsa"),
    "q": ("seekers.RewardSeeker", "q.Q"),
    "ico": ("attraction.CorrelationSeeker", "ico.Ico"),
    "iso": ("attraction.CorrelationSeeker", "iso.Iso"),
    "ico-ac": ("attraction.MixedSeeker", "ico_ac.IcoAc"),
    "external": ("steered.SteeredSeeker", "external.External"),
    "random": ("seekers.RewardSeeker", "random.Random"),
    "constant": ("seekers.RewardSeeker", "constant.Constant"),
    "braitenberg": ("baselines.Braitenberg", None),
    "wall-following": ("baselines.WallBraitenberg", None),
}
DRIVERS = {"regulated": ("drive.Regulated", None), "open-loop": ("drive.OpenLoop", None)}
TASKS = {
    "avoid": Entry("avoid.Avoid", "ico", AVOIDERS),
    "dock": Entry("dock.Dock", "actor-critic", SEEKERS),
    "forage": Entry("forage.Forage", "actor-critic", SEEKERS),
    "drive": Entry("drive.Drive", "regulated", DRIVERS),
}
