"""The TD error moves from the reward to its predictor, as dopamine neurons' response does."""

from typing import TYPE_CHECKING

import numpy as np

from foreflex.labs.lab import Findings, Panel, number, whole
from foreflex.labs.textbook.neuronal_td import neuronal_td
from foreflex_base.arrays import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes

STEPS = 300
SETTINGS = (
    number("rate", 0.5, 0, 1, "Learning rate"),
    whole("trials", 300, 1, 5000, "Training trials"),
    whole("stimulus_step", 100, 1, STEPS - 1, "When the stimulus comes"),
    whole("reward_step", 200, 0, STEPS - 1, "When the reward comes"),
)


def run(rate: float, trials: int, stimulus_step: int, reward_step: int) -> Findings:
    steps, w = np.arange(STEPS), np.zeros(STEPS)
    u, r = np.eye(STEPS)[[stimulus_step, reward_step]]
    surface = np.array([neuronal_td(w, u, r, rate)[1] for _ in range(trials)])
    value, predicted = neuronal_td(w, u, r, 0)
    probes = {
        "unpredicted": neuronal_td(w, 0 * u, r, 0)[1],
        "predicted": predicted,
        "omitted": neuronal_td(w, u, 0 * r, 0)[1],
    }
    marks = {"stimulus": stimulus_step, "reward": reward_step}
    by_trial = {f"trial {n}": (steps, delta) for n, delta in enumerate(surface, 1)}
    return Findings(
        {f"delta_{name}": delta for name, delta in probes.items()}
        | {"value": value, "peak_step": surface.argmax(axis=1)},
        [
            Panel("TD error over training", "step", "trial", by_trial, lambda a: _map(a, surface)),
            Panel("Value after training", "step", "v", {"v": (steps, value)}, marks=marks),
            *(
                Panel(
                    f"Reward {name}",
                    "step",
                    "TD error",
                    {name: (steps, delta)},
                    marks={"reward": reward_step} if name == "unpredicted" else marks,
                    y_range=(-1.1, 1.1),
                )
                for name, delta in probes.items()
            ),
        ],
        f"After training the error is {predicted[stimulus_step - 1]:.3f} as the stimulus arrives "
        f"and {predicted[reward_step]:.3f} at the reward, "
        f"or {probes['omitted'][reward_step]:.3f} if that is omitted.",
    )


def _map(axes: "Axes", surface: Floats) -> None:
    from matplotlib.colors import PowerNorm

    # On its way the error is spread thin, which a linear scale would hide.
    extent = (-0.5, STEPS - 0.5, 0.5, len(surface) + 0.5)
    image = axes.imshow(
        surface, "Blues", PowerNorm(0.4, 0, 1), aspect="auto", origin="lower", extent=extent
    )
    axes.figure.colorbar(image, label="TD error", ticks=[0, 0.1, 0.5, 1])
