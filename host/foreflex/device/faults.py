"""The faults that the self-test can name which belong to no one part, each with its cure."""

from collections.abc import Iterable

from foreflex_sim.modelling.part import Part
from foreflex_sim.modelling.selftest import REFLASH

CURES = {
    "light dead": f"check which way round it is, or correct led and led_kind {REFLASH}",
    "motor uneven": "see that nothing rubs and no tyre slips, and that the encoder's disc is tight",
    **dict.fromkeys(
        ("motor or encoder dead", "motor or encoder reversed", "motors or encoders swapped"),
        "run `foreflex selftest` without --yes, and watch the wheels to tell which",
    ),
}


def cure_for(fault: str, parts: Iterable[Part]) -> str:
    """That of the first of `parts` to know the fault. A cure is listed less the fault's side."""
    side, _, rest = fault.partition(" ")
    for cures in *(part.cures for part in parts), CURES:
        if cure := cures.get(fault) or cures.get(rest):
            return cure.replace("{side}", side)
    raise ValueError(f"the fault {fault!r} has no cure; add it to cures")
