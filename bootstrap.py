"""Set foreflex up in .venv, with no compiler, then run a command there.

    python bootstrap.py            only set up
    python bootstrap.py demo       set up, then `foreflex demo` (or any other foreflex command)
    python bootstrap.py test       set up with the development tools, then run the tests
    python bootstrap.py check      likewise, then run ruff, mypy and import-linter

PyBullet's wheels cover only Linux on x86-64 with Python 3.11. Anywhere else, Python and PyBullet
come from conda-forge.
"""

from __future__ import annotations

import hashlib
import itertools
import os
import platform
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENV = ROOT / ".venv"
STUBS = ROOT / ".stubs"
WINDOWS = sys.platform == "win32"
EXTRAS = {"test": "dev", "check": "dev", "tune": "tune"}
HAS_WHEEL = (sys.platform, platform.machine(), sys.version_info[:2]) == ("linux", "x86_64", (3, 11))

# It leaves by os._exit, as rattler's threads can crash a normal exit.
FROM_CONDA_FORGE = """
import asyncio, os, sys, rattler
async def install():
    specs = ["python 3.11.*", "pip", "pybullet", "numpy >=2,<2.5"]
    here = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], specs, virtual_packages=here)
    await rattler.install(records, sys.argv[1])
asyncio.run(install())
os._exit(0)
"""


def call(*command: str | Path, cwd: Path | None = ROOT) -> None:
    if status := subprocess.call([str(word) for word in command], cwd=cwd):
        sys.exit(status)


def python_in(env: Path) -> Path:
    places = ("Scripts/python.exe", "python.exe") if WINDOWS else ("bin/python",)
    return next((env / place for place in places if (env / place).exists()), env / places[0])


def pip(*arguments: str | Path) -> None:
    call(python_in(ENV), "-m", "pip", "install", "--quiet", "--prefer-binary", *arguments)


def create_env() -> None:
    python = Path(sys.executable)
    if python.is_relative_to(ENV):
        python = python.resolve()  # that link is about to move
    if ENV.exists():  # the user's own, or one that was cut short
        names = (ENV.with_name(f".venv-old-{number}") for number in itertools.count(1))
        old = ENV.rename(next(name for name in names if not name.exists()))
        print(f"The environment that was there is now {old.name}.", file=sys.stderr)
    if HAS_WHEEL and not subprocess.call([python, "-m", "venv", ENV]):
        return
    # Also the route for a Python that lacks the venv module, as Debian's does.
    with tempfile.TemporaryDirectory() as tools:
        call(python, "-m", "pip", "install", "--quiet", "--target", tools, "py-rattler<1")
        call(python, "-c", FROM_CONDA_FORGE, ENV, cwd=Path(tools))


def set_up(extra: str) -> None:
    """Install what is missing. A stamp makes later calls instant, until pyproject.toml changes."""
    stamp = ENV / f"foreflex-{extra}.stamp"
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if stamp.exists() and stamp.read_text("utf-8") == wanted:
        return
    print(f"Setting up {ENV}. This takes a minute or two, once.", file=sys.stderr, flush=True)
    if not any(ENV.glob("foreflex-*.stamp")):
        create_env()
        stamp.touch()
    pip("--editable", f".[{extra}]")
    stamp.write_text(wanted, "utf-8")


def check() -> None:
    python = python_in(ENV)
    call(python, "-m", "ruff", "check")
    call(python, "-m", "ruff", "format", "--check")
    call(python, "-m", "mypy")
    if not STUBS.exists():
        pip("--target", STUBS, "micropython-rp2-stubs>=1.27,<1.30")
    call(python, "-m", "mypy", "--config-file", "firmware/mypy.ini")
    call(python, "-c", "from importlinter.cli import lint_imports_command as lint; lint()")


def main(arguments: list[str]) -> None:
    command = arguments[0] if arguments else ""
    set_up(EXTRAS.get(command, "sim"))
    if command == "test":
        workers = str(min(os.cpu_count() or 1, 8))
        call(python_in(ENV), "-m", "pytest", "-n", workers, "--dist=worksteal", *arguments[1:])
    elif command == "check":
        check()
    elif command:
        call(python_in(ENV), "-m", "foreflex", *arguments, cwd=None)


if __name__ == "__main__":
    main(sys.argv[1:])
