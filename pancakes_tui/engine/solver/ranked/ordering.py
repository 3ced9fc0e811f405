"""Ranks the states from best to worst by Dijkstra's algorithm over the links."""

from typing import NamedTuple

import numpy as np

from pancakes_tui.engine.arrays import Bools, Floats, Ints
from pancakes_tui.engine.model.bellman import Bellman, outcomes_of
from pancakes_tui.engine.runtime.jit import kernel, unsigned
from pancakes_tui.engine.solver.ranked.links import Links

NO_DEPTH = -1


class Heap(NamedTuple):
    """A binary heap from index 1, with the largest key on top."""

    key: Floats
    state: Ints


class Ranking(NamedTuple):
    """By state."""

    estimate: Floats
    depth: Ints  # one more than that of the successor that the estimate came from
    is_ranked: Bools


@kernel
def push(heap: Heap, size: int, key: float, state: int) -> None:
    hole = size + 1
    while hole > 1 and heap.key[unsigned(hole >> 1)] < key:
        above = unsigned(hole >> 1)
        heap.key[unsigned(hole)], heap.state[unsigned(hole)] = heap.key[above], heap.state[above]
        hole >>= 1
    heap.key[unsigned(hole)], heap.state[unsigned(hole)] = key, state


@kernel
def pop(heap: Heap, size: int) -> int:
    """Sinks the hole to the bottom, where the last entry fills it; that takes fewest branches."""
    top, hole = int(heap.state[1]), 1
    while 2 * hole < size:
        child = 2 * hole + (heap.key[unsigned(2 * hole + 1)] > heap.key[unsigned(2 * hole)])
        heap.key[unsigned(hole)] = heap.key[unsigned(child)]
        heap.state[unsigned(hole)] = heap.state[unsigned(child)]
        hole = child
    push(heap, hole - 1, heap.key[size], heap.state[size])
    return top


def dijkstra(links: Links, seeds: Ints, ranking: Ranking, heap: Heap, floor: float) -> None:
    """`seeds` are sorted, so they need not crowd the heap."""
    estimate, depth, is_ranked = ranking
    size = seeded = deepest = 0
    while size > 0 or seeded < len(seeds):
        if seeded < len(seeds) and (
            size == 0 or is_ranked[seeds[seeded]] or estimate[seeds[seeded]] >= heap.key[1]
        ):
            state = unsigned(seeds[seeded])
            seeded += 1
        else:
            state = unsigned(pop(heap, size))
            size -= 1
        if is_ranked[state]:
            continue
        is_ranked[state] = True
        if depth[state] == NO_DEPTH:
            depth[state] = deepest
        deepest = max(deepest, depth[state])
        for link in outcomes_of(links.first, state):
            source = unsigned(links.source[link])
            value = links.gain[link] + links.factor[link] * estimate[state]
            if value > max(estimate[source], floor) and not is_ranked[source]:
                estimate[source], depth[source] = value, depth[state] + 1
                push(heap, size, value, links.source[link])
                size += 1


def rank_states(bellman: Bellman, links: Links, start: Floats, floor: float) -> Ranking:
    """From these first estimates. A state that never rises above `floor` is left unranked."""
    n, seeds = bellman.n_states, (start > floor).nonzero()[0]
    seeds = seeds[np.argsort(-start[seeds], kind="stable")]
    ranking = Ranking(start.copy(), np.full(n, NO_DEPTH, np.int32), np.zeros(n, dtype=bool))
    room = len(links.source) + 2
    heap = Heap(np.empty(room), np.empty(room, dtype=np.int32))
    bellman.run(dijkstra)(links, seeds, ranking, heap, floor)
    return ranking


def by_depth(ranking: Ranking, states: Ints) -> tuple[Ints, Ints]:
    """The states in order of depth, with the unranked last, and where each depth ends.

    Ranking by value would put a risky state long after the neighbours that depend on it.
    """
    depth = ranking.depth[states]
    depth[depth == NO_DEPTH] = depth.max() + 1
    # NumPy sorts 16-bit numbers by counting.
    order = np.argsort(depth.astype(np.min_scalar_type(depth.max())), kind="stable")
    return states[order], np.bincount(depth).cumsum()
