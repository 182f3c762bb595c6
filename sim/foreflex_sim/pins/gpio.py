"""The chip's pins and PWM slices."""

from dataclasses import dataclass, field

from foreflex_sim.wiring import pwm_output

INPUT, OUTPUT, OPEN_DRAIN, PWM = range(4)
_PULL_UP = 1
_SLOWEST_HZ = 8


@dataclass
class Slice:
    hz: int = 0
    running: bool = False
    duties: list[int] = field(default_factory=lambda: [0, 0])


class Gpio:
    """After a reset each pin is an input, weakly pulled down. A soft reset changes no pin."""

    def __init__(self) -> None:
        self.outside: dict[int, int] = {}  # levels at which parts hold pins
        self.reset()

    def reset(self) -> None:
        self.changed = True  # for whoever watches the outputs to clear
        self.slices = [Slice() for _ in range(12)]
        self._modes: dict[int, int] = {}
        self._pulls: dict[int, int] = {}
        self._written: dict[int, int] = {}

    def soft_reset(self, slices: int) -> None:
        """MicroPython means to halt every slice, but reaches only the first half."""
        for pwm in self.slices[: slices // 2]:
            pwm.running = False
        self.changed = True

    def output(self, gpio: int) -> float | None:
        """The share of the time that the chip drives a pin high; None if it lets it float."""
        mode = self._modes.get(gpio, INPUT)
        if mode == PWM:
            index, channel = pwm_output(gpio)
            duty = self.slices[index].duties[channel] / 65535
            # A halted slice freezes at the level of the moment: take the worse one.
            return duty if self.slices[index].running else float(duty > 0)
        level = self._written.get(gpio, 0)
        return None if mode == INPUT or (mode == OPEN_DRAIN and level) else level

    def pin_init(self, gpio: int, mode: int, pull: int) -> None:
        self._modes[gpio] = mode
        self._pulls[gpio] = pull
        self.changed = True

    def pin_write(self, gpio: int, level: int) -> None:
        self.changed |= self._written.get(gpio) != level
        self._written[gpio] = level

    def pin_read(self, gpio: int) -> int:
        driven = self.output(gpio)
        if driven is not None:
            return round(driven)
        return self.outside.get(gpio, int(self._pulls.get(gpio) == _PULL_UP))

    def pwm_init(self, gpio: int, hz: int, duty: int) -> None:
        if hz < _SLOWEST_HZ:
            raise ValueError("freq too small")
        self.slices[pwm_output(gpio)[0]].hz = hz
        self._modes[gpio] = PWM
        self.pwm_duty(gpio, duty)

    def pwm_duty(self, gpio: int, duty: int) -> None:
        index, channel = pwm_output(gpio)
        self.slices[index].duties[channel] = duty if 0 <= duty <= 65535 else 65535
        self.slices[index].running = self.changed = True

    def pwm_deinit(self, gpio: int) -> None:
        self.slices[pwm_output(gpio)[0]].running = False
        self.changed = True
