"""foreflex: a wheeled robot that learns to act before its reflexes fire.

>>> import foreflex
>>> result = foreflex.run("avoid", minutes=2, seed=1)
>>> len(result.bumps_at_s)
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from foreflex.evaluation import evaluate as evaluate
    from foreflex.fleet.checking import selftest as selftest
    from foreflex.fleet.devices import devices as devices
    from foreflex.fleet.flashing import flash as flash
    from foreflex.fleet.journals import pull as pull
    from foreflex.fleet.matching import matched_profile as matched_profile
    from foreflex.fleet.unattended import detach as detach
    from foreflex.fleet.unattended import stop as stop
    from foreflex.labs.running import lab as lab
    from foreflex.live.attending import watch_live as watch_live
    from foreflex.logs.export import export_csv as export_csv
    from foreflex.logs.mending import mend_log as mend_log
    from foreflex.logs.reader import Log as Log
    from foreflex.logs.reader import load_log as load_log
    from foreflex.logs.replay import replay as replay
    from foreflex.logs.verdict import Replay as Replay
    from foreflex.ports import connect as connect
    from foreflex.report.page import write_report as write_report
    from foreflex.result import Result as Result
    from foreflex.robot import Robot as Robot
    from foreflex.running import Run as Run
    from foreflex.running import RunFailed as RunFailed
    from foreflex.sessions import run as run
    from foreflex.simulation import simulate as simulate
    from foreflex.study.comparing import compare as compare
    from foreflex.study.tuning import tune as tune
    from foreflex.virtual import serve as serve
    from foreflex.weights import Weights as Weights
    from foreflex_sim.errors import ForeflexError as ForeflexError

# Loaded on first use, so that the command line starts at once.
_HOMES = {
    "ForeflexError": "foreflex_sim.errors",
    "Log": "foreflex.logs.reader",
    "Replay": "foreflex.logs.verdict",
    "Result": "foreflex.result",
    "Robot": "foreflex.robot",
    "Run": "foreflex.running",
    "RunFailed": "foreflex.running",
    "Weights": "foreflex.weights",
    "compare": "foreflex.study.comparing",
    "connect": "foreflex.ports",
    "detach": "foreflex.fleet.unattended",
    "devices": "foreflex.fleet.devices",
    "evaluate": "foreflex.evaluation",
    "export_csv": "foreflex.logs.export",
    "flash": "foreflex.fleet.flashing",
    "lab": "foreflex.labs.running",
    "load_log": "foreflex.logs.reader",
    "matched_profile": "foreflex.fleet.matching",
    "mend_log": "foreflex.logs.mending",
    "pull": "foreflex.fleet.journals",
    "replay": "foreflex.logs.replay",
    "run": "foreflex.sessions",
    "selftest": "foreflex.fleet.checking",
    "serve": "foreflex.virtual",
    "simulate": "foreflex.simulation",
    "stop": "foreflex.fleet.unattended",
    "tune": "foreflex.study.tuning",
    "watch_live": "foreflex.live.attending",
    "write_report": "foreflex.report.page",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'foreflex' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
