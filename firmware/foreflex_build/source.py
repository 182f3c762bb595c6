"""Where the firmware's source lies, and what tells one version of it from another."""

import hashlib
from functools import cache
from pathlib import Path

import foreflex_fw

FIRMWARE = Path(foreflex_fw.__file__).parent
# The parts of the firmware that only carry readings, duty and bytes. All else decides a tick.
CARRIERS = (
    "boards/",
    "drivers/",
    "link/",
    "parts/",
    "startup/",
    "wifi/",
    "storage/drive_file.py",
    "storage/drive_store.py",
    "storage/saved.py",
    "storage/store.py",
    "core/flash_table.py",
    "core/tracebacks.py",
    "kernels/blocks.py",
    "kernels/framing.py",
    "commands.py",
    "cpython.py",
)


@cache
def firmware_hash() -> str:
    """Two firmwares with the same hash give the same outputs for the same readings."""
    digest = hashlib.sha256()
    names = sorted(path.relative_to(FIRMWARE).as_posix() for path in FIRMWARE.rglob("*.py"))
    for name in names:
        if not name.startswith(CARRIERS):
            # As text, so that a checkout's line ends do not count.
            digest.update(f"{name}\0{(FIRMWARE / name).read_text('utf-8')}\0".encode())
    return digest.hexdigest()[:16]
