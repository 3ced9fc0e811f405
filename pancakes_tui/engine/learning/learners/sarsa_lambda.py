"""SARSA(λ) with replacing traces (Sutton & Barto, section 12.7).

One error updates every pair on the recent path. Only those pairs are listed and visited, so a step
costs the same on a level of any size.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from pancakes_tui.engine.arrays import Floats, Ints
from pancakes_tui.engine.learning.agent import Agent, Rates, Step, Update, step_size, with_detail
from pancakes_tui.engine.learning.learner import Learner, Line, Setup
from pancakes_tui.engine.learning.learners import sarsa
from pancakes_tui.engine.parameters import Parameter
from pancakes_tui.engine.runtime.jit import kernel

FADED = 1e-9


class Traces(NamedTuple):
    trace: Floats  # z, by row and action
    path: Ints  # (row, action) of each pair with a trace
    length: Ints  # one number: how much of the path is in use


def traces(setup: Setup) -> Traces:
    most = min(setup.q.size, setup.settings["max_steps"])
    path, length = np.zeros((most, 2), dtype=np.int64), np.zeros(1, dtype=np.int64)
    return Traces(np.zeros(setup.q.shape), path, length)


@kernel
def learn(agent: Agent, step: Step, next_action: int, rates: Rates, rng: Generator) -> Update:
    trace, path, length = agent.memory.trace, agent.memory.path, agent.memory.length[0]
    if trace[step.row, step.action] == 0:
        path[length, 0], path[length, 1] = step.row, step.action
        length += 1
    trace[step.row, step.action] = 1

    update = sarsa.learn(agent, step, next_action, rates, rng)
    error = update.target - update.before
    lambda_ = rates.own[0]
    fade = 0.0 if step.ends or step.cut else rates.gamma * lambda_
    kept = 0
    for i in range(length):
        row, action = path[i, 0], path[i, 1]
        if row != step.row or action != step.action:
            alpha = step_size(rates, agent.visits[row, action])
            agent.q[row, action] += alpha * error * trace[row, action]
        trace[row, action] *= fade
        if trace[row, action] < FADED:
            trace[row, action] = 0
        else:
            path[kept, 0], path[kept, 1] = row, action
            kept += 1
    agent.memory.length[0] = kept
    return with_detail(update, length)


LEARNER = Learner(
    "sarsa-lambda",
    "SARSA(λ)",
    (
        *sarsa.TO_THE_ERROR,
        Line("z(S,A) ← 1;  Q ← Q + α δ z", "{before} + {alpha}·{(error)} = {after}", "update"),
        Line("z ← γ λ z", "traces on {detail} pairs"),
    ),
    learn,
    memory=traces,
    own=(Parameter("lambda", "λ", 0.9, "how slowly traces fade"),),
    needs_next_action=True,
)
