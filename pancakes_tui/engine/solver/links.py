"""Each state's predecessors, and the figures that bound the error, from one pass over the table."""

from typing import NamedTuple

import numpy as np

from pancakes_tui.engine.arrays import Floats, Ints
from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.engine.model.sampling import Table
from pancakes_tui.engine.runtime.jit import compiled, kernel, span, unsigned


class Outgoing(NamedTuple):
    """One link from each state to each successor, by the action most likely to go there."""

    target: Ints
    pair: Ints
    chance: Floats
    latest: Ints  # by state: the last link made to it
    arriving: Ints  # by state: how many lead to it


class Incoming(NamedTuple):
    """Links `first[t]` up to `first[t + 1]` lead to state t.

    If its action's other outcomes stayed put, a source would be worth `gain + factor · v(t)`.
    """

    first: Ints
    source: Ints
    gain: Floats
    factor: Floats


class Survey(NamedTuple):
    links: Incoming
    alone: Floats  # by state: a rough value that rests on no other state, or −∞
    assured: Floats  # by state: what its best step would be worth if it could be repeated for ever
    least_cost: float  # of a step that does not end the episode; negative if one pays
    best_ending: float


class Summary(NamedTuple):
    r: Floats  # by pair
    leak: Floats  # by pair: the weight that discounting and endings take from the future
    alone: Floats
    assured: Floats


@kernel
def summarise(table: Table, state: int, summary: Summary) -> tuple[float, float]:
    """Fills in one state's summary. Gives its least cost of going on, and its best ending."""
    alone = assured = best_ending = -np.inf
    least_cost = np.inf
    for pair in span(state * table.n_actions, (state + 1) * table.n_actions):
        outcomes = span(table.offsets[pair], table.offsets[unsigned(pair + 1)])
        reward, ending, leaves = 0.0, 0.0, False
        for i in outcomes:
            reward += table.probability[i] * table.reward[i]
            leaves |= table.next_state[i] != state
            if table.ends[i]:
                ending += table.probability[i]
                best_ending = max(best_ending, table.reward[i])
            else:
                least_cost = min(least_cost, -table.reward[i])
        leak = 1 - table.gamma + table.gamma * ending
        summary.r[pair], summary.leak[pair] = reward, leak
        if len(outcomes) > 0 and leak > 0:
            assured = max(assured, reward / leak)
            if ending > 0 or not leaves:
                alone = max(alone, reward / leak)
    summary.alone[state], summary.assured[state] = alone, assured
    return least_cost, best_ending


@kernel
def link_up(table: Table, state: int, r: Floats, out: Outgoing, size: int) -> int:
    """Adds one state's links to the `size` that there are, and gives the new size."""
    begin = size
    for pair in span(state * table.n_actions, (state + 1) * table.n_actions):
        for i in span(table.offsets[pair], table.offsets[unsigned(pair + 1)]):
            if table.ends[i] or table.next_state[i] == state:
                continue
            reached, chance = unsigned(table.next_state[i]), table.probability[i]
            link = unsigned(out.latest[reached])
            if out.latest[reached] < begin:
                link = unsigned(size)
                out.latest[reached], out.target[link] = size, reached
                out.arriving[reached] += 1
                size += 1
            elif (chance, r[pair]) <= (out.chance[link], r[unsigned(out.pair[link])]):
                continue
            out.pair[link], out.chance[link] = pair, chance
    return size


def scan(table: Table, summary: Summary, out: Outgoing) -> tuple[int, float, float]:
    size, least_cost, best_ending = 0, np.inf, -np.inf
    for state in range(table.n_states):
        cost, ending = summarise(table, state, summary)
        least_cost, best_ending = min(least_cost, cost), max(best_ending, ending)
        size = link_up(table, state, summary.r, out, size)
    return size, least_cost, best_ending


def turn_round(table: Table, summary: Summary, out: Outgoing, links: Incoming) -> None:
    """A counting sort by target. `links.first` comes in holding the end of each target's links."""
    state, next_pair = 0, table.n_actions
    for i in span(0, len(links.source)):
        pair, target = unsigned(out.pair[i]), unsigned(out.target[i])
        while out.pair[i] >= next_pair:
            state, next_pair = state + 1, next_pair + table.n_actions
        links.first[target] -= 1
        link, weight = unsigned(links.first[target]), table.gamma * out.chance[i]
        scale = 1 / (summary.leak[pair] + weight)
        links.source[link] = state
        links.gain[link], links.factor[link] = summary.r[pair] * scale, weight * scale


def survey(mdp: MDP) -> Survey:
    n, pairs, most = mdp.n_states, mdp.n_states * mdp.n_actions, len(mdp.probability)
    summary = Summary(np.empty(pairs), np.empty(pairs), np.empty(n), np.empty(n))
    out = Outgoing(
        target=np.empty(most, dtype=np.int32),
        pair=np.empty(most, dtype=np.int32),
        chance=np.empty(most),
        latest=np.full(n, -1, dtype=np.int32),
        arriving=np.zeros(n + 1, dtype=np.int32),
    )
    size, least_cost, best_ending = compiled(scan)(mdp.table, summary, out)
    first = np.cumsum(out.arriving, dtype=np.int32)
    links = Incoming(first, np.empty(size, dtype=np.int32), np.empty(size), np.empty(size))
    compiled(turn_round)(mdp.table, summary, out, links)
    return Survey(links, summary.alone, summary.assured, least_cost, best_ending)
