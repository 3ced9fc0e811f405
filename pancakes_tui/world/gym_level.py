"""`gym:ID`: a registered Gymnasium environment as a level, numbered as Gymnasium numbers it."""

import warnings
from dataclasses import dataclass, field, replace
from functools import cached_property

from pancakes_tui.engine.errors import InputError, PancakesError, missing_extra, unknown
from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.formats.levels.table import NamedLevel

PREFIX = "gym:"
# Gymnasium names its actions only in its documentation.
ACTIONS = {
    "FrozenLakeEnv": ("west", "south", "east", "north"),
    "CliffWalkingEnv": ("north", "east", "south", "west"),
    "TaxiEnv": ("south", "north", "east", "west", "pickup", "dropoff"),
}


@dataclass(frozen=True, kw_only=True)
class GymLevel(NamedLevel):
    model: MDP = field(repr=False)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {self.model.name(state): state for state in range(self.model.n_states)}

    def _build(self) -> MDP:
        mdp = replace(self.model, gamma=self.gamma, horizon=self.horizon)
        return self._starting(mdp, mdp.start)


def gym_level(name: str) -> GymLevel:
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
        raise PancakesError(f"{PREFIX}{name}: {' '.join(str(error).split())[:200]}") from None
    mdp = MDP.from_gymnasium(env, 1.0, actions=ACTIONS.get(type(env.unwrapped).__name__))
    names = mdp.state_names or tuple(map(str, range(mdp.n_states)))
    return GymLevel(name=spec.id, model=replace(mdp, state_names=names))
