"""foreflex: a wheeled robot that learns to act before its reflexes fire.

>>> import foreflex
>>> result = foreflex.run("avoid", minutes=2, seed=1)
>>> len(result.bumps_at_s)
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from foreflex.control.replay import replay as replay
    from foreflex.control.robot import Robot as Robot
    from foreflex.control.run import Run as Run
    from foreflex.control.run import RunFailed as RunFailed
    from foreflex.control.simulation import simulate as simulate
    from foreflex.control.verdict import Replay as Replay
    from foreflex.device.calibration import matched_profile as matched_profile
    from foreflex.device.detached import detach as detach
    from foreflex.device.detached import stop as stop
    from foreflex.device.devices import connect as connect
    from foreflex.device.devices import devices as devices
    from foreflex.device.flash import flash as flash
    from foreflex.device.journals import pull as pull
    from foreflex.device.selftest import selftest as selftest
    from foreflex.device.wifi_setup import set_up_wifi as set_up_wifi
    from foreflex.device.wifi_setup import switch_wifi_off as switch_wifi_off
    from foreflex.device.wifi_setup import wifi_state as wifi_state
    from foreflex.labs.run import lab as lab
    from foreflex.live.laboratory import play as play
    from foreflex.live.page import watch_live as watch_live
    from foreflex.logs.export import export_csv as export_csv
    from foreflex.logs.mending import mend_log as mend_log
    from foreflex.logs.reader import Log as Log
    from foreflex.logs.reader import load_log as load_log
    from foreflex.records.result import Result as Result
    from foreflex.records.weights import Weights as Weights
    from foreflex.report.page import write_report as write_report
    from foreflex.report.track import write_track as write_track
    from foreflex.session.evaluate import evaluate as evaluate
    from foreflex.session.run import run as run
    from foreflex.session.serve import serve as serve
    from foreflex.study.compare import compare as compare
    from foreflex.study.tune import tune as tune
    from foreflex.why.explain import explain as explain
    from foreflex_base.errors import ForeflexError as ForeflexError

# Loaded on first use, so that the command line starts at once.
_HOMES = {
    "ForeflexError": "foreflex_base.errors",
    "Log": "foreflex.logs.reader",
    "Replay": "foreflex.control.verdict",
    "Result": "foreflex.records.result",
    "Robot": "foreflex.control.robot",
    "Run": "foreflex.control.run",
    "RunFailed": "foreflex.control.run",
    "Weights": "foreflex.records.weights",
    "compare": "foreflex.study.compare",
    "connect": "foreflex.device.devices",
    "detach": "foreflex.device.detached",
    "devices": "foreflex.device.devices",
    "evaluate": "foreflex.session.evaluate",
    "explain": "foreflex.why.explain",
    "export_csv": "foreflex.logs.export",
    "flash": "foreflex.device.flash",
    "lab": "foreflex.labs.run",
    "load_log": "foreflex.logs.reader",
    "matched_profile": "foreflex.device.calibration",
    "mend_log": "foreflex.logs.mending",
    "play": "foreflex.live.laboratory",
    "pull": "foreflex.device.journals",
    "replay": "foreflex.control.replay",
    "run": "foreflex.session.run",
    "selftest": "foreflex.device.selftest",
    "serve": "foreflex.session.serve",
    "set_up_wifi": "foreflex.device.wifi_setup",
    "simulate": "foreflex.control.simulation",
    "stop": "foreflex.device.detached",
    "switch_wifi_off": "foreflex.device.wifi_setup",
    "tune": "foreflex.study.tune",
    "watch_live": "foreflex.live.page",
    "wifi_state": "foreflex.device.wifi_setup",
    "write_report": "foreflex.report.page",
    "write_track": "foreflex.report.track",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'foreflex' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
