"""A file on a FAT drive whose blocks are a flash device of their own.

A computer may write to the drive at any time, and a power cut may spoil a table that is being
written. So the robot never writes through FAT. It keeps a littlefs inside this file, and writes
only to the file's own blocks. `foreflex flash` sends this text to make the file, so it imports
nothing of foreflex.
"""

# The stubs take file systems for block devices.
# mypy: disable-error-code="abstract, arg-type"

import os

import rp2
import vfs

NAME = "foreflex.saves"
BLOCK_BYTES = 4096
BLOCKS = 256
_TRIES = 8


class Watched:
    """The flash, read only. It notes the block that was read last."""

    def __init__(self) -> None:
        self.flash = rp2.Flash()
        self.block = -1

    def readblocks(self, block: int, into: bytearray) -> None:
        self.block = block
        self.flash.readblocks(block, into)

    def ioctl(self, operation: int, argument: int) -> "int | None":
        return self.flash.ioctl(operation, argument)


def first_block(name: str, step: int = 1) -> "int | None":
    """Where the file begins, if it is whole and in one piece. Each `step`th block is checked.

    The drive is read afresh, as the mounted one knows nothing of what a computer has done to it.
    """
    flash, starts = Watched(), set()
    try:
        with vfs.VfsFat(flash).open(name, "rb") as file:
            for block in range(0, BLOCKS, step):
                file.seek(block * BLOCK_BYTES)
                if not file.read(1):
                    return None
                starts.add(flash.block - block)
    except OSError:
        return None
    return starts.pop() if len(starts) == 1 else None


def device_at(block: int) -> "rp2.Flash":
    return rp2.Flash(start=block * BLOCK_BYTES, len=BLOCKS * BLOCK_BYTES)


def make() -> bool:
    """Make the file, unless a sound one is there. Tries that come out in pieces fill the gaps."""
    tries: list[str] = []
    if first_block(NAME) is None and NAME in os.listdir():
        tries.append(NAME + ".old")  # a copy that came back in pieces
        os.rename(NAME, tries[0])
    while (block := first_block(NAME)) is None and len(tries) < _TRIES:
        name = "%s.%d" % (NAME, len(tries))
        tries.append(name)
        with open(name, "wb") as file:
            if file.seek(BLOCKS * BLOCK_BYTES) < BLOCKS * BLOCK_BYTES:  # FAT lengthens it so
                break
        if (block := first_block(name)) is not None:
            _fill(device_at(block), NAME + ".old")
            os.rename(tries.pop(), NAME)
    for name in tries:
        if block is not None or not name.endswith(".old"):
            os.remove(name)
    return block is not None


def _fill(device: "rp2.Flash", old: str) -> None:
    vfs.VfsLfs2.mkfs(device, progsize=256)
    if old in os.listdir() and os.stat(old)[6] == BLOCKS * BLOCK_BYTES:
        with open(old, "rb") as file:
            for block in range(BLOCKS):
                device.writeblocks(block, file.read(BLOCK_BYTES))
