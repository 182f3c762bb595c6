"""Steering through bends that two cues announce: linear ICO beside a two-layer network.

Steering takes effect after a delay, so the reflex comes too late. In one world the cues add up to
the bend. In the other, the second cue reverses what the first means, which no weighted sum can do.
"""

from collections.abc import Callable

import numpy as np

from foreflex.labs import firmware
from foreflex.labs.lab import SEED, Findings, Panel, by_count, number, whole
from foreflex.labs.textbook.closed_loop_network import ClosedLoopNetwork
from foreflex_fw.kernels import ONE
from foreflex_fw.rules.ico import Ico

SETTINGS = (
    number("ico_rate", 0.3, 0, 10, "ICO's learning rate"),
    number("network_rate", 0.06, 0, 0.2, "The network's learning rate"),
    whole("hidden", 8, 1, 64, "Hidden units of the network"),
    whole("delay_steps", 4, 1, 12, "Until steering takes effect"),
    whole("bends", 200, 20, 2000, "Bends in each world"),
    SEED,
)
BEND_STEPS, CUE_STEPS = 60, 15
FILTER = 0.05, 0.6  # cycles a step, and quality
REFLEX_GAIN = 0.5
LATE_BENDS = 20
WORLDS: dict[str, Callable[[int, int], float]] = {
    "sum": lambda first, second: (2 * first + second) / 4,
    "product": lambda first, second: first * second / 2,
}


def run(
    ico_rate: float, network_rate: float, hidden: int, delay_steps: int, bends: int, seed: int
) -> Findings:
    errors: dict[str, dict[str, list[float]]] = {}
    for world, bend_for in WORLDS.items():
        rng = np.random.default_rng(seed)
        cues = rng.choice((-1, 1), (bends, 2)).tolist()
        network = ClosedLoopNetwork(3, hidden, network_rate, rng)
        errors[world] = {
            "reflex": _drive(cues, bend_for, delay_steps, 0, None),
            "ico": _drive(cues, bend_for, delay_steps, ico_rate, None),
            "network": _drive(cues, bend_for, delay_steps, 0, network),
        }
    late = {
        world: {name: float(np.mean(rms[-LATE_BENDS:])) for name, rms in by_rule.items()}
        for world, by_rule in errors.items()
    }
    top = 1.6 * max(late[world]["reflex"] for world in WORLDS)
    labels = {"reflex": "reflex alone", "ico": "ICO", "network": "two layers"}
    panels = [
        Panel(
            f"The bend is the cues' {world}",
            "bend",
            "RMS error, mean of 10 bends",
            {labels[name]: by_count(_smoothed(rms)) for name, rms in by_rule.items()},
            y_range=(0, top),
        )
        for world, by_rule in errors.items()
    ]
    summary = " ".join(
        f"Where the bend is the cues' {world}, ICO leaves {left['ico'] / left['reflex']:.0%} of "
        f"the reflex's error, and the network {left['network'] / left['reflex']:.0%}."
        for world, left in late.items()
    )
    return Findings({"rms_error": errors, "late_error": late}, panels, summary)


def _drive(
    cues: list[list[int]],
    bend_for: Callable[[int, int], float],
    delay_steps: int,
    ico_rate: float,
    network: ClosedLoopNetwork | None,
) -> list[float]:
    """Each bend's RMS error. The firmware's neuron filters the cues and the reflex for all three.

    A third input, the same in every bend, says that one is coming.
    """
    neuron = firmware.neuron(Ico, ico_rate, *FILTER, predictors=3)
    under_way = [0.0] * delay_steps  # the bend less the steering, before it shows as an error
    rms = []
    for first, second in cues:
        squares = 0.0
        for step in range(BEND_STEPS):
            error = max(-1.0, min(under_way.pop(0), 1.0))
            shown = ONE * (step < CUE_STEPS)
            for at, value in enumerate((first * shown, second * shown, shown, round(error * ONE))):
                neuron.x[at] = value
            steering = (neuron.step(True) - (1 - REFLEX_GAIN) * neuron.u0) / ONE
            u = np.divide(neuron.u[:3], ONE)
            if network:
                steering += network.step(u, error)
            under_way.append(bend_for(first, second) * u[2] - steering)
            squares += error * error
        rms.append((squares / BEND_STEPS) ** 0.5)
    return rms


def _smoothed(values: list[float]) -> list[float]:
    return [float(np.mean(values[max(at - 9, 0) : at + 1])) for at in range(len(values))]
