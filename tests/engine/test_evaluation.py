import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from pancakes_tui import MDP, PancakesError, evaluate, load_level
from pancakes_tui.engine.errors import PrecisionError
from pancakes_tui.engine.model.policies import random_policy
from tests import oracle
from tests.making import always, mdp, tangles

CORNERS = load_level("corners").mdp()
# Sutton & Barto, Figure 4.1, from the bottom row up.
CORNER_VALUES = -np.array([22, 20, 14, 0, 20, 20, 18, 14, 14, 18, 20, 20, 0, 14, 20, 22])


@settings(max_examples=300)
@given(tangles(gammas=(1, 1, 0.8)), st.data())
def test_exact_and_swept_values_match_dense_algebra(model, data):
    actions = [data.draw(st.integers(0, model.n_actions - 1)) for _ in range(model.n_states)]
    truth, _ = oracle.policy_values(model, actions)
    assert_allclose(evaluate(model, actions).v, truth, atol=1e-9)
    assert_allclose(
        evaluate(model, actions, "sweeps", in_place=data.draw(st.booleans())).v, truth, atol=1e-6
    )


@pytest.mark.parametrize("method", ["exact", "sweeps", "monte-carlo", "td"])
def test_a_policy_that_never_ends_is_minus_infinity(method):
    model = mdp("S.P")
    assert evaluate(model, always(model, "west"), method).start_value == -np.inf


def test_a_mixture_that_breaks_even_is_undefined():
    model = MDP.from_arrays([[[1.0]], [[1.0]]], [[1, -1]], 1)
    assert np.isnan(evaluate(model, [[0.5, 0.5]]).start_value)
    assert evaluate(model, [[0.6, 0.4]]).start_value == np.inf


def test_in_place_sweeps_use_fresh_values():
    together = evaluate(CORNERS, random_policy(CORNERS), sweeps=1).v
    in_place = evaluate(CORNERS, random_policy(CORNERS), sweeps=1, in_place=True).v
    assert set(together[CORNERS.has_actions]) == {-1}
    assert in_place[:2].tolist() == [-1, -1.25]


@pytest.mark.parametrize("method", ["monte-carlo", "td"])
def test_sampled_estimates_keep_approaching_the_truth(method):
    errors = [
        np.abs(
            evaluate(CORNERS, random_policy(CORNERS), method, episodes=n).v - CORNER_VALUES
        ).max()
        for n in (1_000, 30_000, 1_000_000)
    ]
    assert errors[0] > errors[1] > errors[2]
    assert errors[2] < 0.15


@pytest.mark.parametrize("method", ["monte-carlo", "td"])
def test_a_step_cap_does_not_bias_sampling(method):
    endless = MDP.from_arrays([[1.0]], [1.0], 0.9)
    values = evaluate(endless, [0], method, episodes=20_000, max_steps=20)
    assert values.start_value == pytest.approx(10, abs=0.01)


def test_a_very_long_wait_is_either_right_or_refused():
    def drifting(length):
        model = mdp("S" + "." * (length - 1) + "P", slip={"back": 0.1}, tiles={"P": {"reward": -1}})
        return evaluate(model, always(model, "west")).start_value

    # Crossing from cell k takes t(k) = 10 + 9 t(k − 1) steps, and t(0) = 10.
    assert drifting(12) == pytest.approx(
        -sum(10 * (9 ** (k + 1) - 1) / 8 for k in range(12)), rel=1e-6
    )
    with pytest.raises(PrecisionError, match="floating point"):
        drifting(30)


@pytest.mark.parametrize(
    ("policy", "cause"),
    [
        ([0, 1], "shape"),
        ([7, 1, 0], "no action 7"),
        ([[0.5] * 4] * 3, "sum to 1"),
        ([3, 1, 0], "not offered"),
        ("x", "array"),
    ],
)
def test_bad_policies_are_refused(policy, cause):
    with pytest.raises(PancakesError, match=cause):
        evaluate(mdp("S.P", blocked="forbid"), policy)
