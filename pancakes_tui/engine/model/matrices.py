"""The outcomes in the matrices P and R that textbooks use."""

from typing import Any, NamedTuple

import numpy as np

from pancakes_tui.engine.arrays import Floats, Ints
from pancakes_tui.engine.errors import InputError


class _Entries(NamedTuple):
    row: Ints
    col: Ints
    data: Floats


def outcomes_in_matrices(P: Any, R: Any, actions: Any, layout: str | None) -> dict[str, Any]:
    """A single matrix P is a Markov reward process.

    An action is not offered where its row of P is all zeros, or its reward is −∞.
    """
    if layout not in (None, "sas"):
        raise InputError(f'layout must be "sas" for P[s, a, s′], or left out, not {layout!r}')
    if layout == "sas":
        if len(shape := _shape(P, "P")) != 3 or shape[0] != shape[2]:
            raise InputError(f"P has shape {shape}, which cannot be P[s, a, s']")
        P, R = _numbers(P, "P").swapaxes(0, 1), _numbers(R, "R")
        R = R.swapaxes(0, 1) if R.ndim == 3 else R
    chances = [_entries(matrix) for matrix in _matrices(P, "P")]
    n_states, n_actions = _shape(P, "P")[-1], len(chances)
    if actions is not None and len(actions) != n_actions:
        raise InputError(f"P has {n_actions} actions but {len(actions)} names were given")
    state = np.concatenate([matrix.row for matrix in chances])
    action = np.repeat(np.arange(n_actions), [len(matrix.row) for matrix in chances])

    shape = _shape(R, "R")
    if shape == (n_states,):
        reward = _numbers(R, "R")[state]
    elif shape == (n_states, n_actions):
        reward = _numbers(R, "R")[state, action]
    elif (1, *shape)[-3:] == (n_actions, n_states, n_states):
        both = zip(_matrices(R, "R"), chances, strict=True)
        picked = [np.ravel(np.asarray(paid[p.row, p.col])) for paid, p in both if len(p.row)]
        reward = np.concatenate([*picked, np.zeros(0)])
    else:
        raise InputError(
            f"R has shape {shape}, but {n_states} states and {n_actions} actions need "
            f"{(n_states,)}, {(n_states, n_actions)} or {(n_actions, n_states, n_states)}"
        )
    pair = state.astype(np.int64) * n_actions + action
    kept = ~np.isin(pair, pair[reward == -np.inf])
    if len(stuck := np.setdiff1d(state[~kept], state[kept])):
        raise InputError(f"state {stuck[0]}: every action has a reward of -inf; offer one")
    return {
        "n_states": n_states,
        "actions": [f"a{a}" for a in range(n_actions)] if actions is None else [*map(str, actions)],
        "state": state[kept],
        "action": action[kept],
        "next_state": np.concatenate([matrix.col for matrix in chances])[kept],
        "probability": np.concatenate([matrix.data for matrix in chances])[kept],
        "reward": reward[kept],
    }


def _numbers(array: Any, name: str) -> Floats:
    try:
        return np.asarray(array.toarray() if hasattr(array, "toarray") else array, dtype=float)
    except (TypeError, ValueError):
        raise InputError(f"{name} is not a rectangular array of numbers") from None


def _shape(array: Any, name: str) -> tuple[int, ...]:
    """As `np.shape`, also for a sparse matrix or a list of them."""
    if hasattr(array, "toarray"):
        return tuple(array.shape)
    if np.iterable(array) and any(hasattr(matrix, "toarray") for matrix in array):
        shapes = [_shape(matrix, name) for matrix in array]
        if len(set(shapes)) > 1:
            raise InputError(f"the matrices of {name} differ in shape")
        return (len(shapes), *shapes[0])
    return _numbers(array, name).shape


def _matrices(array: Any, name: str) -> list[Any]:
    shape = _shape(array, name)
    if len(shape) not in (2, 3) or shape[-1] != shape[-2] or 0 in shape:
        is_sas = len(shape) == 3 and shape[0] == shape[2]
        hint = '; if its axes are state, action, state, pass layout="sas"' if is_sas else ""
        raise InputError(f"{name} has shape {shape}, but {name}[a][s, s'] must be square{hint}")
    by_action = array if len(shape) == 3 else [array]
    return [one.tocsr() if hasattr(one, "tocsr") else _numbers(one, name) for one in by_action]


def _entries(matrix: Any) -> _Entries:
    """Those that are not zero, row by row."""
    if isinstance(matrix, np.ndarray):
        row, col = matrix.nonzero()
        return _Entries(row, col, matrix[row, col])
    kept = (sparse := matrix.tocoo()).data != 0
    return _Entries(sparse.row[kept], sparse.col[kept], sparse.data[kept].astype(np.float64))
