"""q, the greedy policy and the Bellman residual of some values, in one pass."""

from typing import NamedTuple

import numpy as np

from pancakes_tui.engine.arrays import Floats, Ints
from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.engine.model.policies import NO_ACTION
from pancakes_tui.engine.model.sampling import Table, offers
from pancakes_tui.engine.planning.value_iteration import action_value
from pancakes_tui.engine.runtime.jit import compiled, unsigned


class Greedy(NamedTuple):
    q: Floats
    policy: Ints
    residual: float  # the most that a backup would change any value


def look_ahead(table: Table, v: Floats, q: Floats, policy: Ints) -> float:
    residual = 0.0
    for state in range(table.n_states):
        best, chosen = -np.inf, NO_ACTION
        for action in range(table.n_actions):
            value = -np.inf
            if offers(table, state, action):
                value = action_value(table, v, state, action)
                if value > best or chosen == NO_ACTION:
                    best, chosen = value, action
            q[unsigned(state), unsigned(action)] = value
        policy[state] = chosen
        if chosen != NO_ACTION and best != v[state]:
            residual = max(residual, abs(best - v[state]))
    return residual


def greedy(mdp: MDP, v: Floats) -> Greedy:
    q, policy = np.empty((mdp.n_states, mdp.n_actions)), np.empty(mdp.n_states, dtype=np.int64)
    return Greedy(q, policy, compiled(look_ahead)(mdp.table, v, q, policy))
