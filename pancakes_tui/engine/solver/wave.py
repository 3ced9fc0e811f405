"""Gauss-Seidel sweeps in rank order, behind a front that moves one link further each time.

A state is backed up only while it is dirty: a successor has changed by more than the tolerance.
The states far behind the front settle and drop out, so each is backed up a few dozen times,
however long its path to the goal.
"""

from typing import NamedTuple

import numpy as np

from pancakes_tui.engine.arrays import Bools, Floats, Ints
from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.engine.model.sampling import Table
from pancakes_tui.engine.runtime.jit import compiled, kernel, span, unsigned
from pancakes_tui.engine.runtime.reporting import report
from pancakes_tui.engine.solver.links import Incoming

SLICE = 1_000_000  # backups between reports
LAST_DIGITS = 1e-15


class Packed(NamedTuple):
    """The table by rank, with self-loops solved out: q = base + Σ weight · v(target)."""

    offsets: Ints
    base: Floats
    weight: Floats
    target: Ints
    first_source: Ints
    source: Ints


def pack(table: Table, links: Incoming, order: Ints, rank: Ints, packed: Packed) -> None:
    pair = entry = link = 0
    for place in span(0, len(order)):
        state = order[place]
        for old in span(state * table.n_actions, (state + 1) * table.n_actions):
            outcomes = span(table.offsets[old], table.offsets[unsigned(old + 1)])
            reward, leaving = 0.0, 1 - table.gamma
            for i in outcomes:
                reward += table.probability[i] * table.reward[i]
                leaves = table.ends[i] | (table.next_state[i] != state)
                leaving += table.gamma * table.probability[i] * leaves
            scale = 1 / leaving if leaving > 0 else 0.0
            # Rows keep their length, even with weights of zero, so that branches stay predictable.
            for i in outcomes:
                moves = (table.next_state[i] != state) & (not table.ends[i])
                packed.weight[unsigned(entry)] = table.gamma * table.probability[i] * scale * moves
                target = rank[unsigned(table.next_state[i])] if moves else len(order)
                packed.target[unsigned(entry)] = target
                entry += 1
            usable = len(outcomes) > 0 and (leaving > 0 or reward == 0)
            packed.base[unsigned(pair)] = reward * scale if usable else -np.inf
            pair += 1
            packed.offsets[unsigned(pair)] = entry
        for i in span(links.first[unsigned(state)], links.first[unsigned(state + 1)]):
            packed.source[unsigned(link)] = rank[unsigned(links.source[i])]
            link += 1
        packed.first_source[unsigned(place + 1)] = link


@kernel
def backup(packed: Packed, n_actions: int, v: Floats, place: int) -> float:
    best, i = -np.inf, unsigned(packed.offsets[unsigned(place * n_actions)])
    for pair in span(place * n_actions, (place + 1) * n_actions):
        q, end = packed.base[pair], unsigned(packed.offsets[unsigned(pair + 1)])
        while i < end:
            q += packed.weight[i] * v[unsigned(packed.target[i])]
            i += unsigned(1)
        best = max(best, q)
    return best


def advance(
    packed: Packed,
    n_actions: int,
    parent: Ints,
    v: Floats,
    dirty: Bools,
    dirty_by_eight: Ints,
    tolerance: float,
    back: int,
    front: int,
) -> tuple[int, int, int]:
    """Sweeps for a while. No state before `back` is dirty, and none from `front` on has begun."""
    n, work = len(parent), 0
    while back < n and work < SLICE:
        known = front
        while front < n and parent[front] < known:
            front += 1
        place, back = back, front
        while place < front:
            if place & 7 == 0 and dirty_by_eight[unsigned(place >> 3)] == 0:
                place += 8
                continue
            if dirty[unsigned(place)]:
                dirty[unsigned(place)] = False
                work += 1
                value = backup(packed, n_actions, v, place)
                if abs(value - v[unsigned(place)]) > max(tolerance, LAST_DIGITS * abs(value)):
                    v[unsigned(place)] = value
                    first = packed.first_source
                    for i in span(first[unsigned(place)], first[unsigned(place + 1)]):
                        dirty[unsigned(packed.source[i])] = True
                        back = min(back, packed.source[i])
            place += 1
    return back, front, work


def settle(
    mdp: MDP, links: Incoming, order: Ints, parent: Ints, v: Floats, tolerance: float, most: float
) -> Floats:
    """Sweeps the states in `order`, from `v`, until none would change by more than `tolerance`.

    Gives up after `most` backups for each state. The caller measures how near it came.
    """
    n, pairs, entries = len(order), len(order) * mdp.n_actions, len(mdp.probability)
    rank = np.full(mdp.n_states, n, dtype=np.int32)
    rank[order] = np.arange(n, dtype=np.int32)
    packed = Packed(
        offsets=np.zeros(pairs + 1, dtype=np.int32),
        base=np.empty(pairs),
        weight=np.empty(entries),
        target=np.empty(entries, dtype=np.int32),
        first_source=np.zeros(n + 1, dtype=np.int32),
        source=np.empty_like(links.source),
    )
    compiled(pack)(mdp.table, links, order, rank, packed)
    by_rank, dirty = np.append(v[order], 0), np.ones(n // 8 * 8 + 8, dtype=bool)
    state = packed, mdp.n_actions, parent[order], by_rank, dirty, dirty.view(np.int64), tolerance
    back = front = backups = 0
    while back < n and backups < most * n:
        report("solving", back / n)
        back, front, work = compiled(advance)(*state, back, front)
        backups += work
    v = v.copy()
    v[order] = by_rank[:n]
    return v
