"""Starting a robot's drivers. This is loaded for the boot, and then leaves the heap."""

from machine import I2C, Pin
from rp2 import StateMachine

from foreflex_fw.core.catalog import class_named
from foreflex_fw.portable import Any

_BUS_HZ = 400_000
_BUS_TIMEOUT_US = 3000  # for a whole transfer, and a stuck bus holds up the tick for as long


class Peripherals:
    """What drivers share: I2C buses, PIO state machines, and whatever they agree on."""

    def __init__(self) -> None:
        self.shared: dict[Any, Any] = {}  # for drivers that work together, by any key
        self._free = [0, 1, 2, 3, 6, 7, 5]  # a radio takes the first state machine of PIO 1

    def i2c(self, pins: list[int]) -> Any:
        """The bus on this SDA and SCL."""
        sda, scl = pins
        if ("i2c", sda) not in self.shared:
            self.shared["i2c", sda] = I2C(
                sda >> 1 & 1, sda=Pin(sda), scl=Pin(scl), freq=_BUS_HZ, timeout=_BUS_TIMEOUT_US
            )
        return self.shared["i2c", sda]

    def state_machine(self, program: Any, **options: Any) -> Any:
        """The first free one whose PIO has room for `program`. It is not yet active."""
        for index in self._free:
            try:
                machine = StateMachine(index, program, **options)
            except OSError:
                continue
            self._free.remove(index)
            return machine
        raise OSError("no PIO has room for its program")


def assemble(board: Any, parts: list[Any]) -> None:
    """Give an `Rp2Board` its drivers. If one fails, the robot stays still, but can say why."""
    peripherals = Peripherals()
    for name, keys, places in parts:
        try:
            driver = class_named(name)(keys, places, peripherals)
            if places:
                board.readers.append(driver.read)
            if hasattr(driver, "halt"):
                board.halts.append(driver.halt)
            if hasattr(driver, "drive"):
                board.motors = driver
            board.halt()
        except Exception as error:
            from foreflex_fw.core.tracebacks import summary

            cause, cure = summary(error), "correct its driver or its keys, and flash again"
            board.fault = "the part %s did not start (%s); %s" % (keys["kind"], cause, cure)
