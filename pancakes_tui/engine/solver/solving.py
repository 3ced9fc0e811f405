"""`solve`: the optimal values of any MDP, by the method of your choice."""

from contextlib import suppress

import numpy as np
from numpy.typing import ArrayLike

from pancakes_tui.engine.analysis.improvement import PolicySpace
from pancakes_tui.engine.analysis.undiscounted import bounded_part, finite_part
from pancakes_tui.engine.arrays import Ints
from pancakes_tui.engine.errors import InputError, PancakesError, unknown
from pancakes_tui.engine.model.mdp import MDP, check_is_mdp
from pancakes_tui.engine.model.policies import as_probabilities, row_max
from pancakes_tui.engine.model.values import Solution
from pancakes_tui.engine.planning.sweeps import OPTIMAL, after_sweeps, backward_induction
from pancakes_tui.engine.runtime.reporting import report
from pancakes_tui.engine.solver.exact import exactly
from pancakes_tui.engine.solver.optimum import optimum

METHODS = ("auto", "value-iteration", "policy-iteration")
MOST_SWEEPS = 10_000
MOST_SHARPENED = 10_000  # states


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

    bellman, gaining = bounded_part(mdp)
    if initial_policy is not None:
        start = as_probabilities(mdp, initial_policy).argmax(axis=1)
        answer = exactly(finite_part(bellman), start)
    elif method == "auto":
        answer = optimum(bellman)
    elif method == "value-iteration":
        part = finite_part(bellman)
        answer = exactly(part, _value_iteration(part.policies))
    else:
        answer = exactly(finite_part(bellman))
    v, policy = answer.v[:-1], answer.policy
    if bellman is not mdp.bellman:
        v, policy = np.where(gaining >= 0, np.inf, v), np.where(gaining >= 0, gaining, policy)
    error = answer.error[:-1] if isinstance(answer.error, np.ndarray) else answer.error
    return Solution(mdp, v[None], chosen=policy, error=error, method=answer.method)


def _value_iteration(policies: PolicySpace) -> Ints:
    """The greedy policy once sweeps have settled. Small changes prove little near γ = 1, so
    `solve` confirms it by an exact evaluation.

    The sweeps rise from the values of a real policy. From zero, at γ = 1, they could keep a reward
    that no policy can.
    """
    v, scale = policies.evaluate(policies.first_proper)
    for _ in range(MOST_SWEEPS):
        report("value iteration")
        old, v = v, row_max(policies.action_values(v))
        if np.all(np.abs(v - old) <= 1e-9 * np.abs(v)):
            break
    return policies.greedy_and_proper(v, scale + np.abs(v))


def sharpened(solution: Solution) -> Solution:
    """For showing and marking. If the start's value is lost in the error, so that its actions all
    tie, policy iteration finds the last digits, where that is quick.
    """
    mdp = solution.mdp
    size = np.abs(solution.by_time[0, mdp.starts]).max()
    if mdp.n_states <= MOST_SHARPENED and size < 1000 * np.max(solution.error):
        with suppress(PancakesError):
            return solve(mdp, initial_policy=solution.policy)
    return solution
