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
from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.engine.model.policies import NO_ACTION, marked
from pancakes_tui.engine.runtime.reporting import report

# An advantage below this share of the values at hand may be rounding error.
NOISE = 1e-14


def chain_of(mdp: MDP, policy: Ints) -> Chain:
    return Chain.of(mdp, marked(mdp, policy).astype(np.float64))


@dataclass(frozen=True, eq=False)
class PolicySpace:
    """What a policy may do: take an `allowed` action, or rest where it `may_rest`."""

    graph: Graph
    allowed: Bools
    may_rest: Bools

    @property
    def mdp(self) -> MDP:
        return self.graph.mdp

    @cached_property
    def first_proper(self) -> Ints:
        """A first policy: it ends the episode where that can be made certain, else it rests."""
        graph, allowed = self.graph, self.allowed
        if self.mdp.gamma < 1:
            policy = graph.heading(allowed)
            return np.where((policy < 0) & allowed.any(axis=1), allowed.argmax(axis=1), policy)
        if not self.may_rest.any():
            return graph.heading(allowed)
        policy = graph.heading(graph.surely_ending(allowed, np.zeros_like(self.may_rest)))
        safe = (policy >= 0) | self.may_rest
        return np.where(safe, policy, graph.heading(allowed, safe))

    def made_proper(self, policy: Ints, fallback: Ints) -> Ints:
        """At γ = 1 a policy must end or rest. Where this one never would, use the fallback."""
        if self.mdp.gamma < 1:
            return policy
        return np.where(chain_of(self.mdp, policy).never_ends(), fallback, policy)

    def nearest_proper(self, policy: Ints) -> Ints:
        """The nearest thing to any given policy that iteration can start from."""
        usable = (policy >= 0) & self.allowed[np.arange(len(policy)), policy]
        return self.made_proper(np.where(usable, policy, self.first_proper), self.first_proper)

    def greedy_and_proper(self, v: Floats, scale: Floats) -> Ints:
        return self.made_proper(self.improved(self.first_proper, v, scale), self.first_proper)

    def evaluate(self, policy: Ints) -> tuple[Floats, Floats]:
        """v, and the scale of its rounding error."""
        return chain_of(self.mdp, policy).solve(policy != NO_ACTION)

    def action_values(self, v: Floats) -> Floats:
        """q, with resting as a last column, so that `NO_ACTION` indexes it."""
        q = np.where(self.allowed, self.mdp.lookahead(v), -np.inf)
        rests = self.may_rest | ~self.allowed.any(axis=1)
        return np.column_stack([q, np.where(rests, 0, -np.inf)])

    def improved(self, policy: Ints, v: Floats, scale: Floats, noise: float = NOISE) -> Ints:
        """Greedy in v. A state keeps its action unless another is better, so ties never cycle."""
        mdp, states = self.mdp, np.arange(len(policy))
        q = self.action_values(v)
        greedy = q.argmax(axis=1)
        greedy[greedy == mdp.n_actions] = NO_ACTION
        size = np.abs(mdp.r) + (mdp.continuing @ scale).reshape(mdp.r.shape)
        margin = noise * (scale + np.where(greedy >= 0, size[states, greedy], 0))
        return np.where(q[states, greedy] > q[states, policy] + margin, greedy, policy)


def optimal_policy(policies: PolicySpace, policy: Ints) -> tuple[Ints, Floats]:
    """The optimal policy and its values, from a policy that ends or rests."""
    seen = set()
    while True:
        report("policy iteration")
        v, scale = policies.evaluate(policy)
        seen.add(hash(policy.tobytes()))
        better = policies.made_proper(policies.improved(policy, v, scale), policy)
        if hash(better.tobytes()) in seen:
            return policy, v
        policy = better
