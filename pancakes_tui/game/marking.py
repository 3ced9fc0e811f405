"""Marks a policy, a Q-table or a table of V against the exact answer."""

from dataclasses import dataclass

import numpy as np

from pancakes_tui.engine.arrays import Bools, Floats
from pancakes_tui.engine.evaluation import evaluate, start_value
from pancakes_tui.engine.policies import offered_by_row
from pancakes_tui.engine.values import ACCURACY, Solution, Values


@dataclass(frozen=True, eq=False)
class PolicyMarks:
    start_value: float
    regret: float
    wrong: Bools  # by row: no best action is chosen
    risky: Bools  # by row: a best action is chosen, but not always

    @property
    def optimal(self) -> bool:
        return self.regret == 0


def shortfall(solution: Solution, achieved: float) -> float:
    """How far a start value is below the optimum: 0 within the solver's accuracy, ∞ if undefined.

    Discounting can make every value tiny, so an exact solution is held to a relative accuracy.
    """
    best, starts = solution.start_value, solution.mdp.table.starts
    if achieved == best or best == -np.inf:
        return 0.0
    gap = best - achieved if np.isfinite(achieved) else np.inf
    size = max(np.abs(solution.v[starts]).max(), 1 if np.any(solution.error) else 0)
    return 0.0 if gap <= 2 * ACCURACY * size else gap


def mark_policy(solution: Solution, policy: Floats) -> PolicyMarks:
    best = solution.by_row("best")
    chosen = np.resize(policy > 0, best.shape)  # one that ignores time repeats
    wrong = chosen.any(axis=1) & ~(chosen & best).any(axis=1)
    achieved = start_value(solution.mdp, policy)
    regret = shortfall(solution, achieved)
    return PolicyMarks(achieved, regret, wrong, (chosen & ~best).any(axis=1) & ~wrong)


def circling(solution: Solution, policy: Floats) -> Bools:
    """The states where a policy of best actions still falls short, because it never ends."""
    achieved: Values = evaluate(solution.mdp, policy)
    with np.errstate(invalid="ignore"):
        enough = achieved.v >= solution.v - ACCURACY * np.maximum(1, np.abs(solution.v))
    short: Bools = solution.mdp.has_actions & ~enough
    return short


def differences(given: Floats, truth: Floats) -> Floats:
    """|given − truth|, with 0 where nothing is given or both are the same infinity."""
    with np.errstate(invalid="ignore"):
        return np.where(np.isnan(given) | (given == truth), 0, np.abs(given - truth))


def q_errors(solution: Solution, q: Floats) -> Floats:
    """By row and action. A table that ignores time is compared with time 0."""
    truth = solution.q if len(q) == solution.mdp.n_states else solution.by_row("q")
    return np.where(offered_by_row(solution.mdp, len(q)), differences(q, truth), 0)


def mark_values(solution: Values, v: Floats, rounding: Floats) -> tuple[Floats, Bools]:
    """The true values by row, and where `v` is not a rounding of them."""
    truth = solution.v if len(v) == solution.mdp.n_states else solution.by_row("v")
    slack = rounding + ACCURACY * np.maximum(1, np.nan_to_num(np.abs(truth), posinf=0))
    return truth, (differences(v, truth) > slack) & ~np.isnan(truth)
