"""What can and must happen in an MDP, whatever the probabilities.

Sets of actions are boolean arrays by state and action.
"""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from pancakes_tui.engine.analysis.chain import Chain, reachable
from pancakes_tui.engine.arrays import Bools, Ints
from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.engine.model.policies import NO_ACTION, random_policy
from pancakes_tui.engine.runtime.jit import fitted
from pancakes_tui.engine.runtime.reporting import report

FAR = np.iinfo(np.int32).max


def search_backwards(
    bounds: Ints, pairs: Ints, allowed: Bools, distance: Ints, queue: Ints, queued: int
) -> None:
    """Breadth-first search from the queued states, against the direction of allowed actions."""
    n_actions, head = allowed.shape[1], 0
    while head < queued:
        reached = queue[head]
        head += 1
        for i in range(bounds[reached], bounds[reached + 1]):
            state, action = divmod(pairs[i], n_actions)
            if distance[state] == FAR and allowed[state, action]:
                distance[state] = distance[reached] + 1
                queue[queued] = state
                queued += 1


def prune_backwards(
    bounds: Ints, pairs: Ints, allowed: Bools, left: Ints, queue: Ints, queued: int
) -> None:
    """Disallows each action that can lead to a queued state, and queues states left with none."""
    n_actions, head = allowed.shape[1], 0
    while head < queued:
        lost = queue[head]
        head += 1
        for i in range(bounds[lost], bounds[lost + 1]):
            state, action = divmod(pairs[i], n_actions)
            if allowed[state, action]:
                allowed[state, action] = False
                left[state] -= 1
                if left[state] == 0:
                    queue[queued] = state
                    queued += 1


class Graph:
    def __init__(self, mdp: MDP) -> None:
        self.mdp = mdp

    @cached_property
    def _incoming(self) -> tuple[Ints, Ints]:
        """For each state, the pairs that can lead to it."""
        by_next_state = self.mdp.continuing.tocsc()
        return by_next_state.indptr.astype(np.int32), by_next_state.indices.astype(np.int32)

    def _queue(self, states: Bools) -> tuple[Ints, int]:
        return np.argsort(~states, kind="stable"), int(states.sum())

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
        distance = np.where(goals, 0, FAR)
        search = fitted(search_backwards, len(self.mdp.probability))
        search(*self._incoming, np.array(allowed), distance, *self._queue(goals))
        return distance

    def can_end(self, allowed: Bools) -> Bools:
        """The states where an allowed action has a chance to end the episode at once."""
        states: Bools = np.any(allowed & (self.mdp.end_chance > 0), axis=1)
        return states

    def sustainable(self, allowed: Bools) -> Bools:
        """The allowed actions after which one can keep to allowed actions, come what may."""
        kept, left = np.array(allowed), allowed.sum(axis=1)
        prune = fitted(prune_backwards, len(self.mdp.probability))
        prune(*self._incoming, kept, left, *self._queue(left == 0))
        return kept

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
        mdp = self.mdp
        distance = self.distance(allowed, self.can_end(allowed) if goals is None else goals)
        here = np.repeat(distance, np.diff(mdp.offsets[:: mdp.n_actions]))
        there = np.where(mdp.ends, -1 if goals is None else FAR, distance[mdp.next_state])
        nearer = allowed & (mdp.expect(there < here) > 0) & (distance < FAR)[:, None]
        mean = np.where(nearer, mdp.expect(1.0 * np.minimum(there, here + 2)), np.inf)
        return np.where(nearer.any(axis=1), mean.argmin(axis=1), NO_ACTION)
