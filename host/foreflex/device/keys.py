"""The robots that this user has set up for Wi-Fi: a private file for each, with its key."""

import os
import secrets
import stat
import sys
import tempfile
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from platformdirs import user_config_path

from foreflex_base.errors import ForeflexError
from foreflex_base.files import read_text
from foreflex_fw.wifi.datagrams import BLOCK_BYTES

KEYS = "FOREFLEX_KEYS"  # another folder for them


class Known(msgspec.Struct, frozen=True):
    format: Literal[1]
    serial: Annotated[str, msgspec.Meta(pattern=r"\A[\w-]{1,64}\Z")]
    key: Annotated[bytes, msgspec.Meta(min_length=BLOCK_BYTES, max_length=BLOCK_BYTES)]
    address: str  # HOST:PORT, where it last answered
    hostname: str | None = None  # to look up, if it no longer answers there
    name: str | None = None
    robot: str | None = None
    board: str | None = None

    def __repr__(self) -> str:
        return f"Known({self.name or self.serial!r}, {self.address!r})"

    def is_called(self, wanted: str) -> bool:
        return wanted.casefold() in (self.serial, self.name and self.name.casefold())


def new_key() -> bytes:
    return secrets.token_bytes(BLOCK_BYTES)


def key_folder() -> Path:
    return Path(os.environ.get(KEYS) or user_config_path("foreflex") / "robots")


def key_file(serial: str) -> Path:
    return key_folder() / f"{serial}.key"


def known_robots() -> tuple[list[Known], list[ForeflexError]]:
    """And what is wrong with any other file, which must not keep the rest from being stopped."""
    robots, faults = {}, []
    for path in sorted(key_folder().glob("*.key")):
        try:
            known = _read(path)
        except ForeflexError as error:
            faults.append(error)
            continue
        if known.serial not in robots or path == key_file(known.serial):
            robots[known.serial] = known
    return list(robots.values()), faults


def _read(path: Path) -> Known:
    try:
        known = msgspec.json.decode(read_text(path), type=Known)
        # A copy from another computer often comes readable by all.
        if sys.platform != "win32" and stat.S_IMODE(path.stat().st_mode) & 0o077:
            path.chmod(0o600)
    except msgspec.DecodeError:  # whose text could quote the key
        raise ForeflexError(
            f"{path}: not a key file of this release; delete it, and run `foreflex wifi` again"
        ) from None
    except OSError:
        raise ForeflexError(f"{path}: others can read this key; make it yours alone") from None
    return known


def remember(known: Known) -> None:
    """No one else can read the file at any moment, and a cut leaves the old one whole."""
    folder = key_folder()
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=folder, delete=False) as scratch:
            scratch.write(msgspec.json.encode(known))
        Path(scratch.name).replace(key_file(known.serial))
    except OSError as error:
        raise ForeflexError(
            f"{folder}: {error.strerror}; make it writable, or name another folder in {KEYS}"
        ) from None


def amend(serial: str | None, **facts: str | None) -> None:
    """Bring what is remembered of a robot up to date, if it is known."""
    for known in known_robots()[0]:
        if known.serial == serial and (now := msgspec.structs.replace(known, **facts)) != known:
            remember(now)


def forget(serial: str) -> None:
    key_file(serial).unlink(missing_ok=True)
