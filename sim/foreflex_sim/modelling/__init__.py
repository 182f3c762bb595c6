"""What the model of a part is made from, be it one of `foreflex_sim.parts` or a user's."""

from foreflex_sim.modelling.circuit import Circuit, Pads
from foreflex_sim.modelling.part import Pair, Part, Reading
from foreflex_sim.modelling.selftest import Columns, Step, Tester
from foreflex_sim.modelling.sensor import Sampled, Scene, Sensor
from foreflex_sim.modelling.wires import Header, Sheets, Wire
from foreflex_sim.wiring import Pin

__all__ = [
    "Circuit",
    "Columns",
    "Header",
    "Pads",
    "Pair",
    "Part",
    "Pin",
    "Reading",
    "Sampled",
    "Scene",
    "Sensor",
    "Sheets",
    "Step",
    "Tester",
    "Wire",
]
