"""Users' task files, one of each kind."""

REWARDED = """\
from foreflex_fw.own import Param, RewardTask, Signal


class Task(RewardTask):
    needs = ["beacon"]
    observation = ["side"]
    actions = ["left", "straight", "right", "wait"]
    scores = ["heard"]
    turn = Param(2, 0, 6)
    heard = Signal()

    def observe(self):
        left, right = self.sense("beacon")
        self.heard = (left + right) / 16
        return [(left - right + 8) / 16]

    def reward(self):
        return self.heard / 8

    def done(self):
        return self.heard > 0.9

    def act(self, action):
        if action == 3:
            return 0, 0
        return self.speed_m_s, self.turn * (1 - action)
"""
CORRELATED = """\
from foreflex_fw.own import CorrelationTask, Signal


class Task(CorrelationTask):
    needs = ["ranges", "contact"]
    predictors = ["near"]
    scores = ["swerve"]
    avoids = False
    swerve = Signal()

    def observe(self):
        return [max(0, 1 - min(self.sense("ranges")) / 0.25)]

    def reflex(self):
        return float(min(self.sense("ranges")) < 0.125 or max(self.sense("contact")))

    def act(self, output):
        self.swerve = output
        return (0.25 if output < 0.5 else 0), 4 * output
"""
