"""The kernels' real Cortex-M0+ code, from mpy-cross, run in unicorn.

Only here can a 32-bit overflow show: CPython and 64-bit viper have room to spare.
"""

import inspect
import io
import struct
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from unicorn import UC_ARCH_ARM, UC_HOOK_CODE, UC_MODE_MCLASS, UC_MODE_THUMB, Uc, arm_const

from foreflex_build.mpy import compiled
from foreflex_fw.core.catalog import parameters
from foreflex_fw.cpython import KERNELS
from foreflex_fw.kernels.decay import high_times  # noqa: F401 (only a driver imports it)
from foreflex_fw.robot import Robot  # noqa: F401 (with it come the kernels of the link)
from foreflex_fw.storage.journal import Journal  # noqa: F401 (the robot imports it only later)
from foreflex_sim.runtimes.compiled import swap_kernels

Kernel = Callable[..., Any]
CODE, STUBS, OBJECTS, DATA, STACK_TOP = 0x1000, 0x8000, 0x9000, 0x10000, 0x80000
RETURN, DIVIDE, MODULO, DONE = (STUBS + 4 * n for n in range(4))
RUNTIME_ENTRIES, DIVIDE_ENTRY, MODULO_ENTRY = 100, 46, 47  # mp_fun_table in py/nativeglue.h
VIPER_KIND = 2
R0, R1, R2, R3 = (getattr(arm_const, f"UC_ARM_REG_R{n}") for n in range(4))
parameters()  # imports all the rules, and so their kernels
KERNEL = {kernel.__name__: kernel for kernel in KERNELS}


def machine_code(kernel: Kernel) -> bytes:
    """Compile the kernel alone, and take its code out of the .mpy file."""
    source = {"alone/kernel.py": inspect.getsource(kernel).encode()}
    mpy = io.BytesIO(compiled(source, "armv6m")["alone/kernel.mpy"][4:])

    def number() -> int:
        value = 0
        while True:
            (byte,) = mpy.read(1)
            value = value << 7 | byte & 127
            if byte < 128:
                return value

    names, constants = number(), number()
    if constants > 1:  # the one is the runtime's table
        raise ValueError(f"{kernel.__name__} holds a constant that is an object on the chip")
    for _ in range(names):
        if not (length := number()) & 1:
            mpy.read(length // 2 + 1)
    mpy.read(constants)
    mpy.read(number() >> 3)  # the module's own bytecode
    children, header = number(), number()
    assert children == 1 and header & 3 == VIPER_KIND
    return mpy.read(header >> 3)


class ArmKernel:
    """Call it like the kernel. It changes the buffers that it is given."""

    def __init__(self, kernel: Kernel) -> None:
        self.cpu = cpu = Uc(UC_ARCH_ARM, UC_MODE_THUMB | UC_MODE_MCLASS)
        cpu.mem_map(0, STACK_TOP)
        cpu.mem_write(CODE, machine_code(kernel))
        # Arguments go in already converted, so all of the runtime but division just returns.
        cpu.mem_write(STUBS, struct.pack("<8H", *[0x4770] * 8))
        table = [RETURN | 1] * RUNTIME_ENTRIES
        table[DIVIDE_ENTRY], table[MODULO_ENTRY] = DIVIDE | 1, MODULO | 1
        # The function object, its module's context, the constants, and the runtime's table.
        links = 0, OBJECTS + 8, 0, 0, 0, OBJECTS + 24, OBJECTS + 28
        cpu.mem_write(OBJECTS, struct.pack(f"<{len(links) + len(table)}I", *links, *table))
        cpu.hook_add(UC_HOOK_CODE, self._divide, begin=DIVIDE, end=MODULO)

    def __call__(self, *arguments: Any) -> int:
        cpu, words, buffers, at = self.cpu, [], [], DATA + 256
        places: dict[int, int] = {}
        for argument in arguments:
            if isinstance(argument, int):
                assert -(2**30) <= argument < 2**30, "it would be a big integer on the chip"
                words.append(argument)
            elif id(argument) in places:  # one buffer given twice
                words.append(places[id(argument)])
            else:
                places[id(argument)] = at
                buffers.append((at, view := memoryview(argument).cast("B")))
                cpu.mem_write(at, bytes(view))
                words.append(at)
                at += len(view) + 16 & ~3
        cpu.mem_write(DATA, struct.pack(f"<{len(words)}i", *words))
        for register, value in zip((R0, R1, R2, R3), (OBJECTS, len(words), 0, DATA), strict=True):
            cpu.reg_write(register, value)
        cpu.reg_write(arm_const.UC_ARM_REG_SP, STACK_TOP - 16)
        cpu.reg_write(arm_const.UC_ARM_REG_LR, DONE | 1)
        cpu.emu_start(CODE | 1, DONE)
        for at, view in buffers:
            if not view.readonly:
                view[:] = cpu.mem_read(at, len(view))
        return self._signed(R0)

    def _divide(self, cpu: Uc, address: int, size: int, _: object) -> None:
        quotient, remainder = divmod(self._signed(R0), self._signed(R1))
        cpu.reg_write(R0, (quotient if address == DIVIDE else remainder) & 0xFFFFFFFF)

    def _signed(self, register: int) -> int:
        return int((self.cpu.reg_read(register) + 2**31) % 2**32 - 2**31)


on_arm = cache(ArmKernel)


def checked(kernel: Kernel, *arguments: Any) -> Any:
    """Call a kernel in Python, whose integers are exact, and fail if ARM gives other bits."""
    buffers = {id(a): bytearray(memoryview(a)) for a in arguments if not isinstance(a, int)}
    copies = [a if isinstance(a, int) else buffers[id(a)] for a in arguments]
    from_arm = on_arm(kernel)(*copies)
    result = kernel(*arguments)
    same = all(
        c == (a if isinstance(a, int) else bytes(a)) for a, c in zip(arguments, copies, strict=True)
    )
    if not same or result not in (None, from_arm):
        raise AssertionError(f"{kernel.__name__} gives other bits on ARMv6-M")
    return result


@contextmanager
def shadowed() -> Iterator[Counter[str]]:
    """Inside this, each kernel call that the firmware makes is `checked`, and counted by name."""
    calls: Counter[str] = Counter()

    def shadow(kernel: Kernel) -> Kernel:
        def call(*arguments: Any) -> Any:
            calls[kernel.__name__] += 1
            return checked(kernel, *arguments)

        return call

    before = swap_kernels(shadow)
    try:
        yield calls
    finally:
        swap_kernels(before.__getitem__)
