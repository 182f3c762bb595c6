"""All that a run learns: named blocks of bounded integers."""

from array import array

from foreflex_fw.core.declarations import Refusal
from foreflex_fw.kernels import WEIGHT_MAX
from foreflex_fw.portable import Any, zeros


class Misfit(Refusal):
    code = "misfit"


class Weights:
    def __init__(self) -> None:
        self.blocks: list[tuple[str, array[int]]] = []
        self.initial = b""  # as `dump` gives them, if they do not all start from zero
        self.offered: list[str] = []  # the blocks of the last `load`, or of the one to come

    def claim(self, name: str, count: int) -> "array[int]":
        """A new block, of zeros."""
        block = zeros(count)
        self.blocks.append((name, block))
        self.blocks.sort(key=lambda named: named[0])
        return block

    def layout(self) -> "list[list[Any]]":
        return [[name, len(block)] for name, block in self.blocks]

    def dump(self) -> bytes:
        return b"".join(bytes(block) for _, block in self.blocks)

    def mark_initial(self) -> None:
        """Once the run is built: what the blocks hold now is what nothing learned looks like."""
        if any(any(block) for _, block in self.blocks):
            self.initial = self.dump()

    def clear(self) -> None:
        """Forget all that was learned."""
        self.load(self.layout(), self.initial or bytes(len(self.dump())))

    def load(self, layout: "list[list[Any]]", data: bytes, whole: bool = False) -> None:
        """Take the blocks of `data` that this run has too, or refuse and change nothing.

        With `whole`, it must take them all.
        """
        blocks = {role(name): block for name, block in self.blocks}
        given = [(name, count, blocks.get(role(name))) for name, count in layout]
        fits = [len(block) == count for _, count, block in given if block is not None]
        same = len(fits) == len(layout) and (whole or len(layout) == len(blocks))
        # A loop's blocks begin with its name. Weights that fit no loop are another rule's.
        loops = {name.split(".")[0] for name, _ in layout}
        loops -= {name.split(".")[0] for name, _, block in given if block is None}
        usable = all(fits) and (same or (loops and not whole))
        if not usable or len(data) != 4 * sum(count for _, count in layout):
            raise Misfit(
                "the weights hold %s, but this run learns %s; "
                "use the task, rule and settings that they were learned with"
                % (_listed(layout), _listed(self.layout()))
            )
        values = array("i", data)
        if values and max(max(values), -min(values)) > WEIGHT_MAX:
            raise Refusal("a weight lies outside -4 to 4; correct it, or learn them again")
        at = 0
        for _, count, block in given:
            if block is not None:
                memoryview(block)[:] = memoryview(values)[at : at + count]
            at += count
        self.offered = [name for name, _ in layout]


def role(block: str) -> str:
    """A block's name without what may differ between two that serve the same end.

    That is the name of a user's rule file, as in seek.mine.py.critic, or a network's shape.
    """
    wiring, _, rest = block.partition(".")
    _, own, part = (rest + ".").partition(".py.")
    owner, _, last = block.rpartition(".")
    return wiring + own + part if own else owner if last[:1].isdigit() else block


def _listed(layout: "list[list[Any]]") -> str:
    return ", ".join("%s[%d]" % (name, count) for name, count in layout) or "nothing"
