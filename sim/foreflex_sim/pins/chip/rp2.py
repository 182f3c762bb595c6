"""The part of the `rp2` module that foreflex uses."""

from array import array

from . import assembler
from .assembler import Program, asm_pio
from .machine import Pin
from .wire import Any, ask, tell

__all__ = ["PIO", "StateMachine", "asm_pio"]


class PIO:
    SHIFT_LEFT = assembler.SHIFT_LEFT
    SHIFT_RIGHT = assembler.SHIFT_RIGHT
    IN_HIGH = assembler.IN_HIGH
    OUT_LOW = assembler.OUT_LOW
    JOIN_RX = assembler.JOIN_RX


class StateMachine:
    def __init__(
        self,
        index: int,
        program: Program,
        *,
        freq: int,
        in_base: Pin,
        jmp_pin: Pin | None = None,
        out_base: Pin | None = None,
        set_base: Pin | None = None,
    ) -> None:
        self._index = index
        self._fifo = array("I", bytes(36))
        pins = array("H", [in_base.gpio, jmp_pin.gpio if jmp_pin else 0])
        layout = array(
            "H", [program.shift_right, program.wrap_to, program.wrap_from, program.depth]
        )
        words = pins + layout + program.words
        ask("pio_init", index, freq, 0, words, 0, 2 * len(words))
        for is_set, base, states in (0, out_base, program.outs), (1, set_base, program.sets):
            if base and states:
                tell("pio_drive", index, is_set, base.gpio, bytes(states), 0, len(states))

    def active(self, on: int) -> None:
        tell("pio_active", self._index, on)

    def rx_fifo(self) -> int:
        return ask("pio_level", self._index)

    def tx_fifo(self) -> int:
        return ask("pio_given", self._index)

    def put(self, word: int) -> None:
        ask("pio_put", self._index, word)

    def get(self, into: Any = None) -> Any:
        count = len(into) if into else 1
        while not ask("pio_get", self._index, count, 0, self._fifo):
            pass  # as on the chip, an empty FIFO is waited for
        if not into:
            return self._fifo[0]
        # MicroPython keeps as many bits as fit. CPython would refuse, but it tells their number.
        mask = (1 << 8 * getattr(into, "itemsize", 4)) - 1
        for at in range(count):
            into[at] = self._fifo[at] & mask
        return into
