"""Which build of MicroPython each board that we know takes."""

import re
from typing import NamedTuple

from foreflex_sim.wiring import CONTROLLERS

DOWNLOADS = "https://micropython.org/download/"
RELEASE = "1.29"


class Build(NamedTuple):
    name: str  # on MicroPython's download page
    board: str
    chip: str
    machine: str  # a pattern for the board's `os.uname().machine`
    button: str = "its BOOTSEL button while plugging it in"


BUILDS = (
    Build("RPI_PICO", "Pico", "RP2040", "^Raspberry Pi Pico with"),
    Build("RPI_PICO_W", "Pico W", "RP2040", "^Raspberry Pi Pico W with"),
    Build("RPI_PICO2", "Pico 2", "RP2350", "^Raspberry Pi Pico ?2 with"),
    Build("RPI_PICO2_W", "Pico 2 W", "RP2350", "^Raspberry Pi Pico ?2 W with"),
    Build(
        "SPARKFUN_XRP_CONTROLLER",
        "XRP",
        "RP2350",
        CONTROLLERS["xrp"].machine,
        "BOOT while pressing RESET",
    ),
    Build(
        "SPARKFUN_XRP_CONTROLLER_BETA",
        "XRP Beta",
        "RP2040",
        CONTROLLERS["xrp-beta"].machine,
        "BOOTSEL while pressing RESET",
    ),
    Build(
        "POLOLU_3PI_2040_ROBOT",
        "3pi+",
        "RP2040",
        CONTROLLERS["3pi"].machine,
        "button B while pressing Reset",
    ),
)


def how_to_install(machine: str) -> str:
    """For the board that calls itself so."""
    for build in BUILDS:
        if re.search(build.machine, machine):
            return _steps(build)
    return f"get the Arm UF2 from {DOWNLOADS}, and run `foreflex flash --uf2 FILE`"


def own_build(pattern: str) -> str | None:
    """How to install the build of the controller with this pattern, if it has just one."""
    return next((_steps(build) for build in BUILDS if build.machine == pattern), None)


def _steps(build: Build) -> str:
    return (
        f"get {build.name}-*-v{RELEASE}.0.uf2 from {DOWNLOADS}{build.name}, hold {build.button}, "
        "and run `foreflex flash --uf2 FILE`"
    )
