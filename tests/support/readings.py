"""The reference robot's readings, for tests that feed the firmware by hand."""

from msgspec.structs import replace

from foreflex_sim.image import about
from foreflex_sim.profile import load_profile

_PICO = load_profile("pico")
ABOUT = about(_PICO)  # for `Lockstep`
PLACE = {reading.name: place for place, reading in enumerate(_PICO.readings())}

# With floor sensors too, after its own readings, it can do every task.
_FLOOR = [part for part in load_profile("3pi").part if "floor" in part.gives]
EQUIPPED = replace(_PICO, part=(*_PICO.part, *_FLOOR), pins=None)
ABOUT_EQUIPPED = about(EQUIPPED)
