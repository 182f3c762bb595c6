"""A PIO state machine that runs a program's real instruction words.

It knows the instructions that foreflex uses, and skips time spent spinning, which makes it
quick enough to sit under a whole run. The tests hold it against an independent emulator.
"""

from collections import deque
from dataclasses import dataclass, field

FIFO_WORDS = 4
_WORD = 0xFFFFFFFF
_JMP, _WAIT, _IN, _OUT, _PUSH, _MOV, _SET = 0, 1, 2, 3, 4, 5, 7
_PULL_BLOCK = 5
# The codes of the operands. 3 is null, which reads zero.
_PINS, _X, _Y, _PINDIRS, _ISR, _OSR = 0, 1, 2, 4, 6, 7


@dataclass
class StateMachine:
    words: list[int]
    hz: int
    in_base: int
    jmp_pin: int
    shift_right: int
    wrap_to: int
    wrap_from: int
    depth: int = FIFO_WORDS
    out_base: int = 0
    out_count: int = 0
    set_base: int = 0
    set_count: int = 0
    values: int = 0  # these two have a bit for each GPIO
    outputs: int = 0
    now_us: float = 0  # how far it has run, if it drives pins
    given: deque[int] = field(default_factory=deque)
    active: bool = False
    pc: int = 0
    fifo: deque[int] = field(default_factory=deque)

    def __post_init__(self) -> None:
        self._registers = [0] * 8
        self._program = [
            (word >> 13, word >> 5 & 7, word & 31, 1 + (word >> 8 & 31)) for word in self.words
        ]

    @property
    def drives(self) -> bool:
        return bool(self.out_count or self.set_count)

    @property
    def high(self) -> int:
        return self.values & self.outputs

    def run(self, levels: int, seconds: float) -> float:
        """Run for a time in which the GPIOs stand at `levels`, a bit each, or until it drives one.

        Returns how long it ran.
        """
        if not self.active:
            return seconds
        registers, program, fifo, pc = self._registers, self._program, self.fifo, self.pc
        wrap_from = self.wrap_from
        registers[_PINS] = levels >> self.in_base & _WORD
        cycles = allowed = round(seconds * self.hz)
        seen, drove = None, False
        while cycles > 0 and not drove:
            opcode, first, second, cost = program[pc]
            cycles -= cost
            if opcode == _MOV:
                registers[first] = registers[second & 7] ^ (_WORD if second & 8 else 0)
            elif opcode == _IN:
                bits = second or 32
                value = registers[first] & (1 << bits) - 1
                if self.shift_right:
                    registers[_ISR] = registers[_ISR] >> bits | value << 32 - bits
                else:
                    registers[_ISR] = (registers[_ISR] << bits | value) & _WORD
            elif opcode == _JMP:
                if first == 0 or self._holds(first, levels):
                    pc = second
                    continue
            elif opcode == _PUSH and first < 2:
                if len(fifo) < self.depth:  # a full FIFO keeps its old words and loses the new
                    fifo.append(registers[_ISR])
                elif first:
                    break
                registers[_ISR] = 0
            elif opcode == _PUSH and first == _PULL_BLOCK:
                if not self.given:
                    break
                registers[_OSR] = self.given.popleft()
            elif opcode == _OUT and first == _PINDIRS:  # shifting left, as is the default
                bits, registers[_OSR] = divmod(registers[_OSR] << second, _WORD + 1)
                self.outputs, drove = _put(self.outputs, bits, self.out_base, self.out_count), True
            elif opcode == _SET and first == _PINDIRS:
                self.outputs, drove = (
                    _put(self.outputs, second, self.set_base, self.set_count),
                    True,
                )
            elif opcode == _SET and first == _PINS:
                self.values, drove = _put(self.values, second, self.set_base, self.set_count), True
            elif opcode == _WAIT and first & 3 == 1:
                if registers[_PINS] >> second & 1 != first >> 2:
                    break
            elif opcode == _SET and first in (_X, _Y):
                registers[first] = second
            else:
                raise NotImplementedError(f"PIO instruction {self.words[pc]:#06x}")
            if pc != wrap_from:
                pc += 1
                continue
            pc = self.wrap_to
            state = (*registers, len(fifo))
            if state == seen:
                break
            seen = state
        else:
            seconds = (allowed - cycles) / self.hz
        self.pc = pc
        return seconds

    def _holds(self, condition: int, levels: int) -> bool:
        registers = self._registers
        if condition == 5:
            return registers[_X] != registers[_Y]
        if condition == 6:
            return bool(levels >> self.jmp_pin & 1)
        register = _X if condition < 3 else _Y
        value = registers[register]
        if condition & 1:
            return value == 0
        registers[register] = value - 1 & _WORD
        return value != 0


def _put(into: int, bits: int, base: int, count: int) -> int:
    mask = (1 << count) - 1 << base
    return into & ~mask | bits << base & mask
