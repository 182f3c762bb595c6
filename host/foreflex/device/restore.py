"""Putting back the program that a board had before foreflex."""

import msgspec

from foreflex.device.devices import locate
from foreflex.device.drives import require_ejected
from foreflex.device.flash import FIRMWARE_FOLDER, MARKS, RECORD, stored_record
from foreflex.device.repl import interrupted
from foreflex_base.errors import ForeflexError


def restore(port: str | None = None) -> list[str]:
    """Remove the firmware, and return the names of the files that are back in their place.

    The robot's name, settings and weights stay for the next `flash`. The old program is not
    started, as it might drive.
    """
    port = locate(port)
    with interrupted(port) as board:
        try:
            record = stored_record(board)
            if record is None:
                raise ForeflexError(f"{port}: foreflex never flashed it; check the port")
            kept = {p: old for p, old in record.moved.items() if board.read(old, 0) is not None}
            ours = [path for path, mark in MARKS.items() if board.read(path, len(mark)) == mark]
            for path, old in kept.items():
                if path not in ours and board.read(path, 1):
                    raise ForeflexError(
                        f"{port}: putting {old} back would overwrite a {path} that is not "
                        "foreflex's; rename one of them with `mpremote`"
                    )
            require_ejected(board)
        except ForeflexError:
            board.restart()
            raise
        for path in ours:  # main.py first, so that half a firmware never runs
            board.remove(path)
        board.remove_others(FIRMWARE_FOLDER, {})
        for path in reversed(MARKS):
            if path in kept:
                board.remove(path)
                board.run(f"os.rename({kept[path]!r}, {path!r})")
        board.write({RECORD: msgspec.json.encode(msgspec.structs.replace(record, moved={}))})
        board.restart()
    return list(kept)
