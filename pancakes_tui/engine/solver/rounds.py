"""Policy iteration that evaluates each policy only roughly, until the policy stops changing.

It takes a few rounds on almost any MDP, unless news must travel a long way by one state a round.
"""

from collections.abc import Callable

import numpy as np

from pancakes_tui.engine.analysis.krylov import iterate
from pancakes_tui.engine.analysis.linear import exact_values
from pancakes_tui.engine.arrays import Floats, Ints, frozen
from pancakes_tui.engine.errors import PrecisionError
from pancakes_tui.engine.model.bellman import NO_ACTION, Bellman, pair_value
from pancakes_tui.engine.model.selection import selected
from pancakes_tui.engine.runtime.jit import span
from pancakes_tui.engine.runtime.reporting import report
from pancakes_tui.engine.solver.proof import MARGIN, Proven
from pancakes_tui.engine.solver.search import Search
from pancakes_tui.engine.solver.structure import is_sparse, sweeping_order

SLOWEST_MIXING = 0.85  # the factor by which a sweep must shrink the spread
MOST_SWEEPS = 16  # between two evaluations
FEW_STEPS = 25  # of Krylov's, after which a depth-first order is tried


def mix(chain: Bellman, v: Floats, spare: Floats, share: float, goal: float) -> bool:
    """Sweeps a chain that never ends, for as long as it soon forgets where it began.

    All values then change alike, and that part of the error has a formula (MacQueen, 1966).
    True once the spread of the changes is `share` of what it was, or at most `goal`.
    """
    first, sweeps = 0.0, 0
    while True:
        low, high, sweeps = np.inf, -np.inf, sweeps + 1
        for s in span(0, chain.n_states):
            spare[s] = pair_value(chain, v, s)
            low, high = min(low, spare[s] - v[s]), max(high, spare[s] - v[s])
        first = high - low if sweeps == 1 else first
        is_done = high - low <= max(goal, share * first)
        shift = (low + high) / 2 * chain.gamma / (1 - chain.gamma) if is_done else 0.0
        for s in span(0, chain.n_states):
            v[s] = spare[s] + shift
        if is_done or high - low > first * SLOWEST_MIXING ** (sweeps - 3):
            return bool(is_done)


def steps_to_factorise(n_states: int) -> int:
    """About how many Krylov steps cost as much as the sparse factors of a grid."""
    return 100 + int(n_states**0.5) // 5


class Evaluator:
    """Goes on to a dearer method when a cheaper one proves slow."""

    def __init__(self, bellman: Bellman, states: Ints, is_in_order: bool) -> None:
        self.bellman, self.states, self.is_in_order = bellman, states, is_in_order
        self.method = "krylov" if bellman.has_endings or bellman.gamma == 1 else "mixing"
        self.steps = 0  # that Krylov's method last took

    def evaluate(self, v: Floats, policy: Ints, share: float, goal: float) -> None:
        """Cuts the residual of `v` to `share` of what it is, or to `goal`."""
        states, values = self.states, np.append(v[self.states], 0)
        chain = selected(self.bellman, states, v, policy, solves_loops=self.method == "krylov")
        if self.method == "mixing":
            is_done = chain.run(mix)(chain, values, np.empty(len(states)), share, 2 * goal)
        elif self.method == "krylov":
            most = steps_to_factorise(len(states)) if self.is_in_order else FEW_STEPS
            steps = iterate(chain, values, share, goal, most)
            is_done, self.steps = steps is not None, most if steps is None else steps
        else:
            is_done, values = True, exact_values(chain)[0]
        if is_done:
            v[states] = values[: len(states)]
            return
        if self.method == "krylov" and not self.is_in_order:
            self.states, self.is_in_order = states[sweeping_order(chain)], True
        else:
            self.method = "krylov" if self.method == "mixing" else "factors"
        self.evaluate(v, policy, share, goal)


def _settle(
    evaluator: Evaluator,
    orders: tuple[Ints, ...],
    v: Floats,
    policy: Ints,
    tolerance_for: Callable[[Floats], float],
    most: int,
) -> str | None:
    """Gives the method of evaluation, or None if `most` rounds are not enough.

    The sweeps take the `orders` in turn.
    """
    bellman, states = evaluator.bellman, orders[-1]
    switched, roughest, residual = len(states), 0.1, np.inf
    for turn in range(most):
        report("policy iteration")
        share = min((switched / len(states)) ** 1.5, roughest)
        try:
            evaluator.evaluate(v, policy, share, tolerance_for(v[states]) / 4)
        except PrecisionError:
            return None  # rough values have led to a policy that never ends
        tolerance, before = tolerance_for(v[states]), residual
        order = states if turn and evaluator.method == "mixing" else orders[turn % len(orders)]
        residual, switched = bellman.sweep(order, v, policy, MARGIN * tolerance)
        if residual <= (1 - MARGIN) * tolerance:
            return evaluator.method
        if residual > 0.95 * before:
            roughest /= 10  # where episodes are long, a small residual hides a large error
        # Where evaluating is dear, some sweeps between take the policy further for little more.
        for extra in range(min(evaluator.steps // bellman.n_actions, MOST_SWEEPS, switched)):
            bellman.sweep(orders[(turn + extra + 1) % len(orders)], v, policy, MARGIN * tolerance)
    return None


def settle_stage(search: Search, stage: Ints, most: int) -> str | None:
    """Solves some states, in their order, taking the values of all others as they stand."""
    part, tolerance = selected(search.bellman, stage, search.v), search.proof.tolerance()
    states = np.arange(len(stage), dtype=np.int32)
    v, policy = np.append(search.v[stage], 0), search.policy[stage]
    if policy.min() == NO_ACTION:
        part.sweep(states, v, policy, MARGIN * tolerance)
    method = _settle(
        Evaluator(part, states, is_in_order=True), (states,), v, policy, lambda _: tolerance, most
    )
    search.v[stage], search.policy[stage] = v[:-1], policy
    return method


def by_rounds(search: Search, most: int) -> Proven | None:
    bellman, states, v, policy = search.bellman, search.states, search.v, search.policy
    if search.stages:
        for stage in search.stages:
            if not (settled := settle_stage(search, stage, most)):
                return None
            method: str = settled
        return search.proof.answer(search.order, v, policy, search.proof.tolerance(), method)
    if policy[states[0]] == NO_ACTION:
        # With no outcomes to look ahead to, a sweep picks the best reward.
        no_outcomes = bellman._replace(offsets=frozen(np.zeros_like(bellman.offsets)))
        no_outcomes.sweep(states, v, policy, 0)
    # Values may flow either way along the numbering. Long rows are read far faster forwards.
    orders = (states[::-1].copy(), states) if is_sparse(bellman) else (states,)
    settled = _settle(
        Evaluator(bellman, states, is_in_order=False),
        orders,
        v,
        policy,
        search.proof.tolerance,
        most,
    )
    tolerance = search.proof.tolerance(v[states])
    return search.proof.answer(states, v, policy, tolerance, settled) if settled else None
