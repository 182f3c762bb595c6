"""Gymnasium environments that steer the firmware, simulated or on a port.

>>> import gymnasium
>>> env = gymnasium.make("foreflex.gym:foreflex/Dock-v0")
"""

from foreflex_base.extras import require

gymnasium = require("gymnasium", "gym")

from foreflex.gym.env import ForeflexEnv as ForeflexEnv  # noqa: E402
from foreflex.gym.steering import driven_by as driven_by  # noqa: E402

# An agent could circle beside an obstacle for ever, so an encounter is cut after a minute.
for _task, _most_steps in ("avoid", 300), ("dock", None), ("forage", None):
    gymnasium.register(
        f"foreflex/{_task.capitalize()}-v0",
        "foreflex.gym.env:ForeflexEnv",
        max_episode_steps=_most_steps,
        kwargs={"task": _task},
    )
