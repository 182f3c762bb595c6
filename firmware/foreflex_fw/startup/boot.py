# foreflex: `foreflex flash` replaces this file.
"""Drive the motor pins low. PWM outlives a soft reset, and this is the first code to run after one.

It imports nothing of foreflex, so that it works on a half-flashed board too.
"""

import json

from machine import Pin

with open("/robot.json") as file:
    pins = json.loads(file.read())["pins"]  # `load` would read it byte by byte
for gpio in [pins["motor_enable"]] + pins["motor_left"] + pins["motor_right"]:
    if gpio is not None:
        Pin(gpio, Pin.OUT, value=0)
del file, pins  # or they would hold their share of the heap for good
