"""Gymnasium environments that steer the firmware, simulated or on a port.

>>> import gymnasium
>>> env = gymnasium.make("foreflex.gym:foreflex/Dock-v0")
"""

from foreflex.records.tasks import built_in_tasks
from foreflex_base.extras import require

gymnasium = require("gymnasium", "gym")

from foreflex.gym.env import ForeflexEnv as ForeflexEnv  # noqa: E402
from foreflex.gym.policies import chip_weights as chip_weights  # noqa: E402
from foreflex.gym.steering import driven_by as driven_by  # noqa: E402

_ENTRY = "foreflex.gym.env:ForeflexEnv"

for _task in built_in_tasks().values():
    if "agent" in _task.rules.values():
        _variants: dict[str, dict[str, str]] = {"": {}}
        if isinstance(_task.loops["reward"], dict):  # it has a choice of wirings
            _variants = {"": {"wiring": "mirrored"}, "Blank": {"wiring": "blank"}}
        for _suffix, _more in _variants.items():
            gymnasium.register(
                f"foreflex/{_task.name.title().replace('-', '')}{_suffix}-v0",
                _ENTRY,
                max_episode_steps=_task.episode_steps,
                kwargs={"task": _task.name} | _more,
            )
gymnasium.register("foreflex/Task-v0", _ENTRY)  # for a task file, given as `task`
