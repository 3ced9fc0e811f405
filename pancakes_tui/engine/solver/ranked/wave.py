"""Gauss-Seidel sweeps in order of depth, behind a front that moves one link further each time.

A state is backed up only while it is dirty: a successor has changed by more than the tolerance.
The states far behind the front settle and drop out, so each is backed up a few dozen times,
however long its path to the goal.
"""

from typing import NamedTuple

import numpy as np

from pancakes_tui.engine.arrays import Bools, Floats, Ints
from pancakes_tui.engine.model.bellman import Bellman, change_between, outcomes_of, weighted_sum
from pancakes_tui.engine.model.selection import places_of, selected
from pancakes_tui.engine.runtime.jit import span, unsigned
from pancakes_tui.engine.runtime.reporting import report
from pancakes_tui.engine.solver.ranked.links import Links

SLICE = 1_000_000  # backups between reports


class Wave(NamedTuple):
    first: Ints  # as in `Links`
    source: Ints
    ends: Ints  # by depth: the first state that is deeper
    v: Floats
    dirty: Bools
    dirty_by_eight: Ints


def renumber(links: Links, order: Ints, place: Ints, first: Ints, source: Ints) -> None:
    size = 0
    for here in span(0, len(order)):
        for link in outcomes_of(links.first, order[here]):
            source[unsigned(size)] = place[unsigned(links.source[link])]
            size += 1
        first[unsigned(here + 1)] = size


def advance(
    ranked: Bellman, wave: Wave, tolerance: float, back: int, depth: int, most: int
) -> tuple[int, int, int]:
    """Sweeps for a while. No state before `back` is dirty, and none at `depth` has begun."""
    n, n_actions, work, v, dirty = ranked.n_states, ranked.n_actions, 0, wave.v, wave.dirty
    while back < n and work < most:
        front, depth = wave.ends[min(depth, len(wave.ends) - 1)], depth + 1
        place, back = back, front
        while place < front:
            if place & 7 == 0 and wave.dirty_by_eight[unsigned(place >> 3)] == 0:
                place += 8
                continue
            if dirty[unsigned(place)]:
                dirty[unsigned(place)] = False
                work += 1
                value, first = -np.inf, unsigned(ranked.offsets[unsigned(place * n_actions)])
                for pair in span(place * n_actions, (place + 1) * n_actions):
                    end = unsigned(ranked.offsets[pair + unsigned(1)])
                    q = ranked.r[pair] + ranked.gamma * weighted_sum(ranked, v, first, end)
                    value, first = q if q > value else value, end
                if change_between(v[unsigned(place)], value) > tolerance:
                    v[unsigned(place)] = value
                    i, end = (
                        unsigned(wave.first[unsigned(place)]),
                        unsigned(wave.first[unsigned(place + 1)]),
                    )
                    while i < end:
                        dirty[unsigned(wave.source[i])], back = True, min(back, wave.source[i])
                        i += unsigned(1)
            place += 1
    return back, depth, work


def _settle(
    bellman: Bellman,
    links: tuple[Ints, Ints],
    ends: Ints,
    v: Floats,
    dirty: Bools,
    tolerance: float,
    most: int,
) -> None:
    n = bellman.n_states
    wave = Wave(*links, ends, v, dirty, dirty.view(np.int64))
    back = depth = backups = 0
    while back < n and backups < most * n:
        report("solving", back / n)
        left = min(SLICE, most * n - backups)
        back, depth, work = bellman.run(advance)(bellman, wave, tolerance, back, depth, left)
        backups += work


def touch_up(bellman: Bellman, links: Links, acts: Bools, v: Floats, tolerance: float) -> None:
    """For values that are right nearly everywhere, where reordering would not pay."""
    dirty = np.zeros(len(acts) // 8 * 8 + 8, dtype=bool)
    dirty[: len(acts)] = acts
    _settle(bellman, (links.first, links.source), np.array([len(acts)]), v, dirty, tolerance, 3)


def send_wave(
    bellman: Bellman, links: Links, order: Ints, ends: Ints, v: Floats, tolerance: float, most: int
) -> None:
    """Sweeps the states in `order` until none of `v` would change by more than `tolerance`.

    Gives up after `most` backups for each state. The caller measures how near it came.
    """
    n, ranked = len(order), selected(bellman, order, v, solves_loops=True)
    first, source = np.zeros(n + 1, dtype=np.int32), np.empty_like(links.source)
    bellman.run(renumber)(links, order, places_of(order, bellman.n_states), first, source)
    by_rank, dirty = np.append(v[order], 0), np.ones(n // 8 * 8 + 8, dtype=bool)
    _settle(ranked, (first, source), ends, by_rank, dirty, tolerance, most)
    v[order] = by_rank[:n]
