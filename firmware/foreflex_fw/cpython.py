"""What stands in for the `micropython` module on CPython. It is never put on a board."""

from collections.abc import Callable
from typing import Any, TypeVar

Kernel = TypeVar("Kernel", bound=Callable[..., Any])
KERNELS: list[Callable[..., Any]] = []


def viper(kernel: Kernel) -> Kernel:
    """List a kernel, so that the host can find it and compile it. Other viper needs a chip."""
    if kernel.__module__.startswith("foreflex_fw.kernels."):
        KERNELS.append(kernel)
    return kernel


def heap_lock() -> None:
    """CPython's heap cannot be locked."""


def heap_unlock() -> None:
    """See `heap_lock`."""
