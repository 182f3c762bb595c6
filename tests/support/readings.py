"""The reference robot's readings, for tests that feed the firmware by hand."""

from foreflex_sim.image import about
from foreflex_sim.profile import load_profile

_PICO = load_profile("pico")
ABOUT = about(_PICO)  # for `Lockstep`
PLACE = {reading.name: place for place, reading in enumerate(_PICO.readings())}
