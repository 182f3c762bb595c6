# foreflex: `foreflex flash` replaces this file.
"""Run the robot, idle until told otherwise. Ctrl-C stops the motors and gives the REPL."""

import gc

import micropython

micropython.alloc_emergency_exception_buf(
    128
)  # or a fault in the tick, with its heap locked, has no line

# Collect early, from the first import on. Otherwise what lasts is strewn over the whole heap, and
# a later run finds no gap large enough for its weights.
gc.threshold(16_384)

try:
    ballast = [0] * 3200  # keeps the start of the heap for the `Nursery`
    from foreflex_fw.boards.realtime import main

    ballast.clear()
    main()
except Exception as error:
    from foreflex_fw.core.tracebacks import traceback

    print(traceback(error), end="")
