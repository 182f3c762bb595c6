"""`drive`: do as the settings say, with no reflexes. It serves checks and calibration."""

from foreflex_fw.core.board import FULL_DUTY
from foreflex_fw.core.context import Context
from foreflex_fw.core.declarations import Param, Settings
from foreflex_fw.core.senses import Senses
from foreflex_fw.core.task import Task, declare
from foreflex_fw.core.wheels import Wheels
from foreflex_fw.portable import Any

TASK = declare(
    "Does as the settings `manual.*` say, with no reflexes.",
    controllers={"regulated": "tasks.drive.Regulated", "open-loop": "tasks.drive.OpenLoop"},
    default_rule="regulated",
)

SPEED = Param("manual.speed_m_s", 0, (-1, 1), "m/s", "Forward speed in the drive task")
TURN = Param("manual.turn_rad_s", 0, (-12, 12), "rad/s", "Turn rate in the drive task")
LEFT = Param("manual.duty_left", 0, (-1, 1), "", "Left duty in the drive task's open-loop rule")
RIGHT = Param("manual.duty_right", 0, (-1, 1), "", "Right duty in the drive task's open-loop rule")


class Regulated:
    """A set speed and turn rate, under wheel-speed control."""

    def __init__(self, context: Context, name: str, rule: None) -> None:
        context.on_settings(self.configure)

    def configure(self, settings: Settings) -> None:
        self.speed_mm_s = settings.scaled(SPEED, 1000)
        self.turn_mrad_s = settings.scaled(TURN, 1000)

    def step(self, wheels: Wheels) -> None:
        wheels.drive(self.speed_mm_s, self.turn_mrad_s)


class OpenLoop(Regulated):
    """A set duty for each motor."""

    def configure(self, settings: Settings) -> None:
        self.left = settings.scaled(LEFT, FULL_DUTY)
        self.right = settings.scaled(RIGHT, FULL_DUTY)

    def step(self, wheels: Wheels) -> None:
        wheels.duty[0] = self.left
        wheels.duty[1] = self.right


class Drive(Task):
    def __init__(self, context: Context, senses: Senses, wheels: Wheels, make_loop: Any) -> None:
        super().__init__(context, senses, wheels, make_loop)
        self.driver: Regulated = make_loop()

    def step(self) -> None:
        self.driver.step(self.wheels)
