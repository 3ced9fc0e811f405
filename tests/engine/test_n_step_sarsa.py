from numpy.testing import assert_array_equal

from pancakes_tui import load_level, train
from pancakes_tui.engine.learning.learners import LEARNERS
from pancakes_tui.engine.learning.run import Run
from tests.making import mdp

EAST = 1


def corridor(**chosen):
    chosen |= {"n": 2, "alpha": 1, "initial_q": 8}
    return Run(mdp("S...P", gamma=0.5), LEARNERS["n-step-sarsa"], chosen)


def test_two_steps_by_hand():
    run = corridor()
    for _ in range(3):  # the last update waits for its A′
        run.steer(EAST)
    assert run.estimates.q[:4, EAST].tolist() == [-1 - 0.5 + 0.25 * 8, 8, 8, 8]
    run.steer(EAST)
    assert run.estimates.q[:4, EAST].tolist() == [0.5, 0.5, -1 + 0.5 * 10, 10]


def test_a_cut_episode_bootstraps_each_step_that_was_waiting():
    run = corridor(max_steps=2)
    run.steer(EAST), run.steer(EAST)
    assert run.estimates.q[:2, EAST].tolist() == [0.5, -1 + 0.5 * 8]


def test_one_step_is_sarsa():
    model, chosen = load_level("book-grid").mdp(), {"alpha": "1/n", "max_steps": 9}
    ours = train(model, "n-step-sarsa", n=1, **chosen)
    assert_array_equal(ours.q, train(model, "sarsa", **chosen).q)


def test_it_finds_a_good_policy_for_pancakes():
    model = load_level("pancakes").mdp()
    values = [train(model, "n-step-sarsa", episodes=3000, seed=s).greedy_value for s in range(9)]
    assert sorted(values)[4] == 4
