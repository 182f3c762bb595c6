"""The self-test: go through a robot's parts, name each fault, and measure the motors."""

import math
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import Literal

import msgspec
import numpy as np

from foreflex.control.robot import Robot
from foreflex.device.faults import cure_for
from foreflex.device.motor_fit import MotorFit, fit_motor
from foreflex.device.motor_fit import Step as DutyStep
from foreflex.device.owner import Owner
from foreflex.device.probe import RATE_HZ, Halted, Probe, counts
from foreflex.records.telemetry import Columns
from foreflex_base.arrays import Floats
from foreflex_base.errors import ForeflexError
from foreflex_sim.modelling import Part, Step
from foreflex_sim.modelling.circuit import SIDES
from foreflex_sim.modelling.own import blaming
from foreflex_sim.profile import Profile, profile_from

CLEAR = Step(
    "clear", "Switch the robot on, stand it on the floor with 30 cm clear all round, press Enter"
)
LIGHT_ORDER = 40
OTHER = {"left": "right", "right": "left"}
LOOK_S = 0.3
PULSE_DUTY, PULSE_S = 0.5, 0.8
STEP_DUTIES, STEP_S = (0.35, 0.55, 0.75), 0.7
MOST_M_S = 1.6  # at full duty; a faster robot gets less of each duty
LEAST_TURNS = 0.05  # less is backlash, or the robot being jolted
MOST_MISFIT = 0.15
HEADROOM = 0.85  # of the slower wheel's full speed, so that the robot can still steer


class Finding(msgspec.Struct, frozen=True):
    part: str
    verdict: Literal["ok", "fault", "skipped"]
    text: str  # a fault's name, or a remark
    cure: str | None = None

    def __str__(self) -> str:
        verdict = "FAULT" if self.cure else self.verdict
        return f"{verdict:<8}{self.part:<15}{self.text}" + (f": {self.cure}" if self.cure else "")


class SelfTestResult(msgspec.Struct, frozen=True):
    findings: list[Finding]
    stored: dict[str, float]  # the settings that were measured, and are now saved on the robot

    @property
    def faults(self) -> list[str]:
        return [finding.text for finding in self.findings if finding.verdict == "fault"]


def selftest(
    robot: Robot,
    owner: Owner | None = None,
    tell: Callable[[Finding], None] = lambda found: None,
    profile: Profile | None = None,
) -> SelfTestResult:
    """Check each part, with the `owner`'s help. No wheel turns unless the owner allows it.

    The parts are those that the robot was flashed with. A user's own are tested only if their
    `profile` is given.
    """
    if robot.simulator:
        raise ForeflexError("the self-test is for a robot on a port; `foreflex sim` serves one")
    test = _Test(robot, owner or Owner(), tell, profile)
    try:
        test.run()
    finally:
        with suppress(ForeflexError):
            robot.prepare("drive")  # which gives the button back its use
    return SelfTestResult(test.findings, test.stored)


