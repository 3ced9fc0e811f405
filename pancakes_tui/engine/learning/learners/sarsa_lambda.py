"""SARSA(λ) with replacing traces (Sutton & Barto, section 12.7).

One error updates every pair on the recent path. Only those pairs are listed and visited, so a step
costs the same on a level of any size.
"""

from typing import NamedTuple

import numpy as np

from pancakes_tui.engine.arrays import Floats, Ints, counters
from pancakes_tui.engine.learning.learner import Context, Experience, Line, Setup
from pancakes_tui.engine.learning.learners import sarsa
from pancakes_tui.engine.learning.tabular import UPDATE_SHOWS, Control, Update, initial_q
from pancakes_tui.engine.parameters import parameter
from pancakes_tui.engine.runtime.jit import kernel

FADED = 1e-9


class Fading(NamedTuple):
    lambda_: float = parameter(0.9, "λ", "how slowly traces fade")


class Traces(NamedTuple):
    q: Floats
    z: Floats
    path: Ints  # (state, action) of each pair with a trace
    length: Ints  # one number: how much of the path is in use


class Traced(NamedTuple):
    update: Update
    pairs: int


@kernel
def learn(agent: Traces, step: Experience, context: Context[Fading]) -> Traced:
    """Q ← Q + α δ z, then z ← γ λ z"""
    q, z, path, length = agent.q, agent.z, agent.path, agent.length[0]
    if z[step.state, step.action] == 0:
        path[length, 0], path[length, 1] = step.state, step.action
        length += 1
    z[step.state, step.action] = 1

    update = sarsa.learn(agent, step, context)  # which deals with Q(S,A) itself
    fade, kept = 0.0 if step.ends or step.cut else context.gamma * context.own.lambda_, 0
    for i in range(length):
        s, a = path[i, 0], path[i, 1]
        if s != step.state or a != step.action:
            alpha = context.step_size.at(context.visits[s, a])
            q[s, a] += alpha * update.delta * z[s, a]
        z[s, a] *= fade
        if z[s, a] < FADED:
            z[s, a] = 0
        else:
            path[kept, 0], path[kept, 1] = s, a
            kept += 1
    agent.length[0] = kept
    return Traced(update, length)


class SarsaLambda(Control):
    name, title, learn = "sarsa-lambda", "SARSA(λ)", staticmethod(learn)
    own, needs_next_action = Fading, True
    pseudocode = (
        *sarsa.Sarsa.pseudocode[:-1],
        Line("z(S,A) ← 1;  Q ← Q + α δ z", UPDATE_SHOWS, "update"),
        Line("z ← γ λ z", "pairs with a trace: {pairs}"),
    )

    def start(self, setup: Setup) -> Traces:
        q = initial_q(setup)
        path = counters((min(q.size, setup.settings["max_steps"]), 2))
        return Traces(q, np.zeros(q.shape), path, counters(1))

    def views(self, agent: Traces) -> dict[str, Floats]:
        return {"traces": agent.z}
