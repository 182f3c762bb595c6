"""How much of its body a learner is told.

`mirrored` is born knowing which sensor is on which side, and that left and right are alike.
`blank` is told neither. Its weights mean something else, so their blocks are named apart.
"""

from foreflex_fw.core.declarations import Param
from foreflex_fw.portable import Any

WIRING = Param(
    "learn.wiring",
    "blank",
    ("blank", "mirrored"),
    "",
    "blank: it learns which sensor is on which side; mirrored: it is told",
    live=False,
)


def is_blank(block: str) -> bool:
    return block.startswith("blank-")


def wiring_of(layout: "list[Any]") -> "dict[str, str]":
    """The setting under which weights with this layout were learned."""
    if not layout:
        return {}
    blank = any(is_blank(name) for name, _ in layout)
    return {WIRING.name: "blank" if blank else "mirrored"}
