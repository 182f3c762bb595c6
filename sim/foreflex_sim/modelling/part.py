"""What a kind of part tells of itself. Its fields are the keys of its [[part]] table."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated, Any, ClassVar, Literal

import msgspec
from msgspec import Meta

from foreflex_base.files import Section
from foreflex_sim.modelling.circuit import Circuit, Pads
from foreflex_sim.modelling.selftest import Tester
from foreflex_sim.modelling.sensor import Scene, Sensor
from foreflex_sim.modelling.wires import Header, Sheets, Wire
from foreflex_sim.vehicle import Vehicle
from foreflex_sim.wiring import Pin, Use

Pair = tuple[int, int]
Share = Annotated[float, Meta(ge=0, le=1)]
Delay = Annotated[float, Meta(ge=0, le=1)]
Period = Annotated[float, Meta(ge=0.01, le=0.2)]
Name = Annotated[str, Meta(pattern=r"^[a-z][a-z0-9_]{0,31}\Z")]


class Reading(msgspec.Struct, frozen=True):
    """An integer that a part gives in each tick: its value in `unit`, times `scale`."""

    name: Name  # of its signal
    sense: Name  # by which tasks ask for it
    scale: Annotated[int, Meta(ge=1, le=1_000_000)] = 1
    unit: str = ""
    help: str = ""
    # While it reads this, its last value stands. After 0.3 s of that, the robot stops.
    no_news: int | None = None
    mount: dict[str, float] = {}  # such as bearing_deg, anticlockwise from ahead
    nothing: int = 0  # what it reads when there is nothing to sense

    def row(self) -> tuple[Any, ...]:
        """As the firmware's `Layout` takes it."""
        return self.name, self.scale, self.unit, self.help, self.sense, self.no_news, self.mount


class Part(Section, frozen=True, kw_only=True):
    """Each method has a default that suits a part with nothing to say there."""

    kind: str
    driver: str | None = None  # these three are for a user's kind: its files, and their hash
    model: str | None = None
    digest: str | None = None

    gives: ClassVar[tuple[str, ...]] = ()  # senses; a robot that lacks one is told of this kind
    seeks: ClassVar[str | None] = None  # the table that an arena needs for them: "dock" or "lamp"
    noises: ClassVar[tuple[str, ...]] = ()  # keys that are 0 in a world without noise
    varies: ClassVar[tuple[str, ...]] = ()  # keys in which one real part differs from the next
    cures: ClassVar[dict[str, str]] = {}  # by fault, less a first word that "{side}" stands for
    test_order: ClassVar[int] = 50  # the self-test takes the lowest first

    def readings(self) -> Sequence[Reading]:
        return ()

    def settings(self) -> dict[str, float]:
        """Defaults for the firmware's parameters."""
        return {}

    def sensor(self, scene: Scene) -> Sensor:
        """Its model in the simulator, if it has readings."""
        raise NotImplementedError("a part with readings needs a method sensor(self, scene)")

    def pins(self) -> Iterable[Pin]:
        return ()

    @property
    def fitted(self) -> bool:
        """Whether the real robot has it too."""
        return True

    def check_pins(self) -> None:
        """Raise ValueError, with cause and cure, if its pins cannot work together."""

    def check_built(self, vehicle: Vehicle) -> None:
        """Likewise, for what only matters on a real robot."""

    def circuit(self, pads: Pads, faults: set[str]) -> Circuit:
        """Its model on the pins."""
        return Circuit(pads, faults, self)

    def faults(self) -> Sequence[str]:
        """Mistakes in wiring, which its circuit can play."""
        return ()

    def held_faults(self) -> dict[str, dict[str, int]]:
        """Faults that are readings held at one value."""
        return {}

    def selftest(self, test: Tester) -> None:
        if self.readings():
            test.skip(self.kind, "its model has no self-test")

    def wires(self, header: Header) -> Sheets:
        wires = [
            Wire(header.gpio(pin.name), (self.kind, pin.name), "yellow")
            for pin in self.pins()
            if header.needs_wire(pin.name)
        ]
        return {self.kind: [*wires, *header.feed(self.kind, "VCC")]} if wires else {}

    def table(self) -> dict[str, Any]:
        """Its keys as plain data. The driver is given these."""
        keys = msgspec.to_builtins(self)
        return {k: v for k, v in keys.items() if v is not None or k not in Part.__struct_fields__}

    def pins_of(
        self,
        key: str,
        names: Sequence[str],
        use: Use = "digital",
        safe: Literal[0, 1] | None = None,
    ) -> Iterator[Pin]:
        """The pins that one key lists."""
        gpios = getattr(self, key)
        if gpios is None:
            yield Pin(key, None)
        for name, gpio in zip(names, gpios or (), strict=False):
            yield Pin(f"{key} {name}", gpio, use, safe)


def i2c_pins(gpios: Pair | None) -> list[Pin]:
    """Those of the key `i2c`. Several parts may name the same bus."""
    if gpios is None:
        return [Pin("i2c", None)]
    return [
        Pin("i2c SDA", gpios[0], "sda", shared="SDA"),
        Pin("i2c SCL", gpios[1], "scl", shared="SCL"),
    ]
