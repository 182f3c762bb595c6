import queue
import threading
import time

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import foreflex
from foreflex import ForeflexError
from foreflex.control.run import RunFailed
from foreflex.gym import ForeflexEnv, driven_by
from foreflex.session.serve import serve
from tests.support.rigs import needs_micropython

EAGER = {"dock.wander_min_s": 2, "dock.wander_max_s": 3, "battery.life_s": 30}
AT_ONCE = {"dock.wander_min_s": 0, "dock.wander_max_s": 0, "seek.look_s": 60}


def episode(env, policy):
    observation, _ = env.reset()
    rewards, ends = [], (False, False)
    while not any(ends):
        observation, reward, *ends, _ = env.step(policy(observation))
        rewards.append(reward)
    return rewards, *ends


def homing(observation):
    """Turn to the louder side, unless the receivers agree."""
    one_sided, _ = observation
    return 0 if one_sided > 0.1 else 1


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["Avoid", "Dock", "Forage"])
def test_gymnasiums_checker_passes_without_a_warning(name):
    quick = {**EAGER, "battery.life_s": 10}
    with gymnasium.make(f"foreflex.gym:foreflex/{name}-v0", settings=quick) as env:
        check_env(env.unwrapped)


@pytest.mark.parametrize("task", ["dock", "forage"])
def test_the_observation_and_actions_suffice_to_dock_and_docking_is_rewarded(task):
    with ForeflexEnv(task, arena="empty", settings=EAGER | {"reward.shaping": 0}) as env:
        env.reset(seed=1)
        rewards, terminated, truncated = episode(env, homing)
    assert (rewards[-1], terminated, truncated) == (1, True, False)
    assert max(rewards[:-1]) <= 0
    (attempt,) = env.results[0].attempts
    assert attempt.docked
    assert len(rewards) == pytest.approx(5 * attempt.duration_s, abs=1)


def test_in_avoid_each_bump_is_punished_and_turning_away_prevents_them(tmp_path):
    def live(action):
        log = tmp_path / f"{action}.mcap"
        with ForeflexEnv("avoid", arena="table", log=log) as env:
            env.reset(seed=1)
            earned = sum(sum(episode(env, lambda _: action)[0]) for _ in range(6))
        assert foreflex.replay(log).difference is None
        return earned, len(env.results[0].bumps_at_s)

    assert live(0) == (0, 0)
    earned, bumps = live(2)
    assert -bumps <= earned <= -4


def test_a_search_that_is_given_up_is_truncated_and_a_flat_battery_punished():
    with ForeflexEnv("dock", settings=EAGER | {"dock.give_up_s": 1}) as env:
        env.reset(seed=1)
        assert episode(env, lambda _: 2)[1:] == (False, True)
    starving = {"battery.life_s": 10, "battery.hungry": 0.1, "reward.shaping": 0, "reward.bump": 0}
    with ForeflexEnv("forage", settings=starving) as env:
        env.reset(seed=1)
        rewards, terminated, _ = episode(env, lambda _: 2)
    assert (sum(rewards), terminated) == (-1, True)


def test_an_action_holds_from_the_next_tick_the_reward_is_the_logs_and_the_log_replays(tmp_path):
    rng = np.random.default_rng(1)
    with ForeflexEnv("dock", arena="empty", settings=AT_ONCE, log=tmp_path / "run.mcap") as env:
        _, info = env.reset(seed=3)
        taken = []
        for action in rng.integers(3, size=15):
            tick = round(50 * info["robot_s"])
            _, reward, _, _, info = env.step(action)
            taken.append((tick, action, reward))
    log = foreflex.load_log(tmp_path / "run.mcap")
    assert any(reward for *_, reward in taken)
    for tick, action, reward in taken:
        assert set(log.columns["action"][tick : tick + 10]) == {action}
        assert log.columns["reward"][tick + 9] == reward
    replay = foreflex.replay(tmp_path / "run.mcap")
    assert (replay.difference, replay.ticks) == (None, round(50 * info["robot_s"]))


@needs_micropython
@pytest.mark.parametrize("task", ["avoid", "dock"])
def test_micropython_gives_the_same_steps_with_its_heap_locked(task):
    def steps(runtime):
        with ForeflexEnv(task, runtime=runtime, settings=AT_ONCE, arena="table") as env:
            env.reset(seed=1)
            taken = []
            for n in range(25):
                taken.append(env.step(n % 3))
                if any(taken[-1][2:4]):
                    env.reset()
        return [(list(step[0]), *step[1:]) for step in taken], env.results[0].ended

    assert steps("micropython") == steps("cpython")


