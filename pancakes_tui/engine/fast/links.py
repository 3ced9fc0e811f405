"""Each state's predecessors, and the figures that bound the error, from one pass over the table."""

from typing import NamedTuple

import numpy as np

from pancakes_tui.engine.arrays import Floats, Ints
from pancakes_tui.engine.jit import compiled, span, unsigned
from pancakes_tui.engine.mdp import MDP
from pancakes_tui.engine.sampling import Table


class Outgoing(NamedTuple):
    """One link from each state to each successor, by the action most likely to go there."""

    target: Ints
    pair: Ints
    chance: Floats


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
    is_certain: bool  # no action has more than one outcome


def find_outgoing(
    table: Table, out: Outgoing, r: Floats, leak: Floats, slot: Ints, counts: Ints, rough: Floats
) -> tuple[int, float, float]:
    """Also fills r and `leak`, the weight that discounting and endings take from the future."""
    size, least_cost, best_ending = 0, np.inf, -np.inf
    for state in range(table.n_states):
        begin, own, assured = size, -np.inf, -np.inf
        for pair in span(state * table.n_actions, (state + 1) * table.n_actions):
            outcomes = span(table.offsets[pair], table.offsets[unsigned(pair + 1)])
            reward = ending = 0.0
            for i in outcomes:
                reward += table.probability[i] * table.reward[i]
            r[pair], leaves = reward, False
            for i in outcomes:
                reached, chance = unsigned(table.next_state[i]), table.probability[i]
                if table.ends[i]:
                    ending += chance
                    best_ending = max(best_ending, table.reward[i])
                    continue
                least_cost = min(least_cost, -table.reward[i])
                if table.next_state[i] == state:
                    continue
                leaves, link = True, unsigned(slot[reached])
                if slot[reached] < begin:
                    link, slot[reached], out.target[unsigned(size)] = unsigned(size), size, reached
                    counts[reached] += 1
                    size += 1
                elif (chance, reward) <= (out.chance[link], r[unsigned(out.pair[link])]):
                    continue
                out.pair[link], out.chance[link] = pair, chance
            leak[pair] = 1 - table.gamma + table.gamma * ending
            if len(outcomes) > 0 and leak[pair] > 0:
                for_ever = reward / leak[pair]
                assured = max(assured, for_ever)
                own = max(own, for_ever if ending > 0 or not leaves else -np.inf)
        rough[0, state], rough[1, state] = own, assured
    return size, least_cost, best_ending


def turn_round(table: Table, out: Outgoing, r: Floats, leak: Floats, links: Incoming) -> None:
    """A counting sort by target. `links.first` comes in holding the end of each target's links."""
    state, next_pair = 0, table.n_actions
    for i in span(0, len(links.source)):
        pair, target = unsigned(out.pair[i]), unsigned(out.target[i])
        while out.pair[i] >= next_pair:
            state, next_pair = state + 1, next_pair + table.n_actions
        links.first[target] -= 1
        link, weight = unsigned(links.first[target]), table.gamma * out.chance[i]
        scale = 1 / (leak[pair] + weight)
        links.source[link], links.gain[link], links.factor[link] = (
            state,
            r[pair] * scale,
            weight * scale,
        )


def survey(mdp: MDP) -> Survey:
    n, most = mdp.n_states, len(mdp.probability)
    out = Outgoing(np.empty(most, dtype=np.int32), np.empty(most, dtype=np.int32), np.empty(most))
    r, leak = np.empty((2, n * mdp.n_actions))
    slot, counts = np.full(n, -1, dtype=np.int32), np.zeros(n + 1, dtype=np.int32)
    rough = np.empty((2, n))
    scan = compiled(find_outgoing)
    size, least_cost, best_ending = scan(mdp.table, out, r, leak, slot, counts, rough)
    first = np.cumsum(counts, dtype=np.int32)
    links = Incoming(first, np.empty(size, dtype=np.int32), np.empty(size), np.empty(size))
    compiled(turn_round)(mdp.table, out, r, leak, links)
    is_certain = most == int(np.count_nonzero(mdp.offered))
    return Survey(links, rough[0], rough[1], least_cost, best_ending, is_certain)
