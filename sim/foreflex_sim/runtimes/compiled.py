"""Quicker kernels for the firmware on CPython: for long runs, numba compiles them unchanged."""

import sys
import threading
from collections.abc import Callable
from functools import cache
from typing import Any

from foreflex_base import framing
from foreflex_fw.core.catalog import parameters
from foreflex_fw.cpython import KERNELS
from foreflex_fw.kernels import framing as bytewise

Kernel = Callable[..., Any]

# Starting numba takes as long as it saves in about this many ticks.
WORTH_IT_TICKS = 12_000
BY_LIBRARY: dict[Kernel, Kernel] = {bytewise.enframe: framing.enframe, bytewise.copy: framing.copy}

_standing_in: dict[Kernel, Kernel] = {}
_dispatchers: list[object] = []  # compiled code lives only as long as its dispatcher
_swapping = threading.RLock()


def frame_by_library() -> None:
    """For runs without numba. It costs nothing to start, and the bytes are the same."""
    with _swapping:
        if not _standing_in:
            swap_kernels(lambda kernel: BY_LIBRARY.get(kernel, kernel))


@cache
def compile_kernels() -> None:
    """Without numba, as on a computer that only talks to robots, the kernels stay as they are."""
    try:
        import numba
    except ImportError:
        return
    words, octets = (numba.types.MemoryView(item, 1, "C") for item in (numba.int32, numba.uint8))
    types = {"ptr32": words, "ptr8": octets, "int": numba.int64}

    def compiled(kernel: Kernel) -> Any:
        # Typed by its viper annotations, and called without numba's costly look at the arguments.
        _dispatchers.append(dispatcher := numba.njit(cache=True)(kernel))
        notes = kernel.__annotations__
        return dispatcher.compile(tuple(types[notes[n].__name__] for n in notes if n != "return"))

    with _swapping:
        swap_kernels(compiled)


def swap_kernels(make_twin: Callable[[Kernel], Kernel]) -> dict[Kernel, Kernel]:
    """Replace each kernel wherever the firmware has imported it. Returns what stood for each."""
    parameters()  # imports all the rules
    before = {kernel: _standing_in.get(kernel, kernel) for kernel in KERNELS}
    _standing_in.update({kernel: make_twin(kernel) for kernel in KERNELS})
    twins = {id(before[kernel]): _standing_in[kernel] for kernel in KERNELS}
    for name, module in list(sys.modules.items()):
        if name.startswith("foreflex_fw."):
            names = vars(module)
            names.update({alias: twins[id(v)] for alias, v in names.items() if id(v) in twins})
    return before
