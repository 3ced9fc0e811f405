"""Sets aside the states worth ±∞ at γ = 1, which leaves a problem that any method can solve.

The rules are in docs/values.md.
"""

from dataclasses import dataclass
from itertools import count

import numpy as np

from pancakes_tui.engine.analysis.graph import FAR, Graph
from pancakes_tui.engine.analysis.improvement import PolicySpace, chain_of
from pancakes_tui.engine.arrays import Bools, Floats, Ints
from pancakes_tui.engine.errors import NoOptimumError
from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.engine.model.policies import NO_ACTION
from pancakes_tui.engine.model.values import Solution


@dataclass(frozen=True, eq=False)
class FinitePart:
    policies: PolicySpace
    idle: Bools  # the actions that rest: they pay 0 and lead only to states that may rest
    infinite: Floats  # by state: ±∞, or 0 where the value is finite
    gaining_policy: Ints  # by state: the action to take where the value is +∞

    def solution(self, policy: Ints, v: Floats, error: Floats | float = 0.0) -> Solution:
        """Puts back the infinite states, and turns resting into real actions."""
        mdp, may_rest = self.policies.mdp, self.policies.may_rest
        resting = may_rest & (policy == NO_ACTION)
        if resting.any():
            # A state worth 0 that leads back to a resting one must idle too: together they
            # could make a loop of +1, −1, …, which has no value.
            resting = may_rest & (v <= error) & chain_of(mdp, policy).leads_to(resting)
            policy = np.where(resting, self.idle.argmax(axis=1), policy)
        if self.infinite.any():
            policy = np.where(self.infinite > 0, self.gaining_policy, policy)
            policy = np.where(self.infinite < 0, mdp.offered.argmax(axis=1), policy)
        return Solution(mdp, (v + self.infinite)[None], chosen=policy, error=error)


def finite_part(mdp: MDP) -> FinitePart:
    """Raises `NoOptimumError` if an episode can reach a loop that gains on average."""
    graph, nowhere = Graph(mdp), np.zeros(mdp.n_states, dtype=bool)
    if mdp.gamma < 1:
        policies = PolicySpace(graph, mdp.offered, nowhere)
        no_policy = np.full(mdp.n_states, NO_ACTION)
        return FinitePart(policies, np.zeros_like(mdp.offered), np.zeros(mdp.n_states), no_policy)

    gaining_policy = _gaining_policy(graph)
    unbounded = gaining_policy != NO_ACTION
    allowed = mdp.offered & ~unbounded[:, None]
    idle = graph.sustainable(allowed & (mdp.r == 0))
    may_rest = np.any(idle, axis=1)
    allowed = graph.surely_ending(allowed, may_rest)
    hopeless = mdp.has_actions & ~allowed.any(axis=1)
    infinite = np.select([unbounded, hopeless], [np.inf, -np.inf], 0.0)
    return FinitePart(PolicySpace(graph, allowed, may_rest), idle, infinite, gaining_policy)


def _gaining_policy(graph: Graph) -> Ints:
    """For each state that can reach a loop that gains, an action that goes there or stays in it."""
    mdp = graph.mdp
    policy = np.full(mdp.n_states, NO_ACTION)
    pays = mdp.r > 0
    if not (pays & (mdp.end_chance == 0)).any():
        return policy
    looping, component = graph.looping(mdp.offered)
    suspect = np.isin(component, component[(looping & pays).any(axis=1)])
    while suspect.any():
        loops = _gaining_loops(graph, looping & suspect[:, None])
        if not (found := loops != NO_ACTION).any():
            break
        if (reached := found & graph.reachable()).any():
            best_paid = np.where(reached, mdp.r[np.arange(mdp.n_states), loops], -np.inf).argmax()
            raise NoOptimumError(
                f"no optimum at γ = 1: a loop through {mdp.place(int(best_paid))} pays for ever. "
                "Lower γ (gamma) or set a horizon."
            )
        policy[found] = loops[found]
        suspect &= graph.distance(mdp.offered, found) == FAR
    in_loop = policy != NO_ACTION
    if not in_loop.any():
        return policy
    return np.where(in_loop, policy, graph.heading(mdp.offered, in_loop))


def _gaining_loops(graph: Graph, looping: Bools) -> Ints:
    """The actions of some loops that gain on average, if there are any; −1 elsewhere.

    This is policy iteration for a player who may quit at any time. It converges unless some loop
    gains, and then it comes to a policy that would gain if it went back in rather than quit.
    """
    mdp = graph.mdp
    policies = PolicySpace(graph, looping, may_rest=np.ones(mdp.n_states, dtype=bool))
    policy = np.full(mdp.n_states, NO_ACTION)
    for rounds in count():
        better = policies.improved(policy, *policies.evaluate(policy), noise=1e-11)
        never_quits = chain_of(mdp, better).never_ends()
        # Most searches converge in a round or two, so the dearer test waits until then.
        if rounds >= 2 or never_quits.any():
            playing = better != NO_ACTION
            persistent = np.where(playing, better, graph.heading(looping, playing))
            gains = chain_of(mdp, persistent).loop_values()[1] == np.inf
            if gains.any():
                return np.where(gains, persistent, NO_ACTION)
        better = np.where(never_quits, policy, better)
        if np.array_equal(better, policy):
            break
        policy = better
    return np.full(mdp.n_states, NO_ACTION)
