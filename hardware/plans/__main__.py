"""`python -m hardware.plans`"""

from pathlib import Path

import click

from foreflex_base.errors import ForeflexError
from foreflex_sim.profile import Profile, load_profile
from hardware.plans import wiring
from hardware.plans.kits import KITS
from hardware.plans.layout import Layout

HARDWARE = Path(__file__).parents[1]


@click.command()
@click.option("--robot", metavar="NAME|FILE", help="Make plans for this profile alone.")
@click.option("--out", type=Path, help="A new folder for that robot's plans.")
@click.option("--only", type=click.Choice(["wiring", "parts"]), help="Leave the other as it is.")
def main(robot: str | None, out: Path | None, only: str | None) -> None:
    """Remake the wiring pages, STL files and pictures of both robots and the dock."""
    if (robot is None) != (out is None):
        raise click.UsageError("give --robot and --out together")
    if out and out.exists():
        raise click.UsageError(f"{out} exists; give --out a new folder")
    try:
        if robot and out:
            _make(out, load_profile(robot), only)
        else:
            for name in KITS:
                _make(HARDWARE / name, load_profile(name), only)
            _make(HARDWARE / "dock", None, only)
    except (ForeflexError, OSError) as error:
        raise click.ClickException(str(error)) from None
    except ModuleNotFoundError as error:
        raise click.ClickException(f"{error}; run `pip install -e '.[hardware]'`") from None


def _make(folder: Path, robot: Profile | None, only: str | None) -> None:
    """With no robot, the dock."""
    page, sheets = wiring.robot_page(robot) if robot else wiring.dock_page()
    if only != "wiring":
        from hardware.plans import printing  # build123d takes seconds to load

        if robot and robot.pins:
            printing.write_robot(folder, Layout(robot, KITS[robot.pins.controller.lower()]))
        else:
            printing.write_dock(folder)
    if only != "parts":
        wiring.write(folder, page, sheets)


if __name__ == "__main__":
    main()
