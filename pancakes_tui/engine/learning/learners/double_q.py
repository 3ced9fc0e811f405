"""Double Q-learning (Sutton & Barto, section 6.7): one table picks the action, the other rates it.

The agent acts on, and shows, the mean of the two.
"""

from typing import Any, NamedTuple

import numpy as np

from pancakes_tui.engine.arrays import Floats, Ints, counters
from pancakes_tui.engine.learning import tabular
from pancakes_tui.engine.learning.exploration.choice import greedy_action
from pancakes_tui.engine.learning.learner import MOVE, Context, Experience, Line, Setup
from pancakes_tui.engine.parameters import Settings
from pancakes_tui.engine.runtime.jit import kernel


class Twins(NamedTuple):
    q: Floats
    twins: Floats  # by table, state and action
    updates: Ints


class Toss(NamedTuple):
    update: tabular.Update
    i: int


@kernel
def learn(agent: Twins, step: Experience, context: Context[Any]) -> Toss:
    """Qi(S,A) ← Qi(S,A) + α δ, where δ = R + γ Qj(S′, argmax Qi(S′,·)) − Qi(S,A)"""
    s, a, next_s, i = step.state, step.action, step.next_state, int(context.rng.random() < 0.5)
    qi, qj, before = agent.twins[i], agent.twins[1 - i], agent.twins[i, s, a]
    agent.updates[i, s, a] += 1
    gamma, alpha = context.gamma, context.step_size.at(agent.updates[i, s, a])

    ahead = 0.0 if step.ends else qj[next_s, greedy_action(qi[next_s], context.rng)]
    target = step.reward + gamma * ahead
    delta = target - qi[s, a]
    qi[s, a] += alpha * delta

    agent.q[s, a] = (qi[s, a] + qj[s, a]) / 2
    return Toss(tabular.Update(s, a, before, ahead, target, delta, alpha, qi[s, a]), i + 1)


class DoubleQ(tabular.Control):
    name, title, learn = "double-q", "Double Q-learning", staticmethod(learn)
    pseudocode = (
        tabular.CHOOSE._replace(code="A ← {exploration}(Q1 + Q2, S)"),
        MOVE,
        Line("toss for i; j is the other", "i = {i}"),
        *tabular.td_lines("Qj(S′, argmax Qi)", "Qi(S,A)"),
    )

    def start(self, setup: Setup) -> Twins:
        q = tabular.initial_q(setup)
        return Twins(q, np.stack([q, q]), counters((2, *q.shape)))

    def views(self, agent: Twins) -> dict[str, Floats]:
        first, second = np.nan_to_num(agent.twins, neginf=0)
        return {"Q1 against Q2": np.abs(first - second)}

    def retuned(self, agent: Twins, old: Settings, new: Settings, visits: Ints) -> Twins:
        for q in (agent.q, *agent.twins):
            super().retuned(tabular.QTable(q), old, new, visits)
        return agent
