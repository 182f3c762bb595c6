"""Racing: drive slowly until the course is known, and then by what was learned of each place."""

from foreflex_fw.behaviours.floor_view import BARS, OFFSET, SLOPE, SPOILED, FloorView
from foreflex_fw.behaviours.following import Pace
from foreflex_fw.behaviours.pd import Gains
from foreflex_fw.core.context import Context
from foreflex_fw.core.declarations import RATE, Param, Refusal, Settings, Signal
from foreflex_fw.core.wheels import LAG
from foreflex_fw.kernels import ONE
from foreflex_fw.kernels.course import CELL_UM, read_at
from foreflex_fw.kernels.fixed_point import limited, times
from foreflex_fw.learning.loop import Loop
from foreflex_fw.navigation.survey import CELLS, Survey
from foreflex_fw.portable import TYPE_CHECKING, Any, Ints, hot

if TYPE_CHECKING:
    from foreflex_fw.rules.ilc import Ilc

KP = Param("race.kp", 6, (0, 60), "1/s", "As pd.kp, for the steering that is not learned")
KD = Param("race.kd", 1.1, (0, 6), "", "As pd.kd, likewise")
LEAD = Param("race.lead_s", 0.054, (0, 0.2), "s", "It steers for the place this far ahead")
MOST = Param("race.correction_rad_s", 10, (1, 60), "rad/s", "Most that it adds to what it learned")
EASE = Param("race.ease_m_s2", 4, (0, 20), "m/s2", "How fast it slows while the line is far out")
WIDE = ONE // 2
SHOWN = (
    Signal("race_stage", 1, "", "0 looking for the start mark, 1 surveying a lap, 2 racing"),
    Signal("race_place_m", 1_000_000, "m", "Way since the start mark, while racing"),
    Signal("race_grip_m_s2", 1000, "m/s2", "Sideways acceleration that it dares to use"),
    Signal("race_courses", 1, "", "Courses that it has learned anew in this run"),
)
STAGE, PLACE, GRIP, COURSES = range(4)
LOOKING, SURVEYING, RACING = range(3)
NO_BARS = "racing needs a row of three floor sensors to see the start mark; run line, or --rule pd"


class Racer(Loop):
    def __init__(self, context: Context, name: str, rule: Any) -> None:
        super().__init__(context, name, rule)
        senses = context.senses
        if len(senses.values("floor")) < 3:
            raise Refusal(NO_BARS)
        self.rule: Ilc = rule(context, "race." + name, CELLS)
        self.gains, self.survey = Gains(context, KP, KD), Survey(senses)
        self.moved_um: Ints = senses.moved_um
        self.shown = context.signals.claim(*SHOWN)
        self.bars = self.n = self.length_um = self.slack_um = self.rise_mm_s = 0
        context.on_settings(self.configure)

    def configure(self, settings: Settings) -> None:
        self.rate_hz = settings.scaled(RATE)
        self.most_crad_s, self.ease_mm_s = settings.scaled(MOST, 100), settings.per_tick(EASE, 1000)
        self.lead_ms, self.lag_ms = settings.scaled(LEAD, 1000), settings.scaled(LAG, 1000)

    def abandon(self) -> None:
        if self.shown[STAGE] == RACING:
            self.rule.end_lap(True)
        self._slow_down()

    @hot
    def step(self, view: FloorView, pace: Pace) -> int:
        shown, seen = self.shown, view.shown
        moved_um = (self.moved_um[0] + self.moved_um[1]) // 2
        if seen[BARS] != self.bars:
            self.bars = seen[BARS]
            self._pass_bar()
        if shown[STAGE] != RACING:
            self.survey.record(moved_um)
            pace.toward(pace.cruise_mm_s, pace.rise_mm_s)
            return self.gains.turn_crad_s(view)

        rule, n = self.rule, self.n
        shown[PLACE] = place_um = shown[PLACE] + moved_um
        if not -self.slack_um < place_um < self.length_um + self.slack_um:
            self._slow_down()  # the mark has not come, so this may be another track
        speed_mm_s = moved_um * self.rate_hz // 1000
        planned = read_at(rule.speeds, n, place_um + speed_mm_s * self.lag_ms)
        planned_mm_s = times(planned, 1000) if planned > 0 else pace.cruise_mm_s
        if abs(seen[OFFSET]) > WIDE:  # a skid ends sooner if the robot eases off
            planned_mm_s = min(
                planned_mm_s, max(pace.speed_mm_s - self.ease_mm_s, pace.cruise_mm_s)
            )
        asked_mm_s = pace.toward(planned_mm_s, self.rise_mm_s)

        place_um += speed_mm_s * self.lead_ms
        learned = times(read_at(rule.steering, n, place_um), asked_mm_s)
        if not view.state[SPOILED]:
            rule.learn(n, place_um, moved_um, speed_mm_s, seen[OFFSET], view.state[SLOPE])
        correction, most = self.gains.turn_crad_s(view), self.most_crad_s
        return learned * 100_000 // CELL_UM + limited(correction, most)

    @hot
    def _pass_bar(self) -> None:
        rule, survey, shown = self.rule, self.survey, self.shown
        if shown[STAGE] == RACING:
            if shown[PLACE] < self.length_um - self.slack_um:
                return  # a crossing
            rule.end_lap(False)
        elif not survey.leads_like(rule.bends, rule.count()):
            shown[STAGE] = SURVEYING
            length_um = survey.closed_um()
            if not (length_um and rule.plastic):
                return
            rule.adopt(length_um)
            survey.copy_lap(rule.bends, rule.count())
            rule.begin()
            shown[COURSES] += 1
        self.n, self.length_um = rule.count(), rule.length_um()
        if not self.n:  # a host has taken the weights away
            self._slow_down()
            return
        self.slack_um = 150_000 + self.length_um // 25
        self.rise_mm_s = rule.push_mm_s2() // self.rate_hz + 1
        shown[STAGE], shown[PLACE], shown[GRIP] = RACING, 0, rule.grip_mm_s2()

    def _slow_down(self) -> None:
        self.shown[STAGE] = LOOKING
        self.survey.restart()
