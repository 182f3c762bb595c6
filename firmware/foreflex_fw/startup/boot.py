# foreflex: `foreflex flash` replaces this file.
"""Put each part in its safe state. PWM outlives a soft reset, and this runs first after one.

It imports nothing of foreflex, so that it works on a half-flashed board too.
"""

import json

from machine import Pin

with open("/robot.json") as file:
    safe = json.loads(file.read())["safe"]
for gpio, level in safe:
    Pin(gpio, Pin.OUT, value=level)
del file, safe  # or they would hold their share of the heap for good
