"""What the firmware asks of a board and of a byte stream. It asks nothing more."""

from foreflex_fw.portable import Ints

# Places in the vector of raw readings.
ENCODER_LEFT = 0  # counts modulo 2**16, rising as the wheel drives forwards
ENCODER_RIGHT = 1
RANGE_LEFT = 2  # millimetres, or one of the codes below
RANGE_CENTRE = 3
RANGE_RIGHT = 4
BUMPER_LEFT = 5  # 1 while pressed
BUMPER_RIGHT = 6
BEACON_LEFT = 7  # bursts heard in the beacon's last cycle, 0 to BEACON_MAX
BEACON_RIGHT = 8
DOCK = 9  # 1 on the dock
BATTERY = 10  # millivolts, under 2**15
BUTTON = 11  # 1 while pressed
READINGS = 12

RANGE_NOTHING = 2000  # the sensor answered: nothing is within its reach
RANGE_NO_NEWS = -1  # no new measurement in this tick, or no answer at all
RANGE_INVALID = -2  # the sensor answered, but distrusts its own result
BEACON_MAX = 8
FULL_DUTY = 1 << 14


class Board:
    """Motor duty in, raw readings out. No method may block or allocate."""

    def read(self, readings: Ints) -> None:
        """Fill in all of `readings`. A part that is not fitted reads 0, or RANGE_NOTHING."""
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
