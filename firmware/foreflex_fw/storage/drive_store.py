"""Saving on a board that shows its flash to the computer as a FAT drive."""

# The stubs take file systems for block devices.
# mypy: disable-error-code="abstract"

import vfs

from foreflex_fw.core.declarations import Refusal
from foreflex_fw.portable import Any
from foreflex_fw.storage.drive_file import BLOCKS, NAME, device_at, first_block
from foreflex_fw.storage.store import Store

_FOLDER = "/saves"


class DriveStore(Store):
    def __init__(self) -> None:
        super().__init__("", _FOLDER)
        self._block = first_block(NAME)

    def read(self, name: str, back: int = 0) -> "tuple[dict[str, Any], bytes] | None":
        self._mount()
        return super().read(name, back)

    def saves(self, name: str) -> int:
        self._mount()
        return super().saves(name)

    def write(self, name: str, fields: "dict[str, Any]", *parts: Any) -> None:
        """If the file has been moved or deleted since the boot, its blocks may be another's."""
        self._mount()
        if self._block is None or first_block(NAME, BLOCKS - 1) != self._block:
            raise Refusal(
                "%s on the robot's drive is missing or spoilt, so its %s cannot be saved; "
                "delete any such file, and run `foreflex flash`" % (NAME, name)
            )
        super().write(name, fields, *parts)

    def _mount(self) -> None:
        """Afresh each time, as a computer may have put an older copy into the same blocks."""
        try:
            vfs.umount(_FOLDER)
        except OSError:
            pass  # it was not mounted
        if self._block is not None:
            try:
                vfs.mount(vfs.VfsLfs2(device_at(self._block), progsize=256), _FOLDER)
            except OSError:
                self._block = None
