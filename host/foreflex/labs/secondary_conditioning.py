"""A is followed by reward; then B is followed by A, with no reward. Does B come to predict it?"""

import numpy as np

from foreflex.labs.firmware import context
from foreflex.labs.lab import Findings, Panel, by_count, number, whole
from foreflex.labs.textbook.rescorla_wagner import rescorla_wagner
from foreflex_fw.kernels import ONE, WEIGHT_ONE
from foreflex_fw.learning.table import ALPHA, GAMMA, LAMBDA
from foreflex_fw.learning.td import Td
from foreflex_fw.portable import zeros

SETTINGS = (
    number("rate", 0.05, 0.001, 1, "Learning rate of both rules"),
    whole("trials", 100, 1, 10_000, "Trials in each of the two phases"),
)
A, B = range(2)


def run(rate: float, trials: int) -> Findings:
    first = np.arange(2 * trials) < trials
    critic, active, history = (
        Td(context({ALPHA: rate, GAMMA: 1, LAMBDA: 0}), "lab", 2, 1),
        zeros(1),
        [],
    )
    for rewarded in first:
        for active[0] in (A,) if rewarded else (B, A):
            critic.step(active, 0)
        critic.finish(ONE if rewarded else 0)
        history.append(list(critic.w))
    td = np.array(history) / WEIGHT_ONE
    # Rescorla-Wagner has no time within a trial: it sees B and A as one compound.
    rw = rescorla_wagner(np.column_stack((np.ones(2 * trials), ~first)), first, rate)
    return Findings(
        {
            "td_a": td[:, A],
            "td_b": td[:, B],
            "rescorla_wagner_a": rw[:, A],
            "rescorla_wagner_b": rw[:, B],
        },
        [
            Panel(
                title,
                "trial",
                "predicted reward",
                {"A": by_count(w[:, A]), "B": by_count(w[:, B])},
                marks={"B, then A": trials},
            )
            for title, w in (("TD(0)", td), ("Rescorla-Wagner", rw))
        ],
        f"B's prediction peaked at {td[:, B].max():.3f} under TD; "
        f"under Rescorla-Wagner it went to {rw[-1, B]:.3f}.",
    )
