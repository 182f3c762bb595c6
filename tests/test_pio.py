"""The PIO programs, in an independent emulator and in the rig's own."""

import importlib
import sys
from collections import deque
from dataclasses import replace
from itertools import accumulate
from unittest import mock

import pioemu
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foreflex_sim.pins.chip import clock, machine, rp2
from foreflex_sim.pins.pio import StateMachine

with mock.patch.dict(sys.modules, rp2=rp2, machine=machine, time=clock):
    encoders = importlib.import_module("foreflex_fw.parts.encoders")
    receivers = importlib.import_module("foreflex_fw.parts.beacon_receivers")

GRAY = (0b00, 0b01, 0b11, 0b10)  # the first pin leads
RECEIVER_HZ = 20_000


class Independent:
    """rp2040-pio-emulator, behind the interface of the rig's state machine."""

    def __init__(self, words, hz, in_base, jmp_pin, shift_right, wrap_to, wrap_from, active):
        self.words, self.hz, self.state, self.fifo = words, hz, pioemu.State(), deque()
        self.options = {
            "shift_isr_right": bool(shift_right),
            "wrap_target": wrap_to,
            "wrap_top": wrap_from,
        }

    def run(self, levels, seconds):
        end = self.state.clock + round(seconds * self.hz)
        self.state = replace(self.state, pin_values=levels, receive_fifo=self.fifo)
        for _, state in pioemu.emulate(
            self.words,
            stop_when=lambda _, state: state.clock >= end,
            initial_state=self.state,
            **self.options,
        ):
            self.state, self.fifo = state, state.receive_fifo
        assert self.state.clock >= end, "the emulator met an instruction it does not know"


def load(emulator, program, hz):
    wrap = program.wrap_to, program.wrap_from
    return emulator(list(program.words), hz, 0, 0, program.shift_right, *wrap, active=True)


def test_the_words_are_those_of_micropythons_own_assembler():
    """As `rp2.asm_pio` of MicroPython 1.29 gives them."""
    assert " ".join(f"{word:04x}" for word in encoders.quadrature.words) == (
        "a0c7 8000 4002 407e a026 00a6 4041 407f a046 4022 407f 0072 a046 "
        "0074 a04f 0090 a0ea 0017 a046 006e a047 0096 a0e2 a041 0000"
    )
    assert " ".join(f"{word:04x}" for word in receivers.burst_counter.words) == (
        "a02b 2020 0043 20a0 e05f 00c7 0002 0585 a0c9 8000"
    )


@pytest.mark.parametrize("emulator", [Independent, StateMachine])
@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([1, -1]), min_size=1, max_size=12))
def test_every_edge_is_counted_within_25_cycles(emulator, steps):
    machine = load(emulator, encoders.quadrature, 1)
    machine.run(0, 30)
    for position in accumulate(steps):
        machine.run(GRAY[position % 4], 25)
    machine.run(GRAY[position % 4], 25)
    assert list(machine.fifo) == [0] * 4  # stale, which is why the driver reads five
    machine.fifo.clear()
    machine.run(GRAY[position % 4], 6)
    assert machine.fifo[0] == position % 2**32


@pytest.mark.parametrize("emulator", [Independent, StateMachine])
@pytest.mark.parametrize("heard", ["1", "111", "11111111", "10011", "0"])
def test_a_train_of_bursts_is_counted_once(emulator, heard):
    machine = load(emulator, receivers.burst_counter, RECEIVER_HZ)
    for _ in range(2):
        for burst in heard.ljust(8, "0"):
            machine.run(burst == "0", 0.0006)
            machine.run(1, 0.0014)
        machine.run(1, 0.024)
    assert list(machine.fifo) == [heard.count("1")] * 2 * ("1" in heard)
