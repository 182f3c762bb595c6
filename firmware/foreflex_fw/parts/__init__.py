"""Drivers: one file for each kind of part, with a class that is named after it.

    Driver(keys, places, peripherals)   its [[part]] table, where its readings go, and the buses
    read(readings, now_ms)              in each tick, if it has readings
    sweep()                             as a run begins, once or more, if it moves a sensor
    halt()                              whenever the robot stops, if it moves anything
    wake(), drive(left, right)          if it drives the wheels

None of these methods may wait or allocate. The model of each is in `foreflex_sim.parts`.
"""
