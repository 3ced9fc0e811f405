"""The Bellman backup, and sweeps of it (Sutton & Barto, sections 4.1 and 4.4).

With a policy a backup takes the mean over actions, and with `OPTIMAL` it takes the maximum.
"""

from numbers import Integral

import numpy as np

from pancakes_tui.engine.arrays import Floats, Ints
from pancakes_tui.engine.errors import InputError
from pancakes_tui.engine.model.mdp import MDP, ROUNDING
from pancakes_tui.engine.model.sampling import Table, offers
from pancakes_tui.engine.runtime.jit import Pace, fitted, kernel, span, unsigned
from pancakes_tui.engine.runtime.reporting import report

OPTIMAL: Floats = np.zeros((0, 0))


@kernel
def action_value(table: Table, v: Floats, state: int, action: int) -> float:
    """Σ p(s′, r | s, a) [r + γ v(s′)]"""
    pair = state * table.n_actions + action
    total = size = 0.0
    for i in span(table.offsets[unsigned(pair)], table.offsets[unsigned(pair + 1)]):
        ahead = 0.0 if table.ends[i] else table.gamma * v[unsigned(table.next_state[i])]
        total += table.probability[i] * (table.reward[i] + ahead)
        size += table.probability[i] * abs(table.reward[i])
    return 0.0 if abs(total) <= ROUNDING * size else total


@kernel
def backup(table: Table, policy: Floats, v: Floats, state: int, time: int) -> float:
    if len(policy) == 0:
        best = -np.inf
        for action in range(table.n_actions):
            if offers(table, state, action):
                best = max(best, action_value(table, v, state, action))
        return best
    row = (time * table.n_states + state) % len(policy)
    mean = 0.0
    for action in range(table.n_actions):
        if policy[row, action] > 0:
            mean += policy[row, action] * action_value(table, v, state, action)
    return mean


@kernel
def sweep(table: Table, policy: Floats, states: Ints, old: Floats, new: Floats, time: int) -> float:
    """Backs up `states` in order and gives the largest change. In place, `new` is `old`."""
    change = 0.0
    for state in states:
        value = backup(table, policy, old, state, time)
        change = max(change, abs(value - old[state]))
        new[state] = value
    return change


def repeat_sweeps(
    table: Table, policy: Floats, states: Ints, v: Floats, spare: Floats, count: int
) -> bool:
    """Sweeps `v` `count` times, through `spare`. True if it has stopped changing."""
    for _ in range(count):
        if sweep(table, policy, states, v, spare, 0) == 0:
            return True
        for state in states:
            v[state] = spare[state]
    return False


def induct(table: Table, policy: Floats, states: Ints, v: Floats, time: int, count: int) -> int:
    """Fills the `count` time steps of `v` before `time`, and gives the earliest."""
    for t in range(time - 1, time - 1 - count, -1):
        sweep(table, policy, states, v[t + 1], v[t], t)
    return time - count


def action_values(mdp: MDP, v: Floats, state: int) -> Floats:
    """One state's row of `mdp.lookahead(v)`."""
    offered = enumerate(mdp.offered[state])
    return np.array([action_value(mdp.table, v, state, a) if ok else -np.inf for a, ok in offered])


def after_sweeps(mdp: MDP, policy: Floats, count: int, in_place: bool) -> Floats:
    """V after `count` sweeps from zero, as a single row.

    With a horizon, the sweeps go back from it and stop at time 0.
    """
    if not isinstance(count, Integral) or count < 0:
        raise InputError(f"sweeps must be a whole number from 0, not {count!r}")
    if mdp.horizon:
        if in_place:
            raise InputError("with a horizon each sweep fills its own time step; none is in place")
        return backward_induction(mdp, policy)[max(0, mdp.horizon - count), None]
    states, v = np.flatnonzero(mdp.has_actions), np.zeros(mdp.n_states)
    spare = v if in_place else v.copy()
    run = fitted(repeat_sweeps, count * len(mdp.probability))
    pace, left = Pace(size=1), count

    def some_sweeps(size: int) -> int:
        return left if run(mdp.table, policy, states, v, spare, size) else size

    while left:
        report("sweeping", 1 - left / count)
        left -= pace.run(some_sweeps, left)
    return v[None]


def backward_induction(mdp: MDP, policy: Floats = OPTIMAL) -> Floats:
    """V by time step and state. The last row, at the horizon, is zero."""
    horizon = mdp.table.horizon
    states, v = np.flatnonzero(mdp.has_actions), np.zeros((horizon + 1, mdp.n_states))
    run = fitted(induct, horizon * len(mdp.probability))
    pace, time = Pace(size=1), horizon

    def some_steps(size: int) -> int:
        return run(mdp.table, policy, states, v, time, size)

    while time:
        report("backward induction", 1 - time / horizon)
        time = pace.run(some_steps, time)
    return v
