"""No test sees the user's own Wi-Fi keys, or `devices` and `stop` would reach real robots."""

import gc
import os
import signal
import tempfile

import pytest

from foreflex.device.keys import KEYS

# Set on import, so that it holds for fixtures of any scope, and for child processes.
_keys = tempfile.TemporaryDirectory()
os.environ[KEYS] = _keys.name


def pytest_unconfigure(config: pytest.Config) -> None:
    _keys.cleanup()


def pytest_collection_finish() -> None:
    gc.freeze()  # or each collection would go through all that the tests have imported


def pytest_configure() -> None:
    # A shell starts a background job with Ctrl-C ignored, which the tests' children would inherit.
    signal.signal(signal.SIGINT, signal.default_int_handler)
