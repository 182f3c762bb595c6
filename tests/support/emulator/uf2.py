"""A MicroPython UF2: its flash contents, the place of its file system, and its symbols."""

import re
import struct
from collections.abc import Mapping
from pathlib import Path

from littlefs import LittleFS, UserContext

_FLASH = 0x10000000
_RP2040 = 0xE48BFF56
_SECTOR_BYTES = 4096
# The record that picotool reads: a block device, tagged MP, that can be read and written.
_STORAGE = re.compile(rb"\x07\x00MP.{4}(.{3}\x10)(.{4})\x00{4}[\x03\x07]", re.DOTALL)


class Uf2:
    """Symbols come from `nm`'s output in a .sym file beside it, if there is one."""

    def __init__(self, path: Path) -> None:
        self.flash = bytearray()
        for _, _, _, address, size, _, _, family, data in struct.iter_unpack(
            "<8I476s4x", path.read_bytes()
        ):
            if family != _RP2040:
                raise ValueError(f"{path} is not for an RP2040; the emulator has no other chip")
            self.flash = self.flash.ljust(address - _FLASH, b"\xff")
            self.flash[address - _FLASH : address - _FLASH + size] = data[:size]
        storage = _STORAGE.search(self.flash)
        if not storage:
            raise ValueError(f"{path} names no file system; give a UF2 of MicroPython")
        self.storage_start = int.from_bytes(storage[1], "little") - _FLASH
        self.storage_bytes = int.from_bytes(storage[2], "little")
        listing = path.with_suffix(".sym")
        rows = map(str.split, listing.read_text().splitlines() if listing.exists() else ())
        self.symbols = {row[2]: int(row[0], 16) for row in rows if len(row) == 3}

    def storage_with(self, files: Mapping[str, bytes]) -> bytes:
        """A littlefs that holds these files."""
        context = UserContext(self.storage_bytes)
        system = self._mounted(context)
        for name, content in files.items():
            system.makedirs(str(Path("/", name).parent), exist_ok=True)
            with system.open(name, "wb") as file:
                file.write(content)
        return bytes(context.buffer)

    def files_in(self, storage: bytes) -> dict[str, bytes]:
        system = self._mounted(UserContext(buffer=bytearray(storage)))
        files = {}
        for folder, _, names in system.walk("/"):
            for name in names:
                path = f"{folder}/{name}".lstrip("/")
                with system.open(path, "rb") as file:
                    files[path] = file.read()
        return files

    def _mounted(self, context: UserContext) -> LittleFS:
        blocks = self.storage_bytes // _SECTOR_BYTES
        return LittleFS(
            context, block_size=_SECTOR_BYTES, block_count=blocks, read_size=32, prog_size=256
        )
