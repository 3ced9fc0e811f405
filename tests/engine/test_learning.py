import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal, assert_equal

from pancakes_tui import PancakesError, load_level, solve, train
from pancakes_tui.engine.learning.exploration import EXPLORATIONS
from pancakes_tui.engine.learning.learners import LEARNERS
from pancakes_tui.engine.learning.learners.dyna_q import recall
from pancakes_tui.engine.learning.run import Run
from pancakes_tui.engine.model.sampling import Step
from pancakes_tui.study.comparison import Entrant
from tests.making import compiling, levels, mdp

NORTH, EAST, SOUTH, WEST = range(4)
PANCAKES = load_level("pancakes").mdp()


def start(rows, name, level=None, **chosen):
    return Run(mdp(rows, **(level or {})), LEARNERS[name], chosen)


def step(action, reward, next_state, ends):
    return Step(0, 0, action, reward, next_state, 0, ends, 0)


def advance(run, steps):
    while run.steps < steps:
        run.advance(steps - run.steps)
    return run


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("q-learning", 2 + 0.5 * (-1 + 0.9 * 8 - 2)),
        ("sarsa", 2 + 0.5 * (-1 + 0.9 * 4 - 2)),
        ("expected-sarsa", 2 + 0.5 * (-1 + 0.9 * (0.8 * 8 + 0.2 * 3) - 2)),
        ("sarsa-lambda", 2 + 0.5 * (-1 + 0.9 * 4 - 2)),
    ],
)
def test_one_update_by_hand(name, expected):
    run = start("S.P", name, {"gamma": 0.9}, alpha=0.5, epsilon=0.2)
    run.estimates.q[0, EAST], run.estimates.q[1] = 2, [4, 8, 0, 0]
    run.observe(step(EAST, -1, 1, False), NORTH)
    assert run.estimates.q[0, EAST] == pytest.approx(expected)


def test_double_q_picks_with_one_table_and_rates_with_the_other():
    seen = set()
    for seed in range(8):
        run = Run(mdp("S.P"), LEARNERS["double-q"], {"alpha": 1}, seed)
        run.agent.twins[:, 1] = [[9, 3, 0, 0], [2, 7, 0, 0]]
        run.steer(EAST)
        seen.add((*run.agent.twins[:, 0, EAST], run.estimates.q[0, EAST]))
    assert seen == {(-1 + 2, 0, 0.5), (0, -1 + 3, 1)}


def test_dyna_rehearses_what_it_has_seen():
    run = start("SP", "dyna-q", alpha=0.5, planning=2)
    run.steer(EAST)
    assert run.estimates.q[0, EAST] == 8.75


def test_monte_carlo_waits_and_counts_first_visits_only():
    run = start("S.P", "monte-carlo", {"gamma": 0.5}, alpha=0.5)
    for action in (EAST, WEST, EAST):
        run.steer(action)
    assert not run.estimates.q[:2].any()
    run.steer(EAST)
    assert run.estimates.q[:2].tolist() == [[0, -0.5 / 2, 0, 0], [0, 10 / 2, 0, 1 / 2]]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("td-prediction", [-0.5 + 0.5 * (-1 + 5 + 0.5), 7.5]),
        ("mc-prediction", [4.5 + 0.5 * (9 - 4.5), 7.5]),
    ],
)
def test_prediction_by_hand(name, expected):
    run = start("S.P", name, alpha=0.5)
    for _ in range(4):
        run.steer(EAST)
    assert run.estimates.v[:2].tolist() == expected


def test_traces_share_one_error_and_fade():
    for fade, first in ((1, 9), (0.5, 4)):
        run = start("S.P", "sarsa-lambda", alpha=1, epsilon=0, **{"lambda": fade})
        run.steer(EAST), run.steer(EAST)
        assert run.estimates.q[0, EAST] == first


def test_ties_are_broken_at_random():
    assert train(mdp("S.P", step_reward=0), episodes=1, epsilon=0).returns.tolist() == [10]


