"""Fetch the emulator and build its MicroPython, unless they are cached."""

from .image import make_ready

make_ready()
