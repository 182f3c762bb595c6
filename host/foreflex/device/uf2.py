"""Blank boards: they show up as a drive, and take MicroPython as a UF2 file copied there."""

import os
import struct
import time
from contextlib import suppress
from pathlib import Path

from foreflex.device.builds import BUILDS, DOWNLOADS, RELEASE
from foreflex.device.devices import attached
from foreflex.device.drives import mount_points
from foreflex_base.errors import ForeflexError

RESTART_S = 30
MAX_BYTES = 32_000_000
_CHIPS = {b"Board-ID: RPI-RP2": "RP2040", b"Board-ID: RP2350": "RP2350"}
_FAMILIES = {"RP2040": 0xE48BFF56, "RP2350": 0xE48BFF59}  # Raspberry Pi's, for Arm code
_BLOCK = struct.Struct("<8s20xI480x")  # the magic and the family
_MAGIC = b"UF2\nWQ]\x9e"


def _chip_at(drive: Path) -> str | None:
    with suppress(OSError):
        info = (drive / "INFO_UF2.TXT").read_bytes()
        return next((chip for mark, chip in _CHIPS.items() if mark in info), None)
    return None


def blank_boards(drive: Path | None = None) -> dict[Path, str]:
    """The chip of each board that waits in its boot loader, by its drive."""
    drives = [drive] if drive else mount_points()
    found = {path: chip for path in drives if (chip := _chip_at(path))}
    if drive and not found:
        raise ForeflexError(f"{drive}: not a board's boot drive; name the one with INFO_UF2.TXT")
    return found


def which_to_get(drive: Path, chip: str) -> str:
    pages = ", ".join(f"{DOWNLOADS}{b.name} for the {b.board}" for b in BUILDS if b.chip == chip)
    return (
        f"{drive}: this {chip} board needs MicroPython first; get the {RELEASE} Arm UF2 from "
        f"{pages}, then run `foreflex flash --uf2 FILE --robot ROBOT`"
    )


def install_micropython(uf2: Path, drive: Path | None = None, port: str | None = None) -> list[str]:
    """Copy `uf2` to each blank board, and return the ports on which they come back."""
    image = _read(uf2)
    boards = blank_boards(drive)
    if not boards:
        raise ForeflexError(
            "no board waits for a UF2; hold its BOOTSEL button while plugging it in, "
            "or name its drive with --drive"
        )
    families = {family for _, family in _BLOCK.iter_unpack(image)}
    for path, chip in boards.items():
        if _FAMILIES[chip] not in families:
            raise ForeflexError(f"{uf2} is for another chip: {which_to_get(path, chip)}")
    before = set(attached())
    for path in boards:
        try:
            with (path / "micropython.uf2").open("wb") as file:
                file.write(image)
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            if _chip_at(path):  # else it restarted on the last block, as it should
                raise ForeflexError(f"{path}: {error.strerror}; copy {uf2} there by hand") from None
    give_up_s = time.monotonic() + RESTART_S
    while time.monotonic() < give_up_s:
        if port and Path(port).exists():
            return [port]
        if len(new := set(attached()) - before) >= len(boards):
            return sorted(new)
        time.sleep(0.2)
    raise ForeflexError(
        f"{uf2} was copied, but no MicroPython port appeared; check that it is for this board"
    )


def _read(uf2: Path) -> bytes:
    try:
        with uf2.open("rb") as file:
            image = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise ForeflexError(f"{uf2}: {error.strerror}; check the path") from None
    whole = image and len(image) % _BLOCK.size == 0
    if not whole or any(magic != _MAGIC for magic, _ in _BLOCK.iter_unpack(image)):
        raise ForeflexError(f"{uf2}: not a whole UF2 file; download it again from {DOWNLOADS}")
    return image
