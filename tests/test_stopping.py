"""Whatever was started can be stopped, and leaves nothing running."""

import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

import foreflex
from benchmarks.link_trials import started, virtual
from foreflex.device.ports import PortBusy
from foreflex.link.connection import LinkError
from tests.support.commands import output


def test_the_first_request_of_close_stops_the_robot(monkeypatch):
    with foreflex.simulate() as robot:
        run = robot.start(robot.prepare("avoid"), 1)
        run.advance(1)
        simulator = robot.simulator

        def answers_are_lost():
            simulator.serve()
            raise LinkError("lost")

        monkeypatch.setattr(simulator, "read", answers_are_lost)
        assert "connection was lost" in run.close().ended
        assert not simulator.running


def test_close_leaves_a_run_that_took_its_place():
    with foreflex.simulate() as robot:
        run = robot.start(robot.prepare("avoid"), 1)
        robot.stop()
        other = robot.call("prepare", task="avoid", rule="ico", seed=1, values={})
        robot.call("start", run=other["run"], ticks=3000, attended=False)
        assert run.close().ended == "another run took its place" and robot.running


@pytest.mark.parametrize("options", [(), ("--socket",)])
def test_only_a_stop_reaches_a_virtual_robot_that_has_a_host(options):
    def intrude():
        with pytest.raises(PortBusy, match="another program"):
            foreflex.connect(port)
        assert not run.over
        return output("stop", "--port", port)

    with virtual(*options) as port, foreflex.connect(port) as robot, ThreadPoolExecutor() as pool:
        run = robot.start(robot.prepare("avoid"), 0.3)
        said = pool.submit(intrude)
        result = run.wait()
    assert "told to stop" in said.result() and result.ended == "stopped" and result.weights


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
