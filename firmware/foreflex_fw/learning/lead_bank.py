"""A bank for steering, where any lag makes the loop swing.

Each predictor acts at once, through its value and its slope. Only learning looks back, by traces.
"""

from foreflex_fw.core.context import Context
from foreflex_fw.core.declarations import RATE, Param, Settings
from foreflex_fw.exact import MILLION, share_followed
from foreflex_fw.kernels import ONE
from foreflex_fw.kernels.floor import lead
from foreflex_fw.learning.banks import Bank
from foreflex_fw.portable import hot, zeros

SLOPE = Param("lead.slope_s", 0.13, (0, 0.3), "s", "A predictor's rate of change is scaled by this")
TRACE = Param("lead.trace_s", 0.25, (0.02, 1), "s", "How far back a reflex blames the predictors")
LIMIT = Param("lead.weight_limit", 2, (0.01, 4), "", "Bound on each steering weight")
SLOPE_LAG_US = 5000
REFLEX_LAG_US = 10_000


class LeadBank(Bank):
    limit = LIMIT

    def __init__(self, context: Context, name: str, predictors: int) -> None:
        super().__init__(predictors, 2)
        self.predictors = predictors
        self.e, self.traces, self.how = zeros(self.n + 1), zeros(self.n + 1), zeros(4)
        self.states.append(self.traces)
        context.when_built(context.on_settings, self.configure)

    def configure(self, settings: Settings) -> None:
        how, rate_hz = self.how, settings[RATE] // MILLION
        how[0] = settings.scaled(SLOPE, rate_hz << 8)
        for at, lag_us in enumerate((SLOPE_LAG_US, settings[TRACE], REFLEX_LAG_US)):
            how[1 + at] = share_followed(lag_us, rate_hz, ONE)
        self.k[self.n] = 2 * how[3]

    @hot
    def step(self) -> int:
        u = self.u
        lead(u, self.e, self.traces, self.x, self.predictors, self.how)
        return u[self.n]
