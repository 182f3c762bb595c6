"""What an avoider sees of the range sensors, which is where the two wirings differ."""

from foreflex_fw.portable import Ints


class View:
    def __init__(self, near: Ints) -> None:
        self.near = near  # the avoider's inputs, from 0 to ONE, which `look` fills
        self.side = 1  # the obstacle is taken to be on the left, or with -1 on the right
        self.sides: Ints | None = None  # what was learned of each sensor's side, if anything

    def look(self, ignore_ranges: bool) -> int:
        """Bring `near` and `side` up to date, and return the side."""
        raise NotImplementedError

    def openness_mm(self) -> int:
        """How much further it can see on the left than on the right."""
        return 0


def further_mm(left_mm: int, right_mm: int) -> int:
    """The difference of two ranges. Beyond a metre, all is open floor."""
    return (left_mm if left_mm < 1000 else 1000) - (right_mm if right_mm < 1000 else 1000)
