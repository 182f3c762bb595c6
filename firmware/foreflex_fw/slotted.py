"""The `__new__` that the linker gives to each class whose private data it keeps in a list."""

from foreflex_fw.portable import Any


def with_slots(kind: Any, *arguments: Any, **named: Any) -> Any:
    made: Any = object.__new__(kind)
    made._kzj = [None] * kind._slot_count
    return made
