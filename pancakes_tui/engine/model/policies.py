"""Policies. Inside the engine a policy is π(a | s) by row and action.

It has one row per state, or, if it depends on time, one per time step and state.
"""

from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pancakes_tui.engine.arrays import Bools, Floats, Ints
from pancakes_tui.engine.errors import InputError
from pancakes_tui.engine.model.mdp import MDP

TIE = 1e-10


def _across(combine: np.ufunc, table: NDArray[Any]) -> NDArray[Any]:
    """`combine.reduce(table, axis=1)`, which NumPy is many times slower at when rows are short."""
    is_narrow = 1 < table.shape[1] < 12
    return np.asarray(reduce(combine, table.T) if is_narrow else combine.reduce(table, axis=1))


def row_max(q: Floats | Ints) -> Floats:
    return _across(np.maximum, q)


def row_any(marks: Bools) -> Bools:
    return _across(np.logical_or, marks)


def row_count(marks: Bools) -> Ints:
    return _across(np.add, marks.astype(np.int32))


def tied_best(q: Floats, offered: Bools, slack: Floats | float = 0.0) -> Bools:
    """The actions whose value equals the best of their row, but for rounding."""
    q = np.where(offered & ~np.isnan(q), q, -np.inf)
    top = row_max(q)[:, None]
    margin = np.where(np.isfinite(top), TIE * np.abs(top) + slack, 0)
    ties: Bools = offered & (q >= top - margin)
    return ties


def marked(mdp: MDP, actions: Ints | Floats) -> Bools:
    """An action for each row, as a mark by row and action."""
    marks: Bools = actions[:, None] == np.arange(mdp.n_actions)
    return marks


def evenly(actions: Bools) -> Floats:
    """The policy that picks evenly among the marked actions."""
    chances: Floats = actions / np.maximum(actions.sum(axis=-1, keepdims=True), 1)
    return chances


def offered_by_row(mdp: MDP, rows: int) -> Bools:
    return np.tile(mdp.offered, (rows // mdp.n_states, 1))


def random_policy(mdp: MDP) -> Floats:
    return evenly(mdp.offered)


def greedy_policy(mdp: MDP, q: Floats) -> Floats:
    """The policy of a Q-table."""
    return evenly(tied_best(q, offered_by_row(mdp, len(q))))


def with_noise(mdp: MDP, policy: Floats, epsilon: float) -> Floats:
    """Follows `policy`, but acts at random with probability ε."""
    if not 0 <= epsilon <= 1:
        raise InputError(f"epsilon must be between 0 and 1, not {epsilon}")
    return (1 - epsilon) * policy + epsilon * evenly(offered_by_row(mdp, len(policy)))


def as_probabilities(mdp: MDP, policy: ArrayLike) -> Floats:
    """Checks a policy given as actions by row, or as probabilities by row and action."""
    try:
        given = np.asarray(policy, dtype=np.float64)
    except (TypeError, ValueError):
        raise InputError("a policy is an array of action numbers or of probabilities") from None
    rows = {mdp.n_states, mdp.n_rows}
    if given.shape not in {(n, *rest) for n in rows for rest in ((), (mdp.n_actions,))}:
        raise InputError(
            f"the policy has shape {given.shape}; it needs one action for each state "
            f"{(mdp.n_states,)} or probabilities by state and action {mdp.offered.shape}"
        )
    offered = offered_by_row(mdp, len(given))
    acts = np.tile(mdp.has_actions, len(given) // mdp.n_states)
    chances = marked(mdp, given) if given.ndim == 1 else given
    chances = np.where(acts[:, None], chances, 0.0)
    total = chances.sum(axis=1)
    sound = (np.abs(total - 1) <= 1e-6) & (chances >= 0).all(axis=1)
    if (wrong := acts & ~sound).any():
        row = int(wrong.argmax())
        cause = f"probabilities must be at least 0 and sum to 1, not {given[row].tolist()}"
        if given.ndim == 1:
            cause = f"there is no action {given[row]:g}"
        raise InputError(f"the policy in {mdp.place(row % mdp.n_states)}: {cause}")
    if (forbidden := (chances > 0) & ~offered).any():
        row, action = np.argwhere(forbidden)[0]
        place = mdp.place(int(row) % mdp.n_states)
        raise InputError(f"the policy takes {mdp.actions[action]} in {place}, which is not offered")
    normalised: Floats = chances / np.where(acts, total, 1)[:, None]
    return normalised
