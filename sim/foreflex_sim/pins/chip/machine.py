"""The part of rp2's `machine` module that foreflex and mpremote use."""

from .wire import OWN_LED, Any, ask, tell

PWRON_RESET = 1
WDT_RESET = 3
_register = bytearray(2)


class Pin:
    IN, OUT, OPEN_DRAIN = range(3)
    PULL_UP, PULL_DOWN = 1, 2

    def __init__(
        self, name: int | str, mode: int = -1, pull: int | None = 0, *, value: int | None = None
    ) -> None:
        self.gpio = OWN_LED if name == "LED" else int(name)
        ask("pin_check", self.gpio, name == "LED")
        if value is not None:
            self.value(value)
        if mode >= 0:
            tell("pin_init", self.gpio, mode, pull or 0)

    def value(self, level: int | None = None) -> int | None:
        if level is None:
            return ask("pin_read", self.gpio)
        tell("pin_write", self.gpio, bool(level))
        return None

    def on(self) -> None:
        self.value(1)

    def off(self) -> None:
        self.value(0)


class PWM:
    def __init__(self, pin: Pin, *, freq: int, duty_u16: int) -> None:
        self._gpio = pin.gpio
        ask("pwm_init", pin.gpio, freq, duty_u16)

    def duty_u16(self, duty: int) -> None:
        tell("pwm_duty", self._gpio, duty)

    def deinit(self) -> None:
        tell("pwm_deinit", self._gpio)


class ADC:
    def __init__(self, pin: Pin) -> None:
        self._gpio = pin.gpio
        self.read_u16()

    def read_u16(self) -> int:
        return ask("adc_read", self._gpio)


class I2C:
    def __init__(
        self, bus: int, *, sda: Pin, scl: Pin, freq: int = 400_000, timeout: int = 50_000
    ) -> None:
        if (sda.gpio & 3, scl.gpio & 3) != (2 * bus, 2 * bus + 1):
            raise ValueError("bad SDA or SCL pin")
        self._bus = bus
        tell("i2c_init", sda.gpio, freq, timeout)

    def writeto(self, address: int, data: bytes, stop: bool = True) -> int:
        return ask("i2c_write", self._bus, address, 0, data, 0, len(data))

    def readfrom_mem_into(
        self, address: int, register: int, into: bytearray, *, addrsize: int = 8
    ) -> None:
        _register[0], _register[1] = register >> 8, register & 0xFF
        ask("i2c_write", self._bus, address, 0, _register, 2 - addrsize // 8, addrsize // 8)
        ask("i2c_read", self._bus, address, len(into), into)

    def readfrom_mem(self, address: int, register: int, size: int, *, addrsize: int = 8) -> bytes:
        into = bytearray(size)
        self.readfrom_mem_into(address, register, into, addrsize=addrsize)
        return bytes(into)


class UART:
    line = 1

    def __init__(self, bus: int, baud: int, *, tx: Pin, rx: Pin, txbuf: int, rxbuf: int) -> None:
        if (tx.gpio & 3, rx.gpio & 3, (tx.gpio + 4) >> 3 & 1) != (0, 1, bus):
            raise ValueError("bad TX or RX pin")
        tell("uart_init", baud, txbuf, rxbuf)

    def any(self) -> int:
        return ask("uart_any")

    def txdone(self) -> bool:
        return bool(ask("uart_txdone"))

    def readinto(self, into: bytearray, size: int) -> int | None:
        return ask("uart_read", min(size, len(into)), 0, 0, into) or None

    def write(self, data: bytearray, start: int, size: int) -> int | None:
        return ask("uart_write", 0, 0, 0, data, start, size) or None


class _Watchdog:
    def feed(self) -> None:
        tell("watchdog_feed")


_watchdog = _Watchdog()


def WDT(*, timeout: int = 5000) -> _Watchdog:
    ask("watchdog_start", timeout)
    return _watchdog


class _Memory:
    def __getitem__(self, address: int) -> int:
        return ask("memory_read", address)

    def __setitem__(self, address: int, value: int) -> None:
        ask("memory_write", address, value)


mem16 = mem32 = _Memory()


class RTC:
    def datetime(self, moment: Any = None) -> Any:
        return (2021, 1, 1, 4, 0, 0, 0, 0)


def bitstream(pin: Pin, encoding: int, timing_ns: tuple[int, ...], data: bytes) -> None:
    tell("bitstream", pin.gpio, 0, 0, data, 0, len(data))


def unique_id() -> bytes:
    serial = bytearray(8)
    ask("unique_id", 0, 0, 0, serial)
    return bytes(serial)


def freq() -> int:
    return 125_000_000


def reset_cause() -> int:
    return ask("reset_cause")


def reset() -> None:
    ask("reset")


def bootloader() -> None:
    ask("bootloader")


def soft_reset() -> None:
    raise SystemExit
