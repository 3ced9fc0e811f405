"""What can and must happen in an MDP, whatever the probabilities.

Sets of actions are boolean arrays by state and action.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from pancakes_tui.engine.analysis.components import UNREACHED, components
from pancakes_tui.engine.arrays import Bools, Floats, Ints, frozen
from pancakes_tui.engine.model.bellman import NO_ACTION, Bellman, outcomes_of
from pancakes_tui.engine.model.policies import row_any, row_count
from pancakes_tui.engine.runtime.jit import span, unsigned
from pancakes_tui.engine.runtime.reporting import report

FAR = np.iinfo(np.int32).max


class Arrivals(NamedTuple):
    """Entries `first[t]` up to `first[t + 1]` are the pairs that can lead to state t."""

    first: Ints
    pair: Ints


def sort_by_target(bellman: Bellman, into: Arrivals) -> None:
    for target in bellman.target:
        into.first[unsigned(target)] += 1
    for state in span(1, len(into.first)):
        into.first[state] += into.first[unsigned(state - 1)]
    for pair in range(len(bellman.r) - 1, -1, -1):
        for i in outcomes_of(bellman.offsets, pair):
            target = unsigned(bellman.target[i])
            into.first[target] -= 1
            into.pair[unsigned(into.first[target])] = pair


def search_backwards(
    into: Arrivals, allowed: Bools, left: Ints, distance: Ints, queue: Ints
) -> None:
    """Breadth first, from the states with nothing `left`.

    Each allowed pair that can lead to a state found is struck off, and counts against its own
    state's `left`. That state is found in turn when nothing is left.
    """
    head, queued, n_actions = 0, 0, unsigned(len(allowed) // len(left))
    for state in span(0, len(left)):
        distance[state], queue[unsigned(queued)] = FAR if left[state] else 0, state
        queued += left[state] == 0
    while head < queued:
        reached = queue[unsigned(head)]
        head += 1
        for i in outcomes_of(into.first, reached):
            pair = unsigned(into.pair[i])
            if allowed[pair] and left[pair // n_actions] > 0:
                allowed[pair], state = False, pair // n_actions
                left[state] -= 1
                if left[state] == 0:
                    distance[state], queue[unsigned(queued)] = (
                        distance[unsigned(reached)] + 1,
                        state,
                    )
                    queued += 1


def strike_leavers(bellman: Bellman, label: Ints, allowed: Bools) -> bool:
    """Strikes off each pair that can leave its state's component. True if there was any."""
    struck = False
    for state in span(0, bellman.n_states):
        for pair in span(state * bellman.n_actions, (state + 1) * bellman.n_actions):
            if allowed[pair]:
                for i in outcomes_of(bellman.offsets, pair):
                    if label[unsigned(bellman.target[i])] != label[state]:
                        allowed[pair], struck = False, True
    return struck


def measure_steps(bellman: Bellman, distance: Ints, nearer: Bools, ahead: Floats) -> None:
    """Of the pairs in `nearer`, keeps those that may get nearer, and fills in `ahead` for them."""
    for state in span(0, bellman.n_states):
        here = int(distance[state]) + 0
        for pair in span(state * bellman.n_actions, (state + 1) * bellman.n_actions):
            nearest, mean = here, 0.0
            if nearer[pair] and here < FAR:
                for i in outcomes_of(bellman.offsets, pair):
                    there = distance[unsigned(bellman.target[i])]
                    nearest = min(nearest, there)
                    mean += bellman.chance[i] * min(there, here + 2)
            nearer[pair], ahead[pair] = nearest < here, mean if nearest < here else np.inf