def test_evaluate_scores_an_agent_as_it_does_a_rule():
    def docked(policy):
        given = {"arena": "empty", "trials": 3, "settings": {"dock.give_up_s": 15}}
        return foreflex.evaluate("dock", "external", attend=driven_by(policy), **given)

    assert docked(homing).docked_within(15) == 1
    assert docked(lambda observation: 2 - homing(observation)).docked_within(15) == 0


def test_telemetry_can_join_the_observation():
    with ForeflexEnv("dock", settings=AT_ONCE, signals=["battery_v"]) as env:
        observation, _ = env.reset(seed=1)
    assert env.observation_names[-1] == "battery_v"
    assert observation[-1] == pytest.approx(4.8, abs=0.4)


def test_bad_use_is_one_line():
    with pytest.raises(ForeflexError, match="did you mean 'battery_v'"):
        ForeflexEnv("dock", signals=["battery"])
    with pytest.raises(ForeflexError, match="give the rule 'external'"):
        foreflex.run("dock", attend=driven_by(homing), log=False)
    with ForeflexEnv("dock", settings=AT_ONCE) as env:
        with pytest.raises(ForeflexError, match="call reset first"):
            env.step(1)
        env.reset(seed=1)
        with pytest.raises(ForeflexError, match="not an action"):
            env.step(3)


@pytest.fixture
def port(monkeypatch):
    monkeypatch.setattr("foreflex_base.progress.COUNTDOWN_S", 0)
    ports, done = queue.Queue(), threading.Event()
    given = {"arena": "empty", "socket": True, "ready": ports.put, "until": done.is_set}
    server = threading.Thread(target=serve, kwargs=given)
    server.start()
    yield ports.get(timeout=60)
    done.set()
    server.join()


def test_on_a_port_a_slow_agent_stops_the_robot_until_the_next_reset(port, tmp_path):
    with ForeflexEnv("dock", port=port, settings=AT_ONCE, log=tmp_path / "run.mcap") as env:
        assert env.robot.status()["state"] == "idle"
        env.reset()
        for action in 0, 2, 0:
            *_, truncated, info = env.step(action)
            assert not truncated
        time.sleep(1)
        *_, truncated, last = env.step(1)
        assert (truncated, last["ended"]) == (True, "host silent")
        assert last["robot_s"] - info["robot_s"] < 0.5
        env.reset()
        assert env.robot.status()["state"] == "running"
        env.robot.stop()
        with pytest.raises(RunFailed, match="stopped"):
            env.step(1)
    log = foreflex.load_log(tmp_path / "run.mcap")
    assert [change.settings["external.action"] for change in log.changes] == [0, 2, 0]
    assert foreflex.replay(tmp_path / "run.mcap").difference is None
    assert (tmp_path / "run-002.mcap").exists()


def test_on_a_port_it_reconnects_after_closing_and_draws_the_odometry(port):
    with ForeflexEnv("dock", port=port, settings=AT_ONCE, render_mode="rgb_array") as env:
        env.close()
        env.reset()
        for _ in range(3):
            env.step(1)
        assert any(env.steering.odometry)
        assert (env.render() == (0xE6, 0x9F, 0x00)).all(axis=2).any()


def test_a_frame_shows_the_robot_where_it_is():
    def nose(picture):
        return np.argwhere((picture == (0xE6, 0x9F, 0x00)).all(axis=2)).mean(axis=0)

    name = "foreflex.gym:foreflex/Dock-v0"
    with gymnasium.make(name, render_mode="rgb_array", arena="empty", settings=AT_ONCE) as env:
        env.reset(seed=1)
        noses = []
        for pose in (-0.5, -0.5, 0), (0.5, 0.5, 0):
            env.unwrapped.robot.simulator.body.place(pose)
            noses.append(nose(env.render()))
    down, right = noses[1] - noses[0]
    assert right > 100 and down == pytest.approx(-right, abs=2)


def test_a_closed_environment_can_be_reset_and_spares_the_others():
    first = ForeflexEnv(settings=AT_ONCE)
    before, _ = first.reset(seed=1)
    first.close()
    with ForeflexEnv(settings=AT_ONCE) as second:
        second.reset(seed=2)
        first.close()
        assert first.weights() == first.results[-1].weights
        first.reset()
        first.step(0)
        assert np.array_equal(first.reset(seed=1)[0], before)
        first.close()
        second.step(0)


def test_an_action_may_be_an_array_of_one():
    def outcome(action):
        with ForeflexEnv(settings=AT_ONCE, signals=["odometry_heading_rad"]) as env:
            env.reset(seed=1)
            return [list(env.step(action)[0]) for _ in range(3)]

    assert outcome(np.array([0])) == outcome(np.array(0)) == outcome(0) != outcome([2])
    for wrong in np.array([0, 1]), np.array([]), np.array([0.5]):
        with pytest.raises(ForeflexError, match="not an action"):
            outcome(wrong)
