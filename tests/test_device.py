"""flash, devices, stop, pull and the board runtime, over a pty into real MicroPython."""

import json
import struct
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from pathlib import Path

import msgspec
import pytest

import foreflex
from foreflex.device import devices, repl
from foreflex.device import flash as flashing
from foreflex_build.mpy import compiled
from foreflex_sim.image import robot_image
from foreflex_sim.pins.rig import Rig
from foreflex_sim.profile import load_profile
from tests.support.commands import command, output, refusal
from tests.support.rigs import PICO_HEAP_BYTES, needs_micropython
from tests.support.tasks import REWARDED

pytestmark = needs_micropython
THEIRS = b"import time\nopen('ran', 'a').write('x')\nwhile True: time.sleep(1)\n"


@pytest.fixture
def plug_in(tmp_path, monkeypatch):
    """Attach a virtual board: blank, or with the compiled firmware put straight on its flash."""
    monkeypatch.setattr(devices, "comports", list)
    monkeypatch.setattr("foreflex.device.uf2.mount_points", list)
    monkeypatch.chdir(tmp_path)
    rigs = []
    with ExitStack() as stack:

        def plug_in(profile="pico", flashed=False, files=None, **options):
            folder = tmp_path / f"board{len(rigs)}"
            rig = stack.enter_context(Rig(profile, folder, unique_id=f"{len(rigs):016}", **options))
            rig.mcu.flash_write_s = 0
            if flashed:
                rig.install_firmware()
                rig.install({flashing.RECORD: b'{"format":1,"shipped":"%s"}' % profile.encode()})
            rig.install(files or {})
            stack.enter_context(rig.running())
            rigs.append(rig)
            monkeypatch.setenv(devices.MORE_PORTS, ",".join(each.port for each in rigs))
            return rig

        yield plug_in


def files_on(rig):
    paths = (path for path in rig.flash.rglob("*") if path.is_file())
    return {path.relative_to(rig.flash).as_posix(): path.read_bytes() for path in paths}


def until(condition):
    give_up_s = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < give_up_s, "it never happened"
        time.sleep(0.02)


def test_a_bare_board_a_robot_and_a_dock_side_by_side_and_again_after_a_cut(plug_in):
    begun = {flashing.RECORD: b'{"format":1,"shipped":"xrp"}'}
    new, old, dock = plug_in("xrp", files=begun), plug_in(flashed=True), plug_in()
    assert "dock on Raspberry Pi Pico" in output("flash", "--dock", "--port", dock.port)
    old.install(
        {"lib/foreflex_fw/storage/journal.mpy": b"damaged", "lib/foreflex_fw/robot.py": b"1/0"}
    )

    def cut():
        until(lambda: len(list(new.flash.rglob("*.mpy"))) > 5)
        new.power_cycle()

    image = compiled(robot_image(new.profile), "x64")  # now, so that the cut need not wait for it
    threading.Thread(target=cut).start()
    done = command("flash", "--all")
    assert done.status == 1 and f"{new.port}: the connection was lost" in done.err
    assert "pico on Raspberry Pi Pico with RP2040, 1 file" in done.out and "up to date" in done.out
    assert "main.py" not in files_on(new) and "lib/foreflex_fw/robot.py" not in files_on(old)

    until(new.mcu.usb.terminal.path.exists)
    assert 0 < foreflex.flash(new.port).written < len(image) - 5
    assert files_on(new).items() > image.items()
    output("name", "Ada", "--port", "0000000000000001")
    listed = json.loads(output("devices", "--json"))["devices"]
    assert [(d["name"], d["robot"], d["state"]) for d in listed] == [
        (None, "xrp", "idle"),
        ("Ada", "pico", "idle"),
        (None, "dock", "shining"),
    ]
    assert "is named 'ada'" in refusal("name", "ada", "--port", new.port)
    assert "choose from Ada" in refusal("pull", "--port", "eve")
    assert "this board is a robot" in refusal("flash", "--dock", "--port", "ada")
    assert "this is a dock" in refusal("selftest", "--port", dock.port)
    assert output("stop").count("stopped") == 2
    assert new.motor_pins_high_s == old.motor_pins_high_s == []


