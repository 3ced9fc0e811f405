"""Dyna-Q (Sutton & Barto, section 8.2): Q-learning that also rehearses steps it remembers.

As in the book, the model keeps only the latest outcome of each pair.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from pancakes_tui.engine.arrays import Bools, Floats, Ints
from pancakes_tui.engine.jit import kernel
from pancakes_tui.engine.learning.agent import Agent, Rates, Step, Update, with_detail
from pancakes_tui.engine.learning.learner import Learner, Line, Setup
from pancakes_tui.engine.learning.learners import q_learning
from pancakes_tui.engine.settings import Parameter


class Model(NamedTuple):
    reward: Floats  # by row and action
    next_row: Ints
    ends: Bools
    tried: Ints  # by row, the actions taken there
    n_tried: Ints
    seen: Ints  # the rows where an action has been taken
    n_seen: Ints  # one number


def model(setup: Setup) -> Model:
    shape, rows = setup.q.shape, len(setup.q)
    return Model(
        reward=np.zeros(shape),
        next_row=np.zeros(shape, dtype=np.int64),
        ends=np.zeros(shape, dtype=bool),
        tried=np.zeros(shape, dtype=np.int64),
        n_tried=np.zeros(rows, dtype=np.int64),
        seen=np.zeros(rows, dtype=np.int64),
        n_seen=np.zeros(1, dtype=np.int64),
    )


@kernel
def remember(model: Model, step: Step, is_new: bool) -> None:
    row, action = step.row, step.action
    if model.n_tried[row] == 0:
        model.seen[model.n_seen[0]] = row
        model.n_seen[0] += 1
    if is_new:
        model.tried[row, model.n_tried[row]] = action
        model.n_tried[row] += 1
    model.reward[row, action] = step.reward
    model.next_row[row, action] = step.next_row
    model.ends[row, action] = step.ends


@kernel
def recall(model: Model, rng: Generator) -> Step:
    row = model.seen[int(rng.random() * model.n_seen[0])]
    action = model.tried[row, int(rng.random() * model.n_tried[row])]
    reward, next_row = model.reward[row, action], model.next_row[row, action]
    return Step(row, action, reward, next_row, model.ends[row, action], False)


@kernel
def learn(agent: Agent, step: Step, next_action: int, rates: Rates, rng: Generator) -> Update:
    update = q_learning.learn(agent, step, 0, rates, rng)
    remember(agent.memory, step, agent.visits[step.row, step.action] == 1)
    planning = int(rates.own[0])
    for _ in range(planning):
        q_learning.learn(agent, recall(agent.memory, rng), 0, rates, rng)
    return with_detail(update, planning)


LEARNER = Learner(
    "dyna-q",
    "Dyna-Q",
    (
        *q_learning.LEARNER.pseudocode,
        Line("Model(S,A) ← R, S′", "({s}, {a}) → {r}, {s2}"),
        Line("update n remembered steps", "n = {detail}", "update"),
    ),
    learn,
    memory=model,
    own=(Parameter("planning", "planning", 10, "rehearsed steps for each real one", 0, 10_000),),
)
