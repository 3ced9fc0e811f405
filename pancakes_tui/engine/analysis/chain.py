"""The Markov reward process that a policy makes of an MDP, and its exact values."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from pancakes_tui.engine.analysis.components import components
from pancakes_tui.engine.analysis.graph import FAR, Graph
from pancakes_tui.engine.analysis.linear import exact_values, factorised, is_tangled
from pancakes_tui.engine.arrays import Bools, Floats, Ints, frozen
from pancakes_tui.engine.model.bellman import NO_ACTION, ROUNDING, Bellman
from pancakes_tui.engine.model.policies import row_any
from pancakes_tui.engine.model.selection import mixed, selected

MOST_BOUNDING_SWEEPS = 1000


def _mean_reward_bound(loops: Bellman, member: Ints) -> Floats | None:
    """By state, a number with the sign of its loop's reward per step, if sweeps can show it.

    For any h, that reward lies between the least and the greatest of r + Ph − h in the loop.
    """
    h, noise = np.zeros(loops.n_states), 1e-9 * np.abs(loops.r).max()
    for _ in range(MOST_BOUNDING_SWEEPS):
        change = loops.lookahead(h)[:, 0] - h
        gains, loses = (
            np.bincount(member, against) == 0 for against in (change < noise, change > -noise)
        )
        if (gains | loses).all():
            return change
        h += change / 2  # half, so that a periodic loop settles too
    return None


@dataclass(frozen=True, eq=False)
class Chain:
    """A state where the policy takes no action ends the episode at no reward."""

    bellman: Bellman
    gains: Bools  # some action of the policy has a positive expected reward here
    loses: Bools

    @classmethod
    def of(cls, bellman: Bellman, policy: Floats) -> Self:
        """For π(a | s)."""
        r, taken = bellman.by_action(bellman.r), policy > 0
        return cls(mixed(bellman, policy), row_any(taken & (r > 0)), row_any(taken & (r < 0)))

    @classmethod
    def following(cls, bellman: Bellman, policy: Ints) -> Self:
        """For one action in each state."""
        chain = selected(bellman, np.arange(len(policy)), policy=policy)
        r = np.where(policy == NO_ACTION, 0, chain.r)
        return cls(chain._replace(r=frozen(r)), r > 0, r < 0)

    @cached_property
    def graph(self) -> Graph:
        return Graph(self.bellman)

    def leads_to(self, targets: Bools) -> Bools:
        return self.graph.distance(self.bellman.usable(), targets) < FAR

    def never_ends(self) -> Bools:
        return ~self.leads_to(self.bellman.end_chance > 0)

    def loop_values(self) -> tuple[Bools, Floats]:
        """The states in loops that are never left, and their worth at γ = 1: 0, ±∞ or nan."""
        n, endless = self.bellman.n_states, np.flatnonzero(self.never_ends())
        looping, worth = np.zeros(n, dtype=bool), np.zeros(n)
        if not len(endless):
            return looping, worth
        part = selected(self.bellman, endless)
        group = components(part).label

        def any_in_group(states: Bools | Ints) -> Bools:
            return (np.bincount(group[states], minlength=len(group)) > 0)[group]

        source = np.repeat(np.arange(len(group)), np.diff(part.offsets))
        stays = ~any_in_group(source[group[source] != group[part.target]])
        gains = stays & any_in_group(self.gains[endless])
        loses = stays & any_in_group(self.loses[endless])
        looping[endless], worth[endless] = stays, np.select([gains, loses], [np.inf, -np.inf], 0.0)
        if (both := gains & loses).any():
            mean = self._mean_reward(endless[both], group[both])
            worth[endless[both]] = np.select([mean > 0, mean < 0], [np.inf, -np.inf], np.nan)
        return looping, worth

    def _mean_reward(self, states: Ints, group: Ints) -> Floats:
        """The reward per step g of each state's loop, from g + h = r + Ph.

        h is free up to a constant, so one state of each loop has h = 0 and its column holds g.
        """
        _, first, member = np.unique(group, return_index=True, return_inverse=True)
        loops, root, index = selected(self.bellman, states), first[member], np.arange(len(states))
        if is_tangled(loops) and (bound := _mean_reward_bound(loops, member)) is not None:
            return bound
        row = np.append(np.repeat(index, np.diff(loops.offsets)), index)
        column = np.append(loops.target, index)
        entry = np.append(-loops.chance, np.ones(len(index))) * (column != root[column])
        entries = (
            np.append(row, index),
            np.append(column, root),
            np.append(entry, np.ones(len(index))),
        )
        solve = factorised(len(index), *entries, pivots=True)
        mean, size = solve(loops.r.copy())[root], solve(np.abs(loops.r))[root]
        return np.where(np.abs(mean) <= 10 * ROUNDING * size, 0, mean)

    def settled(self) -> tuple[Bools, Floats]:
        """The states whose value needs no solving, and those values. See docs/values.md."""
        if self.bellman.gamma < 1:
            return np.zeros(len(self.gains), dtype=bool), np.zeros(len(self.gains))
        looping, worth = self.loop_values()
        up, down = self.leads_to(worth == np.inf), self.leads_to(worth == -np.inf)
        undefined = self.leads_to(np.isnan(worth)) | (up & down)
        v = np.select([undefined, up, down], [np.nan, np.inf, -np.inf], 0.0)
        return looping | (v != 0), v

    def solve(self, unknown: Bools) -> tuple[Floats, Floats]:
        """v on the `unknown` states, with 0 elsewhere, and the scale of its rounding error."""
        v, scale = np.zeros((2, len(unknown)))
        v[unknown], scale[unknown] = exact_values(selected(self.bellman, np.flatnonzero(unknown)))
        return v, scale
