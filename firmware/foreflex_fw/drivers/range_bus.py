"""Time-of-flight sensors that share an I2C bus, and get their addresses in turn by XSHUT."""

from time import sleep_ms, ticks_diff, ticks_ms

from machine import Pin

from foreflex_fw.core.board import RANGE_NO_NEWS
from foreflex_fw.drivers.peripherals import Peripherals
from foreflex_fw.portable import Any, Ints

FACTORY_ADDRESS = 0x29
_FIRST_ADDRESS = 0x30


class RangeBus:
    """A sensor that fails to start, or falls silent, has no news."""

    def __init__(
        self,
        keys: dict[str, Any],
        places: list[int],
        peripherals: Peripherals,
        starter: Any,
        ask: Any,
        decode: Any,
    ) -> None:
        """`starter(bus).start` sets one up, `ask` is its transfer, and `decode` reads the reply."""
        self._decode = decode
        period_ms = round(1000 * keys["period_s"])
        # A sensor keeps its address through the chip's reset, so reset them all, then take turns.
        resets = [Pin(gpio, Pin.OPEN_DRAIN, value=0) for gpio in keys["range_xshut"] or ()]
        sleep_ms(10)
        bus = peripherals.i2c(keys["i2c"])
        self._sensors: list[tuple[int, Any]] = []
        for index in range(len(places)):
            address = _FIRST_ADDRESS + index if resets else FACTORY_ADDRESS
            if resets:
                resets[index].on()
                sleep_ms(10)
            try:
                starter(bus).start(address, max(10, period_ms * 7 // 8))
            except OSError:
                if resets:
                    resets[index].off()  # or it might answer in the next one's place
            self._sensors.append((places[index], peripherals.transfer(keys["i2c"], address, *ask)))
        # They are asked in two turns a period, which spreads the work.
        transfers = [transfer for _, transfer in self._sensors]
        self._turns = transfers[::2], transfers[1::2]
        self._turn = 0
        self._turn_ms = period_ms * 9 // 20  # a little short, as ticks jitter
        self._asked_ms = ticks_ms()

    def read(self, readings: Ints, now_ms: Any) -> None:
        for place, transfer in self._sensors:
            if transfer.fresh:
                transfer.fresh = False
                readings[place] = self._decode(transfer.reply)
            else:
                readings[place] = RANGE_NO_NEWS  # the gate stops a robot if this goes on
        if not 0 <= ticks_diff(now_ms, self._asked_ms) < self._turn_ms:
            self._asked_ms = now_ms
            self._turn = turn = self._turn ^ 1
            for transfer in self._turns[turn]:
                transfer.asked = True
