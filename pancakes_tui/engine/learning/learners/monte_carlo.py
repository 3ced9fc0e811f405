"""On-policy first-visit Monte Carlo control (Sutton & Barto, section 5.4): wait for the return.

The book averages the returns, which is α = 1/n. An episode that the step cap cuts short has no
whole return, so the current estimate stands in for the part that is missing.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from pancakes_tui.engine.arrays import Floats, Ints
from pancakes_tui.engine.learning.agent import (
    Agent,
    Rates,
    Step,
    Update,
    expected_value,
    nudge,
    with_detail,
)
from pancakes_tui.engine.learning.learner import CHOOSE, MOVE, Learner, Line, Setup
from pancakes_tui.engine.runtime.jit import kernel


class Diary(NamedTuple):
    path: Ints  # (row, column of the table) of each step of this episode
    rewards: Floats
    length: Ints  # one number
    pending: Ints  # by row and column: visits in this episode
    updates: Ints
    policy: Floats  # the one to follow, when predicting


def diary(setup: Setup) -> Diary:
    most = setup.settings["max_steps"]
    return Diary(
        path=np.zeros((most, 2), dtype=np.int64),
        rewards=np.zeros(most),
        length=np.zeros(1, dtype=np.int64),
        pending=np.zeros(setup.q.shape, dtype=np.int64),
        updates=np.zeros(setup.q.shape, dtype=np.int64),
        policy=setup.policy,
    )


@kernel
def learn_returns(agent: Agent, step: Step, column: int, tail: float, rates: Rates) -> Update:
    """Notes the step. When the episode is over, goes back through it; the last update is S₀'s."""
    diary, length = agent.memory, agent.memory.length[0] + 1
    diary.path[length - 1, 0], diary.path[length - 1, 1] = step.row, column
    diary.rewards[length - 1] = step.reward
    diary.pending[step.row, column] += 1
    diary.length[0] = length

    update = Update(0.0, 0.0, 0.0, 0.0, 0.0, 0)
    if step.ends or step.cut:
        later = tail
        for t in range(length - 1, -1, -1):
            row, column, reward = diary.path[t, 0], diary.path[t, 1], diary.rewards[t]
            diary.pending[row, column] -= 1
            if diary.pending[row, column] == 0:
                diary.updates[row, column] += 1
                n = diary.updates[row, column]
                update = nudge(agent.q, row, column, reward, later, rates, n)
            later = reward + rates.gamma * later
        diary.length[0] = 0
    return with_detail(update, length)


@kernel
def learn(agent: Agent, step: Step, next_action: int, rates: Rates, rng: Generator) -> Update:
    tail = expected_value(agent.q, step.next_row, rates.epsilon) if step.cut else 0.0
    return learn_returns(agent, step, step.action, tail, rates)


NOTE = Line("note the step", "{detail} so far")
RETURNS = Line("at the end, back: G ← R + γ G", "G₀ = {target}", at_end=True)
FIRST_SHOWS = "S₀: {before} + {alpha}·{(error)} = {after}"

LEARNER = Learner(
    "monte-carlo",
    "Monte Carlo control",
    (
        CHOOSE,
        MOVE,
        NOTE,
        RETURNS,
        Line("first visits: Q ← Q + α (G − Q)", FIRST_SHOWS, "update", at_end=True),
    ),
    learn,
    memory=diary,
)
