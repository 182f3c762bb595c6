"""A rechargeable pack that runs down with the current drawn, and charges on the dock."""

import numpy as np

# The voltage at rest over the nominal one, by the share of charge left. It is an estimate of the
# usual shape for NiMH: a quick fall from 1.4 V a cell, a plateau, and a knee.
CHARGES = 0, 0.03, 0.1, 0.25, 0.75, 0.9, 1
VOLTAGES = 0.8, 0.9, 0.96, 1, 1.06, 1.1, 7 / 6
CHARGING_RISE = 0.04  # a charger holds the pack this far over that
CRUISING_A = 0.12  # about what the shipped robots draw


class Cells:
    """They hold `life_s` of cruising, and the dock fills them from empty in `charge_s`."""

    def __init__(self, nominal_v: float) -> None:
        self.nominal_v = nominal_v
        self.charge = 1.0

    def step(self, step_s: float, amps: float, docked: bool, life_s: int, charge_s: int) -> float:
        """Returns the voltage with no load."""
        change = step_s / charge_s if docked else -step_s * amps / (CRUISING_A * life_s)
        self.charge = min(max(self.charge + change, 0), 1)
        share = float(np.interp(self.charge, CHARGES, VOLTAGES))
        return self.nominal_v * (share + CHARGING_RISE * docked)
