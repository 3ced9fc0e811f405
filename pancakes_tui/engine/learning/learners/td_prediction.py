"""Learning V of a given policy: Monte Carlo and TD(0) (Sutton & Barto, sections 5.1 and 6.1).

Their step sizes shrink by default. With a fixed α an estimate never stops wobbling.
"""

from typing import NamedTuple

from numpy.random import Generator

from pancakes_tui.engine.arrays import Floats
from pancakes_tui.engine.learning.agent import FOLLOWS, Agent, Choice, Rates, Step, Update, nudge
from pancakes_tui.engine.learning.learner import MOVE, TARGET_SHOWS, UPDATE, Learner, Line
from pancakes_tui.engine.learning.learners import monte_carlo
from pancakes_tui.engine.model.sampling import sample_action
from pancakes_tui.engine.runtime.jit import kernel


class Given(NamedTuple):
    policy: Floats


@kernel
def follow(agent: Agent, row: int, rates: Rates, rng: Generator) -> Choice:
    return Choice(sample_action(agent.memory.policy, row, rng), FOLLOWS)


@kernel
def learn_td(agent: Agent, step: Step, next_action: int, rates: Rates, rng: Generator) -> Update:
    ahead = 0.0 if step.ends else agent.q[step.next_row, 0]
    visits = 0
    for action in range(agent.visits.shape[1]):
        visits += agent.visits[step.row, action]
    return nudge(agent.q, step.row, 0, step.reward, ahead, rates, visits)


@kernel
def learn_mc(agent: Agent, step: Step, next_action: int, rates: Rates, rng: Generator) -> Update:
    tail = agent.q[step.next_row, 0] if step.cut else 0.0
    return monte_carlo.learn_returns(agent, step, 0, tail, rates)


FOLLOW = Line("A ← drawn from π(·|S)", "{s} → {a}", "choose")
# An exploring start would take an action that the policy would not, and bias V.
UNUSED = ("epsilon", "epsilon_decay", "exploring_starts")

TD = Learner(
    "td-prediction",
    "TD(0) prediction",
    (
        FOLLOW,
        MOVE,
        Line("target ← R + γ V(S′)", TARGET_SHOWS),
        Line("δ ← target − V(S)", "{target} − {(before)} = {error}"),
        UPDATE._replace(code="V(S) ← V(S) + α δ"),
    ),
    learn_td,
    follow,
    memory=lambda setup: Given(setup.policy),
    defaults={"alpha": 1.0, "alpha_power": 0.65},
    without=UNUSED,
    predicts=True,
)
MONTE_CARLO = Learner(
    "mc-prediction",
    "Monte Carlo prediction",
    (
        FOLLOW,
        MOVE,
        monte_carlo.NOTE,
        monte_carlo.RETURNS,
        Line("first visits: V ← V + α (G − V)", monte_carlo.FIRST_SHOWS, "update", at_end=True),
    ),
    learn_mc,
    follow,
    memory=monte_carlo.diary,
    defaults={"alpha": 1.0, "alpha_power": 1.0},
    without=UNUSED,
    predicts=True,
)
