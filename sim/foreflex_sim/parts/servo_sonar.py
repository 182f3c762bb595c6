"""An HC-SR04 on a servo, which sweeps it to and fro during a run. Each stop is one reading."""

from collections.abc import Iterator
from itertools import cycle, pairwise
from typing import Annotated

from msgspec import Meta

from foreflex_fw.core.board import MOST_RANGES, RANGE_INVALID
from foreflex_sim.modelling import Circuit, Header, Pads, Pin, Scene, Sheets, Step, Tester, Wire
from foreflex_sim.modelling.ranging import HAND_M, median_range_m
from foreflex_sim.modelling.selftest import REFLASH
from foreflex_sim.modelling.sonar import Echo, Pings, Sonar, answers

FRAME_US = 20_000
DEG_PER_S = 500  # an SG90 takes 0.12 s for 60 degrees
LISTEN_S = 0.04  # the servo's next pulse may be 20 ms off, and the echo takes a tick
Stop = Annotated[float, Meta(ge=-80, le=80)]


class ServoSonar(Sonar, frozen=True, kw_only=True):
    bearings_deg: Annotated[tuple[Stop, ...], Meta(min_length=3, max_length=MOST_RANGES)] = (
        60.0,
        30.0,
        0.0,
        -30.0,
        -60.0,
    )
    period_s: Annotated[float, Meta(ge=0.06, le=0.2)] = 0.1  # from one stop to the next
    servo: int | None = None
    servo_ahead_us: Annotated[float, Meta(ge=1300, le=1700)] = 1500.0
    servo_us_per_deg: Annotated[float, Meta(ge=-12, le=12)] = 10.5  # to the left

    cures = Sonar.cures | {
        "servo dead": "check its three wires, and that it has 5 V and can turn freely",
        "servo reversed": f"change the sign of servo_us_per_deg {REFLASH}",
    }

    def __post_init__(self) -> None:
        super().__post_init__()
        steps_deg = [one - other for one, other in pairwise(self.bearings_deg)]
        if min(steps_deg) <= 0:
            raise ValueError("the servo passes bearings_deg in turn; list them from left to right")
        if abs(self.servo_us_per_deg) < 4:
            raise ValueError("no servo turns so far; make servo_us_per_deg about 10.5 or -10.5")
        if self.period_s < (least_s := round(max(steps_deg) / DEG_PER_S + LISTEN_S, 3)):
            raise ValueError(
                f"the servo would still be turning at each ping; make period_s {least_s:g} or "
                "more, or bring the bearings closer together"
            )

    @property
    def rims_deg(self) -> tuple[float, ...]:
        return (0,) * len(self.bearings_deg)

    @property
    def rest(self) -> int:
        """The stop at which it waits between runs."""
        return self.nearest(0)

    def nearest(self, bearing_deg: float) -> int:
        gaps_deg = [abs(each - bearing_deg) for each in self.bearings_deg]
        return gaps_deg.index(min(gaps_deg))

    def pins(self) -> Iterator[Pin]:
        yield from super().pins()
        yield Pin("servo", self.servo, "servo", safe=0)

    def sensor(self, scene: Scene) -> Pings:
        return _Sweep(scene, self)

    def circuit(self, pads: Pads, faults: set[str]) -> Circuit:
        return _Turned(pads, faults, self)

    def faults(self) -> list[str]:
        return [*super().faults(), "servo dead", "servo reversed"]

    def selftest(self, test: Tester) -> None:
        names = [reading.name for reading in self.readings()]
        if not answers(test, names[self.rest]):
            return
        near = []
        for stop, where in (self.rest, "before"), (0, f"{self.bearings_deg[0]:g} degrees left of"):
            prompt = f"Hold a book 10 cm {where} the sonar, square to it, and press Enter"
            step = Step(f"sonar {stop}", prompt, dict.fromkeys(names, 1000) | {names[stop]: 100})
            if not (seen := test.awake(step, 4 * len(names) * self.period_s)):
                test.note("sonar", [], "it answers; its servo was not checked")
                return
            near.append([median_range_m(seen[name]) < HAND_M for name in names])
        ahead, left = near
        if not any(ahead):
            faults = ["sonar deaf"]
        elif left[0] == left[-1]:
            faults = ["servo dead"]
        else:
            faults = ["servo reversed"] * left[-1]
        test.note("sonar", faults)

    def wires(self, header: Header) -> Sheets:
        servo = [
            Wire(header.gpio("servo"), ("Servo", "signal"), "orange"),
            Wire(header.supply, ("Servo", "+"), "red"),
            Wire(header.ground, ("Servo", "-"), "black"),
        ]
        return {"sonar": super().wires(header)["sonar"] + servo}


class _Sweep(Pings):
    """With each ping, the other stops answer that they have nothing valid to add."""

    def __init__(self, scene: Scene, part: ServoSonar) -> None:
        super().__init__(scene, part)
        self.place()

    def place(self) -> None:
        super().place()
        last, rest = len(self.cones) - 1, self.part.rest
        self.stops = cycle([*range(rest, last), *range(last, 0, -1), *range(rest)])

    def measure(self) -> list[int]:
        ranges_mm = [RANGE_INVALID] * len(self.cones)
        stop = next(self.stops)
        ranges_mm[stop] = self.ping(stop)
        return ranges_mm


class _Turned(Echo):
    """The horn follows the pulses at its own speed, and stays where it is without them."""

    bearing_deg = 0.0
    moved_us = 0

    def aim(self) -> int:
        part, now_us = self.part, self.pads.now_us
        most_deg, self.moved_us = DEG_PER_S * (now_us - self.moved_us) / 1e6, now_us
        if (share := self.pads.gpio.output(part.servo)) and "servo dead" not in self.faults:
            wanted_deg = (share * FRAME_US - part.servo_ahead_us) / part.servo_us_per_deg
            wanted_deg *= -1 if "servo reversed" in self.faults else 1
            self.bearing_deg += min(max(wanted_deg - self.bearing_deg, -most_deg), most_deg)
        stop: int = part.nearest(self.bearing_deg)
        return stop
