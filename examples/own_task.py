"""Learn to seek light. Run it with `foreflex run examples/own_task.py`.

The robot is told only how bright it is. Which way to turn, it finds out for itself.
"""

from foreflex_fw.own import Param, RewardTask, Signal


class Task(RewardTask):
    robot = "light_robot.toml"  # these two lie beside this file
    arena = "lamp_arena.toml"
    needs = ("light",)
    observation = ("side",)
    actions = ("left", "straight", "right")
    scores = ("light",)

    turn = Param(2.5, 0, 6, "Turn rate of the turning actions", "rad/s")
    light = Signal("What the two eyes see, on average")

    def setup(self) -> None:
        self.before = 0.0

    def observe(self) -> list[float]:
        left, right = self.sense("light")
        self.before, self.light = self.light, (left + right) / 2
        return [left / (left + right) if self.light > 0.02 else 0.5]

    def reward(self) -> float:
        return float(self.light - self.before + self.light / 20)

    def act(self, action: int) -> tuple[float, float]:
        return self.speed_m_s, self.turn * (1 - action)
