"""Learners that are nothing like an ε-greedy Q-table fit the same contract."""

from dataclasses import replace
from math import inf
from typing import NamedTuple

import numpy as np
import pytest

from pancakes_tui import load_level, train
from pancakes_tui.display.training_report import TrainingReport
from pancakes_tui.engine.learning.exploration.choice import FOLLOWS, Choice
from pancakes_tui.engine.learning.learner import MOVE, Estimates, Learner, Line
from pancakes_tui.engine.learning.run import Run
from pancakes_tui.engine.learning.tabular import CHOOSE, Control
from pancakes_tui.engine.model.sampling import offers, sample_action
from pancakes_tui.engine.parameters import parameter
from pancakes_tui.engine.planning.value_iteration import action_value
from pancakes_tui.engine.runtime.jit import compiled, kernel
from pancakes_tui.game.watch.learner_demo import LearnerDemo, Learning
from pancakes_tui.study.comparison import Entrant
from tests.making import compiling, level, mdp


class Pull(NamedTuple):
    pull: float = parameter(0.5, "pull", "towards an action that paid")


class Moved(NamedTuple):
    value: float


@kernel
def draw(policy, s, context):
    return Choice(sample_action(policy, s, context.rng), FOLLOWS)


@kernel
def reinforce(policy, step, context):
    for a in range(policy.shape[1] if step.reward > 0 else 0):
        policy[step.state, a] += context.own.pull * ((a == step.action) - policy[step.state, a])
    return Moved(policy[step.state, step.action])


class RewardInaction(Learner):
    """A policy, with no values and no α."""

    name = title = "reward-inaction"
    act, learn, own = staticmethod(draw), staticmethod(reinforce), Pull
    pseudocode = (Line("A ← π", "{a}", "choose"), MOVE, Line("π ← …", "π = {value}", "update"))

    def start(self, setup):
        return setup.mdp.offered / 4

    def estimates(self, policy):
        return Estimates(policy=policy)


@kernel
def explore_by_weight(weights, s, context):
    return context.exploration.choose(weights, context.visits[s], context.rng)


@kernel
def descend(weights, step, context):
    weights[step.action] += context.step_size.at(1) * (step.reward - weights[step.action])
    return Moved(weights[step.action])


class OneWeightAnAction(Control):
    """Weights, with no table."""

    name = title = "weights"
    act, learn = staticmethod(explore_by_weight), staticmethod(descend)
    pseudocode = (CHOOSE, MOVE, Line("w ← …", "w = {value}", "update"))

    def start(self, setup):
        return np.zeros(4)

    def estimates(self, weights):
        return Estimates(q=np.array([weights, [-inf] * 4]))


@kernel
def back_up(v, s, context):
    best, chosen = -inf, 0
    for a in range(context.world.n_actions):
        if offers(context.world, s, a) and action_value(context.world, v, s, a) > best:
            best, chosen = action_value(context.world, v, s, a), a
    v[s] = best
    return Choice(chosen, FOLLOWS)


@kernel
def note(v, step, context):
    return Moved(v[step.state])


class RealTime(Learner):
    """Reads the model."""

    name = title = "real-time"
    act, learn = staticmethod(back_up), staticmethod(note)
    pseudocode = (Line("V(S) ← max Σ p [r + γ V]", "V = {value}", "update"), MOVE)

    def start(self, setup):
        return np.zeros(setup.mdp.n_states)

    def estimates(self, v):
        return Estimates(v=v)


@pytest.mark.parametrize("compiles", [False, True])
@pytest.mark.parametrize(
    ("learner", "settings", "field", "expected"),
    [
        (RewardInaction(), {}, "policy", [1 / 16, 13 / 16, 1 / 16, 1 / 16]),
        (OneWeightAnAction(), {"alpha": 1, "epsilon": 0}, "q", 10),
        (RealTime(), {}, "v", 10),
    ],
)
def test_other_kinds_of_learner_learn(learner, settings, field, expected, compiles):
    with compiling(compiles):
        learned = getattr(train(mdp("SP"), learner, episodes=2, **settings).run.estimates, field)[0]
    assert (learned.tolist() if field == "policy" else learned.max()) == expected


@pytest.mark.parametrize(
    ("learner", "picture"),
    [(RewardInaction(), "max π"), (OneWeightAnAction(), "max Q"), (RealTime(), "V")],
)
def test_they_can_be_watched_and_reported(learner, picture):
    made = level("SP")
    demo = LearnerDemo(Learning(made.mdp(), learner, {}))
    for _ in range(3):
        demo.forward("episode", inf)
    demo.back("line")
    frame = demo.frame(None, "visits", None)
    assert frame.picture.v_name == picture and frame.code[0].numbers
    report = TrainingReport(made, Entrant(learner, {}).compete(made.mdp(), 2, 20, 0), False, 60)
    assert report.json()["returns"][0][-1] >= 5 and "Optimal value" in "".join(report.text())


def test_a_run_follows_its_world_when_that_changes():
    run = Run(mdp("S.P", actions=["east"]), RealTime(), {})
    run.advance(4)
    run.mdp = replace(mdp("S.P", actions=["east"], step_reward=-3), gamma=0.5)
    assert run.advance(2).returns.tolist() == [-3 + 0.5 * 10]
    assert run.estimates.v[0] == 2


def test_epsilon_decays_no_further_than_its_floor():
    run = train(load_level("pancakes").mdp(), epsilon=0.8, epsilon_decay=0.5, epsilon_min=0.3).run
    assert run.settings_now["epsilon"] == pytest.approx(0.3)


@pytest.mark.parametrize("compiles", [False, True])
def test_a_learner_cannot_take_an_action_that_is_not_offered(compiles):
    run = Run(mdp("SP", blocked="forbid"), RewardInaction(), {})
    run.agent[0] = [1, 0, 0, 0]
    with compiling(compiles), pytest.raises(ValueError, match="does not offer"):
        run.advance(1)


class Namesake(NamedTuple):
    choose: float


def field_of(namesake):
    return namesake.choose + 1


def test_a_method_does_not_hide_a_field_of_the_same_name():
    assert compiled(field_of)(Namesake(1.0)) == 2
