"""Collecting garbage in half the usual time, so that it fits between two ticks.

MicroPython marks what is in use with a stack of 64 places. If one object holds more than fit, as
the linked module does, it goes through the whole heap a second time. It begins at the globals of
the code that is running. So that code is here, where those lead through the module in small steps.
"""

from foreflex_fw.portable import Any

_STEP = 16
_path: list[Any] = [None] * 5  # what is pushed first is looked into last


def lay_path(module: Any, constants: "list[Any]") -> None:
    """By the time that it looks into the module, all that this holds has been marked."""
    held = constants + list(module.__dict__.values())
    steps = None
    for at in range(0, len(held), _STEP):
        steps = (steps,) + tuple(held[at : at + _STEP])
    _path[0], _path[1], _path[4] = module, module.__dict__, steps


def lead_through(context: Any, task: Any) -> None:
    """A run's objects are reached from its task, as any other way to them is too deep."""
    _path[2], _path[3] = context, task


def collect_if_over_threshold() -> None:
    bytearray(1)  # MicroPython looks at the threshold only when it allocates
