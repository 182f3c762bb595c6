"""Telling the user, on standard error, how far things have got."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

COUNTDOWN_S = 3


@contextmanager
def progress_bar(
    title: str, total: float, unit: str, shown: bool = True
) -> Iterator[Callable[[float], None]]:
    """Yields a function to call with the amount done. The bar shows on a terminal or notebook."""
    if not (shown and (sys.stderr.isatty() or "ipykernel" in sys.modules)):
        yield lambda done: None
        return
    from tqdm import tqdm

    form = "{desc} {bar} {n:.0f}/{total:.0f} {unit} [{elapsed}<{remaining}]"
    with tqdm(desc=title, total=total, unit=unit, bar_format=form, leave=False) as bar:

        def show(done: float) -> None:
            bar.update(min(done, total) - bar.n)

        yield show


def count_down() -> None:
    """Time to put the robot down, or to press Ctrl-C."""
    for left_s in range(COUNTDOWN_S, 0, -1):
        print(f"The robot will move in {left_s} s. Ctrl-C cancels.", file=sys.stderr)
        time.sleep(1)
