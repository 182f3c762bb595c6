"""Work on raw readings that only some robots need. The others never load it."""

from foreflex_fw.portable import Ints, hot, zeros


class Held:
    """A sense whose part has no news in some ticks. Its last values then stand."""

    def __init__(self, raw: Ints, no_news: int) -> None:
        self.raw, self.count, self.no_news = raw, len(raw), no_news
        self.values, self.ages = zeros(len(raw)), zeros(len(raw))

    @hot
    def step(self) -> int:
        raw, ages, oldest = self.raw, self.ages, 0
        for at in range(self.count):
            if raw[at] == self.no_news:
                ages[at] += 1
                oldest = max(oldest, ages[at])
            else:
                ages[at] = 0
                self.values[at] = raw[at]
        return oldest


class Contacts:
    """Any number of contacts, as a left and a right one. One dead ahead counts as both."""

    def __init__(self, contacts: Ints, bearings_deg: "list[int]") -> None:
        self.contacts = contacts
        self.masks = [(0 <= each <= 90) + 2 * (-90 <= each <= 0) for each in bearings_deg]
        self.values = zeros(2)

    def step(self) -> int:
        pressed = 0
        for at in range(len(self.masks)):
            if self.contacts[at]:
                pressed |= self.masks[at]
        self.values[0] = pressed & 1
        self.values[1] = pressed >> 1
        return 0