def test_a_step_cap_still_bootstraps():
    run = start("S.P", "q-learning", alpha=1, max_steps=1)
    run.estimates.q[1, EAST] = 10
    assert run.steer(EAST).cut.tolist() == [True]
    assert run.estimates.q[0, EAST] == 9


@pytest.mark.parametrize(
    "name", ["q-learning", "sarsa", "expected-sarsa", "sarsa-lambda", "dyna-q", "monte-carlo"]
)
def test_nothing_is_bootstrapped_from_an_ending(name):
    run = start("SP", name, alpha=1, initial_q=5)
    run.steer(EAST)
    assert run.estimates.q[0, EAST] == 10


def test_step_sizes_decay():
    mean = train(
        mdp("SP", actions=["east"], tiles={"P": {"reward_sd": 3}}), episodes=50, alpha="1/n"
    )
    assert mean.q[0, 0] == pytest.approx(mean.returns.mean())
    halved = train(mdp("SP", actions=["east"]), episodes=2, alpha=0.5, alpha_decay=0.5)
    assert halved.q[0, 0] == 5 + 0.25 * 5


def test_default_q_learning_solves_pancakes_on_every_seed():
    assert {train(PANCAKES, episodes=200, seed=seed).greedy_value for seed in range(100)} == {4}


def test_exploring_fully_makes_the_table_q_star():
    assert_array_equal(train(PANCAKES, steps=200_000, alpha=1, epsilon=1).q, solve(PANCAKES).q)


def test_a_horizon_gets_a_slice_for_each_time_step():
    model = mdp("Sb./..P", horizon=4, blocked="forbid", tiles={"b": {"reward": 3, "once": True}})
    learned = train(model, steps=200_000, alpha=1, epsilon=1, exploring_starts=True).q
    assert_allclose(learned, np.concatenate([solve(model).at(time).q for time in range(4)]))


@pytest.mark.parametrize("name", LEARNERS)
def test_plain_and_compiled_runs_give_the_same_table(name):
    model = mdp(
        "S.x/bMP", slip={"left": 0.2}, gamma=0.9, tiles={"x": {"reward_sd": 1}, "b": {"once": True}}
    )
    chosen = {"max_steps": 15, "alpha_decay": 0.99, "alpha_power": 0.3}
    plain, compiled = (Run(model, LEARNERS[name], chosen, 5) for _ in range(2))
    with compiling(False):
        for _ in range(1500):
            plain.advance(1)
    with compiling(True):
        advance(compiled, 1500)
    assert_equal(compiled.estimates, plain.estimates)
    assert plain.record == compiled.record


@pytest.mark.parametrize("exploration", EXPLORATIONS)
def test_plain_and_compiled_runs_explore_alike(exploration):
    model = mdp("S.x/.MP", slip={"left": 0.2}, blocked="forbid", tiles={"x": {"reward_sd": 1}})
    tables = []
    for compiles in (False, True):
        with compiling(compiles):
            tables.append(train(model, "expected-sarsa", steps=1500, exploration=exploration).q)
    assert_array_equal(*tables)
    assert np.isfinite(tables[0][model.offered]).all()


@given(levels(), st.sampled_from(list(LEARNERS)))
@settings(max_examples=80)
def test_every_learner_keeps_to_the_offered_actions(level, name):
    model = level.mdp()
    result = train(model, name, steps=150, max_steps=40)
    offered = np.tile(model.offered, (model.horizon or 1, 1))
    assert result.visits[offered].sum() == 150
    assert np.isfinite(result.q[offered]).all()


def compete(level, name, runs, episodes, **chosen):
    return Entrant(LEARNERS[name], chosen).compete(load_level(level).mdp(), runs, episodes, 0)


