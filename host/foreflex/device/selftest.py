"""The self-test: go through a robot's parts, name each fault, and measure the motors."""

import math
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Literal

import msgspec
import numpy as np

from foreflex.control.robot import Robot
from foreflex.device.faults import cure_for
from foreflex.device.motor_fit import MotorFit, Step, fit_motor
from foreflex.device.owner import Owner
from foreflex.device.probe import RATE_HZ, SIDES, Halted, Probe, counts
from foreflex.records.telemetry import Columns
from foreflex_base.errors import ForeflexError
from foreflex_fw.core.board import RANGE_INVALID, RANGE_NO_NEWS

BEARINGS = ("left", "centre", "right")
OTHER = {"left": "right", "right": "left"}
LOOK_S = 0.3
HAND_M = 0.15
BLOCKED_M = 0.015
PULSE_DUTY, PULSE_S = 0.5, 0.8
STEP_DUTIES, STEP_S = (0.35, 0.55, 0.75), 0.7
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


class Checked(msgspec.Struct, frozen=True):
    findings: list[Finding]
    stored: dict[str, float]  # the settings that were measured, and are now saved on the robot

    @property
    def faults(self) -> list[str]:
        return [finding.text for finding in self.findings if finding.verdict == "fault"]


def selftest(
    robot: Robot, owner: Owner | None = None, tell: Callable[[Finding], None] = lambda found: None
) -> Checked:
    """Check each part, with the `owner`'s help. No wheel turns unless the owner allows it."""
    if robot.simulator:
        raise ForeflexError("the self-test is for a robot on a port; `foreflex sim` serves one")
    test = _Test(robot, owner or Owner(), tell)
    try:
        test.run()
    finally:
        with suppress(ForeflexError):
            robot.prepare("avoid")  # which gives the button back its use
    return Checked(test.findings, test.stored)


