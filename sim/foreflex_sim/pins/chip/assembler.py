"""`rp2.asm_pio` for the instructions that foreflex uses, encoded as the RP2040 datasheet says."""

from array import array

from .wire import Any

SHIFT_LEFT, SHIFT_RIGHT = range(2)
IN_LOW, IN_HIGH, OUT_LOW, OUT_HIGH = range(4)
JOIN_RX = 2
_OPERANDS = {
    "pins": 0,
    "x": 1,
    "y": 2,
    "null": 3,
    "pindirs": 4,
    "isr": 6,
    "osr": 7,
    "invert": lambda source: source | 8,
    "not_x": 1,
    "x_dec": 2,
    "not_y": 3,
    "y_dec": 4,
    "x_not_y": 5,
    "pin": 6,
    "noblock": 0,
    "block": 1,
}
_INSTRUCTIONS = [
    "label",
    "wrap_target",
    "wrap",
    "jmp",
    "wait",
    "in_",
    "out",
    "push",
    "pull",
    "mov",
    "set",
]


class Program:
    def __init__(self, source: Any, shift_right: int, depth: int, outs: Any, sets: Any) -> None:
        """`outs` and `sets` hold the first state of each pin that it drives."""
        self.depth, self.outs, self.sets = depth, outs, sets
        self.shift_right = shift_right
        self.wrap_from = -1
        self.wrap_to = 0
        self.words = array("H")
        self._labels: dict[str, int] = {}
        self._jumps: dict[int, str] = {}
        names = source.__globals__
        before = names.copy()
        names.update(_OPERANDS)
        for name in _INSTRUCTIONS:
            names[name] = getattr(self, name)
        source()
        names.clear()
        names.update(before)
        for at, label in self._jumps.items():
            self.words[at] |= self._labels[label]
        self.wrap_from %= len(self.words)

    def __getitem__(self, delay: int) -> None:
        self.words[-1] |= delay << 8

    def label(self, name: str) -> None:
        self._labels[name] = len(self.words)

    def wrap_target(self) -> None:
        self.wrap_to = len(self.words)

    def wrap(self) -> None:
        self.wrap_from = len(self.words) - 1

    def jmp(self, *condition_and_label: Any) -> "Program":
        self._jumps[len(self.words)] = condition_and_label[-1]
        return self._emit(0, condition_and_label[0] if len(condition_and_label) == 2 else 0, 0)

    def wait(self, level: int, source: int, index: int) -> "Program":
        assert source == _OPERANDS["pin"]
        return self._emit(1, level << 2 | 1, index)

    def in_(self, source: int, bits: int) -> "Program":
        return self._emit(2, source, bits & 31)

    def out(self, target: int, bits: int) -> "Program":
        return self._emit(3, target, bits & 31)

    def pull(self, block: int = 1) -> "Program":
        return self._emit(4, 4 | block, 0)

    def push(self, block: int = 1) -> "Program":
        return self._emit(4, block, 0)

    def mov(self, target: int, source: int) -> "Program":
        return self._emit(5, target, source)

    def set(self, target: int, value: int) -> "Program":
        return self._emit(7, target, value)

    def _emit(self, opcode: int, first: int, second: int) -> "Program":
        self.words.append(opcode << 13 | first << 5 | second)
        return self


def asm_pio(
    *, in_shiftdir: int = SHIFT_LEFT, fifo_join: int = 0, out_init: Any = (), set_init: Any = None
) -> Any:
    depth, sets = 8 if fifo_join == JOIN_RX else 4, () if set_init is None else (set_init,)
    return lambda source: Program(source, in_shiftdir, depth, out_init, sets)
