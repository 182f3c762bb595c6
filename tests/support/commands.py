"""Running the command line inside the test's own process."""

import io
import sys
from contextlib import redirect_stderr, redirect_stdout
from types import SimpleNamespace
from unittest import mock

import pytest

from foreflex import cli


def command(*words):
    out, err = io.StringIO(), io.StringIO()
    with (
        mock.patch.object(sys, "argv", ["foreflex", *map(str, words)]),
        mock.patch("signal.signal"),
        mock.patch("foreflex_base.progress.COUNTDOWN_S", 0),
        redirect_stdout(out),
        redirect_stderr(err),
        pytest.raises(SystemExit) as ended,
    ):
        cli.main()
    return SimpleNamespace(status=ended.value.code or 0, out=out.getvalue(), err=err.getvalue())


def output(*words):
    done = command(*words)
    assert done.status == 0, done.err
    return done.out


def refusal(*words):
    """The one line that a failing command prints."""
    done = command(*words)
    assert done.status and not done.out and done.err.count("\n") == 1, done
    return done.err
