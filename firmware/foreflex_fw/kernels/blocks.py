"""Arithmetic on a cipher's blocks of 16 bytes."""

from foreflex_fw.portable import micropython, ptr8


@micropython.viper
def xor_block(out: ptr8, at: int, data: ptr8, start: int) -> int:
    """XOR a block into out[at]. Returns 0 if the two were equal, in the same time either way."""
    differs = 0
    for i in range(16):
        byte = out[at + i] ^ data[start + i]
        out[at + i] = byte
        differs |= byte
    return differs
