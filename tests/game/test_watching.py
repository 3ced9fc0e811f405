from math import inf

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from pancakes_tui import evaluate, load_level, solve, train
from pancakes_tui.engine.learning.learners import LEARNERS
from pancakes_tui.engine.model.policies import random_policy
from pancakes_tui.game.session import Method
from pancakes_tui.game.watch import timeline
from pancakes_tui.game.watch.curve import Curve
from pancakes_tui.game.watch.methods import Algorithm
from pancakes_tui.study.comparison import optimum_of
from tests.making import level, levels

LAKE = load_level("frozen-lake", step_reward=-0.1)


def show(name, made=LAKE, **chosen):
    return Algorithm(name).demo(made, Method(name, chosen), 7)


def frame(shown):
    return shown.frame(None, "values", None)


@pytest.mark.parametrize("name", LEARNERS)
def test_any_way_of_stepping_gives_the_table_of_train(name):
    shown, rng = show(name), np.random.default_rng(0)
    for _ in range(120):
        unit = rng.choice(shown.units)
        shown.back(unit) if rng.random() < 0.35 else shown.forward(unit, inf)
        assert len(frame(shown).code) == len(LEARNERS[name].pseudocode)
    shown.hurry(inf)
    shown.back("episode")
    assert shown.run.at.steps == 0 < shown.run.steps
    trained = train(LAKE.mdp(), name, steps=shown.run.steps, seed=7)
    np.testing.assert_equal(shown.run.estimates, trained.run.estimates)


def test_rewinding_replays_changes_and_the_players_moves():
    shown = show("sarsa")
    shown.timeline.forward(20)
    shown.retune({"alpha": 0.9, "epsilon": 1, "initial_q": 3})
    for action in (1, 2, 2, 1):
        shown.steer(action)
    shown.timeline.forward(30)
    steps, table = shown.run.steps, shown.run.estimates.q.copy()
    shown.timeline.seek(5)
    assert shown.run.settings["alpha"] == 0.1
    shown.timeline.forward(steps - 5)
    assert_array_equal(shown.run.estimates.q, table)


def test_a_new_initial_q_fills_only_what_is_untried():
    shown = show("double-q", level("S.P"), alpha=1)
    shown.steer(1)
    shown.retune({"alpha": 1, "initial_q": 5})
    assert shown.run.estimates.q[:2].tolist() == [[5, -0.5, 5, 5], [5] * 4]


def test_history_is_bounded_and_still_reaches_the_start(monkeypatch):
    monkeypatch.setattr(timeline, "CHECKPOINT_SECONDS", -1)
    shown = show("q-learning")
    monkeypatch.setattr(timeline, "MOST_BYTES", 10 * shown.run.nbytes)
    for _ in range(200):
        shown.timeline.forward(7)
    assert len(shown.timeline._checkpoints) == 10
    shown.timeline.seek(3)
    assert_array_equal(shown.run.estimates.q, train(LAKE.mdp(), steps=3, seed=7).q)


@given(st.lists(st.integers(0, 700), max_size=6))
def test_a_curve_is_the_mean_of_each_stretch(sizes):
    returns, curve = np.arange(sum(sizes), dtype=float), Curve()
    for part in np.split(returns, np.cumsum(sizes, dtype=int)):
        curve = curve.extended(part)
    edges, means = curve.points()
    assert len(means) < 300
    assert_allclose(means, (np.append(0, edges[:-1]) + edges - 1) / 2)


@pytest.mark.parametrize("in_place", [False, True])
def test_planners_show_the_sweeps_of_the_commands(in_place):
    model = LAKE.mdp()
    expected = {
        "value-iteration": solve(model, sweeps=3, in_place=in_place),
        "policy-evaluation": evaluate(model, random_policy(model), sweeps=3, in_place=in_place),
    }
    for name, values in expected.items():
        shown = show(name, in_place=in_place)
        for unit in ("backup", "sweep", "sweep", "sweep", "backup", "backup"):
            shown.forward(unit, inf)
        shown.back("sweep")
        assert_array_equal(frame(shown).picture.v, values.v)


def test_the_cursor_explains_an_in_place_backup_with_the_values_that_it_read():
    shown = show("policy-evaluation", load_level("corners"), in_place=True)
    shown.forward("sweep", inf)
    assert frame(shown).seen_from(1)[[0, 1, 2, 5]].tolist() == [-1, 0, 0, 0]


@settings(max_examples=60)
@given(levels())
def test_policy_iteration_and_backward_induction_end_at_the_optimum(made):
    model, optimum = made.mdp(), optimum_of(made.mdp())
    assume(optimum and np.isfinite(optimum.start_value))
    shown = show("backward-induction" if made.horizon else "policy-iteration", made)
    shown.hurry(inf)
    assert frame(shown).done
    assert_allclose(
        frame(shown).picture.v[model.has_actions], optimum.v[model.has_actions], atol=1e-9
    )