def test_the_cliff_as_in_example_6_6():
    q_learning, sarsa = (
        compete("cliff", name, 100, 500, alpha=0.5) for name in ("q-learning", "sarsa")
    )
    assert set(q_learning.greedy_values) == {-13}
    assert q_learning.late_mean() == pytest.approx(-50, abs=4)
    assert sarsa.late_mean() == pytest.approx(-27, abs=4)
    assert 0.05 < sarsa.never_ends < 0.35
    assert sarsa.median_greedy == -17


def test_planning_speeds_up_the_maze_as_in_figure_8_2():
    def episodes_to_learn(planning):
        steps = compete("dyna-maze", "dyna-q", 30, 50, planning=planning).band(50, "steps").mean
        return int(np.argmax(steps < 25)) + 1

    assert 2 <= episodes_to_learn(50) <= 4
    assert episodes_to_learn(0) >= 20


def test_maximisation_bias_as_in_figure_6_5():
    def share_left(name):
        return compete("maximisation-bias", name, 200, 60).band(3, "steps").mean[1] - 1

    assert share_left("q-learning") > 0.75
    assert share_left("double-q") < 0.4


def test_a_level_that_cannot_end_only_cuts_episodes():
    result = train(mdp("S#P"), episodes=3, max_steps=50)
    assert (result.steps.tolist(), result.cut.all(), result.greedy_value) == (
        [50] * 3,
        True,
        -np.inf,
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"agent": "sarza"}, "did you mean 'sarsa'"),
        ({"alpha": 2}, "from 0 to 1"),
        ({"planning": 5}, "unknown setting"),
    ],
)
def test_bad_settings_are_refused(options, cause):
    with pytest.raises(PancakesError, match=cause):
        train(PANCAKES, **options)


def test_dyna_is_right_by_default_where_moves_slip():
    model = mdp("..M./S..P", gamma=0.9, slip={"left": 0.1, "right": 0.1})

    def values(**chosen):
        return [train(model, "dyna-q", seed=seed, **chosen).greedy_value for seed in range(25)]

    assert solve(model).start_value == pytest.approx(3.08, abs=0.005)
    assert np.median(values()) == pytest.approx(3.08, abs=0.15)
    assert np.percentile(values(model="latest"), 25) < 0 < np.percentile(values(), 25)


def test_dyna_keeps_the_books_model_where_nothing_is_random():
    model = load_level("dyna-maze").mdp()
    auto, latest = (train(model, "dyna-q", episodes=5, model=kind).q for kind in ("auto", "latest"))
    assert np.array_equal(auto, latest)


def test_dyna_rehearses_outcomes_as_often_as_it_saw_them():
    """Even those that the level cannot give, as a recording may hold."""
    run = Run(mdp("SP", actions=("east",)), LEARNERS["dyna-q"], {"model": "counts", "planning": 0})
    for next_row, reward, ends in [(1, 3, True), (0, 7, False), (1, 4, True), (1, 5, True)]:
        run.observe(step(0, reward, next_row, ends), None)
    drawn = [recall(run.agent.model, run.visits, run.rng).reward for _ in range(4000)]
    assert set(drawn) == {4, 7}
    assert drawn.count(7) / 4000 == pytest.approx(1 / 4, abs=0.03)


@pytest.mark.parametrize("name", LEARNERS)
def test_a_result_can_be_pickled(name):
    result = train(load_level("book-grid").mdp(), name, episodes=5)
    twin = pickle.loads(pickle.dumps(result))
    assert np.array_equal(twin.q, result.q) and twin.greedy_value == result.greedy_value


def test_a_run_of_very_many_episodes_keeps_every_nth(monkeypatch):
    model = load_level("ten-armed-bandit").mdp()
    whole = train(model, steps=1000)
    monkeypatch.setattr("pancakes_tui.engine.learning.training.MOST_LOGGED", 100)
    thinned = train(model, steps=1000)
    assert (whole.stride, thinned.stride) == (1, 16)
    assert thinned.returns.tolist() == whole.returns[::16].tolist()
