"""Looking round with one sensor, by swinging the whole robot from side to side.

A sonar hears nothing of a wall at a slant, but on a weaving course it faces each wall now and then.
The obstacle lies on the side towards which the robot was turning when the echo came.
"""

from foreflex_fw.behaviours.view import View
from foreflex_fw.behaviours.wander import WEAVE, Wander
from foreflex_fw.core.context import Context
from foreflex_fw.core.declarations import RATE, Param, Settings
from foreflex_fw.core.task import ROAMING
from foreflex_fw.portable import Ints, zeros

PERIOD = Param("weave.period_s", 2, (0.5, 10), "s", "Time for one weave, to and fro")
MEMORY = Param("weave.memory_s", 0.4, (0, 2), "s", "In a weave, how long a lost echo still counts")

SWERVE_MRAD_S = 1000
CLEAR_MS = 250  # an echo that comes sooner after the last belongs to the same obstacle


class Weave:
    """`look` stands in for the view's, and `step` for the wander's."""

    def __init__(self, context: Context, view: View, mode: Ints) -> None:
        self.view, self.mode = view, mode
        self.wander = Wander(context).step
        self.command, self.speeds = context.wheels.command, context.wheels.expected
        self.peaks, self.ages = zeros(len(view.near)), zeros(len(view.near))
        self.phase = self.turn_mrad_s = self.wait_ticks = 0
        self.swing = 1  # to the left
        context.on_settings(self.configure)

    def configure(self, settings: Settings) -> None:
        self.quarter_ticks = settings.ticks(PERIOD) // 4
        self.swing_mrad_s = settings[WEAVE] * 4000 // settings[PERIOD]
        self.memory_ticks = settings.ticks(MEMORY)
        self.clear_ticks = CLEAR_MS * settings.scaled(RATE) // 1000

    def look(self, ignore_ranges: bool) -> int:
        view, peaks, ages = self.view, self.peaks, self.ages
        view.look(ignore_ranges)
        near, echo, backing = view.near, 0, self.command[0] < 0
        # The echo is lost long before the robot has turned clear, so its peak is held.
        for i in range(len(peaks)):
            ages[i] += 1
            if near[i] >= peaks[i] or ages[i] > self.memory_ticks or backing or ignore_ranges:
                peaks[i] = near[i]
                ages[i] = 0
            near[i] = peaks[i]
            echo |= peaks[i]
        if echo and not self.wait_ticks:
            view.side = 1 if self.speeds[1] > self.speeds[0] else -1
        self.wait_ticks = self.clear_ticks if echo or backing else max(self.wait_ticks - 1, 0)
        return view.side

    def step(self) -> int:
        """The turn rate in mrad/s. It gives way to a search, a swerve and the reflex."""
        command, turn = self.command, self.wander()
        if command[0] < 0:
            turn = 0
        if (
            command[0] < 0
            or self.mode[0] != ROAMING
            or abs(command[1] - self.turn_mrad_s) > SWERVE_MRAD_S
        ):
            self.phase = 0
            self.swing = -self.view.side
        else:
            self.phase += self.swing
            turn += self.swing * self.swing_mrad_s
            if self.phase * self.swing >= self.quarter_ticks:
                self.swing = -self.swing
        self.turn_mrad_s = turn
        return turn
