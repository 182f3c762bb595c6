"""Running a user's code: it must end, and any fault is told with its line.

The host has put calls to `turn`, `loop`, `span` and `leave` into the code, so that an endless
loop ends in the same turn on every runtime, with no timer or thread.
"""

import io
import sys
import time

from foreflex_fw.core.declarations import Refusal
from foreflex_fw.portable import ON_MICROPYTHON, Any, hot

SETUP_TURNS = 20_000
ON_CHIP = sys.platform == "rp2"
STEP_MS = 50  # on a chip; far short of the watchdog, and of the host's patience
SETUP_MS = 2000
TOO_MANY, TOO_LONG = 1, 2


class Guard:
    def __init__(self, file: str, lines: "list[int]") -> None:
        """`lines` gives the user's line for each line of the code as it is run."""
        self.file = file
        self.lines = lines
        self.turns = self.most_turns = self.most_ms = self.left_at = self.overran_at = 0
        self.began_ms: Any = 0
        self.overrun = 0  # or the limit that was passed

    def names(self) -> "dict[str, Any]":
        """The globals that the code starts with."""
        return {"__name__": "rule", "_guard": self, "print": _print}

    def call(self, most_turns: int, most_ms: int, function: Any, *arguments: Any) -> Any:
        self.begin(most_turns, most_ms)
        try:
            result = function(*arguments)
            self.check(0, 0)  # the code may have caught an overrun, or been slow in no loop
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            raise self.failure(error)
        return result

    @hot
    def begin(self, most_turns: int, most_ms: int) -> None:
        self.turns = self.left_at = 0
        self.most_turns = most_turns
        self.most_ms = most_ms
        self.overrun = 0
        if ON_CHIP:
            self.began_ms = time.ticks_ms()

    def failure(self, error: BaseException) -> Refusal:
        if self.overrun:
            turns = self.most_turns, "loop turns and calls"
            limit = (self.most_ms, "ms") if self.overrun == TOO_LONG else turns
            cause = "it overran %d %s; end the loop, or do less" % limit
            return self.fault(cause, self.overran_at)
        return self.fault("%s: %s" % (type(error).__name__, str(error)[:200]), self.line_of(error))

    def set_up(self, function: Any, *arguments: Any) -> Any:
        return self.call(SETUP_TURNS, SETUP_MS, function, *arguments)

    def fault(self, cause: str, line: int) -> Refusal:
        return Refusal("%s%s: %s" % (self.file, " line %d" % line if line else "", cause))

    def loop(self, line: int) -> None:
        """One turn of a `while` loop."""
        self.turns += 1
        self.check(self.turns, line)

    @hot
    def turn(self, line: int) -> bool:
        """One call, or turn of a `for`. These get some grace, so a `while` around them is named."""
        self.turns += 1
        if self.overrun or not self.turns & 15:
            self.check(self.turns - (self.most_turns >> 2), line)
        return True

    def span(self, numbers: Any, line: int) -> Any:
        """A range that is handed to something else, which may run through it unwatched."""
        self.turns += len(numbers) >> 3
        self.check(self.turns, line)
        return numbers

    @hot
    def leave(self, value: Any, line: int) -> Any:
        """Note the line by which `step` returns."""
        self.left_at = line
        return value

    @hot
    def check(self, turns: int, line: int) -> None:
        """It allocates nothing, as the heap may be locked."""
        if self.overrun or turns > self.most_turns:
            self._stop(TOO_MANY, line)
        elif ON_CHIP and time.ticks_diff(time.ticks_ms(), self.began_ms) > self.most_ms:
            self._stop(TOO_LONG, line)

    def _stop(self, overrun: int, line: int) -> None:
        if not self.overrun:
            self.overrun, self.overran_at = overrun, line
        raise RuntimeError

    def line_of(self, error: Any) -> int:
        """The user's innermost line in a traceback, or 0."""
        line = 0
        if ON_MICROPYTHON:
            text: Any = io.StringIO()
            sys.print_exception(error, text)
            for place in text.getvalue().split('File "<rule>", line ')[1:]:
                line = int(place.split()[0].rstrip(","))
        else:
            frame = error.__traceback__
            while frame:
                if frame.tb_frame.f_code.co_filename == "<rule>":
                    line = frame.tb_lineno
                frame = frame.tb_next
        return self.lines[min(line, len(self.lines)) - 1] if line else 0


def _print(*values: Any, **named: Any) -> None:
    """Standard output carries the link on MicroPython, and `--json` on CPython."""
    if not ON_MICROPYTHON:
        named["file"] = sys.stderr
        print(*values, **named)
