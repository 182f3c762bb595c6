"""What users stored with a release opens whole. Never edit a sample: add one for a new format."""

import shutil
from pathlib import Path

import foreflex
from foreflex.device.journals import stored
from foreflex_sim.runtimes.launchers import InProcess

SAMPLES = Path(__file__).with_name("samples")


def test_weights():
    weights = SAMPLES / "weights-format-1.json"
    result = foreflex.run("forage", minutes=0.01, weights=weights, freeze=True, log=False)
    stored = foreflex.Weights.load(weights)
    assert stored.crc32 == "3fef9899" and stored.blocks.items() <= result.weights.blocks.items()


def test_arena_profile_and_settings():
    arena, robot, config = (SAMPLES / f"{name}.toml" for name in ("arena", "profile", "settings"))
    result = foreflex.run("dock", minutes=0.01, arena=arena, robot=robot, config=config, log=False)
    assert len(result.weights.blocks["blank-seek.actor-critic.critic"]) == 8


def test_flash():
    def on_old_flash(defaults, folder, about):
        shutil.copytree(SAMPLES / "flash-format-1", folder, dirs_exist_ok=True)
        return InProcess(defaults, folder, about)

    with foreflex.simulate(runtime=on_old_flash) as robot:
        (journal,), weights = stored(robot)
        assert (robot.identity["name"], robot.settings()["ico.rate"]) == ("ada", 0.5)
        assert (journal.task, len(journal.periods)) == ("dock", 60)
        assert journal.weights_crc32 == weights.crc32 == robot.weights().crc32
        assert any(weights.blocks["seek.actor-critic.actor"])
