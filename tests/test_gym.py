from collections import Counter

import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env

from pancakes_tui import MDP, solve, train
from pancakes_tui.world.loading import shipped_levels


def make(level, **options):
    return gymnasium.make("pancakes_tui.gym:Pancakes-v0", level=level, **options)


@pytest.mark.parametrize("name", shipped_levels())
def test_check_env(name):
    check_env(make(name, render_mode="ansi").unwrapped)


def merged(outcomes, rename=lambda state: state):
    chances = Counter()
    for chance, reached, reward, ends in outcomes:
        chances[rename(int(reached)), reward, ends] += chance
    return dict(chances)


@pytest.mark.parametrize(
    ("ours", "theirs"), [("frozen-lake", "FrozenLake-v1"), ("frozen-lake-8x8", "FrozenLake8x8-v1")]
)
def test_the_lakes_are_gymnasiums(ours, theirs):
    ours, theirs = make(ours), gymnasium.make(theirs)
    assert ours.spec.max_episode_steps == theirs.spec.max_episode_steps
    for state, actions in theirs.unwrapped.P.items():
        for action, outcomes in actions.items():
            assert merged(ours.unwrapped.P[state][action]) == pytest.approx(merged(outcomes))


def test_the_cliff_is_gymnasiums_upside_down():
    def flip(state):
        return (3 - state // 12) * 12 + state % 12

    ours, theirs = make("cliff").unwrapped.P, gymnasium.make("CliffWalking-v1").unwrapped.P
    for state in range(37):
        for action in range(4):
            assert merged(ours[flip(state)][action]) == merged(theirs[state][action], flip)


def endings(env, action, steps):
    env.reset(seed=0)
    return [env.step(action) for _ in range(steps)][-2:]


def test_a_time_limit_truncates_and_a_horizon_terminates():
    assert [step[2:4] for step in endings(make("pancakes"), 3, 100)] == [
        (False, False),
        (False, True),
    ]
    assert endings(make("pancakes", max_episode_steps=7), 3, 7)[1][3]
    steps = endings(make("pancakes", horizon=150), 3, 150)
    assert [step[:4] for step in steps] == [
        (149 * 25, -1, False, False),
        (150 * 25, -1, True, False),
    ]


def test_an_action_that_is_not_offered_acts_as_the_first_that_is():
    env = make("corridor", render_mode="ansi")
    assert env.reset()[1]["action_mask"].tolist() == [1, 1, 0, 0, 0]
    assert "P" not in vars(env.unwrapped)
    assert env.step(3)[0] == 4
    assert env.render().splitlines()[2] == "@ . . ."


# Taxi's 7.93 is the mean over its 300 starts of 20 minus the shortest delivery's other steps.
@pytest.mark.parametrize(
    ("name", "value"), [("CliffWalking-v1", -13), ("FrozenLake-v1", 14 / 17), ("Taxi-v4", 7.93)]
)
def test_their_tables_come_in(name, value):
    model = MDP.from_gymnasium(gymnasium.make(name), gamma=1)
    for method in ("auto", "value-iteration", "policy-iteration"):
        assert solve(model, method).start_value == pytest.approx(value)
    if name != "FrozenLake-v1":
        assert train(model, steps=1_000_000, alpha=1).greedy_value == pytest.approx(value)
