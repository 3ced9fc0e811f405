"""Each state's predecessors, and what each link is roughly worth."""

from typing import NamedTuple

import numpy as np

from pancakes_tui.engine.analysis.graph import Arrivals, search_backwards
from pancakes_tui.engine.arrays import Bools, Floats, Ints
from pancakes_tui.engine.model.bellman import Bellman, outcomes_of
from pancakes_tui.engine.runtime.jit import kernel, span, unsigned
from pancakes_tui.engine.runtime.reporting import report


class Outgoing(NamedTuple):
    """A link from each state to each successor, by the action most likely to go there.

    Actions that may end the episode have links of their own, as a slow, safe way can be better.
    """

    target: Ints
    pair: Ints
    chance: Floats
    latest: Ints  # by state, and by whether the action may end: the last link made to it


class Links(NamedTuple):
    """Links `first[t]` up to `first[t + 1]` lead to state t.

    If its action's other outcomes stayed put, a source would be worth `gain + factor · v(t)`.
    """

    first: Ints
    source: Ints
    gain: Floats
    factor: Floats
    alone: Floats  # by state: a rough value that rests on no other state, or −∞
    assured: Floats  # by state: what its best step would be worth if it could be repeated for ever


@kernel
def leak_of(bellman: Bellman, pair: int) -> float:
    """The weight that discounting and endings take from the future."""
    return 1 - bellman.gamma + bellman.gamma * float(bellman.end_chance[pair])


@kernel
def link_up(bellman: Bellman, out: Outgoing, links: Links) -> int:
    """Gives the number of links, and counts in `links.first` those that lead to each state."""
    size, r = 0, bellman.r
    for state in span(0, bellman.n_states):
        begin, alone, assured = size, -np.inf, -np.inf
        for pair in span(state * bellman.n_actions, (state + 1) * bellman.n_actions):
            if r[pair] == -np.inf:
                continue
            leaves, may_end = False, unsigned(bellman.end_chance[pair] > 0)
            for i in outcomes_of(bellman.offsets, pair):
                reached, chance = unsigned(bellman.target[i]), bellman.chance[i]
                if reached == state or reached == unsigned(bellman.n_states):
                    continue
                link, leaves = unsigned(out.latest[reached, may_end]), True
                if out.latest[reached, may_end] < begin:
                    link = unsigned(size)
                    out.latest[reached, may_end], out.target[link] = size, reached
                    links.first[reached] += 1
                    size += 1
                elif (chance, r[pair]) <= (out.chance[link], r[unsigned(out.pair[link])]):
                    continue
                out.pair[link], out.chance[link] = pair, chance
            leak = leak_of(bellman, pair)
            if leak > 0:
                assured = max(assured, r[pair] / leak)
                if may_end or not leaves:
                    alone = max(alone, r[pair] / leak)
        links.alone[state], links.assured[state] = alone, assured
    return size


def turn_round(bellman: Bellman, out: Outgoing, links: Links) -> int:
    """A counting sort of the links by target. Gives their number."""
    size = link_up(bellman, out, links)
    for target in span(1, len(links.first)):
        links.first[target] += links.first[unsigned(target - 1)]
    state, next_pair = 0, bellman.n_actions
    for i in span(0, size):
        pair, target = unsigned(out.pair[i]), unsigned(out.target[i])
        while out.pair[i] >= next_pair:
            state, next_pair = state + 1, next_pair + bellman.n_actions
        links.first[target] -= 1
        link, weight = unsigned(links.first[target]), bellman.gamma * out.chance[i]
        scale = 1 / (leak_of(bellman, pair) + weight)
        links.source[link] = state
        links.gain[link], links.factor[link] = bellman.r[pair] * scale, weight * scale
    return size


def links_of(bellman: Bellman) -> Links:
    report("ordering the states")
    n, most = bellman.n_states, len(bellman.chance)
    target, pair, source = (np.empty(most, dtype=np.int32) for _ in range(3))
    out = Outgoing(target, pair, np.empty(most), np.full((n, 2), -1, dtype=np.int32))
    first = np.zeros(n + 1, dtype=np.int32)
    links = Links(first, source, np.empty(most), np.empty(most), np.empty(n), np.empty(n))
    return links._replace(source=source[: bellman.run(turn_round)(bellman, out, links)])


def steps_to(bellman: Bellman, links: Links, goals: Bools) -> tuple[Ints, Ints]:
    """By state, the fewest links to a goal; and the states that have a way, nearest first."""
    distance, queue = np.empty((2, len(goals)), dtype=np.int32)
    arrivals, unseen = Arrivals(links.first, links.source), np.ones(len(goals), dtype=bool)
    bellman.run(search_backwards)(arrivals, unseen, (~goals).astype(np.int32), distance, queue)
    return distance, queue
