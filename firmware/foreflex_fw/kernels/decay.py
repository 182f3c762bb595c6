"""How long RC-timed sensors stayed high, from samples of their pins."""

from foreflex_fw.portable import micropython, ptr32


@micropython.viper
def high_times(out: ptr32, places: ptr32, words: ptr32, pins: int, step: int):
    """out[places[pin]] = step / 65536 for each sample in which that pin was high.

    Each of eight words holds samples of `pins` bits, the first pin lowest, in its low 31 bits.
    """
    for pin in range(pins):
        count = 0
        for at in range(8):
            word = words[at] >> pin
            while word:
                count += word & 1
                word >>= pins
        out[places[pin]] = (count * step) >> 16
