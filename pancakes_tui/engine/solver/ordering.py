"""Ranks the states from best to worst by Dijkstra's algorithm over the links."""

from typing import NamedTuple

import numpy as np

from pancakes_tui.engine.arrays import Floats, Ints
from pancakes_tui.engine.runtime.jit import compiled, kernel, span, unsigned
from pancakes_tui.engine.solver.links import Incoming, Survey

UNRANKED = -1


class Heap(NamedTuple):
    """A binary heap from index 1, with the largest key on top."""

    key: Floats
    state: Ints


class Ranking(NamedTuple):
    order: Ints  # the states, best first
    rank: Ints  # by state
    parent: Ints  # by state: the rank of the successor that its estimate came from
    estimate: Floats  # by state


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


def dijkstra(links: Incoming, seeds: Ints, ranking: Ranking, heap: Heap, floor: float) -> int:
    """Gives the number of states ranked. `seeds` are sorted, so they need not crowd the heap."""
    estimate, rank = ranking.estimate, ranking.rank
    size = seeded = ranked = 0
    while size > 0 or seeded < len(seeds):
        if seeded < len(seeds) and (
            size == 0 or rank[seeds[seeded]] != UNRANKED or estimate[seeds[seeded]] >= heap.key[1]
        ):
            state = int(seeds[seeded])
            seeded += 1
        else:
            state = pop(heap, size)
            size -= 1
        if rank[unsigned(state)] != UNRANKED:
            continue
        rank[unsigned(state)], ranking.order[unsigned(ranked)] = ranked, state
        for link in span(links.first[unsigned(state)], links.first[unsigned(state + 1)]):
            source = unsigned(links.source[link])
            value = links.gain[link] + links.factor[link] * estimate[unsigned(state)]
            if value > max(estimate[source], floor) and rank[source] == UNRANKED:
                estimate[source], ranking.parent[source] = value, ranked
                push(heap, size, value, links.source[link])
                size += 1
        ranked += 1
    return ranked


def rank_states(survey: Survey, floor: float) -> Ranking:
    """States whose estimate never rises above `floor` are left unranked."""
    n, estimate = len(survey.alone), survey.alone.copy()
    seeds = np.flatnonzero(estimate > floor)
    seeds = seeds[np.argsort(-estimate[seeds], kind="stable")]
    rank, parent = np.full((2, n), UNRANKED, dtype=np.int32)
    ranking = Ranking(np.empty(n, dtype=np.int32), rank, parent, estimate)
    room = len(survey.links.source) + 2
    heap = Heap(np.empty(room), np.empty(room, dtype=np.int32))
    ranked = compiled(dijkstra)(survey.links, seeds, ranking, heap, floor)
    return ranking._replace(order=ranking.order[:ranked])
