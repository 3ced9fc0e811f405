from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import gymnasium
import pytest
from gymnasium.envs.toy_text import FrozenLakeEnv
from gymnasium.utils.env_checker import check_env
from gymnasium.wrappers import RecordEpisodeStatistics, TransformAction, TransformReward

from pancakes_tui import MDP, PancakesError, solve, train
from pancakes_tui.formats.levels.loading import shipped_levels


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


def test_a_bare_table_and_one_that_counts_from_one():
    lake = MDP.from_gymnasium(gymnasium.make("FrozenLake-v1").unwrapped.P, 1)
    assert solve(lake).v[0] == pytest.approx(14 / 17)
    table = {1: {1: [(1.0, 2, 3, False)], 2: [(1.0, 1, 0, True)]}, 2: {1: [(1.0, 1, 4, True)]}}
    model = MDP.from_gymnasium(SimpleNamespace(P=table), 0.5)
    assert (model.state_names, solve(model).v.tolist()) == (("1", "2"), [5, 4])


class Generous(FrozenLakeEnv):
    def step(self, action):
        state, reward, *rest = super().step(action)
        return state, 10 * reward, *rest


@pytest.mark.parametrize(
    ("env", "options", "message"),
    [
        (lambda: gymnasium.make("Taxi-v4", fickle_passenger=True), {}, "steps are not those"),
        (lambda: TransformReward(gymnasium.make("FrozenLake8x8-v1"), lambda r: 2 * r), {}, "steps"),
        (lambda: TransformAction(gymnasium.make("Taxi-v4"), lambda a: 5 - a, None), {}, "steps"),
        (lambda: Generous(map_name="8x8"), {}, "steps are not those"),
        (lambda: gymnasium.make("Taxi-v4"), {"actions": "ab"}, "6 actions but 2 names"),
        (lambda: gymnasium.make("CartPole-v1"), {}, "no transition table"),
        (lambda: {0: {0: [(1.0, 0)]}}, {}, "must list"),
        (lambda: {0: {0: [(1.0, 7, 0, True)]}}, {}, "state 7"),
    ],
)
def test_an_environment_that_is_not_its_table_is_refused(env, options, message):
    with pytest.raises(PancakesError, match=message) as caught:
        MDP.from_gymnasium(env(), 0.9, **options)
    assert len(str(caught.value)) < 300


def test_wrappers_that_leave_the_steps_alone_are_welcome():
    env = RecordEpisodeStatistics(gymnasium.make("CliffWalking-v1"))
    env.reset(), env.step(0)
    assert solve(MDP.from_gymnasium(env, 1)).start_value == -13
    assert env.unwrapped.s == 24
    assert solve(MDP.from_gymnasium(make("ten-armed-bandit"), 1)).start_value == 1.4


def test_the_name_of_an_environment_never_imports_a_module(run, write, monkeypatch):
    monkeypatch.syspath_prepend(write("planted.py", "open('ran', 'w')").parent)
    ran = run("solve gym:planted:Taxi-v4")
    assert (ran.status, "did you mean 'Taxi-v4'" in ran.err) == (2, True)
    assert not Path("ran").exists()


@pytest.mark.parametrize("origin", ["bottom-left", "top-left"])
def test_desc_is_in_the_order_of_the_states(origin):
    env = make("cliff", origin=origin)
    assert env.unwrapped.desc.flat[env.reset()[0]] == b"S"


@pytest.mark.parametrize(
    ("options", "limit"), [({}, 200), ({"max_episode_steps": 7}, 7), ({"horizon": 5}, None)]
)
def test_a_vector_environment_knows_its_time_limit(options, limit):
    envs = gymnasium.make_vec("pancakes_tui.gym:Pancakes-v0", 2, level="frozen-lake-8x8", **options)
    assert envs.spec.max_episode_steps == envs.envs[0].spec.max_episode_steps == limit
