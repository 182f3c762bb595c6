"""An animated GIF of simulated robots side by side."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import msgspec
import numpy as np
from matplotlib.animation import PillowWriter

from foreflex.logs.reader import Log
from foreflex.report.floor import draw_arena, draw_robot, positions_m
from foreflex.report.style import BLUE, RED, new_figure
from foreflex.report.window import layouts_s
from foreflex_base.outputs import MARK, replacing
from foreflex_sim.vehicle import Body

FRAMES_A_SECOND = 12.5
SPEED_UP = 4
TRAIL_S = 12


def write_animation(path: Path, logs: Mapping[str, Log], until_s: float) -> None:
    figure = new_figure(3.2 * len(logs), 3.45)
    writer = PillowWriter(fps=FRAMES_A_SECOND)  # type: ignore[arg-type]
    panes = [figure.add_subplot(1, len(logs), column + 1) for column in range(len(logs))]
    with replacing(path) as scratch, _marked(scratch), writer.saving(figure, scratch, dpi=100):
        for now_s in np.arange(0, until_s, SPEED_UP / FRAMES_A_SECOND):
            for axes, (title, log) in zip(panes, logs.items(), strict=True):
                assert log.arena and log.setup.profile
                axes.clear()
                draw_arena(axes, log.arena.at(float(now_s)))
                x_m, y_m = positions_m(log)
                trail_s = layouts_s(log, float(now_s) - TRAIL_S, float(now_s) + 1e-9)[-1]
                first, now = np.searchsorted(log.time_s, (trail_s[0], now_s))
                bumps = np.searchsorted(
                    log.time_s, [t for t in log.result.bumps_at_s if t <= now_s]
                )
                axes.plot(x_m[first : now + 1], y_m[first : now + 1], color=BLUE, lw=1)
                axes.plot(x_m[bumps], y_m[bumps], "x", color=RED, ms=7, mew=1.8)
                pose = x_m[now], y_m[now], log["truth_heading_rad"][now]
                draw_robot(axes, pose, msgspec.convert(log.setup.profile["body"], Body).outline_m())
                axes.set(xticks=[], yticks=[], xlabel=f"{now_s:.0f} s, bumps: {len(bumps)}")
                axes.set_title(title)
            writer.grab_frame()
            figure.set_layout_engine("none")


@contextmanager
def _marked(path: Path) -> Iterator[None]:
    """Once it is written, add a comment block before the GIF's last byte. matplotlib cannot."""
    yield
    comment = b"!\xfe%c%s\0" % (len(MARK), MARK.encode())
    path.write_bytes(path.read_bytes()[:-1] + comment + b";")
