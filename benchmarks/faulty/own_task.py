"""A user's task that any robot can do. Now and then it fails, as users' code does."""

from foreflex_fw.own import RewardTask


class Task(RewardTask):
    observation = ("chance",)
    actions = ("left", "right")
    avoids = False

    def observe(self) -> list[float]:
        return [self.random()]

    def reward(self) -> float:
        return 1 / (self.random() > 0.05)

    def act(self, action: int) -> tuple[float, float]:
        return self.speed_m_s, 1 - 2 * action
