"""What each part of a run is built from."""

import binascii
from array import array

from foreflex_fw.core.declarations import Param, Settings, Signals
from foreflex_fw.core.weights import Weights
from foreflex_fw.portable import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

FROZEN = Param("learn.frozen", False, None, "", "Act on the weights, but do not change them")


class Context:
    """A run's settings, signals, weights and seed."""

    def __init__(self, values: "dict[str, Any]", seed: int) -> None:
        self.settings = Settings(values)
        self.signals = Signals()
        self.weights = Weights()
        self.seed = seed
        self.senses: Any = None  # these three are set by the `Brain`, for the task's loops
        self.wheels: Any = None
        self.underneath: Any = None
        self.cells_s = 0, 0  # for a simulator: how long cells last and charge, if that is measured
        self.allocates = False  # set by a user's rule, whose floats need the heap in the tick
        self.followers: list[Callable[[Settings], None]] = []
        self.planners: list[Callable[[Settings], Iterator[bytes]]] = []
        # Calls for when the run is built: its constructors take most of a chip's stack.
        self.finishers: list[tuple[Callable[[Any], None], Any]] | None = None
        self.steer: Callable[[int], None] | None = None  # set by a rule that takes a host's actions
        self.actions = 0  # how many that rule has

    def on_settings(self, configure: "Callable[[Settings], None]") -> None:
        """Call `tune` now, and again whenever a setting that it has read changes."""
        settings = self.settings
        settings.reader = 1 << len(self.followers)
        self.followers.append(configure)
        configure(settings)
        settings.reader = 0

    def before_settings(self, plan: "Callable[[Settings], Iterator[bytes]]") -> None:
        """For slow arithmetic. Run `plan` on new settings, before they are set.

        It yields b"" every few milliseconds. Ticks go on meanwhile, so it must leave them alone.
        """
        self.planners.append(plan)

    def plan(self, values: "dict[str, Any]") -> "Iterator[bytes]":
        """Get ready, in short steps, for a quick `change`."""
        settings = Settings(self.settings.values | values)
        for plan in self.planners:
            yield from plan(settings)

    def change(self, values: "dict[str, Any]") -> None:
        settings = self.settings
        readers, old, read_by = 0, settings.values.get, settings.readers.get
        for name, value in values.items():
            if value != old(name):
                readers |= read_by(name, 0)
        settings.values.update(values)
        for at, configure in enumerate(self.followers):
            if readers >> at & 1:
                settings.reader = 1 << at  # it may now read others
                configure(settings)
        settings.reader = 0

    def when_built(self, function: "Callable[[Any], None]", argument: Any) -> None:
        """Call `function` once the `Brain` is built, or now if this is for a lone rule."""
        if self.finishers is None:
            function(argument)
        else:
            self.finishers.append((function, argument))

    def rng(self, purpose: str) -> "array[int]":
        """State for `draw`. Each purpose has its own, so rules compare on the same wander."""
        mixed = binascii.crc32(("%s %d" % (purpose, self.seed)).encode())
        # A CRC is linear, as is the generator: multiplying parts neighbouring seeds.
        mixed = (mixed * 0x9E3779B97F4A7C15 >> 24) % 0xFFFFFFFF + 1
        return array("i", (mixed & 0xFFFF, mixed >> 16))
