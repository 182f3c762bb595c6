"""A fault in linked code names the file and line of the source."""

import pytest

from foreflex_build.linker import linked
from foreflex_build.source import FIRMWARE
from tests.support.rigs import connected, flashed, needs_micropython, open_port, wait_for

pytestmark = needs_micropython


def source_line(file, line):
    return (FIRMWARE.parent / file).read_text().splitlines()[int(line) - 1]


def test_a_fault_in_the_tick(tmp_path):
    bug = b"from foreflex_fw.boards.realtime import HBridge\nHBridge.wake = None\n"
    main = bug + (FIRMWARE / "startup/main.py").read_bytes()
    with flashed("pico", tmp_path, changed={"main.py": main}) as rig:
        robot = connected(rig)
        run = robot.start(robot.prepare("avoid"), 1)
        run.advance(1)
        *_, file, _, line = run.close().ended.split()
    assert "motors.wake(" in source_line(file, line)


def test_a_fault_at_boot(tmp_path):
    with flashed(
        "pico", tmp_path, changed={"robot.json": b'{"format": 0}'}, without=["boot.py"]
    ) as rig:
        port, heard = open_port(rig), bytearray()
        wait_for(rig, lambda: b">>> " in heard or heard.extend(port.read(4096)))
    file, line = heard.decode().rpartition('File "')[2].splitlines()[0].split('", line ')
    assert "from another version" in source_line(file, line)


@pytest.mark.parametrize("entry", ["boards.realtime", "boards.lockstep"])
def test_each_raise_and_def_leads_back_to_one(entry):
    files = linked(entry)
    checked = 0
    for row in files["foreflex_fw/core/lines.txt"].decode().splitlines():
        path, first, source, *lines = row.split()
        for text, line in zip(files[path].splitlines()[int(first) - 1 :], lines, strict=False):
            for word in {"raise", "def"} & set(text.decode().split()[:1]):
                assert source_line(source, line).split()[0] == word
                checked += 1
    assert checked > 200
