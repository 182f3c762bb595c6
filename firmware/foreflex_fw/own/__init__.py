"""What a user's rule file or task file imports. It is all plain floats, unless it says not."""

from foreflex_fw.kernels import ONE
from foreflex_fw.own.base import Param, Rate, Signal, Weights
from foreflex_fw.own.integer_rule import IntegerCorrelation
from foreflex_fw.own.rule import Correlation, Reward
from foreflex_fw.own.task import CorrelationTask, RewardTask
from foreflex_fw.own.vectors import Vector, times

__all__ = [
    "ONE",
    "Correlation",
    "CorrelationTask",
    "IntegerCorrelation",
    "Param",
    "Rate",
    "Reward",
    "RewardTask",
    "Signal",
    "Vector",
    "Weights",
    "times",
]
