"""The emulated chip as the part models see it: pin levels, duty, volts and I2C devices."""

from typing import Any

from foreflex_sim.modelling.circuit import Pulse
from foreflex_sim.pins.i2c import I2cDevice, heard_from
from foreflex_sim.pins.pulses import DARK_US
from foreflex_sim.wiring import ADC_FULL_SCALE_V

_FIRST_ADC_GPIO = 26


class Pads:
    def __init__(self) -> None:
        self.gpio = self
        self.now_us = 0
        self.driven: dict[int, float | None] = {}
        self.outside: dict[int, int] = {}  # levels at which switches hold pins
        self.volts: dict[int, float] = {}
        self.i2c_devices: dict[int, list[I2cDevice]] = {}  # by SDA pin
        self.pulses: dict[int, Pulse] = {}
        self._sent_pulses: dict[int, Pulse] = {}
        self._edges: list[tuple[float, int, int | None]] = []
        self._held_until_ns: dict[int, float] = {}
        self._sent_outside: dict[int, int] = {}
        self._sent_volts: dict[int, float] = {}
        self._addressed: list[I2cDevice] = []

    def output(self, gpio: int) -> float | None:
        """The share of the time that the chip drives a pin high; None if it lets it float."""
        return self.driven.get(gpio)

    def hold(self, levels: dict[int, int], seconds: float) -> None:
        """A part holds some pins at `levels` for so long, once its last hold is over."""
        for gpio, level in levels.items():
            start_ns = max(self._held_until_ns.get(gpio, 0), 1000 * self.now_us)
            self._edges.append((start_ns, gpio, level))
            self._held_until_ns[gpio] = start_ns + seconds * 1e9

    def changes(self) -> list[list[Any]]:
        """Commands that tell the chip what the parts have done since the last call."""
        for gpio in {gpio for gpio, _ in self.outside.items() ^ self._sent_outside.items()}:
            self._edges.append((1000 * self.now_us, gpio, self.outside.get(gpio)))
        commands: list[list[Any]] = [["edges", self._edges]] if self._edges else []
        for gpio, volts in self.volts.items() - self._sent_volts.items():
            code = min(max(int(4096 * volts / ADC_FULL_SCALE_V), 0), 4095)
            commands.append(["adc", gpio - _FIRST_ADC_GPIO, code])
        if self.pulses != self._sent_pulses:
            self._sent_pulses = {**self.pulses}
            commands.append(
                ["pulses", [[gpio, *each, DARK_US] for gpio, each in self.pulses.items()]]
            )
        self._edges, self._sent_outside, self._sent_volts = [], {**self.outside}, {**self.volts}
        return commands

    def i2c_start(self, sda: int, address: int, reading: bool) -> bytes | None:
        """What there is to read, or None if no device acknowledges."""
        self._addressed = [each for each in self.i2c_devices.get(sda, ()) if each.answers(address)]
        if not self._addressed:
            return None
        return heard_from(self._addressed) if reading else b""

    def i2c_write(self, data: bytes) -> None:
        for device in self._addressed:
            device.write(data)
