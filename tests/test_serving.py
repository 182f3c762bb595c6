"""`foreflex sim`: its clock, its endpoints, and what befalls a link to a robot."""

import json

import pytest

import foreflex
from benchmarks import link_trials as trials
from foreflex_sim.serving.server import Server
from tests.support.commands import output, refusal
from tests.support.rigs import needs_micropython


class Wire:
    """An endpoint and a host's stream in one, on a clock that only waiting moves."""

    def __init__(self, simulator, speed):
        self.now_s = self.hosts_turn_s = 0.0
        self.to_robot = self.to_host = b""
        self.server = Server(simulator, self, speed, lambda: self.now_s)

    def read(self, wait_s):
        data, self.to_robot = self.to_robot, b""
        self.now_s = min(self.now_s + (0 if data else wait_s), self.hosts_turn_s)
        return data

    def write(self, data):
        self.to_host += data
        return len(data)


class HostsEnd:
    def __init__(self, wire):
        self.wire = wire
        self.pause_s = 0.01

    def read(self):
        wire = self.wire
        wire.hosts_turn_s = wire.now_s + self.pause_s
        while wire.now_s < wire.hosts_turn_s:
            wire.server.step()
        data, wire.to_host = wire.to_host, b""
        return data

    def write(self, data):
        self.wire.to_robot += data

    def close(self):
        pass


@pytest.fixture
def wired():
    with foreflex.simulate() as simulated:

        def connect(speed):
            wire = Wire(simulated.simulator, speed)
            end = HostsEnd(wire)
            robot = foreflex.Robot(end, "wire")
            return wire, end, robot.start(robot.prepare("avoid"), 0.2)

        yield connect


@pytest.mark.parametrize("speed", [0.5, 1, 10])
def test_robot_time_is_wall_time_times_the_speed(wired, speed):
    wire, _, run = wired(speed)
    began_s = wire.now_s
    assert run.wait().robot_s == 12
    assert wire.now_s - began_s == pytest.approx(12 / speed, abs=0.1)


def test_a_fast_robot_waits_for_a_slow_host(wired):
    _, end, run = wired(100)
    end.pause_s = 0.3
    result = run.wait()
    assert (result.ended, result.frames_dropped) == ("finished", 0)


@pytest.mark.parametrize("speed", [1, 1.1, 3, 100])
def test_a_silent_host_stops_the_robot_in_wall_time(wired, speed):
    wire, _, run = wired(speed)
    run.advance(1)
    wire.hosts_turn_s += 10
    while wire.server.simulator.running:
        wire.server.step()
    assert 0.39 < wire.now_s - wire.server.beat_at_s < 0.45
    with pytest.raises(foreflex.RunFailed, match="did not hear"):
        run.wait()


@pytest.mark.parametrize("options", [(), ("--socket",)])
def test_hosts_come_and_go_on_either_endpoint(tmp_path, monkeypatch, options):
    monkeypatch.chdir(tmp_path)
    with trials.virtual("--speed", 20, "--robot", "xrp", *options) as port:
        assert port.startswith("socket://127.0.0.1:" if options else "/dev/")
        for _ in "ab":
            figures = json.loads(
                output("run", "avoid", "--port", port, "--minutes", 0.05, "--json")
            )
            assert (figures["robot_s"], figures["frames_dropped"]) == (3, 0)
    assert foreflex.load_log(figures["log"]).setup.profile["name"] == "xrp"


@pytest.mark.parametrize("speed", ["0", "-1", "nan", "1e9"])
def test_a_senseless_speed_is_refused(speed):
    assert "give 0.05 to 1000" in refusal("sim", "--speed", speed)


@needs_micropython
@pytest.mark.parametrize("uart", [False, True])
def test_a_host_that_stops_reading_costs_only_counted_frames(uart):
    got = trials.stall(uart, 2)
    assert got.running and got.late_ticks == got.missing_afterwards == 0
    assert 50 < got.missing == got.counted == got.counted_by_robot


@needs_micropython
@pytest.mark.parametrize(
    ("how", "status", "words", "cut"),
    [
        ("Ctrl-C", 130, "interrupted", False),
        ("SIGTERM", 130, "interrupted", False),
        ("unplugging", 1, "connection was lost", False),
        ("a full disk", 1, "free some space", True),
        ("kill -9", -9, "", True),
    ],
)
def test_however_a_run_ends_the_robot_stops_and_the_log_reads(tmp_path, how, status, words, cut):
    got = trials.ending(how, tmp_path / "run.mcap", 1.3)
    assert (got.status, got.log.cut) == (status, cut)
    assert words in got.said and "Traceback" not in got.said
    assert cut or str(got.log.path) in got.said
    assert got.stopped_after_s < 1.5 and got.lost_s <= 1
    assert foreflex.replay(got.log.path).first_difference_tick is None
