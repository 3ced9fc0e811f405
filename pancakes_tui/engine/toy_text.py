"""Gymnasium's form of a transition table: `P[s][a]` lists (probability, s′, reward, terminated)."""

from typing import Any

import numpy as np

from pancakes_tui.engine.building import from_outcomes
from pancakes_tui.engine.errors import InputError
from pancakes_tui.engine.mdp import MDP


def from_gymnasium(env: Any, gamma: float, **options: Any) -> MDP:
    inner = getattr(env, "unwrapped", env)
    if not hasattr(inner, "P"):
        raise InputError(f"{env} has no transition table: env.unwrapped.P is missing")
    n_states, n_actions = len(inner.P), len(inner.P[0])
    rows = [
        (state, action, *outcome)
        for state in range(n_states)
        for action in range(n_actions)
        for outcome in inner.P[state][action]
    ]
    state, action, probability, next_state, reward, ends = map(np.array, zip(*rows, strict=True))
    options.setdefault("start", getattr(inner, "initial_state_distrib", None))
    return from_outcomes(
        n_states,
        options.pop("actions", None) or [f"a{index}" for index in range(n_actions)],
        state=state,
        action=action,
        next_state=next_state,
        probability=probability,
        reward=reward,
        ends=ends.astype(bool),
        gamma=gamma,
        **options,
    )
