"""A robot's parts, between the chip's pins and a plant, with the faults a builder might make."""

from typing import TypeVar

from foreflex_base.errors import unknown
from foreflex_fw.core import board
from foreflex_sim.pins.chip.wire import OWN_LED
from foreflex_sim.pins.mcu import Mcu
from foreflex_sim.pins.plant import Plant
from foreflex_sim.pins.range_sensor import RangeSensor
from foreflex_sim.wiring import Wiring

T = TypeVar("T")
SIDES = ("left", "right")
BEARINGS = ("left", "centre", "right")
FAULTS = (
    *(f"{parts} swapped" for parts in ("motors", "encoders", "bumpers", "receivers", "ranges")),
    *(f"{side} {part} reversed" for side in SIDES for part in ("motor", "encoder", "bumper")),
    *(f"{s} {part} dead" for s in SIDES for part in ("motor", "encoder", "bumper", "receiver")),
    *(f"{bearing} range dead" for bearing in BEARINGS),
    "dock sensor dead",
    "button dead",
)
_QUADRATURE = ((0, 0), (1, 0), (1, 1), (0, 1))  # A and B, going forwards
_BEACON_CYCLE_US = 40_000
_BURST_S, _GAP_S = 0.0006, 0.0014
_PAD_V, _FLOOR_V = 3.0, 0.6


class Parts:
    def __init__(self, mcu: Mcu, pins: Wiring, plant: Plant) -> None:
        self.faults: set[str] = set()
        self.forced: dict[int, int] = {}
        self.duties = (0.0, 0.0)  # as the left and right motor feel them
        self.motor_pins_low = True
        self.sensors = [RangeSensor(lambda: mcu.now_us) for _ in BEARINGS]
        self._mcu, self._pins, self._plant = mcu, pins, plant
        self._counts = [count & 0xFFFF for count in plant.readings[:2]]
        self._beacon_due_us = 0
        mcu.i2c_devices[pins.i2c[0]] = list(self.sensors)
        for side in range(2):
            self._hold_encoder(side, 0)
        self.sense()

    @property
    def led_is_lit(self) -> bool:
        gpio = OWN_LED if self._pins.led is None else self._pins.led
        if self._pins.led_kind == "neopixel":
            return any(self._mcu.pixels.get(gpio, b""))
        return self._mcu.gpio.output(gpio) == (self._pins.led_kind == "plain")

    def break_(self, fault: str) -> None:
        if fault not in FAULTS:
            raise ValueError(unknown("fault", fault, FAULTS))
        self.faults.add(fault)

    def follow_outputs(self) -> None:
        """Act on what the chip drives. The H-bridges pull their inputs down; XSHUT is pulled up."""
        output, pins = self._mcu.gpio.output, self._pins
        enable = None if pins.motor_enable is None else output(pins.motor_enable) or 0
        bridges = [
            (output(ahead) or 0, output(back) or 0)
            for ahead, back in self._crossed("motors", (pins.motor_left, pins.motor_right))
        ]
        self.motor_pins_low = not (enable or any(bridges[0]) or any(bridges[1]))
        left, right = (
            self._through("motor", side, ahead - back) * (enable != 0)
            for side, (ahead, back) in enumerate(bridges)
        )
        self.duties = left, right
        for sensor, gpio in zip(self.sensors, pins.range_xshut, strict=True):
            sensor.xshut(output(gpio) != 0)

    def sense(self) -> None:
        """Put the plant's present state on the pins."""
        mcu, pins, faults = self._mcu, self._pins, self.faults
        readings = list(self._plant.readings)
        for place, value in self.forced.items():
            readings[place] = value
        for side, gpio in enumerate(self._crossed("bumpers", pins.bumpers)):
            closed = readings[board.BUMPER_LEFT + side]
            if faults:
                closed ^= f"{SIDES[side]} bumper reversed" in faults
                closed &= f"{SIDES[side]} bumper dead" not in faults
            self._switch(gpio, closed)
            self._turn_encoder(side, readings[board.ENCODER_LEFT + side])
        self._switch(pins.button, readings[board.BUTTON] and "button dead" not in faults)
        docked = readings[board.DOCK] and "dock sensor dead" not in faults
        if pins.charger is not None:
            self._switch(pins.charger, docked)
        if pins.floor is not None:
            mcu.volts[pins.floor] = _PAD_V if docked else _FLOOR_V
        mcu.volts[pins.battery] = readings[board.BATTERY] / 1000 / pins.battery_divider
        sensors = self.sensors[::-1] if "ranges swapped" in faults else self.sensors
        for index, sensor in enumerate(sensors):
            sensor.connected = not faults or f"{BEARINGS[index]} range dead" not in faults
            if readings[board.RANGE_LEFT + index] != board.RANGE_NO_NEWS:
                sensor.target = readings[board.RANGE_LEFT + index]
        if pins.beacon and mcu.now_us >= self._beacon_due_us:
            self._beacon_due_us += _BEACON_CYCLE_US
            for side, gpio in enumerate(self._crossed("receivers", pins.beacon)):
                bursts = self._through("receiver", side, readings[board.BEACON_LEFT + side])
                self._hear(gpio, int(bursts))

    def _crossed(self, parts: str, pair: tuple[T, T]) -> tuple[T, T]:
        return (pair[1], pair[0]) if f"{parts} swapped" in self.faults else pair

    def _through(self, part: str, side: int, value: float) -> float:
        if not self.faults:
            return value
        if f"{SIDES[side]} {part} dead" in self.faults:
            return 0
        return -value if f"{SIDES[side]} {part} reversed" in self.faults else value

    def _switch(self, gpio: int, closed: int) -> None:
        """An open switch leaves the pin to the chip's own pull."""
        if closed:
            self._mcu.gpio.outside[gpio] = 0
        else:
            self._mcu.gpio.outside.pop(gpio, None)

    def _turn_encoder(self, side: int, count: int) -> None:
        edges = (count - self._counts[side] + 0x8000 & 0xFFFF) - 0x8000
        for _ in range(abs(edges)):
            self._counts[side] += 1 if edges > 0 else -1
            self._hold_encoder(side, self._plant.step_us / 1e6 / abs(edges))

    def _hold_encoder(self, side: int, seconds: float) -> None:
        pairs = (self._pins.encoder_left, self._pins.encoder_right)
        a, b = self._crossed("encoders", pairs)[side]
        level_a, level_b = _QUADRATURE[int(self._through("encoder", side, self._counts[side])) % 4]
        self._mcu.hold({a: level_a, b: level_b}, seconds)

    def _hear(self, gpio: int, bursts: int) -> None:
        """A whole cycle of the beacon, played to the state machine at once."""
        for _ in range(bursts):
            self._mcu.hold({gpio: 0}, _BURST_S)
            self._mcu.hold({gpio: 1}, _GAP_S)
        self._mcu.hold({gpio: 1}, _BEACON_CYCLE_US / 1e6 - bursts * (_BURST_S + _GAP_S))