class Graph:
    def __init__(self, bellman: Bellman) -> None:
        self.bellman = bellman
        self.can_end_now = bellman.by_action(bellman.end_chance) > 0

    @cached_property
    def _arrivals(self) -> Arrivals:
        bellman = self.bellman
        into = Arrivals(np.zeros(bellman.n_states + 1, np.int32), np.empty_like(bellman.target))
        bellman.run(sort_by_target)(bellman, into)
        return into

    def _search(self, allowed: Bools, left: Ints) -> tuple[Bools, Ints]:
        """The actions that were not struck off, and the distances."""
        kept, (distance, queue) = allowed.flatten(), np.empty((2, len(left)), dtype=np.int32)
        search = self.bellman.run(search_backwards)
        search(self._arrivals, kept, left.astype(np.int32), distance, queue)
        return kept.reshape(allowed.shape), distance

    def _keeping_to(self, allowed: Bools) -> Bellman:
        """Every other action ends the episode."""
        bellman = self.bellman
        kept = np.repeat(allowed.ravel(), np.diff(bellman.offsets))
        return bellman._replace(target=frozen(np.where(kept, bellman.target, bellman.n_states)))

    def reachable(self, sources: Bools, allowed: Bools | None = None) -> Bools:
        """The sources, and every state that allowed actions can lead to from one."""
        bellman = self.bellman if allowed is None else self._keeping_to(allowed)
        reached: Bools = components(bellman, np.flatnonzero(sources)).label != UNREACHED
        return reached

    def distance(self, allowed: Bools, goals: Bools) -> Ints:
        """The fewest steps to a goal, with luck; `FAR` if there is no way."""
        if not goals.any():
            return np.full(len(goals), FAR, dtype=np.int32)
        return self._search(allowed, (~goals).view(np.int8))[1]

    def can_end(self, allowed: Bools) -> Bools:
        """The states where an allowed action has a chance to end the episode at once."""
        return row_any(allowed & self.can_end_now)

    def sustainable(self, allowed: Bools) -> Bools:
        """The allowed actions after which one can keep to allowed actions, come what may."""
        return self._search(allowed, row_count(allowed))[0] if allowed.any() else allowed

    def surely_ending(self, allowed: Bools, havens: Bools) -> Bools:
        """The allowed actions after which an ending or a haven can still be made certain."""
        while True:
            report("looking for dead ends")
            allowed = self.sustainable(allowed)
            cut_off = self.distance(allowed, self.can_end(allowed) | havens) == FAR
            if not allowed[cut_off].any():
                return allowed
            allowed = allowed & ~cut_off[:, None]

    def returning(self, allowed: Bools) -> Bools:
        """The allowed actions after which there is always some way back."""
        kept, label = allowed & ~self.can_end_now, components(self.bellman).label
        self.bellman.run(strike_leavers)(self.bellman, label, kept.reshape(-1))
        return kept

    def looping(self, allowed: Bools) -> tuple[Bools, Ints]:
        """The actions that a policy can repeat for ever, and each state's end component."""
        allowed, bellman = allowed & ~self.can_end_now, self.bellman
        while (allowed := self.sustainable(allowed)).any():
            report("looking for loops")
            label = components(self._keeping_to(allowed)).label
            if not bellman.run(strike_leavers)(bellman, label, allowed.reshape(-1)):
                return allowed, label
        return allowed, np.arange(bellman.n_states, dtype=np.int32)

    def heading(self, allowed: Bools, goals: Bools | None = None) -> Ints:
        """A policy that makes for the goals, or for an ending; −1 where it cannot get there.

        Each action has a chance of getting nearer, and is the one that gets nearest on average.
        """
        nearer, ahead = self.nearing(allowed, goals)
        return np.where(row_any(nearer), ahead.argmin(axis=1), NO_ACTION)

    def nearing(self, allowed: Bools, goals: Bools | None = None) -> tuple[Bools, Floats]:
        """The allowed actions that may get nearer, and how far off each leaves one on average."""
        distance = self.distance(allowed, self.can_end(allowed) if goals is None else goals)
        distance = np.append(distance, np.int32(-1 if goals is None else FAR))
        nearer, ahead = allowed.flatten(), np.empty(allowed.size)
        self.bellman.run(measure_steps)(self.bellman, distance, nearer, ahead)
        return nearer.reshape(allowed.shape), ahead.reshape(allowed.shape)
