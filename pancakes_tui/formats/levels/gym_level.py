"""`gym:ID`: a registered Gymnasium environment as a level, numbered as Gymnasium numbers it."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pancakes_tui.engine.errors import InputError, missing_extra, unknown
from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.world.named_level import ModelLevel
from pancakes_tui.world.shapes import Axes

# Gymnasium names its actions only in its documentation.
ACTIONS = {
    "FrozenLakeEnv": ("west", "south", "east", "north"),
    "CliffWalkingEnv": ("north", "east", "south", "west"),
    "TaxiEnv": ("south", "north", "east", "west", "pickup", "dropoff"),
}


def _axes(env: Any) -> Axes | None:
    """How the toy-text environments number their states."""

    def table(rows: int, columns: int) -> dict[str, Sequence[str]]:
        return {"row": [*map(str, range(rows))], "column": [*map(str, range(columns))]}

    kind = type(env).__name__
    if kind == "TaxiEnv":
        return table(5, 5) | {"passenger": [*"RGYB", "aboard"], "bound for": "RGYB"}
    if kind == "FrozenLakeEnv":
        return table(*env.desc.shape)
    return table(*env.shape) if kind == "CliffWalkingEnv" else None


def gym_level(name: str) -> ModelLevel:
    try:
        import gymnasium
    except ImportError:
        raise InputError(missing_extra("gym", "gymnasium")) from None

    # `make` would import a module that the name mentions, so it only gets a registered spec.
    specs = {key.casefold(): spec for key, spec in gymnasium.registry.items()}
    if (spec := specs.get(name.casefold())) is None:
        raise InputError(unknown("environment", name, gymnasium.registry))
    try:
        with warnings.catch_warnings(action="ignore"):
            env = gymnasium.make(spec)
    except Exception as error:
        raise InputError(" ".join(str(error).split())[:200]) from None
    mdp = MDP.from_gymnasium(env, 1.0, actions=ACTIONS.get(type(env.unwrapped).__name__))
    names = mdp.state_names or tuple(map(str, range(mdp.n_states)))
    level = ModelLevel.of(replace(mdp, state_names=names), spec.id)
    return replace(level, axes=_axes(env.unwrapped))
