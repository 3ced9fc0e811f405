import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from pancakes_tui import evaluate, load_level, solve
from pancakes_tui.engine.model.policies import as_probabilities
from pancakes_tui.game.play.episode import Episode
from pancakes_tui.game.play.review import account
from pancakes_tui.study.comparison import optimum_of
from pancakes_tui.world.directions import find_action
from tests.making import levels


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


@pytest.mark.parametrize(
    ("name", "obvious"),
    [
        ("short-stack", "s"),
        ("short-stack", "nwwnn"),
        ("toll-road", "eeeeeeee"),
        ("toll-road", "nnnneeeeeeeessss"),
        ("buttered-floor", "eeeeee"),
        ("dumbwaiter", "eeeennnee"),
        ("crosswind", "eeeee"),
        ("berry-picking", "neeeess"),
        ("pantry-key", "eennnneess"),
        ("lucky-dip", "eeeeee"),
        ("grand-brunch", "neen"),
    ],
)
def test_the_obvious_route_is_worse(name, obvious):
    """Follow the route where it goes as meant, and play perfectly everywhere else."""
    model = load_level(name).mdp()
    solution, state = solve(model), int(model.start.argmax())
    policy = solution.policy.copy()
    for move in obvious:
        if model.has_actions[state]:
            policy[state] = find_action(model.actions, move)
            state = model.outcomes(state, policy[state])[0].next_state
    assert evaluate(model, as_probabilities(model, policy)).start_value < solution.start_value - 0.1


def test_always_heading_for_the_pancakes_is_worse_than_minding_the_clock():
    model = load_level("last-orders").mdp()
    # At least six of nine moves must not stick.
    arrives = 0.75**9 + 9 * 0.75**8 * 0.25 + 36 * 0.75**7 * 0.25**2 + 84 * 0.75**6 * 0.25**3
    assert evaluate(model, np.ones(model.n_states)).start_value == pytest.approx(10 * arrives)
    assert solve(model).start_value > 10 * arrives + 0.1
