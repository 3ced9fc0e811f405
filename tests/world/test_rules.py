import numpy as np
import pytest
from hypothesis import given, settings

from pancakes_tui import load_level, solve
from pancakes_tui.world.generating import generate
from tests.making import level, levels, mdp
from tests.oracle import Walker


@settings(max_examples=300)
@given(levels())
def test_the_table_matches_a_walk_through_the_rules(made):
    model, walker = made.mdp(), Walker(made)
    for state in range(model.n_states):
        for action, name in enumerate(model.actions):
            table = {
                tuple(outcome[1:]): outcome.probability for outcome in model.outcomes(state, action)
            }
            assert table == pytest.approx(walker.outcomes(state, name))


@pytest.mark.parametrize(
    ("rows", "origin", "start", "goal"),
    [
        ("..P/S..", "bottom-left", 0, 5),
        ("..P/S..", "top-left", 3, 2),
        (".P/../S.", "bottom-left", 0, 5),
        (".P/../S.", "top-left", 4, 1),
    ],
)
def test_state_numbers(rows, origin, start, goal):
    made = level(rows, origin=origin)
    assert (made.symbol_at(start), made.symbol_at(goal), made.mdp().start[start]) == ("S", "P", 1)
    assert [made.cell_at(*made.row_column(cell)) for cell in range(6)] == list(range(6))


def test_starts_are_equally_likely_and_a_once_start_has_acted():
    model = mdp("SkP", tiles={"k": {"once": True, "start": True}})
    assert model.start.tolist() == [0.5, 0, 0, 0, 0.5, 0]


def test_overrides():
    made = load_level("pancakes", gamma=0.5, horizon=3, step_reward=-2, start="s22", noise=0.4)
    model = made.mdp()
    assert (model.gamma, model.horizon, model.start[22]) == (0.5, 3, 1)
    assert [(o.probability, o.reward) for o in model.outcomes(22, 1)] == [
        (0.6, 10),
        (0.2, -2),
        (0.2, -2),
    ]


@pytest.mark.parametrize("kind", ["maze", "field"])
def test_generated_levels_are_won_by_the_best_play(kind):
    for seed in range(25):
        made = generate(kind, 3 + seed, 3 + seed * 7 % 11, seed)
        model, rng = made.mdp(), np.random.default_rng(0)
        policy, state = solve(model).policy, model.reset(rng)
        for _ in range(model.n_states):
            state = (
                model.step(state, policy[state], rng).next_state if policy[state] >= 0 else state
            )
        assert made.symbol_at(state) == "P"
    assert generate(kind, 9, 9, 1) == generate(kind, 9, 9, 1) != generate(kind, 9, 9, 2)
