"""Parameters and signals: each is declared once, and the host reads the declarations."""

from foreflex_fw.exact import MILLION, divide, millionths
from foreflex_fw.portable import LINKED, Any, Ints, byte_view, zeros

MAX_SIGNALS = 80


class Refusal(Exception):
    """A request that the robot will not carry out. Its text is for the user."""

    code = ""  # for a program that must tell one kind from another


class ParamRow:
    """All that is known of a parameter. Numbers are in millionths."""

    def __init__(
        self, name: str, kind: str, default: Any, span: Any, unit: str, help: str, live: bool
    ) -> None:
        self.name = name
        self.kind = kind
        self.default = default
        self.span = span
        self.unit = unit
        self.help = help
        self.live = live

    def row(self, default: Any) -> "tuple[Any, ...]":
        """What a host is told. The `default` in force may be the profile's."""
        return self.name, self.kind, default, self.span, self.unit, self.help, self.live

    def allows(self, value: Any) -> bool:
        if self.kind == "flag":
            return isinstance(value, bool)
        if self.kind == "choice":
            return value in self.span
        if type(value) is not int or (self.kind == "whole" and value % MILLION):
            return False
        return bool(self.span[0] <= value <= self.span[1])


class Param(ParamRow):
    """Declares a number, a flag, or a word. `span` is (low, high), None, or the words.

    One that is not `live` shapes the learner or the loop, and cannot change during a run.
    """

    def __init__(
        self,
        name: str,
        default: "float | str | bool",
        span: Any,
        unit: str,
        help: str,
        whole: bool = False,
        live: bool = True,
    ) -> None:
        if isinstance(default, (bool, str)):
            kind = "flag" if isinstance(default, bool) else "choice"
        else:
            kind = "whole" if whole else "number"
            default, span = millionths(default), (millionths(span[0]), millionths(span[1]))
        super().__init__(name, kind, default, span, unit, help, live)


RATE = Param("tick.rate_hz", 50, (25, 200), "Hz", "Ticks a second", whole=True, live=False)


class Settings:
    """A value for each parameter, and the ways to turn one into the tick's integers."""

    def __init__(self, values: "dict[str, Any]") -> None:
        self.values = values
        # For each name, a bit for each `reader` that has asked for it.
        self.readers: dict[str, int] = {}
        self.reader = 0

    def __getitem__(self, param: ParamRow) -> Any:
        if LINKED and isinstance(param, tuple):  # all that linked code keeps: name and default
            name, default = param
        else:
            name, default = param.name, param.default
        if self.reader:
            self.readers[name] = self.readers.get(name, 0) | self.reader
        return self.values.get(name, default)

    def scaled(self, param: Param, scale: int = 1) -> int:
        """The value times `scale`, rounded."""
        millionths: int = self[param]
        return (millionths * scale + MILLION // 2) // MILLION

    def per_tick(self, param: Param, scale: int) -> int:
        """A value per second, as a value per tick times `scale`."""
        return divide(self[param] * scale, self[RATE])

    def ticks(self, param: Param) -> int:
        """A time in seconds, as a number of ticks."""
        return self.scaled(param, self[RATE] // MILLION)


class Signal:
    """An integer reported in each tick: its value in `unit` is that integer over `scale`.

    Linked code keeps only the number of its row: see `flash_table.py`.
    """

    def __init__(self, name: str, scale: int, unit: str, help: str) -> None:
        self.name = name
        self.scale = scale
        self.unit = unit
        self.help = help

    def row(self) -> "tuple[Any, ...]":
        return self.name, self.scale, self.unit, self.help


class Signals:
    """The one array that is framed as it is: a header word, then the signals."""

    def __init__(self) -> None:
        self.words = zeros(MAX_SIGNALS + 1)
        self.frame = byte_view(self.words)
        self.length = 4
        self.declared: list[Signal] = []

    def claim(self, *signals: Signal) -> Ints:
        """Places for `signals`, side by side. Their owner writes straight into them."""
        start = 1 + len(self.declared)
        self.declared.extend(signals)
        if len(self.declared) > MAX_SIGNALS:
            raise Refusal("over %d signals in all; declare fewer" % MAX_SIGNALS)
        self.length += 4 * len(signals)
        return memoryview(self.words)[start : start + len(signals)]
