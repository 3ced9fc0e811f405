from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from pancakes_tui import MDP, evaluate, load_level, solve
from pancakes_tui.engine.model.sampling import Step
from pancakes_tui.game.play.episode import Episode
from pancakes_tui.game.play.review import account, advised, mean_loss
from pancakes_tui.study.comparison import optimum_of
from pancakes_tui.world.directions import find_action
from tests.making import level, levels


def played(model, choose, seed=0, most=60):
    episode = Episode(model, np.random.default_rng(seed))
    while not episode.is_over and len(episode.moves) < most:
        episode.take(choose(episode))
    return episode


@given(levels(horizons=(None, 5, 12)), st.integers(0, 99))
def test_the_account_adds_up(level, seed):
    model, solution = level.mdp(), optimum_of(level.mdp())
    episode = played(
        model, lambda now: now.rng.choice(np.flatnonzero(model.offered[now.state])), seed
    )
    assume(solution and episode.is_over)
    found = account(solution, episode)
    assume(np.isfinite([found.par, found.mistakes]).all())
    total = sum(model.gamma**t * move.reward for t, move in enumerate(episode.moves))
    assert found.par - found.mistakes + found.luck == pytest.approx(total, abs=1e-9)
    assert found.mistakes >= 0


def test_perfect_play_gets_full_stars_however_unlucky():
    model = load_level("buttered-floor").mdp()
    solution = solve(model)
    accounts = [
        account(solution, played(model, lambda now: solution.policy[now.state], seed))
        for seed in range(40)
    ]
    assert min(found.luck for found in accounts) < -20
    assert {found.stars for found in accounts} == {3}


@pytest.mark.parametrize(("route", "stars"), [("wnennnee", 2), ("wwwwnennnee", 1), ("nn", 0)])
def test_stars_fall_with_the_size_of_the_mistakes(route, stars):
    model = load_level("pancakes").mdp()
    episode = played(model, lambda now: find_action(model.actions, route[len(now.moves)]))
    assert account(solve(model), episode).stars == stars


def test_a_trifling_mistake_costs_no_star_but_the_mark():
    model = level("S.P", step_reward=-0.01).mdp()
    found = account(solve(model), played(model, lambda now: (3, 1, 1)[len(now.moves)]))
    assert (found.wrong_moves, found.stars, found.is_unaided) == (1, 3, False)


def test_a_free_bump_ties_for_best_but_is_never_advised_or_perfect():
    model = level("S.P", step_reward=0).mdp()
    solution = solve(model)
    assert solution.best[:2].all() and advised(solution)[:2].tolist() == [[0, 1, 0, 0]] * 2
    found = account(solution, played(model, lambda now: 0 if len(now.moves) < 9 else 1))
    assert (found.mistakes, found.idle_moves, found.stars) == (0, 9, 2)


@given(levels(horizons=(None,)), st.integers(0, 99))
def test_following_any_advice_gets_to_an_ending_if_the_optimum_does(level, seed):
    model, solution = level.mdp(), optimum_of(level.mdp())
    assume(solution and model.gamma == 1)
    counting = replace(model, reward=1.0 * model.ends)
    ends = evaluate(counting, solution.policy).v
    rng = np.random.default_rng(seed)
    chosen = (advised(solution) * (1 + rng.random(model.offered.shape))).argmax(axis=1)
    sure = (ends > 1 - 1e-9) & np.isfinite(solution.v)
    assert (evaluate(counting, chosen).v[sure] > 0).all()


def test_a_mistake_after_a_rare_slip_counts_by_its_chance():
    # One time in a hundred, going on lands in a side room, where the wrong door gives away 10.
    P = [[[0, 0.01, 0.99], [0, 0, 1], [0, 0, 1]], [[0, 0, 0], [0, 0, 1], [0, 0, 1]]]
    model = MDP.from_arrays(P, [[10, 0], [10, 0], [0, 0]], 1, start=0)
    episode = Episode(model, np.random.default_rng(0))
    episode.moves = [Step(0, 0, 0, 10, 1, 0, False, 0), Step(1, 0, 1, 0, 2, 0, True, 0)]
    result = account(solve(model), episode)
    assert (result.mistakes, result.stars) == (10, 2)  # in full, half of par would leave one
    assert mean_loss(solve(model), episode) == pytest.approx(0.1)
