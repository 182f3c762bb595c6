"""Real MicroPython for this computer: conda-forge's unix port, fetched once into a cache."""

import os
import platform
import subprocess
import sys
import tempfile
from pathlib import Path

from platformdirs import user_cache_path

from foreflex_base.errors import ForeflexError
from foreflex_build.source import FIRMWARE

VERSION = "1.29"

# In a process of its own, which leaves by os._exit: rattler's threads can crash a normal exit.
_INSTALL = """
import asyncio, os, sys, rattler
async def install():
    here = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], [sys.argv[1]], virtual_packages=here)
    await rattler.install(records, sys.argv[2], show_progress=False)
asyncio.run(install())
os._exit(0)
"""


def available() -> bool:
    """Whether this kind of computer has a MicroPython whose viper works."""
    return sys.platform != "win32" and platform.machine() == "x86_64"


def executable() -> Path:
    if not available():
        raise ForeflexError(
            "real MicroPython needs Linux or macOS on x86-64; use --runtime cpython, "
            "which gives the same bits"
        )
    home = user_cache_path("foreflex", ensure_exists=True) / f"micropython-{VERSION}"
    if not home.exists():
        with tempfile.TemporaryDirectory(dir=home.parent) as scratch:
            # Moved into place whole, so a cut or a second process leaves no half of one.
            fresh = Path(scratch, "new")
            command = [sys.executable, "-c", _INSTALL, f"micropython {VERSION}.*", str(fresh)]
            done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
            if done.returncode:
                cause = (done.stderr.strip().splitlines() or ["it crashed"])[-1]
                raise ForeflexError(f"cannot fetch MicroPython ({cause}); check the network")
            try:
                fresh.rename(home)
            except OSError:
                if not home.exists():
                    raise
    return home / "bin" / "micropython"


def environment() -> dict[str, str]:
    """Variables under which MicroPython imports this firmware."""
    return {**os.environ, "MICROPYPATH": f"{FIRMWARE.parent}:.frozen"}
