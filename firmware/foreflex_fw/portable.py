"""The few names that differ between MicroPython and CPython."""

import sys
from array import array

TYPE_CHECKING = False
ON_MICROPYTHON = sys.implementation.name == "micropython"
LINKED = False  # True in the form that goes on a chip

if TYPE_CHECKING:
    from typing import Any, TypeAlias, TypeVar

    Function = TypeVar("Function")
    Ints: TypeAlias = "array[int] | memoryview"
    ptr32: TypeAlias = Ints
    ptr8: TypeAlias = "bytearray | memoryview"
else:
    Any = Ints = object
    ptr32 = type("ptr32", (), {})
    ptr8 = type("ptr8", (), {})

if TYPE_CHECKING or not ON_MICROPYTHON:
    from foreflex_fw import cpython as micropython
else:
    import micropython

__all__ = ["LINKED", "TYPE_CHECKING", "Any", "Ints", "micropython", "ptr8", "ptr32"]


def inlined(function: "Function") -> "Function":
    """Marks what the linker puts in the place of a call.

    That is a function of one expression, wherever it is called, or a method, in `hot` methods.
    A method that is also `hot` is called within its own linked module, which saves memory.
    """
    return function


def hot(method: "Function") -> "Function":
    """Marks a method for the linker to compile to machine code. Its arithmetic is on integers."""
    return method


def zeros(count: int) -> "array[int]":
    """A new vector of 32-bit integers."""
    return array("i", bytes(4 * count))


def byte_view(words: "array[int]") -> Any:
    """`words` as a kernel's `ptr8` argument. Viper takes any buffer as it is."""
    return words if ON_MICROPYTHON else memoryview(words).cast("B")
