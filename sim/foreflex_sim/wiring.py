"""Which part hangs on which GPIO, and whether the controller can be wired that way."""

import re
from dataclasses import dataclass, field
from typing import Annotated, Literal

from msgspec import Meta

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
    "rp2040": Controller("RP2040 board", "with RP2040$", 30, range(26, 30)),
    "rp2350a": Controller("RP2350A board", "with RP2350$", 30, range(26, 30)),
    "rp2350b": Controller("RP2350B board", "with RP2350$", 48, range(40, 48)),
}

_SIGNALS = {
    "motor_left": ("forward", "backward"),
    "motor_right": ("forward", "backward"),
    "encoder_left": ("A", "B"),
    "encoder_right": ("A", "B"),
    "i2c": ("SDA", "SCL"),
    "range_xshut": ("left", "centre", "right"),
    "bumpers": ("left", "right"),
    "beacon": ("left", "right"),
    "uart": ("TX", "RX"),
}
_SINGLES = ("motor_enable", "floor", "charger", "battery", "button", "led")


def pwm_output(gpio: int) -> Pair:
    """The PWM slice and channel behind a pin."""
    return (gpio >> 1 & 7 if gpio < 32 else 8 + (gpio >> 1 & 3)), gpio & 1


class Wiring(Section, frozen=True, kw_only=True):
    """The `[pins]` table of a profile. Switches close to ground."""

    controller: str = "pico"  # a key of CONTROLLERS
    motor_left: Pair  # the H-bridge input that drives forwards, then the other
    motor_right: Pair
    motor_enable: int | None = None  # high wakes the H-bridges
    encoder_left: Pair  # A, which rises first as the wheel drives forwards, then B
    encoder_right: Pair
    i2c: Pair  # SDA, SCL
    range_xshut: tuple[int, int, int]  # left, centre, right
    bumpers: Pair  # left, right
    beacon: Pair | None = None  # left, right
    floor: int | None = None  # a reflectance sensor that reads higher on the dock's dark pad
    floor_dark_v: Annotated[float, Meta(ge=0.3, le=3.2)] = 2.5
    charger: int | None = None  # a charger's status output, low while on the dock
    battery: int
    battery_divider: Annotated[float, Meta(ge=1, le=20)]  # battery volts per volt at the pin
    button: int
    led: int | None = None  # None: the board's own
    led_kind: Literal["plain", "inverted", "neopixel"] = "plain"
    uart: Pair | None = None  # TX, RX
    uart_baud: Annotated[int, Meta(ge=9600, le=1_000_000)] = 115_200

    def __post_init__(self) -> None:
        if self.controller.lower() not in CONTROLLERS:
            raise ValueError(unknown("controller", self.controller, CONTROLLERS))
        self._check_each_pin()
        self._check_peripherals()

    @property
    def family(self) -> Controller:
        return CONTROLLERS[self.controller.lower()]

    @property
    def can_dock(self) -> bool:
        """Whether the parts that `dock` and `forage` need are fitted."""
        return self.beacon is not None and (self.floor is not None or self.charger is not None)

    def signals(self) -> dict[str, int]:
        """The GPIO of each fitted signal, by a name such as "i2c SDA" or "button"."""
        named = {
            f"{key} {signal}": gpio
            for key, signals in _SIGNALS.items()
            for signal, gpio in zip(signals, getattr(self, key) or (), strict=False)
        }
        return named | {key: gpio for key in _SINGLES if (gpio := getattr(self, key)) is not None}

    def _check_each_pin(self) -> None:
        family = self.family
        users: dict[int, str] = {}
        for name, gpio in self.signals().items():
            place = f"{name} is on GPIO {gpio}"
            if not 0 <= gpio < family.gpios:
                raise ValueError(f"{place}; choose from 0 to {family.gpios - 1}")
            if gpio in family.taken:
                raise ValueError(f"{place}, which serves the board's {family.taken[gpio]}; move it")
            if gpio in users:
                raise ValueError(f"{users[gpio]} and {name} are both on GPIO {gpio}; move one")
            if name in ("battery", "floor") and gpio not in family.analogue:
                free = ", ".join(str(pin) for pin in family.analogue if pin not in family.taken)
                raise ValueError(f"{place}, which cannot measure volts; choose from {free}")
            if name.startswith(("encoder", "beacon")) and gpio > 31:
                raise ValueError(f"{place}, beyond the PIO's reach; choose from 0 to 31")
            users[gpio] = name

    def _check_peripherals(self) -> None:
        outputs: dict[Pair, str] = {}
        for name, gpio in self.signals().items():
            if name.startswith(("motor_left", "motor_right")):
                other = outputs.setdefault(pwm_output(gpio), name)
                if other != name:
                    raise ValueError(f"{other} and {name} share one PWM output; move one")
        for key in ("encoder_left", "encoder_right"):
            a, b = getattr(self, key)
            if abs(a - b) != 1:
                raise ValueError(f"{key} is on GPIO {a} and {b}; use two neighbouring pins")
        sda, scl = self.i2c
        if sda % 2 or scl % 4 != sda % 4 + 1:
            raise ValueError(f"i2c cannot use SDA {sda} with SCL {scl}; use a pair such as [4, 5]")
        if self.uart:
            tx, rx = self.uart
            if tx % 4 != 0 or rx % 4 != 1 or (tx + 4) & 8 != (rx + 4) & 8:
                raise ValueError(f"uart cannot use TX {tx} with RX {rx}; use a pair such as [0, 1]")
        if self.led is None and self.led_kind != "plain":
            raise ValueError(f"led_kind is {self.led_kind!r} but led is missing; add its GPIO")
