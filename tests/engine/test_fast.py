"""The iterative strategies, on models large enough for `solve` to choose them."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from benchmarks.models import Case, Classic
from pancakes_tui import evaluate, solve
from pancakes_tui.engine.analysis import linear
from pancakes_tui.engine.model.policies import as_probabilities, random_policy
from pancakes_tui.engine.model.trajectories import follow_policy
from pancakes_tui.engine.solver import optimum
from pancakes_tui.world.tiles import Tile
from tests import oracle
from tests.making import compiling, mdp

FIELD = Case("field", 101, 0.2, 1).level()
MODELS = {
    str(case): case.mdp
    for case in (
        Case("field", 101, 0, 0.9),
        Case("field", 101, 0.2, 0.999),
        Case("field", 101, 0.2, 1),
        Case("maze", 101, 0.2, 0.99),
        Case("maze", 101, 0, 1),
        Case("goals", 101, 0.2, 0.9),
        Case("wind", 101, 0.2, 1),
        Case("memory", 13, 0.2, 1),
        Case("memory", 13, 0, 0.99),
    )
} | {
    "free steps": replace(Case("maze", 101, 0.2, 1).level(), step_reward=0).mdp,
    "huge rewards": replace(
        FIELD, tiles={**FIELD.tiles, "P": Tile(reward=1e9, terminal=True)}, gamma=0.9
    ).mdp,
    "no ending": replace(
        FIELD, gamma=0.95, tiles={**FIELD.tiles, "P": Tile(reward=5), "M": Tile(reward=-2)}
    ).mdp,
}


@pytest.mark.parametrize("make", MODELS.values(), ids=MODELS)
def test_it_agrees_with_exact_policy_iteration(make):
    model = make()
    fast = solve(model)
    exact = solve(model, "policy-iteration", initial_policy=fast.policy)
    assert_allclose(fast.v, exact.v, atol=1e-6, rtol=1e-6)
    assert_allclose(fast.q, exact.q, atol=1e-6, rtol=1e-6)
    assert_allclose(evaluate(model, fast.policy).v, exact.v, atol=2e-6, rtol=2e-6)
    assert fast.best[np.arange(model.n_states), exact.policy][model.has_actions].all()


def test_a_random_mdp_agrees_with_plain_sweeps():
    model = Classic("random", 10_001, 0.9).mdp()
    v = np.zeros(model.n_states)
    for _ in range(200):
        v = (model.r + 0.9 * (model.matrix @ v).reshape(-1, 4)).max(axis=1)
    assert_allclose(solve(model).v, v, atol=1e-6)


@pytest.mark.parametrize(
    "case",
    [Case("field", 101, 0.2, 1), Case("maze", 101, 0, 0.9), Classic("random", 10_001, 0.9999)],
    ids=str,
)
def test_ordinary_models_never_need_the_slow_route(case, monkeypatch):
    monkeypatch.setattr(optimum, "finite_part", pytest.fail)
    model = case.mdp()
    assert np.isfinite(solve(replace(model, reward=1000 * model.reward)).start_value)


def test_a_weak_drift_over_a_long_way():
    # Each cell but the first few takes 1 / (0.55 − 0.45) = 10 steps; the wall behind saves 45.
    model = mdp("S" + "." * 12_000 + "P", slip={"back": 0.45})
    assert solve(model).start_value == pytest.approx(-(10 * 12_001 - 45) + 11)


@pytest.mark.parametrize("slip", [0, 0.2])
def test_the_policy_crosses_flat_values_to_the_goal(slip):
    model = Case("maze", 101, slip, 0.9).mdp()
    policy = as_probabilities(model, solve(model).policy)
    assert follow_policy(model, policy, np.random.default_rng(0), 10_000).terminated


def test_a_tangled_mdp_is_evaluated_without_dense_factors(monkeypatch):
    monkeypatch.setattr(linear, "factorised", pytest.fail)
    model = Classic("random", 3000, 0.99).mdp()
    v = solve(model, "policy-iteration").v
    assert_allclose((model.r + 0.99 * (model.matrix @ v).reshape(-1, 4)).max(axis=1), v, rtol=1e-12)


def classic(family, size, gamma):
    return Classic(family, size, gamma, seed=3).mdp()


@pytest.mark.parametrize(
    "make",
    [
        lambda: classic("queues", 11_000, 0.99),
        lambda: classic("river swim", 9000, 0.9999),
        lambda: classic("random", 30_000, 1),
        lambda: classic("car rental", 225, 0.9),
        Case("field", 61, 0.2, 1).mdp,
        Case("maze", 61, 0, 0.9).mdp,
    ],
)
def test_any_scale_of_reward_has_the_same_policy_and_ties(make):
    model = make()
    plain, acts = solve(model), model.has_actions
    assert plain.method != "policy-iteration" and not plain.best[acts].all()
    for scale in (1e-9, 3.7e4):
        scaled = solve(replace(model, reward=scale * model.reward))
        assert_allclose(scaled.v / scale, plain.v, rtol=1e-9)
        assert np.array_equal(scaled.policy, plain.policy)
        assert np.array_equal(scaled.best, plain.best)


@pytest.mark.parametrize(
    "make",
    [
        lambda: classic("queues", 225, 0.99),
        lambda: classic("random", 210, 1),
        Case("field", 17, 0.2, 0.9).mdp,
        replace(Case("field", 17, 0.2, 1).level(), step_reward=0).mdp,
    ],
)
def test_plain_and_compiled_solving_give_the_same_bits(make):
    with compiling(False):
        plain = solve(replace(make()))
    with compiling(True):
        compiled = solve(replace(make()))
    assert plain.method == compiled.method
    assert np.array_equal(plain.by_time, compiled.by_time)
    assert np.array_equal(plain.policy, compiled.policy)


def test_a_long_policy_is_evaluated_as_by_a_dense_solve():
    model = Case("field", 21, 0.2, 0.999).mdp()
    P, r = oracle.dense(model)
    truth = np.linalg.solve(np.eye(len(r)) - 0.999 * P.mean(axis=1), r.mean(axis=1))
    v = evaluate(model, random_policy(model)).v
    assert_allclose(v[model.has_actions], truth[model.has_actions], rtol=1e-6)


def test_one_vanishing_reward_changes_nothing():
    model = classic("random", 300, 0.9)
    without, tiny = model.reward.copy(), model.reward.copy()
    without[:5], tiny[:5] = 0, 1e-305
    assert_allclose(
        solve(replace(model, reward=tiny)).v, solve(replace(model, reward=without)).v, rtol=2e-6
    )
