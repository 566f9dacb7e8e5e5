import copy

import helpers
import numpy as np
import pytest


@pytest.fixture
def gym(tf):
    import gym

    return gym


def walk(gym, seed):
    env = gym.make("FrozenLake-v0")
    env.seed(seed)
    return [(env.reset(), *env.step(env.action_space.sample())[:3]) for _ in range(30)]


def test_a_game_has_the_interface_of_2018_and_a_seed(gym, capsys):
    assert walk(gym, 1) == walk(gym, 1) != walk(gym, 2)
    env = gym.make("FrozenLake-v0")
    assert env.reset() == 0
    assert (env.nS, env.unwrapped.nA, len(env.env.P), copy.deepcopy(env).reset()) == (16, 4, 16, 0)
    env.render()
    assert "FHFH" in capsys.readouterr().out


def test_a_game_ends_at_its_time_limit_unless_it_is_unwrapped(gym):
    from gym.envs.registration import register

    register(
        id="Firm-v0", entry_point="gym.envs.toy_text:FrozenLakeEnv", kwargs={"is_slippery": False}, max_episode_steps=5
    )
    for env, ends in [(gym.make("Firm-v0"), True), (gym.make("Firm-v0").unwrapped, False)]:
        env.reset()
        assert [env.step(0)[2] for _ in range(5)] == [False] * 4 + [ends]


def test_assignments_reach_the_game(gym):
    env = gym.make("CartPole-v0")
    env._max_episode_steps = 3
    env.reset()
    assert [env.step(move)[2] for move in (0, 1, 0)] == [False, False, True]
    for view in (env, env.env, env.unwrapped):
        env.reset()
        view.state = np.array([2.0, 0, 0, 0])
        assert env.step(0)[0][0] == 2
    env.unwrapped.seed(5)
    first = env.reset()
    env.seed(5)
    assert (env.unwrapped.reset() == first).all()
    step = env.step
    env.step = lambda action: step(action)[1] * 10
    assert env.step(0) == 10

    lake = gym.make("FrozenLake-v0")
    lake.unwrapped.isd = np.eye(16)[4]
    assert lake.reset() == 4


def test_the_exact_success_rate_is_that_of_playing(gym):
    from tlbook.lessons.frozen_lake import success_rate

    env, policy = gym.make("FrozenLake-v0"), np.array([0, 3, 3, 3, 0, 0, 0, 0, 3, 1, 0, 0, 0, 2, 1, 0])
    wins = 0
    for _ in range(1500):
        state, done = env.reset(), False
        while not done:
            state, reward, done, _ = env.step(policy[state])
        wins += reward
    assert wins / 1500 == pytest.approx(success_rate(env, policy, 100), abs=0.035)
    assert success_rate(env, policy, 100) < success_rate(env, None, 100) < 0.75


def test_pongs_frames_returns_and_update(tmp_path):
    checks = """
        screen = screens[60]
        on_court = screen[35:195:2, ::2]
        colours = {tuple(colour) for colour in on_court.reshape(-1, 3)[simplify(screen) == 1]}
        assert colours == {(236, 236, 236), (92, 186, 92), (213, 130, 74)}  # the ball and the two bats
        assert (simplify(screen) == (on_court != (144, 72, 17)).any(axis=2).ravel()).all()
        assert not game[0][0].any() and (game[61][0] == simplify(screens[60]) - simplify(screens[59])).all()

        moves = [(game[n + 60][0], n % 3, reward) for n, reward in enumerate([0, 0, 1, 0, -1.0])]
        expected = np.array([0.99**2, 0.99, 1, -0.99, -1])
        assert np.allclose(as_batch(moves)[returns], (expected - expected.mean()) / expected.std())

        won, lost = (game[60][0], 1, 1.0), (game[60][0], 2, -1.0)
        before = sess.run(action_chances, {x: [won[0]]})[0]
        sess.run(train_op, as_batch([won, lost]))
        after = sess.run(action_chances, {x: [won[0]]})[0]
        assert after[1] > before[1] and after[2] < before[2]
        """
    helpers.run_extended("ch07/pong", checks, "--set=n_episodes=1", cwd=tmp_path)


def test_pong_resumes_and_its_bound_can_fail(tmp_path):
    options = ["run", "ch07/pong", "--quick", "--set=batch_size=1", "--set=learning_rate=0", "--out=."]
    helpers.succeeded(helpers.tlbook(*options, "--set=n_episodes=1", cwd=tmp_path))
    output = helpers.succeeded(helpers.tlbook(*options, "--set=n_episodes=2", cwd=tmp_path))
    assert ("Game 1:" in output, "Game 2:" in output) == (False, True)
    assert helpers.result_in(tmp_path)["metrics"]["gain_per_move"] == pytest.approx(0, abs=1e-6)
