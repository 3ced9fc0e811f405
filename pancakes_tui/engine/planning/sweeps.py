"""Many sweeps at once, for the commands: of a policy, or with `OPTIMAL`, of the best actions."""

from functools import partial
from numbers import Integral

import numpy as np

from pancakes_tui.engine.arrays import Floats, Ints
from pancakes_tui.engine.errors import InputError
from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.engine.model.sampling import Table
from pancakes_tui.engine.planning.policy_evaluation import policy_sweep
from pancakes_tui.engine.planning.value_iteration import optimal_sweep
from pancakes_tui.engine.runtime.jit import Pace, fitted, kernel
from pancakes_tui.engine.runtime.reporting import report

OPTIMAL: Floats = np.zeros((0, 0))


@kernel
def sweep(table: Table, policy: Floats, states: Ints, old: Floats, new: Floats, time: int) -> float:
    if len(policy) == 0:
        return optimal_sweep(table, states, old, new)
    return policy_sweep(table, states, old, new, policy, time)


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
    some = partial(run, mdp.bare_table, policy, states, v, spare)
    while left > 0:
        report("sweeping", 1 - left / count)
        left -= pace.run(lambda size: count if some(size) else size, left)
    return v[None]


def backward_induction(mdp: MDP, policy: Floats = OPTIMAL) -> Floats:
    """V by time step and state. The last row, at the horizon, is zero."""
    horizon = mdp.bare_table.horizon
    states, v = np.flatnonzero(mdp.has_actions), np.zeros((horizon + 1, mdp.n_states))
    run = fitted(induct, horizon * len(mdp.probability))
    pace, time = Pace(size=1), horizon
    while time:
        report("backward induction", 1 - time / horizon)
        time = pace.run(partial(run, mdp.bare_table, policy, states, v, time), time)
    return v
