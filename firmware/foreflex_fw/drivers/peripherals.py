"""What the parts' drivers are built with."""

from machine import Pin

from foreflex_fw.portable import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from foreflex_fw.drivers.assembly import Peripherals as Peripherals
else:
    Peripherals = object  # drivers only name the type, so the class need not stay in memory


def switch(gpio: int) -> Any:
    """A function that gives 0 while a switch to ground is closed."""
    return Pin(gpio, Pin.IN, Pin.PULL_UP).value  # pull-downs are unreliable on the RP2350
