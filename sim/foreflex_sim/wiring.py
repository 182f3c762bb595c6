"""Which part hangs on which GPIO, and whether the controller can be wired that way."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated, Literal

from msgspec import Meta, Struct

from foreflex_base.errors import unknown
from foreflex_base.files import Section

ADC_FULL_SCALE_V = 3.3
DOCK_BEACON_PIN = 15  # on the dock's own Pico: high lights the infrared LEDs
Pair = tuple[int, int]


@dataclass(frozen=True)
class Controller:
    """A family of boards with the same pins."""

    title: str
    machine: str  # a pattern for the board's `os.uname().machine`
    gpios: int
    analogue: range
    taken: dict[int, str] = field(default_factory=dict)  # GPIO -> what the board uses it for

    def fits(self, machine: str) -> bool:
        """Whether a board that calls itself `machine` is one of this family."""
        return re.search(self.machine, machine) is not None


CONTROLLERS = {
    "pico": Controller(
        "Raspberry Pi Pico or Pico 2",
        "^Raspberry Pi Pico",
        30,
        range(26, 30),
        dict.fromkeys((23, 24, 25, 29), "power supply, LED or radio"),
    ),
    "xrp": Controller(
        "SparkFun XRP Controller",
        "^SparkFun XRP Controller with",  # not the Beta, which has other pins
        48,
        range(40, 48),
        {**dict.fromkeys(range(26, 30), "radio"), 47: "PSRAM"},
    ),
    "xrp-beta": Controller(
        "SparkFun XRP Controller (Beta)",
        r"^SparkFun XRP Controller \(Beta\)",
        30,
        range(26, 30),
        dict.fromkeys((23, 24, 25, 29), "radio"),
    ),
    "3pi": Controller("Pololu 3pi+ 2040", r"^Pololu 3pi\+ 2040", 30, range(26, 30)),
    "rp2040": Controller("RP2040 board", "with RP2040$", 30, range(26, 30)),
    "rp2350a": Controller("RP2350A board", "with RP2350$", 30, range(26, 30)),
    "rp2350b": Controller("RP2350B board", "with RP2350$", 48, range(40, 48)),
}

Use = Literal["digital", "analogue", "pwm", "servo", "pio", "sda", "scl"]


class Pin(Struct, frozen=True):
    name: str  # such as "i2c SDA" or "button"
    gpio: int | None  # None: the profile does not say, so the robot cannot be flashed
    use: Use = "digital"
    safe: Literal[0, 1] | None = None  # the level that it is given at boot
    shared: str = ""  # parts that give the same word here may use the same GPIO


def pwm_output(gpio: int) -> Pair:
    """The PWM slice and channel behind a pin."""
    return (gpio >> 1 & 7 if gpio < 32 else 8 + (gpio >> 1 & 3)), gpio & 1


class Wiring(Section, frozen=True, kw_only=True):
    """The `[pins]` table of a profile: the controller, its light and its serial radio."""

    controller: str = "pico"  # a key of CONTROLLERS
    led: int | None = None  # None: the board's own
    led_kind: Literal["plain", "inverted", "neopixel"] = "plain"
    uart: Pair | None = None  # TX, RX
    uart_baud: Annotated[int, Meta(ge=9600, le=1_000_000)] = 115_200

    def __post_init__(self) -> None:
        if self.controller.lower() not in CONTROLLERS:
            raise ValueError(unknown("controller", self.controller, CONTROLLERS))
        if self.led is None and self.led_kind != "plain":
            raise ValueError(f"led_kind is {self.led_kind!r} but led is missing; add its GPIO")

    @property
    def family(self) -> Controller:
        return CONTROLLERS[self.controller.lower()]

    def pins(self) -> list[Pin]:
        tx, rx = self.uart or (None, None)
        own = Pin("uart TX", tx), Pin("uart RX", rx), Pin("led", self.led)
        return [pin for pin in own if pin.gpio is not None]

    def check(self, pins: Sequence[Pin]) -> None:
        """Raise ValueError unless the controller can serve all of a robot's `pins`."""
        given = [(pin, pin.gpio) for pin in pins if pin.gpio is not None]
        users: dict[int, Pin] = {}
        outputs: dict[Pair, Pin] = {}
        for pin, gpio in given:
            self._check_pin(pin, gpio)
            other = users.setdefault(gpio, pin)
            if other is not pin and not (pin.shared and pin.shared == other.shared):
                raise ValueError(f"{other.name} and {pin.name} are both on GPIO {gpio}; move one")
            if pin.use in ("pwm", "servo"):
                index, channel = pwm_output(gpio)
                if (other := outputs.setdefault((index, channel), pin)) is not pin:
                    raise ValueError(f"{other.name} and {pin.name} share one PWM output; move one")
                if (other := outputs.get((index, 1 - channel), pin)).use != pin.use:
                    raise ValueError(f"{other.name} and {pin.name} share one PWM rate; move one")
        sdas, scls = ([gpio for pin, gpio in given if pin.use == use] for use in ("sda", "scl"))
        buses: dict[int, Pair] = {}
        for sda, scl in zip(sdas, scls, strict=False):
            if sda % 2 or scl % 4 != sda % 4 + 1:
                raise ValueError(
                    f"i2c cannot use SDA {sda} with SCL {scl}; use a pair such as [4, 5]"
                )
            if (first := buses.setdefault(sda % 4, (sda, scl))) != (sda, scl):
                raise ValueError(
                    f"i2c {list(first)} and i2c {[sda, scl]} need the same controller; "
                    "put both parts on one pair"
                )
        if self.uart:
            tx, rx = self.uart
            if tx % 4 != 0 or rx % 4 != 1 or (tx + 4) & 8 != (rx + 4) & 8:
                raise ValueError(f"uart cannot use TX {tx} with RX {rx}; use a pair such as [0, 1]")

    def _check_pin(self, pin: Pin, gpio: int) -> None:
        family, place = self.family, f"{pin.name} is on GPIO {gpio}"
        if not 0 <= gpio < family.gpios:
            raise ValueError(f"{place}; choose from 0 to {family.gpios - 1}")
        if gpio in family.taken:
            raise ValueError(f"{place}, which serves the board's {family.taken[gpio]}; move it")
        if pin.use == "analogue" and gpio not in family.analogue:
            free = ", ".join(str(each) for each in family.analogue if each not in family.taken)
            raise ValueError(f"{place}, which cannot measure volts; choose from {free}")
        if pin.use == "pio" and gpio > 31:
            raise ValueError(f"{place}, beyond the PIO's reach; choose from 0 to 31")
