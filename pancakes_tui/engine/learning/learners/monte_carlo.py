"""First-visit Monte Carlo (Sutton & Barto, sections 5.1 and 5.4): wait for the return G.

The book averages the returns, which is α = 1/n. An episode that the step cap cuts short has no
whole return, so the current estimate stands in for the part that is missing.
"""

from typing import Any, NamedTuple

import numpy as np

from pancakes_tui.engine.arrays import Floats, Ints, counters
from pancakes_tui.engine.learning import tabular
from pancakes_tui.engine.learning.learner import MOVE, Context, Experience, Line, Setup
from pancakes_tui.engine.parameters import Settings
from pancakes_tui.engine.runtime.jit import kernel


class Trail(NamedTuple):
    """The episode so far. An entry is a place in the flattened table."""

    entries: Ints  # by step
    rewards: Floats
    length: Ints  # one number
    pending: Ints  # by entry: its visits in this episode
    updates: Ints


class Returns(NamedTuple):
    """Of the last update, which is that of S₀."""

    is_over: bool
    length: int
    target: float
    before: float
    delta: float
    alpha: float
    after: float


@kernel
def note(trail: Trail, entry: int, reward: float) -> Returns:
    length = trail.length[0]
    trail.entries[length], trail.rewards[length], trail.length[0] = entry, reward, length + 1
    trail.pending[entry] += 1
    return Returns(False, length + 1, 0.0, 0.0, 0.0, 0.0, 0.0)


@kernel
def learn_returns(table: Floats, tail: float, trail: Trail, context: Context[Any]) -> Returns:
    """Goes back through the episode: G ← R + γ G, and V ← V + α (G − V), or so for Q."""
    g, before, alpha, length = tail, 0.0, 0.0, trail.length[0]
    for t in range(length - 1, -1, -1):
        g, entry = trail.rewards[t] + context.gamma * g, trail.entries[t]
        trail.pending[entry] -= 1
        if trail.pending[entry] == 0:  # the first visit
            trail.updates[entry] += 1
            before, alpha = table[entry], context.step_size.at(trail.updates[entry])
            table[entry] += alpha * (g - table[entry])
    trail.length[0] = 0
    return Returns(True, length, g, before, g - before, alpha, table[trail.entries[0]])


def empty_trail(setup: Setup, entries: int) -> Trail:
    most = setup.settings["max_steps"]
    return Trail(counters(most), np.zeros(most), counters(1), counters(entries), counters(entries))


class QReturns(NamedTuple):
    q: Floats
    trail: Trail


class VReturns(NamedTuple):
    v: Floats
    policy: Floats
    trail: Trail


@kernel
def learn_q(agent: QReturns, step: Experience, context: Context[Any]) -> Returns:
    q, next_s, pi = agent.q, step.next_state, context.exploration
    noted = note(agent.trail, step.state * q.shape[1] + step.action, step.reward)
    if not (step.ends or step.cut):
        return noted
    tail = pi.expected_value(q[next_s], context.visits[next_s]) if step.cut else 0.0
    return learn_returns(q.reshape(q.size), tail, agent.trail, context)


@kernel
def learn_v(agent: VReturns, step: Experience, context: Context[Any]) -> Returns:
    noted = note(agent.trail, step.state, step.reward)
    if not (step.ends or step.cut):
        return noted
    tail = agent.v[step.next_state] if step.cut else 0.0
    return learn_returns(agent.v, tail, agent.trail, context)


def _waiting(update: str) -> tuple[Line, ...]:
    return (
        MOVE,
        Line("note the step", "{length} so far"),
        Line("at the end, back: G ← R + γ G", "G₀ = {target}", only="is_over"),
        Line(f"first visits: {update}", f"S₀: {tabular.UPDATE_SHOWS}", "update", only="is_over"),
    )


class MonteCarlo(tabular.Control):
    name, title, learn = "monte-carlo", "Monte Carlo control", staticmethod(learn_q)
    pseudocode = (tabular.CHOOSE, *_waiting("Q ← Q + α (G − Q)"))

    def start(self, setup: Setup) -> QReturns:
        return QReturns(q := tabular.initial_q(setup), empty_trail(setup, q.size))

    def views(self, agent: QReturns) -> dict[str, Floats]:
        return {
            "steps waiting": agent.trail.pending.reshape(agent.q.shape).sum(axis=1, dtype=float)
        }


class MonteCarloPrediction(tabular.Prediction):
    name, title, learn = "mc-prediction", "Monte Carlo prediction", staticmethod(learn_v)
    pseudocode = (tabular.FOLLOW, *_waiting("V ← V + α (G − V)"))
    defaults: Settings = {"alpha": 1.0, "alpha_power": 1.0}

    def start(self, setup: Setup) -> VReturns:
        return VReturns(v := tabular.initial_v(setup), setup.policy, empty_trail(setup, v.size))

    def views(self, agent: VReturns) -> dict[str, Floats]:
        return {"steps waiting": agent.trail.pending.astype(np.float64)}
