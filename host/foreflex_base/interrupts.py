"""Holding Ctrl-C, SIGTERM and SIGHUP back until the robot has stopped and its log is whole."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

# Far longer than a stop takes, so a hasty second press loses nothing.
PATIENCE_S = 10


def ending_signals() -> list[signal.Signals]:
    """Those that end a run as Ctrl-C does. Windows has no SIGHUP, and `nohup` ignores it."""
    hang_up = getattr(signal, "SIGHUP", None)
    heeded = [hang_up] if hang_up and signal.getsignal(hang_up) != signal.SIG_IGN else []
    return [signal.SIGTERM, *heeded]


@contextmanager
def deferred_interrupt() -> Iterator[threading.Event]:
    """The event is set by any of them, and KeyboardInterrupt is raised on leaving.

    Asked again much later, it is raised at once: a user's rule may be stuck in one operation.
    """
    asked, times_s = threading.Event(), []

    def note(*_: object) -> None:
        asked.set()
        times_s.append(time.monotonic())
        if times_s[-1] - times_s[0] > PATIENCE_S:
            raise KeyboardInterrupt

    on_main = threading.current_thread() is threading.main_thread()
    caught = (signal.SIGINT, *ending_signals()) if on_main else ()
    previous = {number: signal.signal(number, note) for number in caught}
    try:
        yield asked
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
    if asked.is_set():
        raise KeyboardInterrupt
