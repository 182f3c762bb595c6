"""`line`: follow tape, and learn from a late reflex to steer before it fires."""

from foreflex_fw.behaviours.following import Following
from foreflex_fw.core.task import declare

TASK = declare(
    "Follows a line, and learns to steer before it nearly loses it.",
    needs=("floor",),
    loops={
        "correlation": "behaviours.steering.Steerer",
        "reward": "behaviours.reward_steering.RewardSteerer",
    },
    controllers={"pd": "behaviours.pd.Pd"},
    default_rule="ico",
    reference="reflex",
    scores=("laps", "lost_laps", "reflex_events_per_lap", "line_error_mm", "last_lap_error_mm"),
    curves=("reflex_events_per_lap", "line_error_mm"),
    cost="line_error",
    minutes=3,
    tune_minutes=2,
    bin_s=30,
    conditions=("line",),
    episode_steps=500,
    robot="3pi",
    arena="track",
)


class Line(Following):
    pass
