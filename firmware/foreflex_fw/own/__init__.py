"""What a user's rule file or task file imports. Everything here is plain floats."""

from foreflex_fw.own.base import Param, Signal, Weights
from foreflex_fw.own.rule import Correlation, Reward
from foreflex_fw.own.task import CorrelationTask, RewardTask

__all__ = ["Correlation", "CorrelationTask", "Param", "Reward", "RewardTask", "Signal", "Weights"]
