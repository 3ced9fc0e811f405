from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from benchmarks.families import FAMILIES
from pancakes_tui import MDP, evaluate, load_level, solve
from pancakes_tui.engine.errors import NoOptimumError
from pancakes_tui.engine.runtime.reporting import listening
from pancakes_tui.engine.solver import optimum, rounds, structure
from tests import oracle
from tests.making import always, levels, mdp, tangles


def forced(is_map, evaluation=None):
    """`solve`, made to iterate however small the MDP, and to begin with the strategy named."""

    def solver(model):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(optimum, "FEW_EQUATIONS", 0)
            patch.setattr(optimum, "is_like_a_map", lambda bellman: is_map)
            patch.setattr(structure, "LEAST_STAGE", 1)
            if evaluation == "factors":
                patch.setattr(rounds, "iterate", lambda *args: None)
            return solve(model)

    return solver


SOLVERS = {
    "auto": solve,
    "value-iteration": lambda model: solve(model, "value-iteration"),
    "policy-iteration": lambda model: solve(model, "policy-iteration"),
    "ranked": forced(is_map=True),
    "rounds": forced(is_map=False),
    "rounds with factors": forced(is_map=False, evaluation="factors"),
}
every_solver = pytest.mark.parametrize("solver", SOLVERS.values(), ids=SOLVERS)


def assert_optimal(model, truth):
    for solver in SOLVERS.values():
        if truth is None:
            with pytest.raises(NoOptimumError):
                solver(model)
            continue
        solution, acts = solver(model), model.has_actions
        assert_allclose(solution.v[acts], truth[acts], atol=1e-6, rtol=1e-6)
        attained, _ = oracle.policy_values(model, solution.policy)
        finite = acts & np.isfinite(truth)
        assert_allclose(attained[finite], truth[finite], atol=2e-6, rtol=2e-6)
        assert (attained[truth == np.inf] != -np.inf).all() or not model.is_certain
        assert solution.best[acts, solution.policy[acts]].all()


@settings(max_examples=400)
@given(tangles(gammas=(1, 1, 1, 0.9)))
def test_every_method_finds_the_best_of_all_policies(model):
    assert_optimal(model, oracle.best_of_all_policies(model))


@given(tangles(gammas=(1, 1, 0.5, 0.999)), st.sampled_from([1e-100, 3e-9, 0.07, 4e8]))
def test_the_scale_of_reward_changes_only_the_values(model, scale):
    assume((truth := oracle.best_of_all_policies(model)) is not None)
    scaled, acts = replace(model, reward=scale * model.reward), model.has_actions
    for solver in SOLVERS.values():
        plain, solution = solver(model), solver(scaled)
        assert_allclose(solution.v[acts] / scale, truth[acts], atol=1e-6, rtol=1e-6)
        assert np.array_equal(solution.policy, plain.policy)
        assert np.array_equal(solution.best, plain.best)


@settings(max_examples=40)
@given(
    st.sampled_from(["queues", "replacement", "forest", "river swim", "random", "savings"]),
    st.integers(9, 50),
    st.sampled_from([0.5, 0.95, 0.999]),
    st.integers(0, 99),
)
def test_classic_mdps_match_a_linear_program(family, size, gamma, seed):
    model = FAMILIES[family](size, gamma, np.random.default_rng(seed))
    assert_optimal(model, oracle.linear_program(model))


@pytest.mark.parametrize(
    ("solver", "model", "method"),
    [
        ("ranked", mdp("S../.#P"), "dijkstra"),
        ("ranked", mdp("S../.#P", slip={"left": 0.2}), "wave"),
        ("ranked", mdp("S../.MP", slip={"left": 0.2}, step_reward=0), "wave"),
        ("rounds", mdp("S../.#P", slip={"left": 0.2}), "krylov"),
        ("rounds", FAMILIES["random"](30, 0.9, np.random.default_rng(0)), "mixing"),
        ("rounds", mdp("S../..P", actions=["east", "south"], blocked="forbid"), "backward"),
        ("rounds with factors", mdp("S../.#P", slip={"left": 0.2}), "factors"),
    ],
)
def test_forcing_a_strategy_does_use_it(solver, model, method):
    assert SOLVERS[solver](model).method == method


@given(levels(most_cells=6, gammas=(1,), horizons=(None,)))
def test_undiscounted_levels_match_the_best_of_all_policies(level):
    assume(oracle.count_policies(level.mdp()) <= 300)
    assert_optimal(level.mdp(), oracle.best_of_all_policies(level.mdp()))


