"""One HC-SR04 ultrasonic range sensor, fixed to the body."""

from typing import Annotated

from msgspec import Meta

from foreflex_sim.modelling import Circuit, Pads, Scene, Step, Tester
from foreflex_sim.modelling.ranging import HAND_M, Bearing, median_range_m
from foreflex_sim.modelling.sonar import Echo, Pings, Sonar, answers


class HcSr04(Sonar, frozen=True, kw_only=True):
    bearings_deg: Annotated[tuple[Bearing, ...], Meta(min_length=1, max_length=1)] = (0.0,)

    def sensor(self, scene: Scene) -> Pings:
        return Pings(scene, self)

    def circuit(self, pads: Pads, faults: set[str]) -> Circuit:
        return Echo(pads, faults, self)

    def selftest(self, test: Tester) -> None:
        name = self.readings()[0].name
        if not answers(test, name):
            return
        prompt = "Hold a book 10 cm before the sonar, square to it, and press Enter"
        if seen := test.after(Step("sonar", prompt, {name: 100})):
            test.note("sonar", ["sonar deaf"] * (median_range_m(seen[name]) > HAND_M))
        else:
            test.note("sonar", [], "it answers; its aim was not checked")