class _Test:
    def __init__(self, robot: Robot, owner: Owner, tell: Callable[[Finding], None]) -> None:
        self.robot, self.owner, self.tell = robot, owner, tell
        self.probe = Probe(robot)
        self.settings = {
            n: v for n, v in self.probe.setup.settings.items() if not isinstance(v, str)
        }
        self.findings: list[Finding] = []
        self.stored: dict[str, float] = {}

    def run(self) -> None:
        self.owner.does("clear")
        at_rest = self.probe.look(2 * LOOK_S)
        # With any of these three at fault, the gate stays shut.
        may_drive = [self.battery(at_rest), self.ranges(at_rest), self.button(at_rest)]
        self.bumpers(at_rest)
        if (lit := self.owner.sees_light()) is not None:
            self.note("light", [] if lit else ["light dead"])
        if self.robot.identity["about"].get("can_dock", True):
            self.receivers()
            self.dock_sensor()
        if not all(may_drive):
            self.skip("wheels", "the robot will not drive until the faults above are mended")
            return
        try:
            if self.wheels():
                self.motors(float(np.median(at_rest["battery_v"])))
        except Halted as halt:
            if str(halt) != "low battery":
                raise ForeflexError(f"the self-test was cut short ({halt}); run it again") from None
            self.note("battery", ["low battery"])

    def battery(self, at_rest: Columns) -> bool:
        volts = float(np.median(at_rest["battery_v"]))
        nominal_v = (self.probe.setup.profile or {}).get("battery", {}).get("nominal_v", volts)
        if volts < self.settings["safety.low_battery_v"]:
            return self.note("battery", ["low battery"])
        return self.note(
            "battery", ["battery misread"] * (volts > 1.5 * nominal_v), f"{volts:.2f} V"
        )

    def ranges(self, at_rest: Columns) -> bool:
        faults, sound, skipped = [], [], False
        for side in BEARINGS:
            news_mm = [
                mm for mm in np.rint(1000 * at_rest[f"range_{side}_m"]) if mm != RANGE_NO_NEWS
            ]
            if not news_mm:
                faults.append(f"{side} range dead")
            elif all(mm == RANGE_INVALID or mm < 1000 * BLOCKED_M for mm in news_mm):
                faults.append(f"{side} range blocked")
            else:
                sound.append(side)
        for side in sound:
            if not (seen := self.after(f"{side} range")):
                skipped = True
                continue
            near = [each for each in sound if _range_m(seen, each) < HAND_M]
            if side not in near:
                faults.append("ranges swapped" if near else f"{side} range blind")
        self.note("range sensors", faults, "all answer; their places were not checked" * skipped)
        return not any(fault.endswith("dead") for fault in faults)

    def button(self, at_rest: Columns) -> bool:
        if _mostly(at_rest, "button"):
            return self.note("button", ["button stuck"])
        if seen := self.after("button"):
            self.note("button", [] if _mostly(seen, "button") else ["button dead"])
        else:
            self.skip("button")
        return True

    def bumpers(self, at_rest: Columns) -> None:
        closed = {side: _mostly(at_rest, f"bumper_{side}") for side in SIDES}
        faults, skipped = [], False
        for side in SIDES:
            seen = self.after(f"{side} bumper")
            skipped |= not seen
            moved = [
                s for s in (side, OTHER[side]) if seen and _mostly(seen, f"bumper_{s}") != closed[s]
            ]
            if moved:
                faults += ["bumpers swapped"] * (moved[0] != side)
                faults += [f"{side} bumper reversed"] * closed[moved[0]]
            elif closed[side] or seen:
                faults.append(f"{side} bumper {'stuck' if closed[side] else 'dead'}")
        if skipped and not faults:
            self.skip("bumpers", "neither is stuck, but they were not pressed")
        else:
            self.note("bumpers", faults)

    def receivers(self) -> None:
        heard = []
        for side in SIDES:
            if not (seen := self.after(f"{side} beacon")):
                self.skip("receivers")
                return
            heard.append([seen[f"beacon_{each}"].mean() for each in SIDES])
        deaf = [side for side, most in zip(SIDES, np.max(heard, 0), strict=True) if most < 0.5]
        leftwards = heard[0][0] - heard[0][1] - (heard[1][0] - heard[1][1])
        if deaf:
            faults = ["beacon unheard" if deaf[1:] else f"{deaf[0]} receiver dead"]
        else:
            faults = ["receivers alike"] * bool(abs(leftwards) < 1)
            faults += ["receivers swapped"] * bool(leftwards <= -1)
        self.note("receivers", faults)

    def dock_sensor(self) -> None:
        if not ((on := self.after("on pad")) and (off := self.after("off pad"))):
            self.skip("dock sensor")
        elif _mostly(off, "on_dock"):
            self.note("dock sensor", ["dock sensor stuck"])
        else:
            self.note("dock sensor", [] if _mostly(on, "on_dock") else ["dock sensor dead"])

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
        return self.note("wheels", faults)

    def wheel_faults(self, driven: str) -> list[str]:
        """Pulse one motor. Only an eye can tell a reversed motor from a reversed encoder."""
        left, right = (PULSE_DUTY * (side == driven) for side in SIDES)
        sight: str | None = "again"
        while sight == "again":
            seen = self.probe.pulse(left, right, PULSE_S)
            sight = self.owner.saw()
        turns = {s: counts(seen, s)[-1] / self.settings["body.counts_per_turn"] for s in SIDES}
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
        if not self.owner.allows("spin"):
            self.skip("motors", "not measured")
            return
        count_m = (
            math.pi * self.settings["body.wheel_diameter_m"] / self.settings["body.counts_per_turn"]
        )
        steps: dict[str, list[Step]] = {side: [] for side in SIDES}
        for duty in (way * size for size in STEP_DUTIES for way in (1, -1)):
            seen = self.probe.pulse(duty, -duty, STEP_S)
            for side, sign in zip(SIDES, np.sign((duty, -duty)), strict=True):
                # The battery sags under a duty, which shows in the next tick's reading.
                volts = abs(duty) * seen["battery_v"][1:]
                steps[side].append(Step(volts, sign * count_m * np.diff(counts(seen, side))))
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

    def after(self, step: str) -> Columns:
        """The readings once the owner has done `step`; none if it is skipped."""
        return self.probe.look(LOOK_S) if self.owner.does(step) else {}

    def note(self, part: str, faults: Iterable[str], remark: str = "") -> bool:
        found = [Finding(part, "fault", name, cure_for(name)) for name in dict.fromkeys(faults)]
        for finding in found or [Finding(part, "ok", remark)]:
            self.findings.append(finding)
            self.tell(finding)
        return not found

    def skip(self, part: str, why: str = "") -> None:
        self.findings.append(Finding(part, "skipped", why))
        self.tell(self.findings[-1])


def _mostly(seen: Columns, flag: str) -> bool:
    return bool(seen[flag].mean() > 0.5)


def _range_m(seen: Columns, side: str) -> float:
    valid_m = [metres for metres in seen[f"range_{side}_m"] if metres >= 0]
    return float(np.median(valid_m)) if valid_m else math.inf
