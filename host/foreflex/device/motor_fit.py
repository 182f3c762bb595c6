"""A motor's constants, from steps of duty that each start at rest.

The model is the firmware's: lag * dv/dt = gain * (volts past the dead band) - v.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import msgspec
import numpy as np

from foreflex_base.arrays import Floats

LAGS_S = np.geomspace(0.01, 0.5, 200)
# From reading the encoders until the new duty acts. A physics engine leads by half its step.
DELAYS_S = np.linspace(-0.01, 0.01, 21)


@dataclass(frozen=True)
class Step:
    """For each tick: the size of the voltage, and how far the wheel went that way."""

    volts: Floats
    moved_m: Floats


class MotorFit(msgspec.Struct, frozen=True):
    gain_m_s_per_v: float
    dead_band_v: float
    lag_s: float
    misfit: float  # what the model leaves unexplained, as a share of the movement


def fit_motor(steps: Sequence[Step], tick_s: float) -> MotorFit | None:
    """None if under two sizes of step turned the wheel, which leaves the dead band open."""
    farthest_m = max(step.moved_m.sum() for step in steps)
    steps = [step for step in steps if step.moved_m.sum() > max(0.02 * farthest_m, 0)]
    if not steps or np.ptp([step.volts.mean() for step in steps]) < 0.3:
        return None
    ticks = min(len(step.volts) for step in steps)
    volts = np.array([step.volts[:ticks] for step in steps])
    moved_m = np.concatenate([step.moved_m[:ticks] for step in steps])

    # For each lag and delay, the model is linear in gain and in gain times dead band.
    lags_s, delays_s = (grid.reshape(-1, 1) for grid in np.meshgrid(LAGS_S, DELAYS_S))
    since_s = np.maximum(np.arange(ticks + 1) * tick_s - delays_s, 0)
    travel = np.diff(since_s + lags_s * np.expm1(-since_s / lags_s))  # in each tick after a step
    pulse = np.diff(travel, prepend=0)
    ago = np.arange(ticks) - np.arange(ticks)[:, None]
    inputs = np.stack([volts, -np.ones_like(volts)])[..., np.maximum(ago, 0)] * (ago >= 0)
    design = np.einsum("ga,isat->gsti", pulse, inputs, optimize=True).reshape(len(pulse), -1, 2)
    factors = np.linalg.solve(design.mT @ design, (design.mT @ moved_m)[..., None])
    errors = np.linalg.norm((design @ factors)[..., 0] - moved_m, axis=1)
    best = errors.argmin()
    gain, offset = factors[best, :, 0]
    if gain <= 0:
        return None
    return MotorFit(
        round(float(gain), 5),
        round(max(float(offset / gain), 0), 3),
        round(float(lags_s[best, 0]), 4),
        round(float(errors[best] / np.linalg.norm(moved_m)), 3),
    )
