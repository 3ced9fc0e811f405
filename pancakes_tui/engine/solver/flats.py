"""Gives the policy a direction where discounting has made the values flat.

Far from any reward, every action ties to the last digit. Any of them attains v, but a robot should
still set off towards the states where something is to be had.
"""

import numpy as np

from pancakes_tui.engine.arrays import Bools, Floats, Ints
from pancakes_tui.engine.model.mdp import MDP, ROUNDING
from pancakes_tui.engine.model.sampling import Table
from pancakes_tui.engine.runtime.jit import compiled, kernel, span, unsigned
from pancakes_tui.engine.solver.links import Incoming


@kernel
def towards(table: Table, state: int, q: Floats, is_done: Bools, greedy: int) -> int:
    """Of the actions that tie with the greedy one, the likeliest to reach a state that is done."""
    chosen, most, least = greedy, 0.0, q[state, greedy] - ROUNDING * abs(q[state, greedy])
    for action in range(table.n_actions):
        pair, chance = unsigned(state * table.n_actions + action), 0.0
        for i in span(table.offsets[pair], table.offsets[unsigned(pair + 1)]):
            chance += table.probability[i] * is_done[unsigned(table.next_state[i])]
        if chance > most and q[state, action] >= least:
            chosen, most = action, chance
    return chosen


def orient(
    table: Table, links: Incoming, q: Floats, policy: Ints, is_done: Bools, queue: Ints, queued: int
) -> None:
    head = 0
    while head < queued:
        reached = unsigned(queue[head])
        head += 1
        for link in span(links.first[reached], links.first[unsigned(reached + 1)]):
            state = links.source[link]
            if not is_done[unsigned(state)]:
                policy[state] = towards(table, state, q, is_done, policy[state])
                is_done[state], queue[queued] = True, state
                queued += 1


def steer_off_flats(mdp: MDP, links: Incoming, q: Floats, policy: Ints, is_sloped: Bools) -> None:
    """Changes `policy` in place, working outwards from the states where v has a slope."""
    if not np.all(is_sloped, where=mdp.has_actions):
        queue, sloped = np.empty(mdp.n_states, dtype=np.int64), np.flatnonzero(is_sloped)
        queue[: len(sloped)] = sloped
        compiled(orient)(mdp.table, links, q, policy, is_sloped, queue, len(sloped))