def test_flashing_over_a_run_keeps_what_it_learned_and_the_owners_profile(plug_in, tmp_path):
    rig = plug_in(flashed=True)
    mine = rig.profile.with_keys("bumpers", bumpers=(17, 16))
    foreflex.flash(None, mine)
    output("name", "ada")
    output("run", "avoid", "--port", "ada", "--detach", "--save", "robot")
    for place, value in ("range_left_m", 60), ("bumper_left", 1):
        rig.forced[place] = value
        began_s = rig.now_s
        until(lambda: rig.now_s > began_s + 0.3)  # noqa: B023
    assert "stop it first" in refusal("pull")
    assert "up to date" in output("flash", "--port", "ada")
    assert rig.parts.motor_pins_low and len(rig.motor_pins_high_s) == 2

    pulled = foreflex.pull("ada")
    (journal,) = pulled.journals
    assert (journal.ended, [event.what for event in journal.events]) == ("stopped", ["bump right"])
    assert foreflex.Weights.load(pulled.files[-1]).crc32 == journal.weights_crc32
    assert any(pulled.weights.data)
    (tmp_path / pulled.files[1]).write_text("edited")
    again = json.loads(output("pull", "--json"))["files"]
    assert again == [pulled.files[0], pulled.files[1].replace(".csv", "-2.csv"), pulled.files[2]]
    assert (tmp_path / pulled.files[1]).read_text() == "edited"


def test_someone_elses_program_is_never_replaced_unasked_nor_lost(plug_in):
    rig = plug_in(flashed=True, files={"main.py": THEIRS, "main.py.old": b"older"})
    until((rig.flash / "ran").exists)
    before = files_on(rig).keys()
    assert "its main.py did not come from foreflex; add --replace" in refusal("flash")
    assert files_on(rig).keys() == before and files_on(rig)["main.py"] == THEIRS
    assert "kept on the board as main.py.old1" in output("flash", "--replace")
    assert (files_on(rig)["main.py.old"], files_on(rig)["main.py.old1"]) == (b"older", THEIRS)


def test_a_kit_keeps_its_files_and_gets_its_own_program_back(plug_in):
    kit = {"main.py": THEIRS, "main_menu.py": b"pass", "main.py.old": b"x", "lib/kit/a.py": b"a"}
    rig = plug_in("xrp-beta", files=kit)
    assert "xrp-beta on SparkFun XRP Controller (Beta)" in output("flash", "--replace")
    assert "main_menu.py" not in files_on(rig)
    output("flash", "--robot", "xrp-beta")  # which must not forget where they are
    rig.install({"main.py": b"mine = 1"})
    assert "would overwrite a main.py" in refusal("flash", "--restore")
    (rig.flash / "main.py").unlink()
    runs = files_on(rig).get("ran")
    assert "put main.py and main_menu.py back" in output("flash", "--restore")
    left = files_on(rig)
    assert left.pop("ran", None) == runs
    assert left == kit | {flashing.RECORD: b'{"format":1,"shipped":"xrp-beta"}'}


