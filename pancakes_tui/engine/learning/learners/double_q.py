"""Double Q-learning (Sutton & Barto, section 6.7): one table picks the action, the other rates it.

The agent acts on, and shows, the mean of the two.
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
    greedy,
    nudge,
    with_detail,
)
from pancakes_tui.engine.learning.learner import MOVE, TARGET_SHOWS, UPDATE, Learner, Line, Setup
from pancakes_tui.engine.runtime.jit import kernel


class Twins(NamedTuple):
    q: Floats  # by table, row and action
    updates: Ints


def twins(setup: Setup) -> Twins:
    return Twins(np.stack([setup.q, setup.q]), np.zeros((2, *setup.q.shape), dtype=np.int64))


@kernel
def learn(agent: Agent, step: Step, next_action: int, rates: Rates, rng: Generator) -> Update:
    row, action, coin = step.row, step.action, int(rng.random() < 0.5)
    picker, judge = agent.memory.q[coin], agent.memory.q[1 - coin]
    ahead = 0.0 if step.ends else judge[step.next_row, greedy(picker, step.next_row, rng)]
    agent.memory.updates[coin, row, action] += 1
    n = agent.memory.updates[coin, row, action]
    update = nudge(picker, row, action, step.reward, ahead, rates, n)
    agent.q[row, action] = (picker[row, action] + judge[row, action]) / 2
    return with_detail(update, coin + 1)


LEARNER = Learner(
    "double-q",
    "Double Q-learning",
    (
        Line("A ← ε-greedy(Q1 + Q2, S)", "{s}: {why} → {a}", "choose"),
        MOVE,
        Line("toss for i; j is the other", "i = {detail}"),
        Line("target ← R + γ Qj(S′, argmax Qi)", TARGET_SHOWS),
        Line("δ ← target − Qi(S,A)", "{target} − {(before)} = {error}"),
        UPDATE._replace(code="Qi(S,A) ← Qi(S,A) + α δ"),
    ),
    learn,
    memory=twins,
    estimates=lambda agent: (agent.q, *agent.memory.q),
)
