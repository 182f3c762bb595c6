"""The self-test on the pin models: planted faults, sound robots, and planted motor constants."""

import random
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from benchmarks.table import Plan, Row, main
from foreflex.control.robot import Robot
from foreflex.device.owner import Owner
from foreflex.device.selftest import SelfTestResult, selftest
from foreflex_sim.modelling import Step
from foreflex_sim.pins.parts import wiring_faults
from foreflex_sim.pins.plant import Bench
from foreflex_sim.pins.rig import Rig, SteppedStream
from foreflex_sim.profile import Profile, load_profile, profile_from
from foreflex_sim.vehicle import Motor

ROBOT_WITH = {
    **dict.fromkeys(("hc-sr04", "analogue-floor", "lsm6dso"), "xrp-kit"),
    **dict.fromkeys(("phase-enable", "rc-floor", "ir-bumpers"), "3pi"),
    **dict.fromkeys(("three-pin", "servo-sonar", "digital-floor"), "car"),
}


def held_faults(profile: Profile) -> dict[str, dict[str, int]]:
    """Those that are a reading held at one value, and not a matter of wiring."""
    parts = profile.as_built().part
    return {fault: held for part in parts for fault, held in part.held_faults().items()}


class Builder(Owner):
    """Does as the self-test asks, and reports what the wheels really did."""

    def __init__(self, rig: Rig, spins: bool = True, pulses: bool = True) -> None:
        assert isinstance(rig.plant, Bench)
        self.rig, self.bench, self.allowed = rig, rig.plant, {"spin": spins, "pulse": pulses}
        self.held = dict(rig.forced)
        self.angles_rad = list(self.bench.angles_rad)

    def does(self, step: Step) -> bool:
        self.rig.forced.clear()
        self.rig.forced |= dict(step.readings) | self.held
        self.rig.advance(0.1)
        return True

    def allows(self, move: str) -> bool:
        return self.does(Step("clear", "")) and self.allowed[move]

    def saw(self) -> str:
        before, self.angles_rad = self.angles_rad, list(self.bench.angles_rad)
        left, right = (now - then for now, then in zip(self.angles_rad, before, strict=True))
        wheel, turned_rad = ("left", left) if abs(left) > abs(right) else ("right", right)
        way = "forwards" if turned_rad > 0 else "backwards"
        return f"{wheel} {way}" if abs(turned_rad) > 3 else "neither"


@contextmanager
def built(
    profile: Profile, faults: Iterable[str] = (), motors: Iterable[Motor] = ()
) -> Iterator[tuple[Rig, Robot]]:
    """A flashed robot, wired with these faults before it is first switched on."""
    plant = Bench(profile, *motors)
    with tempfile.TemporaryDirectory() as folder, Rig(profile, Path(folder), plant=plant) as rig:
        rig.install_firmware()
        for fault in faults:
            if held := held_faults(profile).get(fault):
                rig.forced |= held
            else:
                rig.break_(fault)
        while not (rig.mcu.machines or rig.now_s > 1):
            rig.advance(0.01)
        rig.advance(0.3)
        with Robot(SteppedStream(rig, rig.port), "rig") as robot:
            yield rig, robot


def odd_motors(profile: Profile, seed: int) -> list[Motor]:
    """A pair that is far from the profile's. The firmware keeps one lag for both."""
    rng = random.Random(seed)
    lag_s = rng.uniform(0.03, 0.15)
    return [
        replace(
            profile.motor,
            free_speed_rpm=profile.motor.free_speed_rpm * rng.uniform(0.4, 1.3),
            dead_band_v=rng.uniform(0.2, 1.5),
            lag_s=lag_s,
        )
        for _ in range(2)
    ]


def errors(checked: SelfTestResult, profile: Profile, motors: list[Motor]) -> dict[str, float]:
    """The worse wheel's relative error in each constant."""
    stored, worst = checked.stored, dict.fromkeys(("dead band", "gain", "lag"), 0.0)
    for side, motor in zip(("left", "right"), motors, strict=True):
        gain = motor.rad_s_per_v * profile.body.wheel_diameter_m / 2
        ratios = (
            stored[f"motor.{side}_dead_band_v"] / motor.dead_band_v,
            stored[f"motor.{side}_gain_m_s_per_v"] / gain,
            stored["motor.lag_s"] / motor.lag_s,
        )
        worst = {n: max(worst[n], abs(ratio - 1)) for n, ratio in zip(worst, ratios, strict=True)}
    return worst


def _named(what: str, profile: Profile, planted: list[str], wheels: bool = True) -> Row:
    wrong = []
    for fault in planted:
        with built(profile, [fault]) as (rig, robot):
            named = selftest(robot, Builder(rig, spins=False, pulses=wheels)).faults
        if named != [fault]:
            wrong.append(f"; {fault} as {named}")
    measured = f"{len(planted) - len(wrong)} of {len(planted)}{''.join(wrong)}"
    return Row(f"{what}: faults named, each alone", measured, "all", not wrong)


def faults(plan: Plan) -> Iterator[Row]:
    for name in "pico", "xrp":
        profile = load_profile(name)
        yield _named(name, profile, [*wiring_faults(profile), *held_faults(profile)])


def with_only(kind: str) -> Profile:
    """The robot that has this kind of part, less its other sensors."""
    if kind == "vl53l0x":
        fan = {"bearings_deg": [40, 0, -40], "i2c": [4, 5], "range_xshut": [8, 9, 10]}
        document = {"base": "pico", "without": ["vl53l4cd"], "part": [{"kind": kind, **fan}]}
        profile = profile_from(document, kind)
    else:
        profile = load_profile(ROBOT_WITH[kind])
    return profile.without(*(p.kind for p in profile.part if p.readings() and p.kind != kind))


def parts(plan: Plan) -> Iterator[Row]:
    for kind in *ROBOT_WITH, "vl53l0x":
        profile = with_only(kind)
        (part,) = (each for each in profile.part if each.kind == kind)
        yield _named(kind, profile, [*part.faults(), *part.held_faults()], not part.readings())


def _measure(seed: int) -> tuple[list[str], dict[str, float]]:
    profile = load_profile(("pico", "xrp")[seed % 2])
    motors = odd_motors(profile, seed)
    with built(profile, motors=motors) as (rig, robot):
        checked = selftest(robot, Builder(rig))
    return checked.faults, errors(checked, profile, motors)


def constants(plan: Plan) -> Iterator[Row]:
    named, found = zip(*plan.each(_measure), strict=True)
    alarms = sum(map(len, named))
    yield Row(f"faults named on {len(named)} sound robots", str(alarms), "0", not alarms)
    for constant in found[0]:
        worst = max(each[constant] for each in found)
        yield Row(f"{constant}: worst error", f"{worst:.1%}", "10%", worst <= 0.1)


if __name__ == "__main__":
    main(__doc__, {"faults": faults, "parts": parts, "constants": constants})