@given(levels(gammas=(0, 0.5, 0.9, 0.99), horizons=(None,)))
def test_discounted_levels_match_a_linear_program(level):
    assert_optimal(level.mdp(), oracle.linear_program(level.mdp()))


@given(levels(horizons=(1, 3, 6)))
def test_a_horizon_has_values_for_each_time_step(level):
    model = level.mdp()
    solution, truth = solve(model), oracle.finite_horizon(model)
    for time in range(model.horizon):
        assert_allclose(solution.at(time).v[model.exists], truth[time][model.exists], atol=1e-9)
    assert evaluate(model, solution.by_row("policy")).start_value == pytest.approx(
        model.start @ truth[0]
    )


def test_pancakes():
    model = load_level("pancakes").mdp()
    solution = solve(model)
    assert solution.v[0] == 4
    assert solution.q[0].tolist() == [4, 4, 3, 3]
    assert solution.best[0].tolist() == [True, True, False, False]
    for state, action in np.argwhere(model.offered):
        reached = model.p(state, action).argmax()
        if reached in (8, 10, 23):
            assert solution.q[state, action] == (10 if reached == 23 else -10)


@every_solver
@pytest.mark.parametrize(
    ("model", "value"),
    [
        (MDP.from_arrays([[1.0]], [1.0], 0.99), 100),
        (mdp("S.P", step_reward=0, gamma=0.9, tiles={"P": {"reward": 0}}), 0),
        (mdp("SP", gamma=0), 10),
        (mdp("S.M", step_reward=0), 0),
        (mdp("SaM", step_reward=0, tiles={"a": {"reward": 5, "once": True, "wind": [2, 0]}}), 0),
        (mdp("SP", slip={"left": 0.1, "right": 0.1}), 9.75),
        (mdp("S#P"), -np.inf),
    ],
)
def test_known_traps(solver, model, value):
    assert solver(model).start_value == pytest.approx(value, abs=1e-6)


@pytest.mark.parametrize(
    ("model", "first", "value"),
    [
        (load_level("corners").mdp(), "north", -3),
        (mdp("S..P", slip={"back": 0.1}), "north", 7.406036),
        (mdp("S.M", step_reward=0), "east", 0),
    ],
)
def test_policy_iteration_recovers_from_a_bad_start(model, first, value):
    solution = solve(model, "policy-iteration", initial_policy=always(model, first))
    assert solution.start_value == pytest.approx(value, abs=1e-6)


@every_solver
def test_ties_are_all_reported_yet_the_policy_ends(solver):
    assert solver(mdp(".P/S.")).best[0].tolist() == [True, True, False, False]
    solution = solver(mdp("S..P", step_reward=0))
    assert solution.best[0].all()
    assert solution.policy.tolist() == [1, 1, 1, -1]


def test_tiny_values_are_not_mistaken_for_ties():
    solution = solve(mdp("S" + "." * 200 + "P", step_reward=0, gamma=0.5))
    assert solution.v[0] == pytest.approx(10 * 0.5**200, rel=1e-9, abs=0)
    assert solution.best[0].tolist() == [False, True, False, False]


def test_a_gaining_loop_is_found_however_long_it_is():
    # A lap of 100 steps pays 101 once and costs 1 on each of the others.
    lap = np.roll(np.eye(100), 1, axis=1)
    with pytest.raises(NoOptimumError):
        solve(MDP.from_arrays(lap, np.append(101, -np.ones(99)), 1))
    assert solve(MDP.from_arrays(lap, np.append(98, -np.ones(99)), 1)).start_value == -np.inf


def test_a_loop_that_pays_for_ever_is_named_with_its_cures():
    field = "/".join(["." * 60] * 30 + ["S" + "." * 57 + "xP"])
    model = mdp(field, slip={"left": 0.1, "right": 0.1}, tiles={"x": {"reward": 5}})
    with pytest.raises(NoOptimumError, match=r"cell (5[6-8]|11[7-9]) .*Lower γ.*horizon"):
        solve(model)


def test_a_gaining_loop_that_no_episode_reaches_is_infinite():
    assert solve(mdp("SP#.x", tiles={"x": {"reward": 1}})).v[[0, 3, 4]].tolist() == [
        10,
        np.inf,
        np.inf,
    ]


def test_raw_sweeps_exist_without_an_optimum():
    model = load_level("racing-car", gamma=1).mdp()
    assert solve(model, sweeps=1).v.tolist() == [2, 1, 0]
    assert solve(model, sweeps=2).v.tolist() == [3.5, 2.5, 0]


def test_a_listener_can_cancel():
    def cancel(stage, fraction):
        raise InterruptedError

    with listening(cancel), pytest.raises(InterruptedError):
        solve(load_level("gambler").mdp())
