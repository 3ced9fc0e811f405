"""Says in a line how a comparison came out. It names a winner only if luck would not explain it."""

from collections.abc import Callable, Mapping
from statistics import median
from typing import Any

import numpy as np

from pancakes_tui.engine.arrays import Floats
from pancakes_tui.notation import number
from pancakes_tui.study.comparison import Result


def is_clearly_higher(these: Floats, those: Floats) -> bool:
    """By the ranks of the runs (Mann and Whitney), two standard errors from a draw."""
    n, m, these, those = len(these), len(those), these.round(9), np.sort(those.round(9))
    # A tie counts as half.
    below = (
        np.searchsorted(those, these, "left") + np.searchsorted(those, these, "right")
    ).sum() / 2
    return bool(below - n * m / 2 > 2 * np.sqrt(n * m * (n + m + 1) / 12))


def _leader(
    by_name: Mapping[str, Floats], typical: Callable[[Floats], Any], sign: int = 1
) -> tuple[str, str]:
    """The one that beats all the others, if any does, and its figure against the next best's."""
    scores = {name: sign * runs for name, runs in by_name.items() if not np.isnan(runs).any()}
    order = sorted(scores, key=lambda name: -typical(scores[name]))
    if len(order) < 2 or not all(is_clearly_higher(scores[order[0]], scores[n]) for n in order[1:]):
        return "", ""
    first, second = (
        number(sign * float(typical(scores[name])), 2 + (sign < 0)) for name in order[:2]
    )
    return ("", "") if first == second else (order[0], f"({first} vs {second})")


def what_happened(results: Mapping[str, Result]) -> str:
    """`results` are by the letter that stands for each."""
    predictors = {name: one for name, one in results.items() if one.entrant.learner.takes_policy}
    others = {name: one for name, one in results.items() if name not in predictors}
    if len(predictors) > 1 and len(others) < 2:
        errors = {
            name: one.measures[:, -1] for name, one in predictors.items() if one.measures.size
        }
        nearest, figures = _leader(errors, np.mean, sign=-1)
        if not nearest:
            return "None of them ends clearly nearer to the true values."
        return f"{nearest} ends nearest to the true values, by RMS error {figures}."
    if len(others) < 2:
        return "One predicts and one learns to act, so they are not rivals."
    earner, earned = _leader({name: one.late_means() for name, one in others.items()}, np.mean)
    planner, worth = _leader({name: one.greedy_values for name, one in others.items()}, median)
    if earner and planner:
        link = "and" if earner == planner else f"but {planner}"
        return f"{earner} earns most {earned}, {link} has the best policy {worth}."
    if earner:
        return f"{earner} earns most {earned}; no final policy is clearly the best."
    if planner:
        return f"{planner} has the best policy {worth}; none clearly earns most."
    return "None of them clearly earns most, or has the best policy."
