from math import inf, log

import numpy as np
import pytest

from pancakes_tui import PancakesError, load_level, train
from pancakes_tui.engine.learning.exploration.softmax import Softmax

# At τ = 2 the weights are 1, nothing, 3 and 4, however large the values.
Q, N = 1e6 + np.array([0, -inf, 2 * log(3), 2 * log(4)]), np.zeros(4, dtype=int)


def test_actions_are_drawn_by_their_weights():
    rng = np.random.default_rng(0)
    counts = np.bincount([Softmax(2.0).choose(Q, N, rng).action for _ in range(8000)])
    assert counts[1] == 0
    assert counts / 8000 == pytest.approx([1 / 8, 0, 3 / 8, 4 / 8], abs=0.02)


def test_the_expected_value_by_hand():
    expected = 3 / 8 * 2 * log(3) + 4 / 8 * 2 * log(4)
    assert Softmax(2.0).expected_value(Q, N) - 1e6 == pytest.approx(expected)


def test_it_solves_pancakes():
    model = load_level("pancakes").mdp()
    assert train(model, exploration="softmax", episodes=1000).greedy_value == 4


def test_a_setting_that_would_do_nothing_is_refused():
    with pytest.raises(PancakesError, match="only where exploration is softmax"):
        train(load_level("pancakes").mdp(), temperature=2)