@pytest.mark.parametrize(
    ("board_", "words", "message"),
    [
        ({"version": "1.22.2"}, "", "1.22.2 is older than 1.26; get RPI_PICO-*-v1.29.0.uf2 from"),
        ({"version": "1.9.0", "board": "Raspberry Pi Pico 2 W with RP2350"}, "", "/RPI_PICO2_W,"),
        ({}, "--robot xrp", "needs a SparkFun XRP Controller, but this is Raspberry Pi Pico"),
        ({"board": "SparkFun XRP Controller Beta with RP2040"}, "", "motors; give --robot FILE,"),
        ({"profile": "3pi", "version": "1.22.1"}, "", "get POLOLU_3PI_2040_ROBOT-*-v1.29.0.uf2"),
        ({"profile": "3pi"}, "", "give --robot 3pi or --robot 3pi-hyper or --robot 3pi-turtle or"),
        ({"profile": "xrp-kit"}, "", "give --robot xrp or --robot xrp-kit or"),
        ({}, "--robot xrp-beta", "if it is one, get SPARKFUN_XRP_CONTROLLER_BETA-"),
        ({}, "--restore", "foreflex never flashed it"),
        ({}, "", "does not say which robot it is in"),
        (
            {"board": "Raspberry Pi Pico 2 with RP2350"},
            "--all --replace",
            "--robot car or --robot pico",
        ),
        ({"profile": "xrp"}, "--dock", "the dock needs a Raspberry Pi Pico"),
    ],
)
def test_an_unfit_board_is_left_as_it_was(plug_in, board_, words, message):
    rig = plug_in(**board_)
    assert message in refusal("flash", *words.split())
    assert files_on(rig) == {}


def test_a_write_that_goes_wrong_is_found_and_a_full_flash_is_named(plug_in, monkeypatch):
    rig, sound = plug_in(), repl._HELPERS
    for bug, message in ("part.write(b'?')", "reads back wrong"), ("raise OSError(28)", "is full"):
        monkeypatch.setattr(repl, "_HELPERS", f"{sound}    {bug}\n")
        assert message in refusal("flash", "--robot", "pico")
        assert "main.py" not in files_on(rig)


@pytest.mark.parametrize(("mpy", "code"), [(0x1306, 4), (0x1F06, 7)])
def test_each_chip_gets_its_own_machine_code(mpy, code):
    chip = repl.Repl.__new__(repl.Repl)
    vars(chip).update(port="p", machine="", platform="rp2", version=(1, 29, 0), _mpy=mpy)
    name = "lib/foreflex_fw/boards/realtime.py"
    source = {name: robot_image(load_profile("pico"))[name]}
    (header,) = (data[:3] for data in compiled(source, chip.architecture()).values())
    assert (header[1], header[2] & 3, header[2] >> 2 & 15) == (*repl.MPY_FORMAT, code)
    for chip._mpy, message in (0x2F06, "runs no Arm code"), (0x1007, "newer compiler"):
        with pytest.raises(foreflex.ForeflexError, match=message):
            chip.architecture()


def test_a_board_in_its_boot_loader_gets_the_right_uf2_or_is_told_which(plug_in, tmp_path):
    def uf2(family):
        header = struct.pack("<8I", 0x0A324655, 0x9E5D5157, 0x2000, 1 << 28, 256, 0, 1, family)
        return header + bytes(476) + struct.pack("<I", 0x0AB16F30)

    drive, image = tmp_path / "RPI-RP2", tmp_path / "MicroPython.uf2"
    drive.mkdir()
    (drive / "INFO_UF2.TXT").write_text("UF2 Bootloader v3.0\nBoard-ID: RPI-RP2\n")
    assert "download/RPI_PICO for the Pico," in refusal("flash", "--drive", drive)
    for content, message in (
        (uf2(0xE48BFF59), "another chip"),
        (uf2(0xE48BFF56)[:300], "not a whole"),
    ):
        image.write_bytes(content)
        assert message in refusal("flash", "--drive", drive, "--uf2", image)
    assert len(list(drive.iterdir())) == 1

    image.write_bytes(uf2(0xE48BFF56))
    assert "hold its BOOTSEL button" in refusal("flash", "--uf2", image)
    copy = drive / "micropython.uf2"
    restart = threading.Thread(target=lambda: until(copy.exists) or plug_in(flashed=True))
    restart.start()
    assert "pico on Raspberry Pi Pico" in output("flash", "--drive", drive, "--uf2", image)
    restart.join()
    assert copy.read_bytes() == image.read_bytes()


