"""Strongly connected components, by Tarjan's depth-first search (1972)."""

from typing import NamedTuple

import numpy as np

from pancakes_tui.engine.arrays import Ints, frozen
from pancakes_tui.engine.model.bellman import Bellman
from pancakes_tui.engine.runtime.jit import unsigned

UNREACHED = -1
CLOSED = np.iinfo(np.int32).max


class Components(NamedTuple):
    order: Ints  # the states reached, each after its successors unless a loop prevents it
    label: Ints  # by state: one member of its component, or `UNREACHED`


class Stacks(NamedTuple):
    low: Ints  # by state: the lowest place in `waiting`, from 1, that it is known to lead to
    waiting: Ints  # the states whose component is not yet complete
    path: Ints  # the states being searched from, as places in `waiting`
    cursor: Ints  # for each of those, the next outcome to follow


def depth_first(bellman: Bellman, roots: Ints, stacks: Stacks, found: Components) -> int:
    """Gives the number of states reached."""
    low, waiting, path, cursor = stacks
    offsets, n_actions, done = bellman.offsets, bellman.n_actions, 0
    for root in roots:
        if low[unsigned(root)]:
            continue
        depth = count = low[root] = path[1] = 1
        waiting[1], cursor[1] = root, offsets[root * n_actions]
        while depth:
            place = path[unsigned(depth)]
            state = waiting[unsigned(place)]
            i, end = (
                unsigned(cursor[unsigned(depth)]),
                unsigned(offsets[unsigned((state + 1) * n_actions)]),
            )
            lowest = low[unsigned(state)]
            while i < end and low[unsigned(bellman.target[i])]:
                lowest = min(lowest, low[unsigned(bellman.target[i])])
                i += unsigned(1)
            low[unsigned(state)] = lowest
            if i < end:
                cursor[unsigned(depth)], reached = i, bellman.target[i]
                depth, count = depth + 1, count + 1
                low[unsigned(reached)] = path[unsigned(depth)] = count
                waiting[unsigned(count)] = reached
                cursor[unsigned(depth)] = offsets[unsigned(reached * n_actions)]
                continue
            found.order[unsigned(done)], done, depth = state, done + 1, depth - 1
            while lowest == place <= count:
                member = unsigned(waiting[unsigned(count)])
                low[member], found.label[member] = CLOSED, state
                count -= 1
    return done


def components(bellman: Bellman, roots: Ints | None = None) -> Components:
    """Of the states that the roots lead to, by any outcome; by default, of them all."""
    n = bellman.n_states
    stacks = Stacks(np.zeros(n + 1, dtype=np.int32), *np.empty((3, n + 1), dtype=np.int32))
    stacks.low[n] = CLOSED
    found = Components(np.empty(n, dtype=np.int32), np.full(n, UNREACHED, dtype=np.int32))
    roots = np.arange(n, dtype=np.int32) if roots is None else roots.astype(np.int32)
    done = bellman.run(depth_first)(bellman, frozen(roots), stacks, found)
    return found._replace(order=found.order[:done])
