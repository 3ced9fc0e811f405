from math import inf

import numpy as np
import pytest

from pancakes_tui import load_level, train
from pancakes_tui.engine.learning.exploration.ucb import UpperConfidence

RNG = np.random.default_rng(0)


@pytest.mark.parametrize(("c", "action"), [(0.9, 0), (1.0, 1)])
def test_the_bound_by_hand(c, action):
    """At t = 11 the bonuses are 0.516 c and 1.549 c, so a gap of 1 closes at c = 0.969."""
    q, n = np.array([1, 0, -inf]), np.array([9, 1, 0])
    assert UpperConfidence(c).choose(q, n, RNG).action == action
    assert UpperConfidence(c).expected_value(q, n) == q[action]


def test_untried_actions_come_first_and_tie():
    q, n = np.array([-inf, 9, 1, 2]), np.array([0, 1, 0, 0])
    assert {UpperConfidence(2.0).choose(q, n, RNG).action for _ in range(50)} == {2, 3}
    assert UpperConfidence(2.0).expected_value(q, n) == 1.5


def test_it_beats_epsilon_greedy_on_a_bandit_as_in_figure_2_4():
    model = load_level("ten-armed-bandit").mdp()

    def mean(**chosen):
        runs = (train(model, episodes=1000, alpha="1/n", seed=seed, **chosen) for seed in range(30))
        return np.mean([run.returns[500:] for run in runs])

    assert (train(model, episodes=10, exploration="ucb").visits[0] == 1).all()
    assert mean(exploration="ucb") > mean()
