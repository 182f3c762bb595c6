"""Installing the firmware on a robot or a dock."""

import itertools
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

import msgspec

from foreflex.device.builds import own_build
from foreflex.device.devices import attached, locate
from foreflex.device.drives import make_room_for_saves, require_ejected
from foreflex.device.ports import DockFound, connect_at
from foreflex.device.repl import Repl, interrupted
from foreflex.device.uf2 import blank_boards, install_micropython, which_to_get
from foreflex.link.connection import LinkError
from foreflex_base.errors import ForeflexError
from foreflex_base.files import shipped_in
from foreflex_build.mpy import compiled
from foreflex_build.user_files import user_files
from foreflex_sim.image import OWN_FILE_MARK, dock_image, robot_image
from foreflex_sim.profile import PROFILES, Profile, load_profile, profile_from
from foreflex_sim.wiring import CONTROLLERS

RECORD = "foreflex.json"
BOOT_S = 20
FIRMWARE_FOLDER = "lib/foreflex_fw"
# The files that decide what a board does when it starts, and how ours begin. Pololu's menu is one.
MARKS = {
    **dict.fromkeys(("main.py", "main_menu.py", "boot.py"), OWN_FILE_MARK),
    "robot.json": b'{"format":',
}


class Record(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a board was flashed as, so that the next flash does the same unless told otherwise."""

    format: Literal[1]
    dock: bool = False
    shipped: str | None = None  # a shipped profile goes by name, and so follows new releases
    profile: Any = None
    moved: dict[str, str] = {}  # where someone else's files went, by their own names


class Flashed(msgspec.Struct, frozen=True):
    port: str
    board: str
    micropython: str
    robot: str  # the profile's name, or "dock"
    written: int  # files; those that were already right are left
    moved_aside: list[str]  # the new names of files that were someone else's


def flash(
    port: str | None = None,
    robot: str | Path | Profile | None = None,
    *,
    dock: bool = False,
    rule: str | Path | None = None,
    task: str | Path | None = None,
    replace: bool = False,
    progress: Callable[[float], None] = lambda share: None,
) -> Flashed:
    """Install the firmware, verify it and see it start. Name, settings and weights are kept.

    With neither `robot` nor `dock`, a board stays what it was; a new one is refused, unless it fits
    only one robot. `replace` allows moving someone else's main.py aside, and turning a
    robot into a dock or back. `progress` is told the share done. `rule` and `task` are a user's
    files. Each takes the place of any flashed before.
    """
    own = user_files(rule, task)
    asked, given = _asked_for(robot, dock)
    port = locate(port)
    with interrupted(port) as board:
        try:
            record = _choose(board, asked, replace)
            profile = given or _profile_of(record, port)
            if own and not profile:
                raise ForeflexError(
                    f"{port}: a dock runs no rule or task; leave out --rule and --task"
                )
            files = {**own, **_image(board, profile)}
            moved = {path: _free_name(board, path) for path in _foreign(board, files, replace)}
            require_ejected(board)
            make_room_for_saves(board)
        except ForeflexError:
            board.restart()
            raise
        noted = {
            RECORD: msgspec.json.encode(msgspec.structs.replace(record, moved=record.moved | moved))
        }
        if moved:
            board.write(noted)  # first, so that `restore` finds them whatever happens next
        for path, free in moved.items():
            board.run(f"os.rename({path!r}, {free!r})")
        written = _install(board, noted | files, progress)
        board.restart()
    with suppress(DockFound), connect_at(port, BOOT_S) as started:
        if fault := started.identity["about"].get("part_fault"):
            raise ForeflexError(f"{port}: {fault}")
    version = ".".join(map(str, board.version))
    return Flashed(
        port,
        board.machine,
        version,
        profile.name if profile else "dock",
        written,
        [*moved.values()],
    )


def _asked_for(
    robot: str | Path | Profile | None, dock: bool
) -> tuple[Record | None, Profile | None]:
    if robot is None:
        return Record(1, dock=True) if dock else None, None
    if dock:
        raise ForeflexError("a board is a robot or a dock; leave out --robot or --dock")
    if isinstance(robot, str) and robot.lower() in shipped_in(PROFILES):
        return Record(1, shipped=robot.lower()), None
    profile = robot if isinstance(robot, Profile) else load_profile(robot)
    robot_image(profile)  # refuses an unfit profile before any board is disturbed
    return Record(1, profile=profile.document()), profile


def stored_record(board: Repl, may_be_lost: bool = False) -> Record | None:
    stored = board.read(RECORD)
    try:
        return msgspec.json.decode(stored, type=Record) if stored else None
    except msgspec.DecodeError:
        if may_be_lost:
            return None
        raise ForeflexError(
            f"{board.port}: a newer foreflex flashed it; upgrade, or give --robot and --replace"
        ) from None


def _choose(board: Repl, asked: Record | None, replace: bool) -> Record:
    was = stored_record(board, may_be_lost=bool(asked and replace))
    if asked and was and asked.dock != was.dock and not replace:
        # The beacon's pin is a motor's pin on the reference robot.
        raise ForeflexError(
            f"{board.port}: this board is a {'dock' if was.dock else 'robot'}; check the port, "
            "or rewire the board and add --replace"
        )
    if known := asked or was:
        return msgspec.structs.replace(known, moved=was.moved if was else {})
    board.architecture()
    names = [
        name
        for name in shipped_in(PROFILES)
        if (pins := load_profile(name).pins) and pins.family.fits(board.machine)
    ]
    # A Pico build runs on many boards, in any robot. The others have their motor drivers on board.
    if len(names) == 1 and not CONTROLLERS["pico"].fits(board.machine):
        return Record(1, shipped=names[0])
    fitting = [f"--robot {name}" for name in names]
    raise ForeflexError(
        f"{board.port}: {board.machine} does not say which robot it is in, and wrong pins can "
        f"drive the motors; give {' or '.join([*fitting, '--robot FILE'])}, as it is wired"
    )


def _profile_of(record: Record, port: str) -> Profile | None:
    if record.dock:
        return None
    if record.shipped:
        return load_profile(record.shipped)
    return profile_from(record.profile, f"{port}: its stored profile (replace it by --robot)")


def _image(board: Repl, profile: Profile | None) -> dict[str, bytes]:
    files = robot_image(profile) if profile else dock_image()
    family = profile.pins.family if profile and profile.pins else CONTROLLERS["pico"]
    architecture = board.architecture()
    if not family.fits(board.machine):
        what = f"robot {profile.name!r}" if profile else "the dock"
        steps = CONTROLLERS["pico"].fits(board.machine) and own_build(family.machine)
        raise ForeflexError(
            f"{board.port}: {what} needs a {family.title}, but this is {board.machine}; "
            "check --robot and --port" + (f", or if it is one, {steps}" if steps else "")
        )
    return compiled(files, architecture)


def _foreign(board: Repl, files: dict[str, bytes], replace: bool) -> list[str]:
    """Files of someone else's that `files` would replace."""
    foreign = [
        path
        for path, mark in MARKS.items()
        if (path in files or path == "main_menu.py")
        and board.read(path, len(mark)) not in (None, b"", mark)
    ]
    if foreign and not replace:
        raise ForeflexError(
            f"{board.port}: its {' and '.join(foreign)} did not come from foreflex; "
            f"add --replace to go on, which keeps a copy on the board as {foreign[0]}.old "
            "for `foreflex flash --restore` to put back"
        )
    return foreign


def _free_name(board: Repl, path: str) -> str:
    names = (f"{path}.old{number or ''}" for number in itertools.count())
    return next(name for name in names if board.read(name, 0) is None)


def _install(board: Repl, files: dict[str, bytes], progress: Callable[[float], None]) -> int:
    """main.py goes first and comes back last, so that half a firmware never runs."""
    missing = board.outdated(files)
    count = len(missing)
    if count:
        board.remove("main.py")
        missing.pop("main.py", None)
    for path, mark in MARKS.items():
        if path not in files and board.read(path, len(mark)) == mark:
            board.remove(path)
    board.remove_others(FIRMWARE_FOLDER, files)
    if not count:
        return 0
    board.write({path: missing[path] for path in missing if "/" not in path})
    if "boot.py" in files:
        board.run("exec(open('boot.py').read())")  # another program may have left a motor on
    board.write({path: missing[path] for path in missing if "/" in path}, progress)
    board.write({"main.py": files["main.py"]})
    return count


def boards_to_flash(
    ports: Sequence[str], every: bool = False, uf2: Path | None = None, drive: Path | None = None
) -> list[str]:
    """The ports meant: those named, all, or the only one. Blank boards first get `uf2`."""
    if uf2:
        fresh = install_micropython(uf2, drive, ports[0] if len(ports) == 1 else None)
        if not every:
            ports = ports or fresh
    elif drive or every or not (ports or attached()):
        for path, chip in blank_boards(drive).items():
            raise ForeflexError(which_to_get(path, chip))
    found = [locate(port) for port in ports] + (list(attached()) if every else [])
    if not found and not attached():
        raise LinkError(
            "no board is attached; plug one in with a data cable (a new one while holding its "
            "BOOTSEL button), or give --port"
        )
    return list({os.path.realpath(port): port for port in found}.values()) or [locate(None)]


def flash_all(
    ports: Sequence[str], progress: Callable[[float], None] = lambda share: None, **options: Any
) -> list[Flashed | ForeflexError]:
    """`flash` these boards side by side. One that fails does not hold up the others."""
    shares = dict.fromkeys(ports, 0.0)
    cancelled = threading.Event()

    def flash_one(port: str) -> Flashed | ForeflexError:
        def note(share: float) -> None:
            if cancelled.is_set():
                raise ForeflexError(f"{port}: interrupted; flash it again")
            shares[port] = share
            progress(sum(shares.values()) / len(shares))

        try:
            return flash(port, progress=note, **options)
        except ForeflexError as error:
            return error

    with ThreadPoolExecutor(len(ports)) as pool:
        try:
            return list(pool.map(flash_one, ports))
        finally:
            cancelled.set()
