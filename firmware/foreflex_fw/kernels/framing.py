"""Checksums and byte stuffing. `link/frames.py` describes the format."""

from foreflex_fw.portable import micropython, ptr8, ptr32


@micropython.viper
def enframe(out: ptr8, at: int, data: ptr8, n: int, table: ptr32) -> int:
    """Write n bytes and their CRC-32 at out[at], escaped and between flags. Returns their end."""
    out[at] = 0x7E
    crc = -1
    low_bits = 0xFFFFFF  # viper builds a long constant anew at each use
    i = 0
    trailer = 4
    while trailer:  # and it tests for zero faster than it compares
        if n - i:
            byte = int(data[i])
            i += 1
            crc = table[(crc ^ byte) & 255] ^ ((crc >> 8) & low_bits)
        else:
            byte = (crc & 255) ^ 255
            crc >>= 8
            trailer -= 1
        at += 1
        if (byte - 0x7D) >> 1:  # neither 0x7D nor 0x7E
            out[at] = byte
        else:
            out[at] = 0x7D
            at += 1
            out[at] = byte ^ 0x20
    out[at + 1] = 0x7E
    return at + 2


@micropython.viper
def unstuff(frame: ptr8, room: int, progress: ptr32, data: ptr8, at: int, end: int) -> int:
    """Add data[at:end] to `frame`, stopping at a flag. Returns the flag's place, or `end`.

    `progress` holds the frame's length, which stops one past `room`, and the pending escape.
    """
    length = progress[0]
    flip = progress[1]
    while at < end:
        byte = data[at]
        if byte == 0x7E:
            flip = 0
            break
        at += 1
        if byte == 0x7D:
            flip = 0x20
        else:
            if length < room:
                frame[length] = byte ^ flip
            if length <= room:
                length += 1
            flip = 0
    progress[0] = length
    progress[1] = flip
    return at


@micropython.viper
def copy(out: ptr8, at: int, data: ptr8, start: int, n: int) -> int:
    """Copy n bytes, which a slice would allocate to do. Returns where they end in `out`."""
    for i in range(n):
        out[at + i] = data[start + i]
    return at + n
