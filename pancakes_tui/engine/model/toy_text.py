"""Gymnasium's form of a transition table: `P[s][a]` lists (probability, s′, reward, terminated)."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from math import isclose
from typing import Any

import numpy as np

from pancakes_tui.engine.errors import InputError

FORM = "P[state][action] must list (probability, next state, reward, terminated)"
TERMS = ("state", "action", "probability", "next_state", "reward", "ends")
MOST_PROBES, PROBE_STEPS = 5000, 3


def _items(table: Any) -> Iterable[tuple[Any, Any]]:
    return table.items() if isinstance(table, Mapping) else enumerate(table)


def outcomes_in_environment(env: Any, names: Sequence[str] | None) -> dict[str, Any]:
    """`env` may also be the table itself."""
    inner = getattr(env, "unwrapped", env)
    P = env if isinstance(env, Mapping | list) else getattr(inner, "P", None)
    if P is None:
        raise InputError(f"{type(inner).__name__} has no transition table env.unwrapped.P")
    try:
        states = {key: number for number, key in enumerate(sorted(key for key, _ in _items(P)))}
        labels = sorted({action for _, row in _items(P) for action, _ in _items(row)})
        actions = {key: number for number, key in enumerate(labels)}
        rows = [
            (states[s], actions[a], float(chance), states[reached], float(reward), bool(ends))
            for s, row in _items(P)
            for a, outcomes in _items(row)
            for chance, reached, reward, ends in outcomes
        ]
        columns = dict(zip(TERMS, map(np.array, zip(*rows, strict=True)), strict=True))
    except KeyError as error:
        raise InputError(f"P leads to the state {error}, which it does not list") from None
    except (TypeError, ValueError):
        raise InputError(FORM) from None

    if names is not None and len(names) != len(actions):
        raise InputError(f"P has {len(actions)} actions but {len(names)} names were given")
    if hasattr(env, "step") and hasattr(env, "reset"):
        with warnings.catch_warnings(action="ignore"):
            _refuse_other_steps(env, P, list(states))
    return columns | {
        "n_states": len(states),
        "actions": [f"a{key}" for key in actions] if names is None else [*map(str, names)],
        "state_names": None if list(states) == list(range(len(states))) else list(states),
        "start": getattr(inner, "initial_state_distrib", None),
    }


def _refuse_other_steps(env: Any, P: Any, states: list[Any]) -> None:
    """Wrappers, subclasses and options can change the steps and leave P alone, so try some.

    Toy-text environments keep their state in `s`, which lets a copy be put anywhere.
    """
    probes = [(s, a) for s, row in _items(P) for a, ways in _items(row) for _ in [*ways] * 3]
    rng = np.random.default_rng(0)
    try:
        env = deepcopy(env, {id(P): P})
        inner = getattr(env, "unwrapped", env)
        inner.render_mode = None
        first, _ = env.reset(seed=0)
    except Exception:
        return  # it cannot be tried without disturbing it, or is no Gymnasium environment
    is_movable = getattr(inner, "s", None) in states
    # Our own environment lists the mean of a noisy reward.
    is_noisy = len(getattr(getattr(inner, "mdp", None), "reward_sd", ())) > 0
    for index in rng.permutation(len(probes))[:MOST_PROBES]:
        (state, action), (first, _) = probes[index], env.reset()
        if is_movable:
            inner.s = state
        else:
            state = first
        for _ in range(PROBE_STEPS):
            if action not in dict(_items(P[state])):
                break
            seen, reward, ends, cut, _ = env.step(action)
            reached = inner.s if is_movable else seen
            if not any(
                (after, bool(over)) == (reached, bool(ends))
                and (is_noisy or isclose(paid, reward, rel_tol=1e-6, abs_tol=1e-9))
                for _, after, paid, over in P[state][action]
            ):
                raise InputError(
                    f"its steps are not those of its table P: action {action} in state {state} "
                    f"led to {reached} and paid {float(reward):g}. A wrapper or an option changes "
                    "them; to solve the table all the same, pass env.unwrapped.P"
                )
            if ends or cut:
                break
            state, action = reached, probes[rng.integers(len(probes))][1]
