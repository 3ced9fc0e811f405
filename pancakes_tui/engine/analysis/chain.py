"""The Markov reward process that a policy makes of an MDP, and its exact values."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array, diags_array, eye_array
from scipy.sparse.csgraph import connected_components, dijkstra
from scipy.sparse.linalg import splu

from pancakes_tui.engine.analysis.linear import solver_for
from pancakes_tui.engine.arrays import Bools, Floats, Ints
from pancakes_tui.engine.errors import PrecisionError
from pancakes_tui.engine.model.mdp import MDP, ROUNDING

TOO_LONG = (
    "floating point cannot give these values to 1e-6: from some states an episode takes an "
    "astronomical number of steps to end. Lower γ or set a horizon."
)


def reachable(edges: csr_array, sources: Bools) -> Bools:
    """The sources, and every state that a path leads to from one."""
    if not sources.any():
        return sources
    distance = dijkstra(edges, indices=np.flatnonzero(sources), unweighted=True, min_only=True)
    return np.isfinite(distance)


@dataclass(frozen=True, eq=False)
class Chain:
    gamma: float
    P: csr_array  # chances of moving on; what a row lacks of 1 is its `end_chance`
    end_chance: Floats
    r: Floats
    gains: Bools  # some action of the policy has a positive expected reward here
    loses: Bools

    @classmethod
    def of(cls, mdp: MDP, policy: Floats) -> Self:
        """A state where the policy takes no action ends the episode at no reward."""
        state, action = np.nonzero(policy)
        chance, r = policy[state, action], mdp.r[state, action]
        shape = (mdp.n_states, policy.size)
        mixer = csr_array((chance, (state, state * mdp.n_actions + action)), shape=shape)

        def total(weights: Floats | Bools) -> Floats:
            return np.bincount(state, weights, mdp.n_states).astype(np.float64)

        end_chance = np.where(total(chance) > 0, total(chance * mdp.end_chance[state, action]), 1)
        P = mixer @ mdp.continuing
        return cls(mdp.gamma, P, end_chance, total(chance * r), total(r > 0) > 0, total(r < 0) > 0)

    def leads_to(self, targets: Bools) -> Bools:
        return reachable(csr_array(self.P.T), targets)

    def never_ends(self) -> Bools:
        return ~self.leads_to(self.end_chance > 0)

    def loop_values(self) -> tuple[Bools, Floats]:
        """The states in loops that are never left, and their worth at γ = 1: 0, ±∞ or nan."""
        count, group = connected_components(self.P, connection="strong")
        edges = self.P.tocoo()

        def any_in_group(states: Bools | Ints) -> Bools:
            return (np.bincount(group[states], minlength=count) > 0)[group]

        exits = edges.row[group[edges.row] != group[edges.col]]
        looping = ~any_in_group(exits) & ~any_in_group(self.end_chance > 0)
        gains, loses = looping & any_in_group(self.gains), looping & any_in_group(self.loses)
        worth = np.select([gains, loses], [np.inf, -np.inf], 0.0)
        if (mixed := gains & loses).any():
            mean = self._mean_reward(np.flatnonzero(mixed), group[mixed])
            worth[mixed] = np.select([mean > 0, mean < 0], [np.inf, -np.inf], np.nan)
        return looping, worth

    def _mean_reward(self, states: Ints, group: Ints) -> Floats:
        """The reward per step g of each state's loop, from g + h = r + Ph.

        h is free up to a constant, so one state of each loop has h = 0 and its column holds g.
        """
        _, first, member = np.unique(group, return_index=True, return_inverse=True)
        n, root = len(states), first[member]
        index = np.arange(n)
        bias = (eye_array(n) - self.P[states][:, states]) @ diags_array(1.0 * (index != root))
        system = splu((bias + csr_array((np.ones(n), (index, root)), shape=(n, n))).tocsc())
        mean, size = system.solve(self.r[states])[root], system.solve(np.abs(self.r[states]))[root]
        return np.where(np.abs(mean) <= 10 * ROUNDING * size, 0, mean)

    def settled(self) -> tuple[Bools, Floats]:
        """The states whose value needs no solving, and those values. See docs/values.md."""
        if self.gamma < 1:
            return np.zeros(len(self.r), dtype=bool), np.zeros(len(self.r))
        looping, worth = self.loop_values()
        up, down = self.leads_to(worth == np.inf), self.leads_to(worth == -np.inf)
        undefined = self.leads_to(np.isnan(worth)) | (up & down)
        v = np.select([undefined, up, down], [np.nan, np.inf, -np.inf], 0.0)
        return looping | (v != 0), v

    def solve(self, unknown: Bools) -> tuple[Floats, Floats]:
        """v = r + γPv on the `unknown` states, with 0 elsewhere.

        Also gives the value that |r| would have, which is the scale of v's rounding error.
        """
        v, scale = np.zeros(len(self.r)), np.zeros(len(self.r))
        states = np.flatnonzero(unknown)
        if not len(states):
            return v, scale
        rows, r = self.gamma * self.P[states], self.r[states]
        moves = rows[:, states].tocoo()
        moves.data[moves.row == moves.col] = 0
        # The diagonal of I − γP is a sum of small chances; as 1 − γP it would lose their digits.
        leak = (1 - self.gamma) + self.gamma * self.end_chance[states] + rows @ (1.0 * ~unknown)
        system = (diags_array(leak + moves.sum(axis=1)) - moves).tocsc()
        solve = solver_for(system)
        try:
            x, size = solve(r), np.abs(solve(np.abs(r)))
        except RuntimeError:
            raise PrecisionError(TOO_LONG) from None
        if not np.isfinite(size).all():
            raise PrecisionError(TOO_LONG)
        # Iterative refinement: solve for the error and take it off, for as long as that helps.
        previous = np.inf
        while True:
            flow = np.bincount(moves.row, moves.data * (x[moves.col] - x[moves.row]), len(x))
            correction = solve(r + flow - leak * x)
            x += correction
            error = np.max(np.abs(correction) / np.maximum(1, np.abs(x)))
            if not 1e-15 < error < previous / 2:
                break
            previous = error
        if not error < 1e-7:
            raise PrecisionError(TOO_LONG)
        v[states], scale[states] = np.where(np.abs(x) <= ROUNDING * size, 0, x), size
        return v, scale

    def values(self, wanted: Bools | None = None) -> Floats:
        """v by state. With `wanted`, only those states and the ones they lead to are solved."""
        known, v = self.settled()
        needed = ~known if wanted is None else ~known & reachable(self.P, wanted & ~known)
        return v + self.solve(needed)[0]
