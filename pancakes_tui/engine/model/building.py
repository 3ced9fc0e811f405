"""Makes a checked MDP from a list of outcomes, or from the matrices that textbooks use."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pancakes_tui.engine.arrays import Bools, Floats, Ints
from pancakes_tui.engine.errors import (
    MAX_ENTRIES,
    MAX_REWARD,
    MAX_STATES,
    InputError,
    check_limit,
)
from pancakes_tui.engine.model.mdp import MDP

# Wide enough for probabilities that were stored as 32-bit floats, or printed to six decimals.
SUM_TOLERANCE = 2e-6


def from_outcomes(
    n_states: int,
    actions: Sequence[str],
    *,
    state: Ints,
    action: Ints,
    next_state: Ints,
    probability: Floats,
    reward: Floats,
    gamma: float,
    reward_sd: Floats | None = None,
    ends: Bools | None = None,
    start: ArrayLike | None = None,
    horizon: int | None = None,
    state_names: Sequence[str] | None = None,
) -> MDP:
    """Each index of the arrays is one term of p(s′, r | s, a), in any order.

    An episode also ends on entering a state that has no actions, or one that it could never leave
    and that pays nothing. Unless `start` says otherwise, it begins in any other state.
    """
    n_actions = len(actions)
    check_limit("states", n_states, MAX_STATES)
    check_limit("states × actions", n_states * n_actions, MAX_ENTRIES)
    if state_names is not None and len(state_names) != n_states:
        raise InputError(f"there are {n_states} states but {len(state_names)} state names")
    pair = state.astype(np.int64) * n_actions + action
    spread = np.zeros(len(pair)) if reward_sd is None else reward_sd
    total = np.bincount(pair, probability, n_states * n_actions)[pair]
    for wrong, values, cause in (
        ((next_state < 0) | (next_state >= n_states), next_state, "there is no next state {}"),
        (~(probability >= 0), probability, "{} is not a probability"),
        (~(np.abs(total - 1) <= SUM_TOLERANCE), total, "probabilities sum to {:.10g}, not 1"),
        (~(np.abs(reward) <= MAX_REWARD), reward, "reward {} is not within the limit of ±1e9"),
        (~((spread >= 0) & (spread <= MAX_REWARD)), spread, "reward_sd {} is not from 0 to 1e9"),
    ):
        if wrong.any():
            i = wrong.argmax()
            name = state[i] if state_names is None else state_names[state[i]]
            where = f"state {name}" + (f", action {actions[action[i]]}" if n_actions > 1 else "")
            raise InputError(f"{where}: {cause.format(values[i])}")

    possible = probability > 0
    eventful = possible & ((next_state != state) | (reward != 0) | (spread != 0))
    lively = np.bincount(state[eventful], minlength=n_states) > 0
    over = ~lively[next_state] if ends is None else ends | ~lively[next_state]
    order = np.flatnonzero(possible)[np.argsort(pair[possible], kind="stable")]
    counts = np.bincount(pair[order], minlength=n_states * n_actions)
    mdp = MDP(
        actions=tuple(actions),
        offsets=np.concatenate([[0], np.cumsum(counts)]).astype(np.int32),
        probability=(probability / total)[order],
        next_state=next_state[order].astype(np.int32),
        reward=reward[order].astype(np.float64),
        reward_sd=spread[order].astype(np.float64) if spread.any() else np.zeros(0),
        ends=over[order],
        start=np.zeros(n_states),
        exists=np.ones(n_states, dtype=bool),
        gamma=gamma,
        horizon=horizon,
        state_names=None if state_names is None else tuple(map(str, state_names)),
    )
    if start is None:
        anywhere = lively if lively.any() else mdp.has_actions
        if not anywhere.any():
            raise InputError("no state has any outcome")
        start = anywhere / anywhere.sum()
    return starting_from(mdp, start)


def starting_from(mdp: MDP, start: ArrayLike) -> MDP:
    """The same MDP with another start: one state, or a chance for each."""
    given = np.asarray(start)
    chances = (np.arange(mdp.n_states) == given if given.ndim == 0 else given).astype(np.float64)
    is_distribution = (chances >= 0).all() and abs(chances.sum() - 1) <= SUM_TOLERANCE
    if chances.shape != (mdp.n_states,) or not is_distribution:
        raise InputError(
            f"start must be a state from 0 to {mdp.n_states - 1}, "
            "or one probability for each state, with a sum of 1"
        )
    if (stuck := (chances > 0) & ~mdp.has_actions).any():
        raise InputError(f"no episode can start in {mdp.place(int(stuck.argmax()))}: no actions")
    return replace(mdp, start=chances / chances.sum())


def from_arrays(
    P: Any,
    R: Any,
    gamma: float,
    *,
    actions: Sequence[str] | None = None,
    layout: str | None = None,
    **options: Any,
) -> MDP:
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
    chances = [matrix.tocoo() for matrix in _matrices(P, "P")]
    n_states, n_actions = chances[0].shape[0], len(chances)
    if actions is not None and len(actions) != n_actions:
        raise InputError(f"P has {n_actions} actions but {len(actions)} names were given")
    state = np.concatenate([matrix.row for matrix in chances])
    action = np.repeat(np.arange(n_actions), [matrix.nnz for matrix in chances])

    shape = _shape(R, "R")
    if shape == (n_states,):
        reward = _numbers(R, "R")[state]
    elif shape == (n_states, n_actions):
        reward = _numbers(R, "R")[state, action]
    elif (1, *shape)[-3:] == (n_actions, n_states, n_states):
        both = zip(_matrices(R, "R"), chances, strict=True)
        reward = np.concatenate([paid[p.row, p.col] for paid, p in both if p.nnz] or [[]])
    else:
        raise InputError(
            f"R has shape {shape}, but {n_states} states and {n_actions} actions need "
            f"{(n_states,)}, {(n_states, n_actions)} or {(n_actions, n_states, n_states)}"
        )
    pair = state.astype(np.int64) * n_actions + action
    kept = ~np.isin(pair, pair[reward == -np.inf])
    if len(stuck := np.setdiff1d(state[~kept], state[kept])):
        raise InputError(
            f"state {stuck[0]}: every action has a reward of -inf; one must be offered"
        )
    return from_outcomes(
        n_states,
        [f"a{index}" for index in range(n_actions)] if actions is None else [*map(str, actions)],
        state=state[kept],
        action=action[kept],
        next_state=np.concatenate([matrix.col for matrix in chances])[kept],
        probability=np.concatenate([matrix.data for matrix in chances])[kept],
        reward=reward[kept],
        gamma=gamma,
        **options,
    )


def _numbers(array: Any, name: str) -> Floats:
    try:
        return np.asarray(array.toarray() if hasattr(array, "toarray") else array, dtype=float)
    except (TypeError, ValueError):
        raise InputError(f"{name} is not a rectangular array of numbers") from None


def _shape(array: Any, name: str) -> tuple[int, ...]:
    """As `np.shape`, also for a sparse matrix or a list of them."""
    from scipy.sparse import issparse

    if hasattr(array, "toarray"):
        return tuple(array.shape)
    if np.iterable(array) and any(map(issparse, array)):
        shapes = [_shape(matrix, name) for matrix in array]
        if len(set(shapes)) > 1:
            raise InputError(f"the matrices of {name} differ in shape")
        return (len(shapes), *shapes[0])
    return _numbers(array, name).shape


def _matrices(array: Any, name: str) -> list[Any]:
    from scipy.sparse import csr_array

    shape = _shape(array, name)
    if len(shape) not in (2, 3) or shape[-1] != shape[-2] or 0 in shape:
        is_sas = len(shape) == 3 and shape[0] == shape[2]
        hint = '; if its axes are state, action, state, pass layout="sas"' if is_sas else ""
        raise InputError(
            f"{name} has shape {shape}, but {name}[a][s, s'] must be square matrices{hint}"
        )
    by_action = array if len(shape) == 3 else [array]
    matrices = [csr_array(matrix, dtype=np.float64, copy=True) for matrix in by_action]
    for matrix in matrices:
        matrix.eliminate_zeros()
    return matrices
