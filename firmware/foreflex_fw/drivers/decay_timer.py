"""Times a row of RC sensors with PIO: charge them, let go, and sample the pins for 1 ms."""

# `rp2.asm_pio` supplies the names in a PIO program, so no checker can see those.
# ruff: noqa: F821
# mypy: disable-error-code="name-defined, call-overload, arg-type"

from array import array

import rp2
from machine import Pin

from foreflex_fw.core.board import DECAY_US, DECAY_WORDS, decay_samples_a_word
from foreflex_fw.drivers.peripherals import Peripherals
from foreflex_fw.kernels.decay import high_times
from foreflex_fw.portable import Any, Ints, hot


def decay_program(count: int, samples: int, lit: bool, late: bool) -> Any:
    """The pins are high whenever they are outputs, and the emitter is lit only while it is one."""

    @rp2.asm_pio(
        out_init=(rp2.PIO.IN_HIGH,) * count,
        set_init=rp2.PIO.IN_HIGH if lit else None,
        fifo_join=rp2.PIO.JOIN_RX,
    )
    def decay() -> None:
        if late:  # 1024 cycles, in which a row that is not late has finished
            set(x, 31)
            label("pause")
            jmp(x_dec, "pause")[31]
        if lit:
            set(pindirs, 1)
        mov(osr, invert(null))
        out(pindirs, count)[31]
        mov(osr, null)
        set(y, 7)
        out(pindirs, count)

        label("word")
        set(x, samples - 1)
        label("sample")
        in_(pins, count)[14]
        jmp(x_dec, "sample")
        push(block)
        jmp(y_dec, "word")

        if lit:
            set(pindirs, 0)
        push(block)  # the FIFO is full, so it waits here until that has been read

    return decay


class DecayTimer:
    """Reading one measurement starts the next. It gives microseconds, up to DECAY_US."""

    def __init__(
        self,
        gpios: "list[int]",
        places: "list[int]",
        emitter: "int | None",
        late: bool,
        peripherals: Peripherals,
    ) -> None:
        count, samples = len(gpios), decay_samples_a_word(len(gpios))
        for gpio in gpios:
            Pin(gpio, Pin.IN, None)  # a pull would drain or charge it
        first = Pin(min(gpios))
        machine = peripherals.state_machine(
            decay_program(count, samples, emitter is not None, late),
            freq=DECAY_WORDS * (16 * samples + 3) * 1_000_000 // DECAY_US,
            in_base=first,
            out_base=first,
            set_base=None if emitter is None else Pin(emitter, Pin.IN, None),
        )
        machine.active(1)
        self._parts = (
            machine.rx_fifo,
            machine.get,
            array("I", bytes(4 * DECAY_WORDS + 4)),
            array("i", [places[gpios.index(gpio)] for gpio in sorted(gpios)]),
            count,
            DECAY_US * 65536 // (DECAY_WORDS * samples) + 1,
        )

    @hot
    def read(self, readings: Ints, now_ms: Any) -> None:
        """If the measurement is still under way, the last one stands."""
        waiting, get, words, places, count, step = self._parts
        if waiting() == DECAY_WORDS:
            get(words)
            high_times(readings, places, words, count, step)
