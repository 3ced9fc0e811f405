"""Exact policy evaluation and improvement, made safe for γ = 1.

Policies here are one action per state. `NO_ACTION` rests: it earns nothing from then on. A policy
is proper if it ends the episode, or rests, for certain.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pancakes_tui.engine.analysis.chain import Chain
from pancakes_tui.engine.analysis.graph import Graph
from pancakes_tui.engine.arrays import Bools, Floats, Ints
from pancakes_tui.engine.model.bellman import NO_ACTION, Bellman
from pancakes_tui.engine.model.policies import row_any
from pancakes_tui.engine.runtime.reporting import report

# An advantage below this share of the values at hand may be rounding error.
NOISE = 1e-14


@dataclass(frozen=True, eq=False)
class PolicySpace:
    """What a policy may do: take an `allowed` action, or rest where it `may_rest`."""

    graph: Graph
    allowed: Bools
    may_rest: Bools

    @property
    def bellman(self) -> Bellman:
        return self.graph.bellman

    @cached_property
    def first_proper(self) -> Ints:
        """A first policy: it ends the episode where that can be made certain, else it rests."""
        graph, allowed = self.graph, self.allowed
        if self.bellman.gamma < 1:
            policy = graph.heading(allowed)
            return np.where((policy < 0) & row_any(allowed), allowed.argmax(axis=1), policy)
        if not self.may_rest.any():
            return graph.heading(allowed)
        policy = graph.heading(graph.surely_ending(allowed, np.zeros_like(self.may_rest)))
        safe = (policy >= 0) | self.may_rest
        return np.where(safe, policy, graph.heading(allowed, safe))

    def made_proper(self, policy: Ints, fallback: Ints) -> Ints:
        """At γ = 1 a policy must end or rest. Where this one never would, use the fallback."""
        if self.bellman.gamma < 1:
            return policy
        return np.where(Chain.following(self.bellman, policy).never_ends(), fallback, policy)

    def nearest_proper(self, policy: Ints) -> Ints:
        """The nearest thing to any given policy that iteration can start from."""
        usable = (policy >= 0) & self.allowed[np.arange(len(policy)), policy]
        return self.made_proper(np.where(usable, policy, self.first_proper), self.first_proper)

    def greedy_and_proper(self, v: Floats, scale: Floats) -> Ints:
        return self.made_proper(self.improved(self.first_proper, v, scale), self.first_proper)

    def evaluate(self, policy: Ints) -> tuple[Floats, Floats]:
        """v, and the scale of its rounding error."""
        return Chain.following(self.bellman, policy).solve(policy != NO_ACTION)

    def action_values(self, v: Floats) -> Floats:
        """q, with resting as a last column, so that `NO_ACTION` indexes it."""
        q = np.where(self.allowed, self.bellman.lookahead(v), -np.inf)
        rests = self.may_rest | ~row_any(self.allowed)
        return np.column_stack([q, np.where(rests, 0, -np.inf)])

    def improved(self, policy: Ints, v: Floats, scale: Floats, noise: float = NOISE) -> Ints:
        """Greedy in v. A state keeps its action unless another is better, so ties never cycle.

        Of those that differ only by rounding it takes the first, whatever the scale of reward.
        """
        bellman, states = self.bellman, np.arange(len(policy))
        q = self.action_values(v)
        top = q.argmax(axis=1)
        acts = top < bellman.n_actions
        size = np.abs(bellman.by_action(bellman.r)) + bellman.ahead(scale)
        margin = noise * (scale + np.where(acts, size[states, top * acts], 0))
        best = q[states, top]
        greedy = (q >= (best - margin / 2)[:, None]).argmax(axis=1)
        greedy[greedy == bellman.n_actions] = NO_ACTION
        return np.where(best > q[states, policy] + margin, greedy, policy)


def optimal_policy(policies: PolicySpace, policy: Ints) -> tuple[Ints, Floats]:
    """The optimal policy and its values, from a policy that ends or rests."""
    seen = set()
    while True:
        report("policy iteration")
        v, scale = policies.evaluate(policy)
        seen.add(hash(policy.tobytes()))
        better = policies.improved(policy, v, scale)
        if not np.array_equal(better, policy):
            better = policies.made_proper(better, policy)
        if hash(better.tobytes()) in seen:
            return policy, v
        policy = better
