"""Runs on unix MicroPython: saves on a FAT drive in RAM, with power cuts and a meddling host.

Its argument is the number of seeded scenarios to play after the fixed one.
"""

# ruff: noqa: PTH107, PTH123, PTH208

import os
import random
import sys

import vfs

BLOCK = 4096
memory = bytearray(b"\xff" * (1024 * BLOCK))
written = set()
writes_left = [-1]
boots = [0]


class PowerCut(BaseException):
    pass


class Flash:
    """As `rp2.Flash`. One from before a reboot is dead, as the files that a cut left open are."""

    def __init__(self, start=0, len=1024 * BLOCK):
        self.start, self.blocks = start, len // BLOCK
        self.boot = boots[0]

    def readblocks(self, block, into, offset=0):
        if self.boot != boots[0]:
            return
        at = self.start + block * BLOCK + offset
        into[:] = memoryview(memory)[at : at + len(into)]

    def writeblocks(self, block, data, offset=0):
        if self.boot != boots[0]:
            return
        at = self.start + block * BLOCK + offset
        written.update(range(at // BLOCK, (at + len(data) - 1) // BLOCK + 1))
        writes_left[0] -= 1
        if not writes_left[0]:
            memory[at : at + len(data) // 2] = data[: len(data) // 2]
            raise PowerCut
        memory[at : at + len(data)] = data

    def ioctl(self, operation, block):
        if operation == 6 and self.boot == boots[0]:
            self.writeblocks(block, b"\xff" * BLOCK)
        return self.blocks if operation == 4 else BLOCK if operation == 5 else 0


sys.modules["rp2"] = type("rp2", (), {"Flash": Flash})
from foreflex_fw.core.declarations import Refusal  # noqa: E402
from foreflex_fw.storage import drive_file  # noqa: E402
from foreflex_fw.storage.drive_store import DriveStore  # noqa: E402


def reboot():
    boots[0] += 1
    for _, at in vfs.mount():
        vfs.umount(at)
    vfs.mount(vfs.VfsFat(Flash()), "/")
    os.chdir("/")
    return DriveStore()


def put(name, data):
    with open(name, "wb") as file:
        file.write(data)


def refuses(store):
    written.clear()
    try:
        store.write("weights", {"n": -1})
    except Refusal:
        return not written
    return False


def leave_gaps():
    for number in range(6):
        put(f"demo{number}.py", bytes([number]) * 9000)
    os.remove("demo1.py")
    os.remove("demo3.py")


vfs.VfsFat.mkfs(Flash())
assert refuses(reboot()), "it saved with no file of its own"
leave_gaps()
reboot()
assert drive_file.make()
assert sorted(os.listdir()) == ["demo0.py", "demo2.py", "demo4.py", "demo5.py", drive_file.NAME]

first = drive_file.first_block(drive_file.NAME)
store, saved, cuts = reboot(), 0, 0
written.clear()
store.write("weights", {"n": saved}, bytes(5000))
for writes in range(1, 40):
    writes_left[0] = 1 + writes % 13
    try:
        store.write("weights", {"n": saved + 1}, bytes(5000))
    except PowerCut:
        cuts += 1
    writes_left[0] = -1
    store = reboot()
    found = store.read("weights")[0]["n"]
    assert found in (saved, saved + 1)
    saved = found
assert cuts > 10 and saved > 3, (cuts, saved)
assert written <= set(range(first, first + drive_file.BLOCKS)), "it wrote outside its file"
assert drive_file.make() and reboot().read("weights")[0]["n"] == saved, "flashing lost the saves"

with open(drive_file.NAME, "rb") as file:
    copy = file.read()
store = reboot()
for _ in range(9):
    store.write("weights", {"n": -2}, bytes(5000))
with vfs.VfsFat(Flash()).open(drive_file.NAME, "r+b") as file:
    file.write(copy)
assert store.read("weights")[0]["n"] == saved, "it did not notice that a backup was put back"

vfs.VfsFat(Flash()).remove(drive_file.NAME)  # as a computer would, behind the robot's back
assert refuses(store), "it saved into blocks that are free"

reboot()
put("gap", bytes(9000))
put("other.py", bytes(9000))
os.remove("gap")
reboot()
put(drive_file.NAME, copy)
assert refuses(reboot()), "it saved into a file that is in pieces"
assert drive_file.make() and reboot().read("weights")[0]["n"] == saved, "the copy was lost"

os.remove(drive_file.NAME)
put("large", bytes(3_300_000))
before = sorted(os.listdir())
assert not drive_file.make() and sorted(os.listdir()) == before, "a full drive was changed"


def meddle(files, copy):
    """As a computer does, behind the robot's back. Returns whether the saves were touched."""
    drive, name = vfs.VfsFat(Flash()), random.choice(["a", "b", "c", "d", drive_file.NAME])
    if name in [entry[0] for entry in drive.ilistdir()]:
        drive.remove(name)
        files.pop(name, None)
    if random.random() < 0.7:
        data = copy
        if name != drive_file.NAME:
            data = files[name] = bytes([random.getrandbits(8)]) * random.choice([9, 9000, 300_000])
        with drive.open(name, "wb") as file:
            file.write(data)
    return name == drive_file.NAME


def scenario():
    """Other files stay whole, and a confirmed save stays until the computer touches its file."""
    vfs.VfsFat.mkfs(Flash())
    reboot()
    assert drive_file.make()
    store, files, possible = reboot(), {}, []
    for number in range(40):
        step = random.choice(["save", "save", "save", "meddle", "meddle", "reboot", "flash"])
        if step == "save":
            writes_left[0] = random.choice([-1, -1, random.randint(1, 9)])
            try:
                store.write("weights", {"n": number}, bytes(random.randint(0, 6000)))
                possible = [number]
            except PowerCut:
                possible += [number] * bool(possible)
                step = "reboot"
            except Refusal:
                pass
            writes_left[0] = -1
        elif step == "meddle" and meddle(files, copy):
            possible = []
        elif step == "flash":
            reboot()
            drive_file.make()
        if step in ("reboot", "flash"):
            store = reboot()
            assert not possible or store.read("weights")[0]["n"] in possible, "a save was lost"
    reboot()
    for name, data in files.items():
        with open(name, "rb") as file:
            assert file.read() == data, "another file was damaged"


for seed in range(int(sys.argv[1])):
    random.seed(seed)
    scenario()
print("sound")
