"""`solve`: the optimal values of any MDP, by the method of your choice."""

import numpy as np
from numpy.typing import ArrayLike

from pancakes_tui.engine.analysis.improvement import PolicySpace, optimal_policy
from pancakes_tui.engine.analysis.undiscounted import finite_part
from pancakes_tui.engine.arrays import Ints
from pancakes_tui.engine.errors import InputError, unknown
from pancakes_tui.engine.model.mdp import MDP, check_is_mdp
from pancakes_tui.engine.model.policies import as_probabilities, row_max
from pancakes_tui.engine.model.values import Solution
from pancakes_tui.engine.planning.sweeps import OPTIMAL, after_sweeps, backward_induction
from pancakes_tui.engine.runtime.reporting import report
from pancakes_tui.engine.solver.large import solve_large

METHODS = ("auto", "value-iteration", "policy-iteration")
MOST_SWEEPS = 10_000
EXACT_UP_TO = 10_000  # states; above it, `auto` trades the last digits for speed


def solve(
    mdp: MDP,
    method: str = "auto",
    *,
    sweeps: int | None = None,
    in_place: bool = False,
    initial_policy: ArrayLike | None = None,
) -> Solution:
    """Every method gives the optimum; with a horizon, each is backward induction.

    `sweeps` asks instead for value iteration's raw iterate after that many, from zero.
    `initial_policy` is where policy iteration starts.
    """
    check_is_mdp(mdp)
    if method not in METHODS:
        raise InputError(unknown("method", method, METHODS))
    if sweeps is not None:
        if method == "policy-iteration":
            raise InputError("a number of sweeps applies to value iteration, not policy iteration")
        return Solution(mdp, after_sweeps(mdp, OPTIMAL, sweeps, in_place))
    if mdp.horizon:
        return Solution(mdp, backward_induction(mdp))

    if method == "auto" and initial_policy is None and mdp.n_states > EXACT_UP_TO:
        return solve_large(mdp)

    problem = finite_part(mdp)
    policies = problem.policies
    if initial_policy is not None:
        policy = policies.nearest_proper(as_probabilities(mdp, initial_policy).argmax(axis=1))
    elif method == "policy-iteration":
        policy = policies.first_proper
    else:
        most = min(mdp.n_states, 1000) if method == "auto" else MOST_SWEEPS
        policy = _value_iteration(policies, most)
    return problem.solution(*optimal_policy(policies, policy))


def _value_iteration(policies: PolicySpace, most_sweeps: int) -> Ints:
    """The greedy policy once sweeps have settled. Small changes prove little near γ = 1, so
    `solve` confirms it by an exact evaluation.

    The sweeps rise from the values of a real policy. From zero, at γ = 1, they could keep a reward
    that no policy can.
    """
    v, scale = policies.evaluate(policies.first_proper)
    for _ in range(most_sweeps):
        report("value iteration")
        old, v = v, row_max(policies.action_values(v))
        if np.all(np.abs(v - old) <= 1e-9 * np.abs(v)):
            break
    return policies.greedy_and_proper(v, scale + np.abs(v))
