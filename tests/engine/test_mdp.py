from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from numpy.testing import assert_allclose
from scipy.sparse import csr_array, csr_matrix

from pancakes_tui import MDP, load_level, solve
from tests.making import levels, mdp

P = np.array([[[0.7, 0.2, 0.1], [0, 1, 0], [0, 0, 1]], [[0, 1, 0], [0.5, 0, 0.5], [0, 0, 1]]])
R = np.array([[1.0, 2], [0, 4], [0, 0]])


@pytest.mark.parametrize(
    "form",
    [np.array, np.ndarray.tolist, lambda p: [*map(csr_array, p)], lambda p: [*map(csr_matrix, p)]],
)
def test_arrays_come_back(form):
    by_next_state = np.repeat(R.T[:, :, None], 3, axis=2)
    for rewards in (R, form(by_next_state)):
        model = MDP.from_arrays(form(P), rewards, 0.5)
        assert_allclose(model.p(0, 0), [0.7, 0.2, 0.1])
        assert_allclose(model.r, R)
        assert_allclose(model.matrix.toarray(), P.transpose(1, 0, 2).reshape(6, 3))
        # v0 = 2 + v1 / 2 and v1 = 4 + v0 / 4.
        assert_allclose(solve(model).v, [32 / 7, 36 / 7, 0])


def test_one_matrix_is_a_reward_process():
    assert_allclose(solve(MDP.from_arrays([[0.5, 0.5], [0, 1]], [3, 0], 1)).v, [6, 0])


@pytest.mark.parametrize(
    ("chances", "rewards", "gamma", "cause"),
    [
        (P * 1.1, R, 0.5, "state 0, action a0: probabilities sum to 1.1"),
        ([[[1.5, -0.5], [0, 1]]], [0, 0], 0.5, "-0.5 is not a probability"),
        (P, R * np.nan, 0.5, "reward nan"),
        (P, R.T, 0.5, r"R has shape \(2, 3\)"),
        (P[:, :2], R, 0.5, "square"),
        ([[1], [1, 2]], R, 0.5, "rectangular"),
        (P, R, 1.5, "gamma"),
    ],
)
def test_bad_arrays_are_refused(chances, rewards, gamma, cause):
    with pytest.raises(ValueError, match=cause):
        MDP.from_arrays(chances, rewards, gamma)


def test_the_apple_world_has_a_state_for_each_visited_set():
    model = load_level("apple").mdp()
    assert (model.n_states, model.n_actions, model.matrix.shape) == (384, 5, (1920, 384))


def test_a_blocked_move_still_slips():
    assert mdp("SP", slip={"left": 0.1, "right": 0.1}).p(0, 0)[1] == pytest.approx(0.1)


@settings(max_examples=40)
@given(levels())
def test_sampled_steps_match_the_table(level):
    model, rng, count = level.mdp(), np.random.default_rng(0), 1500
    state = model.reset(rng)
    action = int(model.offered[state].argmax())
    steps = [model.step(state, action, rng) for _ in range(count)]
    seen = Counter(step.next_state for step in steps)
    assert_allclose(
        [seen[s] / count for s in range(model.n_states)], model.p(state, action), atol=0.05
    )
    rewards = np.array([step.reward for step in steps])
    assert rewards.mean() == pytest.approx(
        model.r[state, action], abs=1e-9 + 4 * rewards.std() / count**0.5
    )


def test_a_reward_of_minus_infinity_withholds_the_action():
    rewards = np.where(R == 4, -np.inf, R)
    model = MDP.from_arrays(P, rewards, 0.5)
    assert model.offered[1].tolist() == [True, False]
    assert_allclose(solve(model).v, [2, 0, 0])
    with pytest.raises(ValueError, match="state 1: every action"):
        MDP.from_arrays(P, [0, -np.inf, 0], 0.5)


def test_arrays_by_state_first():
    by_state = P.swapaxes(0, 1)
    with pytest.raises(ValueError, match='layout="sas"'):
        MDP.from_arrays(by_state, R, 0.5)
    for rewards in (R, np.repeat(R[:, :, None], 3, axis=2)):
        model = MDP.from_arrays(by_state, rewards, 0.5, layout="sas")
        assert_allclose(solve(model).v, [32 / 7, 36 / 7, 0])


def test_an_action_with_many_outcomes_is_sampled_by_its_cumulative_chances():
    P = np.random.default_rng(0).dirichlet(np.ones(40), (2, 40))
    model = MDP.from_arrays(P, np.ones(40), 0.9)
    ours, theirs = np.random.default_rng(1), np.random.default_rng(1)
    for state, action in product(range(40), [0, 1] * 10):
        expected = np.searchsorted(P[action, state].cumsum(), theirs.random(), side="right")
        assert model.step(state, action, ours).next_state == expected
