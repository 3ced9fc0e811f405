"""What every learner is made of: a Q-table, ε-greedy choice, and a step towards a target.

A row of the table is a state, or with a horizon a time step and a state. An action that is not
offered has Q = −∞, so it is never the greedy choice.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from pancakes_tui.engine.arrays import Floats, Ints
from pancakes_tui.engine.runtime.jit import kernel, unsigned


class Agent(NamedTuple):
    q: Floats  # by row and action; a learner that predicts keeps V in a single column
    visits: Ints  # by row and action
    memory: Any  # the learner's own NamedTuple of arrays


class Rates(NamedTuple):
    gamma: float
    alpha: float
    alpha_power: float
    epsilon: float
    own: Floats  # the learner's own parameters, in the order that it lists them


class Choice(NamedTuple):
    action: int
    why: int


UNCHOSEN, EXPLOITS, EXPLORES, FOLLOWS, STARTS, STEERED = range(6)


class Step(NamedTuple):
    """S, A, R, S′."""

    row: int
    action: int
    reward: float
    next_row: int
    ends: bool
    cut: bool  # the episode stops here only because it has run too long


class Update(NamedTuple):
    """The numbers of one update, kept so that it can be explained."""

    before: float
    ahead: float  # what the future was taken to be worth
    target: float
    alpha: float
    after: float
    detail: int  # one more figure, which the learner's pseudocode names


@kernel
def best_value(q: Floats, row: int) -> float:
    best = -np.inf
    for action in range(q.shape[1]):
        best = max(best, q[unsigned(row), action])
    return best


@kernel
def any_of_at_least(q: Floats, row: int, least: float, rng: Generator) -> int:
    """An action drawn evenly from those whose Q is at least `least`."""
    count = total = 0
    for action in range(q.shape[1]):
        qualifies = int(q[unsigned(row), action] >= least)
        count, total = count + qualifies, total + qualifies * action
    if count == 1:
        return total
    skip = int(rng.random() * count)
    for action in range(q.shape[1]):
        skip -= int(q[row, action] >= least)
        if skip < 0:
            return action
    return 0


LOWEST = float(np.finfo(np.float64).min)


@kernel
def greedy(q: Floats, row: int, rng: Generator) -> int:
    """Ties are broken at random. Always taking the first would never explore a table of zeros."""
    return any_of_at_least(q, row, best_value(q, row), rng)


@kernel
def epsilon_greedy(agent: Agent, row: int, rates: Rates, rng: Generator) -> Choice:
    if rng.random() < rates.epsilon:
        return Choice(any_of_at_least(agent.q, row, LOWEST, rng), EXPLORES)
    return Choice(greedy(agent.q, row, rng), EXPLOITS)


@kernel
def expected_value(q: Floats, row: int, epsilon: float) -> float:
    """Σ π(a | s) Q(s, a), where π is ε-greedy."""
    total, count = 0.0, 0
    for action in range(q.shape[1]):
        if q[row, action] >= LOWEST:
            total += q[row, action]
            count += 1
    return (1 - epsilon) * best_value(q, row) + epsilon * total / count


@kernel
def step_size(rates: Rates, n: int) -> float:
    """α for an estimate's n-th update."""
    if rates.alpha_power == 0:
        return rates.alpha
    return float(rates.alpha / float(n) ** rates.alpha_power)


@kernel
def nudge(
    q: Floats, row: int, column: int, reward: float, ahead: float, rates: Rates, n: int
) -> Update:
    """Q ← Q + α [R + γ · ahead − Q]. Learners differ mostly in what they put for `ahead`."""
    before, alpha = float(q[row, column]), step_size(rates, n)
    target = float(reward + rates.gamma * ahead)
    after = before + alpha * (target - before)
    q[row, column] = after
    return Update(before, float(ahead), target, alpha, after, 0)


@kernel
def temporal_difference(agent: Agent, step: Step, ahead: float, rates: Rates) -> Update:
    """Nudges Q(S, A)."""
    n = agent.visits[step.row, step.action]
    return nudge(agent.q, step.row, step.action, step.reward, ahead, rates, n)


@kernel
def with_detail(update: Update, detail: int) -> Update:
    return Update(
        update.before, update.ahead, update.target, update.alpha, update.after, int(detail)
    )
