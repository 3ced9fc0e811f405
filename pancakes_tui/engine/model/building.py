"""Checks a list of outcomes, and packs it into the arrays of an MDP."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pancakes_tui.engine.arrays import Bools, Floats, Ints
from pancakes_tui.engine.errors import MAX_ENTRIES, MAX_REWARD, MAX_STATES, InputError, check_limit

# Wide enough for probabilities that were stored as 32-bit floats, and for 0.333333 three times.
SUM_TOLERANCE = 2e-6


def packed(
    n_states: int,
    actions: Sequence[str],
    *,
    state: Ints,
    action: Ints,
    next_state: Ints,
    probability: Floats,
    reward: Floats,
    reward_sd: Floats | None = None,
    ends: Bools | None = None,
    start: ArrayLike | None = None,
    state_names: Sequence[str] | None = None,
) -> tuple[dict[str, Any], ArrayLike]:
    """The MDP's fields and its start. Each index of the arrays is one term of p(s′, r | s, a).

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
    if start is None:
        anywhere = lively if lively.any() else counts.reshape(n_states, -1).any(axis=1)
        if not anywhere.any():
            raise InputError("no state has any outcome")
        start = anywhere / anywhere.sum()
    return {
        "actions": tuple(actions),
        "offsets": np.concatenate([[0], np.cumsum(counts)]).astype(np.int32),
        "probability": (probability / total)[order],
        "next_state": next_state[order].astype(np.int32),
        "reward": reward[order].astype(np.float64),
        "reward_sd": spread[order].astype(np.float64) if spread.any() else np.zeros(0),
        "ends": over[order],
        "exists": np.ones(n_states, dtype=bool),
        "state_names": None if state_names is None else tuple(map(str, state_names)),
    }, start
