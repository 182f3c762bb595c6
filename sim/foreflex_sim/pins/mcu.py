"""An RP2040 or RP2350: the state behind `machine` and `rp2`, in virtual time.

The methods named in CALLS answer the modules in `foreflex_sim.pins.chip`.
"""

import errno
import inspect
from array import array
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

from foreflex_sim.pins.gpio import Gpio
from foreflex_sim.pins.i2c import Buses
from foreflex_sim.pins.lines import Terminal, Uart, Usb
from foreflex_sim.pins.pio import FIFO_WORDS, StateMachine
from foreflex_sim.pins.pulses import Pulses
from foreflex_sim.pins.wlan import Wlan
from foreflex_sim.wiring import ADC_FULL_SCALE_V

_CLOCK_START_US = (1 << 30) * 1000 - 2_000_000  # both tick counters wrap two seconds after a reset
_WATCHDOG_CLEAR = {"RP2040": 0x4005B000, "RP2350": 0x400DB000}
_USB_IN_BUFFER_CONTROL = 0x50100090
_USB_FRAME_NUMBER = 0x50110048
_PIO_WORDS = 32


class Mcu:
    def __init__(
        self,
        board: str,
        gpios: int,
        serial: bytes,
        folder: Path,
        terminal: Callable[[Path], Terminal] = Terminal,
    ) -> None:
        self.chip = board.rsplit(" ", 1)[-1]
        self.gpios = gpios
        self.gpio = Gpio()
        self._pulses = Pulses(self.gpio.outside)
        self.pulses = self._pulses.answers
        self.usb = Usb(terminal(folder / "usb"))
        self.uart = Uart(terminal(folder / "uart"))
        self.wlan = Wlan(lambda: self.now_us, lambda duration_us: self.sleep(duration_us, 0))
        self.plugged = True
        self.volts: dict[int, float] = {}  # at the analogue pins
        self.i2c = Buses(self.chip, lambda: self.now_us, lambda wait_us: self.sleep(wait_us, 0))
        self.i2c_devices = self.i2c.devices
        self.flash_write_s = 0.02
        self.now_us = 0
        self.clock_start_us = _CLOCK_START_US
        self._serial = serial
        self.reset(by_watchdog=False)
        self._calls = {
            name: (getattr(owner, name), *takes)
            for owner in (self, self.gpio, self.usb, self.uart, self.wlan, self.i2c)
            for name, takes in _calls_of(type(owner)).items()  # type: ignore[arg-type]
        }

    def carry_out(self, call: str, numbers: Sequence[int], data: bytes) -> int | bytes:
        method, count, takes_data = self._calls[call]
        result: int | bytes | None = method(*numbers[:count], *[data][:takes_data])
        return 0 if result is None else result

    def reset(self, by_watchdog: bool) -> None:
        self.soft_reset()
        self.gpio.reset()
        self.usb.reset()
        self.wlan.reset()
        self.usb_started = False
        self._usb_frame = 0
        self.watchdog_due_us: int | None = None
        self.pixels: dict[int, bytes] = {}
        self._by_watchdog = by_watchdog
        self._reset_us = self.now_us

    def soft_reset(self) -> None:
        """Pins, the watchdog and half the PWM slices carry on."""
        self.gpio.soft_reset(8 if self.chip == "RP2040" else 12)
        self.machines: dict[int, StateMachine] = {}
        self.uart.uart_init(0, 0, 0)
        self.usb.ctrl_c_interrupts = self.usb.interrupted = False
        self.busy_until_us = self.now_us
        self.wakes_on = 0

    def ready(self) -> int:
        """Which of the events that the interpreter is waiting for have come."""
        usb = self.usb
        return self.wakes_on & (
            bool(usb.received) | bool(self.uart.received) << 1 | usb.has_room << 2
        )

    def hold(self, levels: dict[int, int], seconds: float) -> None:
        """A part holds some pins at `levels`; the state machines that read them see it."""
        self.gpio.outside.update(levels)
        for machine in self.machines.values():
            if machine.in_base in levels:
                self._run(machine, seconds)

    def catch_up(self) -> None:
        """Bring the state machines that drive pins up to now."""
        for machine in self.machines.values():
            if machine.drives:
                self._pulses.run(machine, self.now_us)

    def sleep(self, duration_us: int, wakes_on: int) -> None:
        self.busy_until_us += max(duration_us, 0)
        self.wakes_on = wakes_on

    def clock_us(self) -> int:
        return self.clock_start_us + self.now_us - self._reset_us

    def flash_write(self) -> None:
        self.busy_until_us += round(self.flash_write_s * 1e6)

    def unique_id(self) -> bytes:
        return self._serial

    def reset_cause(self) -> int:
        return 3 if self._by_watchdog else 1

    def usb_start(self) -> None:
        self.usb_started = True

    def ctrl_c_interrupts(self, on: int) -> None:
        self.usb.ctrl_c_interrupts = bool(on)

    def pin_check(self, gpio: int, own_led: int) -> None:
        if not (own_led or 0 <= gpio < self.gpios):
            raise ValueError("invalid pin")

    def bitstream(self, gpio: int, data: bytes) -> None:
        self.pixels[gpio] = data

    def adc_read(self, gpio: int) -> int:
        if gpio not in (range(26, 30) if self.gpios == 30 else range(40, 48)):
            raise ValueError("Pin doesn't have ADC capabilities")
        self.catch_up()
        driven = any(machine.high >> gpio & 1 for machine in self.machines.values())
        share = driven or self.volts.get(gpio, 0) / ADC_FULL_SCALE_V
        code = min(max(int(4096 * share), 0), 4095)
        return code << 4 | code >> 8

    def watchdog_start(self, timeout_ms: int) -> None:
        if timeout_ms > 8388:
            raise ValueError("timeout exceeds 8388")
        self._watchdog_us = 1000 * timeout_ms
        self.watchdog_due_us = self.now_us + self._watchdog_us

    def watchdog_feed(self) -> None:
        if self.watchdog_due_us is not None:
            self.watchdog_due_us = self.now_us + self._watchdog_us

    def memory_read(self, address: int) -> int:
        if controller := self.i2c.at.get(address & ~0xFF):
            return controller.read(address & 0xFF)
        if address == _USB_FRAME_NUMBER:
            if not self.usb.suspended:
                self._usb_frame = self.now_us // 1000 & 0x7FF
            return self._usb_frame
        if address != _USB_IN_BUFFER_CONTROL:
            raise ValueError(f"reading {address:#x} is not modelled")
        return self.usb.awaits_host << 10

    def memory_write(self, address: int, value: int) -> None:
        if controller := self.i2c.at.get(address & ~0xFF):
            controller.write(address & 0xFF, value)
        elif (address, value) == (_WATCHDOG_CLEAR[self.chip], 1 << 30):
            self.watchdog_due_us = None
        else:
            raise ValueError(f"writing {value:#x} to {address:#x} is not modelled")

    def uart_read(self, size: int) -> bytes:
        if size > len(self.uart.received):
            self.busy_until_us += 2000  # the time-out between characters
        return self.uart.take(size)

    def uart_write(self, data: bytes) -> int:
        self.busy_until_us += self.uart.put(data)
        return len(data)

    def pio_init(self, index: int, hz: int, data: bytes) -> None:
        in_base, jmp_pin, shift_right, wrap_to, wrap_from, depth, *words = array("H", data)
        loaded = {tuple(m.words) for i, m in self.machines.items() if i // 4 == index // 4}
        if sum(map(len, loaded | {tuple(words)})) > _PIO_WORDS:
            raise OSError(errno.ENOMEM, "PIO memory is full")
        self.machines[index] = StateMachine(
            words, hz, in_base, jmp_pin, shift_right, wrap_to, wrap_from, depth
        )

    def pio_drive(self, index: int, is_set: int, base: int, data: bytes) -> None:
        """Give it pins for `set` or `out`. Each byte is a pin's first level and direction."""
        machine = self.machines[index]
        if is_set:
            machine.set_base, machine.set_count = base, len(data)
        else:
            machine.out_base, machine.out_count = base, len(data)
        for gpio, state in enumerate(data, base):
            machine.values |= (state & 1) << gpio
            machine.outputs |= state >> 1 << gpio

    def pio_active(self, index: int, on: int) -> None:
        self.machines[index].active = bool(on)
        self.machines[index].now_us = self.now_us
        self._run(self.machines[index], 1e-4)

    def pio_level(self, index: int) -> int:
        self.catch_up()
        return len(self.machines[index].fifo)

    def pio_given(self, index: int) -> int:
        self.catch_up()
        return len(self.machines[index].given)

    def pio_put(self, index: int, word: int) -> None:
        if self.pio_given(index) == FIFO_WORDS:
            raise ValueError("this put would wait")
        self.machines[index].given.append(word)

    def pio_get(self, index: int, count: int) -> bytes:
        machine = self.machines[index]
        self.catch_up()
        words = array("I")
        while len(words) < count and machine.fifo:
            words.append(machine.fifo.popleft())
            if not machine.fifo or len(words) == count:
                self._run(machine, 1e-5)
        return words.tobytes() if len(words) == count else b""

    def _run(self, machine: StateMachine, seconds: float) -> None:
        if machine.drives:
            self._pulses.run(machine, machine.now_us + 1e6 * seconds)
            return
        outside, base = self.gpio.outside, machine.in_base
        levels = outside.get(base, 1) << base | outside.get(base + 1, 1) << base + 1
        machine.run(levels, seconds)


@cache
def _calls_of(owner: type) -> dict[str, tuple[int, bool]]:
    """For each call that it answers, how many numbers it takes, and whether bytes too."""
    calls = {}
    for name, method in inspect.getmembers(owner, inspect.isfunction):
        if name.startswith(CALLS):
            _, *takes = inspect.signature(method).parameters
            calls[name] = len(takes) - ("data" in takes), "data" in takes
    return calls


CALLS = (
    *("sleep", "clock_us", "flash_write", "unique_id", "reset_cause", "ctrl_c_interrupts"),
    *("pin_", "pwm_", "bitstream", "adc_", "watchdog_", "memory_", "i2c_", "uart_", "usb_", "pio_"),
    "wlan_",
)