class _Test:
    """The `Tester` that parts are given."""

    def __init__(
        self, robot: Robot, owner: Owner, tell: Callable[[Finding], None], profile: Profile | None
    ) -> None:
        self.robot, self.owner, self.tell = robot, owner, tell
        self.probe = Probe(robot)
        setup = self.probe.setup
        self.vehicle = profile or profile_from(setup.profile, robot.connection.name)
        names = {signal.name for signal in setup.readings()}
        self.parts = [p for p in self.vehicle.part if all(r.name in names for r in p.readings())]
        self.settings: dict[str, float] = {
            name: value for name, value in setup.settings.items() if not isinstance(value, str)
        }
        self.findings: list[Finding] = []
        self.stored: dict[str, float] = {}
        flat_out_m_s = self.vehicle.flat_out_rad_s * self.vehicle.body.wheel_diameter_m / 2
        self.gentleness = min(round(MOST_M_S / flat_out_m_s, 2), 1)
        self.may_drive = True
        self.unseen = False  # a wheel was driven, and neither an eye nor an encoder watched it

    def run(self) -> None:
        self.owner.does(CLEAR)
        self.at_rest = self.probe.look(2 * LOOK_S)
        parts = self.parts
        steps: list[tuple[int, Callable[[], None]]] = [(LIGHT_ORDER, self.light)]
        steps += [(part.test_order, partial(self.part, part)) for part in parts]
        for _, step in sorted(steps, key=lambda each: each[0]):
            step()
        self.parts = parts
        if not self.may_drive:
            self.skip("wheels", "the robot will not drive until the faults above are corrected")
            return
        try:
            if self.wheels():
                self.motors(float(np.median(self.battery_v(self.at_rest))))
        except Halted as halt:
            if str(halt) != "low battery":
                raise ForeflexError(f"the self-test was cut short ({halt}); run it again") from None
            self.note("battery", ["low battery"])

    def part(self, part: Part) -> None:
        self.parts = [part]  # so that the cures are its own
        with blaming([part]):
            part.selftest(self)

    def light(self) -> None:
        if (lit := self.owner.sees_light()) is not None:
            self.note("light", [] if lit else ["light dead"])

    def keep_still(self) -> None:
        self.may_drive = False

    def battery_v(self, seen: Columns) -> Floats:
        """That which reaches the motors at full duty."""
        if regulated_v := self.settings.get("motor.regulated_v"):
            return np.full(len(seen["tick"]), regulated_v)
        for signal in self.probe.setup.readings("battery"):
            return seen[signal.name]
        return np.full(len(seen["tick"]), self.settings["motor.supply_v"])

    def wheels(self) -> bool:
        if not self.owner.allows("pulse"):
            self.skip("wheels", "they were not allowed to turn")
            return False
        faults = [fault for side in SIDES for fault in self.wheel_faults(side)]
        if {f"{side} motor dead" for side in SIDES} <= set(faults):
            faults = ["motors dead"]
        elif "motors swapped" in faults:  # so the silent channel leads to the other wheel
            dead = {f"{side} motor dead": f"{OTHER[side]} motor dead" for side in SIDES}
            faults = [dead.get(fault, fault) for fault in faults]
        if self.unseen and not faults:
            self.skip("wheels", "with no encoders, someone must watch them")
            return False
        return self.note("wheels", faults)

    def wheel_faults(self, driven: str) -> list[str]:
        """Pulse one motor. Only an eye can tell a reversed motor from a reversed encoder."""
        left, right = (self.gentleness * PULSE_DUTY * (side == driven) for side in SIDES)
        sight: str | None = "again"
        while sight == "again":
            seen = self.probe.pulse(left, right, PULSE_S)
            sight = self.owner.saw()
        if not (encoders := self.probe.encoders):
            self.unseen |= sight is None
            if sight in (None, "neither"):
                return [f"{driven} motor dead"] * bool(sight)
            wheel, way = str(sight).split()
            swapped = ["motors swapped"] * (wheel != driven)
            return swapped + [f"{wheel} motor reversed"] * (way == "backwards")
        turns = {
            s: counts(seen, encoders[s])[-1] / self.settings["body.counts_per_turn"] for s in SIDES
        }
        counted = max(SIDES, key=lambda side: abs(turns[side]))
        silent, backwards = abs(turns[counted]) < LEAST_TURNS, bool(turns[counted] < 0)
        if sight is None or (sight == "neither" and not silent):
            if silent:
                return [f"{driven} motor or encoder dead"]
            crossed = ["motors or encoders swapped"] * (counted != driven)
            return crossed + [f"{driven} motor or encoder reversed"] * backwards
        if sight == "neither":
            return [f"{driven} motor dead"]
        wheel, way = sight.split()
        found = {
            "motors swapped": wheel != driven,
            f"{wheel} motor reversed": way == "backwards",
            f"{wheel} encoder dead": silent,
            "encoders swapped": not silent and counted != wheel,
            f"{wheel} encoder reversed": not silent and backwards != (way == "backwards"),
        }
        return [fault for fault in found if found[fault]]

    def motors(self, battery_v: float) -> None:
        if not ((encoders := self.probe.encoders) and self.owner.allows("spin")):
            self.skip("motors", "not measured")
            return
        count_m = (
            math.pi * self.settings["body.wheel_diameter_m"] / self.settings["body.counts_per_turn"]
        )
        steps: dict[str, list[DutyStep]] = {side: [] for side in SIDES}
        for duty in (self.gentleness * way * size for size in STEP_DUTIES for way in (1, -1)):
            seen = self.probe.pulse(duty, -duty, STEP_S)
            for side, sign in zip(SIDES, np.sign((duty, -duty)), strict=True):
                # The battery sags under a duty, which shows in the next tick's reading.
                volts = abs(duty) * self.battery_v(seen)[1:]
                steps[side].append(
                    DutyStep(volts, sign * count_m * np.diff(counts(seen, encoders[side])))
                )
        fits = {side: fit_motor(steps[side], 1 / RATE_HZ) for side in SIDES}
        good = {side: fit for side, fit in fits.items() if fit and fit.misfit < MOST_MISFIT}
        for side in SIDES:
            if fit := good.get(side):
                figures = f"{fit.gain_m_s_per_v:.3f} m/s per V, lag {fit.lag_s:.3f} s"
                self.note(f"{side} motor", [], f"dead band {fit.dead_band_v:.2f} V, {figures}")
            else:
                self.note(f"{side} motor", [f"{side} motor uneven"])
        if len(good) == len(SIDES):
            self.store(good, battery_v)

    def store(self, fits: dict[str, MotorFit], battery_v: float) -> None:
        measured = {"motor.lag_s": round(sum(fit.lag_s for fit in fits.values()) / len(fits), 4)}
        for side, fit in fits.items():
            measured[f"motor.{side}_gain_m_s_per_v"] = fit.gain_m_s_per_v
            measured[f"motor.{side}_dead_band_v"] = fit.dead_band_v
        full_m_s = min(fit.gain_m_s_per_v * (battery_v - fit.dead_band_v) for fit in fits.values())
        designed_m_s = float(self.robot.parameters["wheels.top_speed_m_s"].default)
        measured["wheels.top_speed_m_s"] = round(min(HEADROOM * full_m_s, designed_m_s), 3)
        try:
            self.robot.set(measured, save=True)
        except ForeflexError as error:
            raise ForeflexError(
                f"the motors' measured constants were not stored: {error}"
            ) from None
        self.stored = measured

    def after(self, step: Step) -> Columns:
        """The readings once the owner has done `step`; none if it is skipped."""
        return self.probe.look(LOOK_S) if self.owner.does(step) else {}

    def awake(self, step: Step, seconds: float) -> Columns:
        if self.may_drive and self.owner.does(step):
            with suppress(Halted):  # its cause is another part's to name
                return self.probe.pulse(0, 0, seconds)
        return {}

    def note(self, part: str, faults: Iterable[str], remark: str = "") -> bool:
        found = [
            Finding(part, "fault", name, cure_for(name, self.parts))
            for name in dict.fromkeys(faults)
        ]
        for finding in found or [Finding(part, "ok", remark)]:
            self.findings.append(finding)
            self.tell(finding)
        return not found

    def skip(self, part: str, why: str = "") -> None:
        self.findings.append(Finding(part, "skipped", why))
        self.tell(self.findings[-1])
