"""`race`: follow a closed line, and learn the steering and the speed for each place of the lap."""

from foreflex_fw.behaviours.following import Following
from foreflex_fw.core.task import declare

TASK = declare(
    "Learns the steering and the speed for each place of a lap.",
    needs=("floor", "wheel_speed"),
    loops={"course": "behaviours.racing.Racer"},
    controllers={"pd": "behaviours.pd.Pd", "reflex": "behaviours.steering.Steerer"},
    default_rule="ilc",
    reference="pd",
    scores=("laps", "lost_laps", "lap_s", "last_lap_s", "line_error_mm"),
    curves=("lap_s", "line_error_mm"),
    cost="lap_time",
    minutes=2,
    tune_minutes=2,
    bin_s=15,
    tunes=("drive",),
    robot="3pi",
    arena="track",
)


class Race(Following):
    pass
