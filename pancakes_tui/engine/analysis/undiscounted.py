"""Sets aside the states worth ±∞ at γ = 1, which leaves a problem that any method can solve.

The rules are in docs/values.md.
"""

from dataclasses import dataclass
from itertools import count

import numpy as np

from pancakes_tui.engine.analysis.chain import Chain
from pancakes_tui.engine.analysis.graph import FAR, Graph
from pancakes_tui.engine.analysis.improvement import PolicySpace
from pancakes_tui.engine.arrays import Bools, Floats, Ints
from pancakes_tui.engine.errors import NoOptimumError, PrecisionError
from pancakes_tui.engine.model.bellman import NO_ACTION, Bellman
from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.engine.model.policies import row_any
from pancakes_tui.engine.model.selection import selected


@dataclass(frozen=True, eq=False)
class FinitePart:
    policies: PolicySpace
    idle: Bools  # the actions that rest: they pay 0 and lead only to states that may rest
    hopeless: Bools  # by state: it is worth −∞

    def without_resting(self, policy: Ints, v: Floats) -> Ints:
        """The same policy, with real actions where it rests."""
        may_rest = self.policies.may_rest
        if not (resting := may_rest & (policy == NO_ACTION)).any():
            return policy
        # A state worth 0 that leads back to a resting one must idle too: together they
        # could make a loop of +1, −1, …, which has no value.
        chain = Chain.following(self.policies.bellman, policy)
        resting = may_rest & (v <= 0) & chain.leads_to(resting)
        return np.where(resting, self.idle.argmax(axis=1), policy)


def finite_part(bellman: Bellman) -> FinitePart:
    """Of equations in which no loop gains."""
    graph, usable = Graph(bellman), bellman.usable()
    if bellman.gamma < 1:
        nowhere = np.zeros(bellman.n_states, dtype=bool)
        return FinitePart(PolicySpace(graph, usable, nowhere), np.zeros_like(usable), nowhere)
    idle = graph.sustainable(bellman.by_action(bellman.r) == 0)
    may_rest = row_any(idle)
    allowed = graph.surely_ending(usable, may_rest)
    hopeless = row_any(usable) & ~row_any(allowed)
    return FinitePart(PolicySpace(graph, allowed, may_rest), idle, hopeless)


def bounded_part(mdp: MDP) -> tuple[Bellman, Ints]:
    """The equations without the states worth +∞, and by state the action that earns it, or −1.

    Raises `NoOptimumError` if an episode can reach a loop that gains on average.
    """
    bellman, policy = mdp.bellman, np.full(mdp.n_states, NO_ACTION)
    if mdp.gamma < 1 or not (pays := (bellman.r > 0) & (bellman.end_chance == 0)).any():
        return bellman, policy
    graph = Graph(bellman)
    looping, component = graph.looping(mdp.offered)
    paid = row_any(looping & pays.reshape(looping.shape))
    suspect = np.isin(component, component[paid])
    while suspect.any():
        loops = _gaining_loops_near(graph, looping & suspect[:, None], paid & suspect)
        if not (found := loops != NO_ACTION).any():
            break
        if (reached := found & graph.reachable(mdp.start > 0)).any():
            best_paid = np.where(reached, mdp.r[np.arange(mdp.n_states), loops], -np.inf).argmax()
            raise NoOptimumError(
                f"no optimum at γ = 1: a loop through {mdp.place(int(best_paid))} pays for ever. "
                "Lower γ (gamma) or set a horizon."
            )
        policy[found] = loops[found]
        suspect &= graph.distance(mdp.offered, found) == FAR
    if not (in_loop := policy != NO_ACTION).any():
        return bellman, policy
    policy = np.where(in_loop, policy, graph.heading(mdp.offered, in_loop))
    return bellman.only(mdp.offered & (policy == NO_ACTION)[:, None]), policy


def _gaining_loops_near(graph: Graph, looping: Bools, paid: Bools) -> Ints:
    """Looks ever further from the states that are `paid`, for as long as the walk is worth it."""
    distance, bellman = graph.distance(looping, paid), graph.bellman.only(looping)
    loops, reach = np.full(len(paid), NO_ACTION), 8
    while True:
        near, is_all = np.flatnonzero(distance <= reach), not (distance == reach).any()
        try:
            loops[near], plays = _gaining_loops(Graph(selected(bellman, near)))
            if (loops != NO_ACTION).any() or not (plays & (distance[near] == reach)).any():
                return loops
        except PrecisionError:  # a loop that only very rarely strays so far
            if is_all:
                raise
        reach *= 8


def _gaining_loops(graph: Graph) -> tuple[Ints, Bools]:
    """The actions of some loops that gain on average, or −1; and where it pays to play at all.

    This is policy iteration for a player who may quit at any time. It converges unless some loop
    gains, and then it comes to a policy that would gain if it went back in rather than quit.
    """
    bellman, usable = graph.bellman, graph.bellman.usable()
    policies = PolicySpace(graph, usable, may_rest=np.ones(bellman.n_states, dtype=bool))
    policy = np.full(bellman.n_states, NO_ACTION)
    for rounds in count():
        better = policies.improved(policy, *policies.evaluate(policy), noise=1e-11)
        never_quits = Chain.following(bellman, better).never_ends()
        # Most searches converge in a round or two, so the dearer test waits until then.
        if rounds >= 2 or never_quits.any():
            lasting = graph.sustainable(usable & ~graph.can_end_now)
            playing = row_any(lasting & (better[:, None] == np.arange(bellman.n_actions)))
            persistent = np.where(playing, better, graph.heading(lasting, playing))
            gains = Chain.following(bellman, persistent).loop_values()[1] == np.inf
            if gains.any():
                return np.where(gains, persistent, NO_ACTION), playing
        better = np.where(never_quits, policy, better)
        if np.array_equal(better, policy):
            break
        policy = better
    return np.full(bellman.n_states, NO_ACTION), policy != NO_ACTION
