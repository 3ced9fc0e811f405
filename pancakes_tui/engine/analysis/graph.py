"""What can and must happen in an MDP, whatever the probabilities.

Sets of actions are boolean arrays by state and action.
"""

from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from pancakes_tui.engine.analysis.chain import Chain, reachable
from pancakes_tui.engine.arrays import Bools, Floats, Ints
from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.engine.model.policies import NO_ACTION, random_policy
from pancakes_tui.engine.runtime.jit import fitted
from pancakes_tui.engine.runtime.reporting import report

FAR = np.iinfo(np.int32).max


def search_backwards(into: Any, allowed: Bools, left: Ints, distance: Ints, queue: Ints) -> None:
    """Breadth first, from the states with nothing `left`, which stand first in the queue.

    Each allowed action that can lead to a state found is struck off, and counts against its own
    state's `left`. That state is found in turn when nothing is left.
    """
    bounds, pairs = into
    head = queued = 0
    while queued < len(queue) and left[queue[queued]] == 0:
        queued += 1
    while head < queued:
        reached = queue[head]
        head += 1
        for i in range(bounds[reached], bounds[reached + 1]):
            state, action = divmod(pairs[i], allowed.shape[1])
            if left[state] > 0 and allowed[state, action]:
                allowed[state, action] = False
                left[state] -= 1
                if left[state] == 0:
                    distance[state], queue[queued] = distance[reached] + 1, state
                    queued += 1


class Graph:
    def __init__(self, mdp: MDP) -> None:
        self.mdp = mdp

    @cached_property
    def _incoming(self) -> tuple[Ints, Ints]:
        """For each state, the pairs that can lead to it."""
        by_next_state = self.mdp.continuing.tocsc()
        return by_next_state.indptr.astype(np.int32), by_next_state.indices.astype(np.int32)

    def _search(self, allowed: Bools, left: Ints) -> tuple[Bools, Ints]:
        """The actions that were not struck off, and the distances."""
        kept, distance = np.array(allowed), np.where(left == 0, 0, FAR)
        search = fitted(search_backwards, len(self.mdp.probability))
        search(self._incoming, kept, left, distance, np.argsort(left != 0, kind="stable"))
        return kept, distance

    def _edges(self, allowed: Bools) -> tuple[Ints, Ints]:
        """(pair, next state) of each way in which an allowed action can continue."""
        edges = self.mdp.continuing.tocoo()
        kept = allowed.ravel()[edges.row]
        return edges.row[kept], edges.col[kept]

    def reachable(self) -> Bools:
        """The states that some episode can be in."""
        return reachable(Chain.of(self.mdp, random_policy(self.mdp)).P, self.mdp.start > 0)

    def distance(self, allowed: Bools, goals: Bools) -> Ints:
        """The fewest steps to a goal, with luck; `FAR` if there is no way."""
        return self._search(allowed, np.where(goals, 0, 1))[1]

    def can_end(self, allowed: Bools) -> Bools:
        """The states where an allowed action has a chance to end the episode at once."""
        states: Bools = np.any(allowed & (self.mdp.end_chance > 0), axis=1)
        return states

    def sustainable(self, allowed: Bools) -> Bools:
        """The allowed actions after which one can keep to allowed actions, come what may."""
        return self._search(allowed, allowed.sum(axis=1))[0]

    def surely_ending(self, allowed: Bools, havens: Bools) -> Bools:
        """The allowed actions after which an ending or a haven can still be made certain."""
        while True:
            report("looking for dead ends")
            allowed = self.sustainable(allowed)
            cut_off = self.distance(allowed, self.can_end(allowed) | havens) == FAR
            if not allowed[cut_off].any():
                return allowed
            allowed = allowed & ~cut_off[:, None]

    def looping(self, allowed: Bools) -> tuple[Bools, Ints]:
        """The actions that a policy can repeat for ever, and each state's end component."""
        n_states, n_actions = allowed.shape
        allowed = allowed & (self.mdp.end_chance == 0)
        while True:
            report("looking for loops")
            allowed = self.sustainable(allowed)
            pair, target = self._edges(allowed)
            source = pair // n_actions
            moves = csr_array((np.ones(len(pair)), (source, target)), shape=(n_states, n_states))
            _, component = connected_components(moves, connection="strong")
            leaving = pair[component[source] != component[target]]
            if not len(leaving):
                return allowed, component
            allowed.flat[leaving] = False

    def heading(self, allowed: Bools, goals: Bools | None = None) -> Ints:
        """A policy that makes for the goals, or for an ending; −1 where it cannot get there.

        Each action has a chance of getting nearer, and is the one that gets nearest on average.
        """
        nearer, ahead = self.nearing(allowed, goals)
        return np.where(
            nearer.any(axis=1), np.where(nearer, ahead, np.inf).argmin(axis=1), NO_ACTION
        )

    def nearing(self, allowed: Bools, goals: Bools | None = None) -> tuple[Bools, Floats]:
        """The allowed actions that may get nearer, and how far off each leaves one on average."""
        mdp = self.mdp
        distance = self.distance(allowed, self.can_end(allowed) if goals is None else goals)
        here = np.repeat(distance, np.diff(mdp.offsets[:: mdp.n_actions]))
        there = np.where(mdp.ends, -1 if goals is None else FAR, distance[mdp.next_state])
        nearer = allowed & (mdp.expect(there < here) > 0) & (distance < FAR)[:, None]
        return nearer, mdp.expect(1.0 * np.minimum(there, here + 2))
