"""A board that shows its flash as a FAT drive, as the 3pi+ does."""

import shutil
from types import SimpleNamespace

import pytest

from benchmarks.faults import drive_scenarios
from foreflex.device import devices, drives
from foreflex_base.errors import ForeflexError
from tests.support.rigs import needs_micropython


@needs_micropython
def test_saves_touch_only_their_own_blocks_through_power_cuts_and_deletion():
    assert drive_scenarios(5) == "sound"


def test_nothing_is_written_while_the_computer_has_the_drive_open(tmp_path, monkeypatch):
    def board(size):
        return SimpleNamespace(port="p", value=lambda code: size)

    monkeypatch.setattr(drives, "mount_points", lambda: [tmp_path])
    size = shutil.disk_usage(tmp_path).total
    drives.require_ejected(board(size // 2))
    with pytest.raises(ForeflexError, match="two writers would damage it; eject"):
        drives.require_ejected(board(size))


def test_the_3pi_is_known_by_its_usb_id(tmp_path, monkeypatch):
    port = SimpleNamespace(
        device=str(tmp_path / "ttyACM0"),
        serial_number="E6",
        vid=0x1FFB,
        pid=0x2043,
        manufacturer="Pololu Corporation",
    )
    monkeypatch.setattr(devices, "comports", lambda: [port])
    assert [(d.serial, d.board) for d in devices.devices()] == [("e6", "Pololu 3pi+ 2040")]