def test_stop_reaches_a_robot_whose_port_is_held_and_its_host_keeps_the_result(plug_in):
    rig = plug_in(flashed=True)
    with foreflex.connect() as robot:
        run = robot.start(robot.prepare("avoid"), 1)
        run.advance(0.2)
        stopper = threading.Thread(target=foreflex.stop, args=[rig.port])
        stopper.start()
        result = run.wait()
        stopper.join()
    assert result.ended == "stopped" and result.robot_s < 2 and result.weights
    assert result.health.worst_tick_s > 0 < result.health.free_heap_bytes


def test_a_task_file_runs_on_the_board_runtime_and_flashed_and_detached(plug_in):
    rig = plug_in(heap_bytes=PICO_HEAP_BYTES)
    Path("mine.py").write_text(REWARDED)
    words = "run", "mine.py", "--minutes", 0.02, "--json"
    rig.speed = 100
    on_board = json.loads(output(*words, "--runtime", "board", "--port", rig.port))
    assert on_board["weights_crc32"] == json.loads(output(*words))["weights_crc32"]
    rig.speed = 1
    output("flash", "--robot", "pico", "--task", "mine.py")
    output(*words, "--port", rig.port, "--detach", "--save", "robot")
    with foreflex.connect() as robot:
        while robot.running:
            time.sleep(0.1)
    (run,) = json.loads(output("pull", "--json"))["runs"]
    assert (run["task"], run["ended"], run["saved"]) == ("mine.py", "finished", "weights")


def test_the_board_runtime_gives_the_same_bits_and_touches_no_pin_or_stored_file(plug_in):
    rig = plug_in(flashed=True, heap_bytes=PICO_HEAP_BYTES)
    with foreflex.connect() as robot:
        robot.set({"ico.rate": 0}, save=True)
        robot.save_weights()
    before = files_on(rig)
    words = "run", "avoid", "--minutes", 0.1, "--no-log", "--json"
    rig.speed = 100
    on_board = json.loads(output(*words, "--runtime", "board", "--port", rig.port))
    rig.speed = 1
    here = json.loads(output(*words))
    health = msgspec.convert(on_board["health"], foreflex.records.result.Health)
    assert health.board.endswith("RP2040") and health.mean_tick_s > 0 < health.free_heap_bytes
    assert on_board | {"wall_s": 0, "health": None} == here | {"wall_s": 0} and here["bumps_at_s"]
    assert files_on(rig).items() > before.items() and rig.motor_pins_high_s == []
    assert all(name.startswith("foreflex-lockstep/") for name in files_on(rig).keys() - before)
    with foreflex.connect() as robot:
        assert robot.settings()["ico.rate"] == 0


def test_a_real_robot_needs_none_of_the_simulators_packages(plug_in):
    plug_in(flashed=True)
    script = """
import sys
sys.modules.update(dict.fromkeys(["pybullet", "numba", "joblib", "rattler"]))
import foreflex.cli, foreflex_base.progress
foreflex_base.progress.COUNTDOWN_S = 0
for words in (
    "flash", "name ada", "devices", "selftest", "profile --out ada.toml",
    "run avoid --port ada --minutes 0.003", "run avoid --port ada --detach", "stop", "pull",
):
    foreflex.cli.foreflex.main(words.split(), standalone_mode=False)
"""
    said = subprocess.check_output([sys.executable, "-c", script], input=b"", timeout=120)
    assert b"run 1: avoid by ico" in said


def test_a_flashed_rule_has_its_settings_and_outlasts_the_next_flash(plug_in):
    rig, rule = plug_in(flashed=True), Path(__file__).parents[1] / "examples" / "leaky_ico.py"
    assert "1 file" in output("flash", "--rule", str(rule))
    assert "up to date" in output("flash")
    output("set", "rule.leak=0.001")
    assert json.loads(output("params", "--port", rig.port, "--json"))["rule.leak"]["value"] == 0.001
