"""Light sensors on analogue pins: the driver, which runs on the robot."""

from machine import ADC, Pin


class Driver:
    def __init__(self, keys, places, peripherals):
        self.inputs = [(at, ADC(Pin(gpio))) for at, gpio in zip(places, keys["light"])]

    def read(self, readings, now_ms):
        for at, adc in self.inputs:
            readings[at] = adc.read_u16() * 1000 >> 16  # thousandths; a float would allocate
