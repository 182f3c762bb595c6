"""What the firmware asks of a board and of a byte stream. It asks nothing more."""

from foreflex_fw.core.layout import Layout
from foreflex_fw.portable import Ints

MOST_RANGES = 8
RANGE_NOTHING = 2000  # the sensor answered: nothing is within its reach
RANGE_NO_NEWS = -1  # no new measurement in this tick, or no answer at all
RANGE_INVALID = -2  # the sensor answered, but distrusts its own result
MOTION_NO_NEWS = -1_000_000  # of a gyro or an accelerometer
DECAY_US = 1000  # for so long are RC-timed sensors watched
DECAY_WORDS = 8  # their samples fill a PIO's FIFO
BEACON_MAX = 8  # bursts in the beacon's cycle
ADC_MV = 3300
FULL_DUTY = 1 << 14


def decay_samples_a_word(pins: int) -> int:
    return min(31 // pins, 6)


class Board:
    """Motor duty in, raw readings out. No method may block or allocate."""

    layout: Layout
    fault = ""  # why no run may start

    def read(self, readings: Ints) -> None:
        """Fill in all of `readings`, as `layout` has them."""
        raise NotImplementedError

    def drive(self, left: int, right: int) -> None:
        """Set each motor's duty, from -FULL_DUTY to FULL_DUTY; positive is forwards."""
        raise NotImplementedError

    def halt(self) -> None:
        """Take all power from the motors. Safe at any time, and as often as wanted."""
        raise NotImplementedError


class Port:
    """A byte stream to the host. No method may block or allocate."""

    def read(self, into: bytearray) -> int:
        """Move waiting bytes to the start of `into`, and return how many."""
        raise NotImplementedError

    def write(self, data: bytearray, start: int, end: int) -> int:
        """Send what fits now of `data[start:end]`, and return how many bytes that was."""
        raise NotImplementedError
