"""A frame for `render`: the robot from above."""

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from numpy.typing import NDArray

from foreflex.report.floor import draw_arena, draw_robot
from foreflex.report.style import new_figure, styled, with_margins
from foreflex_sim.arenas.starts import Pose
from foreflex_sim.body import Body

SIDE_IN, DPI = 4, 120  # 480 pixels: video encoders want a multiple of 16
MARKER_M = 0.08  # a real robot's size on the picture


def frame(seen: Body | Pose, robot_s: float) -> NDArray[np.uint8]:
    """A simulated body in its arena, or a real robot's odometry around its start."""
    with styled():
        figure = with_margins(new_figure(SIDE_IN, SIDE_IN), 0.45, 0.3, 0.15, 0.3)
        figure.set_dpi(DPI)
        axes = figure.add_subplot(title=f"{robot_s:.1f} s")
        axes.locator_params(nbins=5)
        if isinstance(seen, Body):
            draw_arena(axes, seen.layout)
            draw_robot(axes, seen.world.attitude()[0], seen.profile.body.outline_m())
        else:
            reach_m = np.ceil(max(abs(seen[0]), abs(seen[1])) + MARKER_M)
            axes.set(xlim=(-reach_m, reach_m), ylim=(-reach_m, reach_m), aspect="equal")
            draw_robot(axes, seen, list(MARKER_M * 1j ** np.arange(0, 4, 1 / 6)))
        pixels, (width, height) = FigureCanvasAgg(figure).print_to_buffer()  # type: ignore[no-untyped-call]
    return np.frombuffer(pixels, np.uint8).reshape(height, width, 4)[..., :3].copy()
