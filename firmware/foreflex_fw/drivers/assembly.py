"""Starting a robot's drivers. This is loaded for the boot, and then leaves the heap."""

from array import array

from machine import I2C, Pin
from rp2 import StateMachine

from foreflex_fw.core.catalog import class_named
from foreflex_fw.drivers.chip import ON_RP2040
from foreflex_fw.drivers.i2c import Bus, Transfer
from foreflex_fw.portable import Any

_BUS_HZ = 400_000
_BUS_TIMEOUT_US = 3000  # for a whole transfer
_BUS_BASES = (0x40044000, 0x40048000) if ON_RP2040 else (0x40090000, 0x40098000)
_READ, _STOP, _RESTART = 1 << 8, 1 << 9, 1 << 10  # of IC_DATA_CMD
_MOST_COMMANDS = 16


class Peripherals:
    """What drivers share: I2C buses, PIO state machines, and whatever they agree on."""

    def __init__(self) -> None:
        self.shared: dict[Any, Any] = {}  # for drivers that work together, by any key
        self.buses: dict[int, Bus] = {}
        self._free = [0, 1, 2, 3, 6, 7, 5]  # a radio takes the first state machine of PIO 1

    def i2c(self, pins: list[int]) -> Any:
        """The bus on this SDA and SCL, for setting a device up. Its calls wait."""
        sda, scl = pins
        if ("i2c", sda) not in self.shared:
            self.shared["i2c", sda] = I2C(
                sda >> 1 & 1, sda=Pin(sda), scl=Pin(scl), freq=_BUS_HZ, timeout=_BUS_TIMEOUT_US
            )
        return self.shared["i2c", sda]

    def transfer(self, pins: list[int], address: int, *steps: tuple[bytes, int]) -> Transfer:
        """For the tick. Each step writes some bytes, and then reads so many into `reply`."""
        commands = array("H")
        for written, count in steps:
            for byte in written:
                commands.append(byte)
            for at in range(count):
                commands.append(_READ if at else _READ | _RESTART)
            commands[-1] |= _STOP
        size = sum(count for _, count in steps)
        if not size or len(commands) > _MOST_COMMANDS:
            raise ValueError("a transfer must read something, and move at most 16 bytes in all")
        self.i2c(pins)
        base = _BUS_BASES[pins[0] >> 1 & 1]
        transfer = Transfer(address, commands, size)
        self.buses.setdefault(base, Bus(base)).transfers.append(transfer)
        return transfer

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
            if hasattr(driver, "sweep"):
                board.starts.append(driver.sweep)
            if hasattr(driver, "halt"):
                board.halts.append(driver.halt)
            if hasattr(driver, "drive"):
                board.motors = driver
            board.halt()
        except Exception as error:
            from foreflex_fw.core.tracebacks import summary

            cause, cure = summary(error), "correct its driver or its keys, and flash again"
            board.fault = "the part %s did not start (%s); %s" % (keys["kind"], cause, cure)
    board.buses = list(peripherals.buses.values())
