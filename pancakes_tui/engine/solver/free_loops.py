"""At γ = 1, states that can reach each other for nothing are as good as one.

Sweeps would take an age to spread a value through them, and their policy could circle for ever. So
each such end component becomes a binary tree of its members. Whatever leads into it leads to the
root, each member may take its own ways out or pass the choice down, and to pass from a leaf is to
rest.
"""

from typing import Self

import numpy as np

from pancakes_tui.engine.analysis.graph import Graph
from pancakes_tui.engine.arrays import Bools, Ints, frozen
from pancakes_tui.engine.model.bellman import Bellman
from pancakes_tui.engine.model.policies import row_any
from pancakes_tui.engine.model.selection import selected


class FreeLoops:
    @classmethod
    def among(cls, graph: Graph, idle: Bools) -> Self | None:
        """The loops that these free actions make, if any."""
        inside, component = graph.looping(idle)
        return cls(graph, inside, component) if inside.any() else None

    def __init__(self, graph: Graph, inside: Bools, component: Ints) -> None:
        self.graph, self.inside, n = graph, inside, graph.bellman.n_states
        members = np.flatnonzero(row_any(self.inside))
        self.members = members = members[np.argsort(component[members], kind="stable")]
        firsts = np.flatnonzero(np.diff(component[members], prepend=-1))
        sizes = np.diff(firsts, append=len(members))
        first, end = np.repeat(firsts, sizes), np.repeat(firsts + sizes, sizes)
        self.roots, self.root = members[firsts], np.arange(n + 1, dtype=np.int32)
        self.root[members] = members[first]
        below = (2 * np.arange(len(members)) - first)[:, None] + [1, 2]
        self.children = np.full((n, 2), n)
        self.children[members] = np.where(below < end[:, None], members.take(below, mode="clip"), n)

    def collapsed(self, allowed: Bools) -> Bellman:
        """The same values at the roots and outside. Each state has two more actions, to pass."""
        n, n_actions = allowed.shape
        exits = selected(self.graph.bellman.only(allowed & ~self.inside), np.arange(n))
        source = np.repeat(np.arange(n), np.diff(exits.offsets[::n_actions]))
        # To fall back into the same component is to have another try.
        target = self.root[exits.target]
        target = np.where(target == self.root[source], source, target).astype(np.int32)
        passes = np.zeros((n, 2), dtype=bool)
        passes[self.members] = True
        places = np.repeat(exits.offsets[n_actions::n_actions], 2)[passes.ravel()]
        counts = np.hstack([np.diff(exits.offsets).reshape(n, -1), passes])
        return exits._replace(
            n_actions=n_actions + 2,
            has_endings=True,
            offsets=frozen(np.append(0, np.cumsum(counts)).astype(np.int32)),
            chance=frozen(np.insert(exits.chance, places, 1)),
            target=frozen(np.insert(target, places, self.children[passes])),
            r=frozen(np.hstack([exits.by_action(exits.r), np.where(passes, 0, -np.inf)]).ravel()),
            end_chance=frozen(
                np.hstack([exits.by_action(exits.end_chance), self.children == n]).ravel()
            ),
        )

    def expanded(self, policy: Ints) -> Ints:
        """Members head for the one whose way out was chosen, or else stay inside for ever."""
        n, n_actions = self.inside.shape
        leaves, at = np.zeros(n, dtype=bool), self.roots
        while len(at):
            passes = policy[at] >= n_actions
            leaves[at[~passes]] = True
            at = self.children[at[passes], policy[at[passes]] - n_actions]
            at = at[at < n]
        onward = self.graph.heading(self.inside, leaves)
        onward = np.where(onward >= 0, onward, self.inside.argmax(axis=1))
        return np.where(row_any(self.inside) & ~leaves, onward, policy)
