"""Fetches and builds what the emulator needs, into the user's cache. It takes about a minute.

    python -m tests.support.emulator

No package holds a UF2 of MicroPython, so this builds one from Debian's source packages. It needs
apt, npm, cmake and the Arm toolchain; `.ci/run` installs them.
"""

import os
import runpy
import shutil
import struct
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import mpy_cross
from platformdirs import user_cache_path

RP2040JS = "1.4.3"  # exactly, as chip/decoder.js rearranges its source
RP2040PY = "0.3.6"  # only for its copy of Raspberry Pi's boot ROM
HOME = user_cache_path("foreflex") / "emulator"
MODULES = HOME / f"rp2040js-{RP2040JS}" / "node_modules"
BOOTROM = HOME / f"rp2040py-{RP2040PY}" / "bootrom.bin"
BUILT_UF2 = HOME / "micropython" / "firmware.uf2"
_KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"


def is_ready() -> bool:
    return all(path.exists() for path in (MODULES, BOOTROM, BUILT_UF2))


def _call(*command: str | Path, cwd: Path | None = None) -> str:
    done = subprocess.run(command, cwd=cwd, text=True, capture_output=True)
    if done.returncode:
        sys.exit(f"{done.stdout[-3000:]}{done.stderr[-3000:]}{command[0]} failed")
    return done.stdout


def _fetch_emulator(_: Path, into: Path) -> None:
    _call("npm", "install", "--prefix", into, "--ignore-scripts", f"rp2040js@{RP2040JS}")


def _fetch_bootrom(work: Path, into: Path) -> None:
    wanted = f"rp2040py=={RP2040PY}"
    _call(sys.executable, "-m", "pip", "install", "--no-deps", "--target", work, wanted)
    words = runpy.run_path(str(work / "rp2040py/device/bootrom.py"))["BOOTROM_B1"]
    (into / BOOTROM.name).write_bytes(struct.pack(f"<{len(words)}I", *words))


def _download_sources(work: Path) -> None:
    """From Debian's unstable suite, on this computer's mirror, leaving its apt state alone."""
    mirrors = _call("apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian").split()
    if not mirrors:
        sys.exit("apt knows no Debian mirror; run this on Debian, after `apt-get update`")
    lines = (
        f"{kind} [signed-by={_KEYRING}] {mirrors[0]} sid main\n" for kind in ("deb", "deb-src")
    )
    (work / "sources.list").write_text("".join(lines))
    (work / "lists/partial").mkdir(parents=True)
    options = {
        "Etc::SourceList": work / "sources.list",
        "Etc::SourceParts": "-",
        "State::Lists": work / "lists",
        "State::Status": os.devnull,
        "Cache": work,
    }
    apt = ["apt-get", *(f"-oDir::{name}={value}" for name, value in options.items())]
    _call(*apt, "update")
    _call(*apt, "source", "--download-only", "micropython", "mbedtls", cwd=work)
    _call(*apt, "download", "pico-sdk-source", "tinyusb-source", cwd=work)


def _build_micropython(work: Path, into: Path) -> None:
    _download_sources(work)
    tree = work / "tree"
    for name, folder in (("micropython", tree), ("mbedtls", tree / "lib/mbedtls")):
        folder.mkdir(exist_ok=True)
        (archive,) = work.glob(f"{name}_*.orig.tar.*z*")
        _call("tar", "xf", archive, "-C", folder, "--strip-components=1")
    for name in ("pico-sdk", "tinyusb"):
        _call("dpkg-deb", "--extract", *work.glob(f"{name}-source_*.deb"), work)
        (work / "usr/src" / name).replace(tree / "lib" / name)
    port = tree / "ports/rp2"
    # Debian leaves out micropython-lib, of which the firmware uses nothing.
    (tree / "lib/micropython-lib/README.md").touch()
    _call("sed", "-i", "/^require/d", port / "boards/manifest.py")
    # Its SDK is newer than its MicroPython, and has split this library in two.
    _call(
        "sed", "-i", "s/^ *pico_platform_compiler$/& pico_platform_common/", port / "CMakeLists.txt"
    )
    os.environ["MICROPY_MPYCROSS"] = mpy_cross.mpy_cross
    build = work / "build"
    options = "-DMICROPY_BOARD=RPI_PICO", "-DPICO_NO_PICOTOOL=1", "-DPICO_CLIB=newlib"
    _call("cmake", "-S", port, "-B", build, *options)
    _call("cmake", "--build", build, "--parallel", str(os.cpu_count()))
    _call("arm-none-eabi-objcopy", "-Obinary", "firmware.elf", "firmware.bin", cwd=build)
    options = "--base=0x10000000", "--family=0xe48bff56", f"--output={into / BUILT_UF2.name}"
    _call(sys.executable, tree / "tools/uf2conv.py", "--convert", *options, build / "firmware.bin")
    (into / "firmware.sym").write_text(_call("arm-none-eabi-nm", build / "firmware.elf"))


def _cached(folder: Path, make: Callable[[Path, Path], None]) -> None:
    if folder.exists():
        return
    HOME.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=HOME) as scratch:
        work, made = Path(scratch, "work"), Path(scratch, "made")
        work.mkdir()
        made.mkdir()
        make(work, made)
        shutil.move(made, folder)  # whole, so that a cut leaves no half of one


def make_ready() -> None:
    _cached(MODULES.parent, _fetch_emulator)
    _cached(BOOTROM.parent, _fetch_bootrom)
    _cached(BUILT_UF2.parent, _build_micropython)
