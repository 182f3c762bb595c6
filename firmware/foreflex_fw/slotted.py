"""What the linker adds to the classes whose data it keeps in a list, or in an array of words."""

from foreflex_fw.portable import Any, micropython, ptr32, zeros


def _new(kind: Any, *arguments: Any, **named: Any) -> Any:
    made: Any = object.__new__(kind)
    slots, words = kind._sizes
    if slots:
        made._kzj = [None] * slots
    if words:
        made._kzi = zeros(words)
    return made


with_slots = staticmethod(_new)  # their `__new__`, wrapped once for them all


@micropython.viper
def point(words: ptr32, at: int, vector: ptr32) -> int:
    words[at] = address = int(vector)
    return address
