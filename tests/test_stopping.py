"""Whatever was started can be stopped, and leaves nothing running."""

import os
import signal
import time
from contextlib import suppress

import pytest

from benchmarks.link_trials import started


@pytest.mark.parametrize(
    ("command", "how"), [("compare", signal.SIGKILL), ("tune", signal.SIGTERM)]
)
def test_a_killed_study_leaves_no_worker(tmp_path, command, how):
    words = command, "avoid", "--rule", "ico", "--minutes", 0.01, "--seeds", 300, "--jobs", 2
    with started(*words, "--out", tmp_path, start_new_session=True) as study:
        try:
            while not any(tmp_path.glob("*/*.json")):
                assert study.poll() is None, study.stderr.read()
                time.sleep(0.02)
            study.send_signal(how)
            study.communicate(timeout=20)  # each worker holds its output open while it lives
        finally:
            with suppress(ProcessLookupError):
                os.killpg(study.pid, signal.SIGKILL)
    assert study.returncode != 0
