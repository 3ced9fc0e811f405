"""Any level as a Gymnasium environment: `gymnasium.make("pancakes_tui.gym:Pancakes-v0")`."""

from functools import cached_property
from os import PathLike
from typing import Any

import numpy as np

from pancakes_tui.engine.errors import InputError, missing_extra
from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.engine.model.sampling import Transition, row_of, step_to, take_step
from pancakes_tui.formats.levels.loading import load_level
from pancakes_tui.world.level import OVERRIDES, Level

try:
    import gymnasium
    from gymnasium.envs.registration import EnvSpec, WrapperSpec
    from gymnasium.wrappers import TimeLimit
except ImportError:
    raise ImportError(missing_extra("gym", "gymnasium")) from None

Outcomes = list[tuple[float, int, float, bool]]


class PancakesEnv(gymnasium.Env[Any, Any]):
    """With a horizon, the observation is `t * states + state`."""

    metadata = {"render_modes": ["ansi"], "render_fps": 4}

    def __init__(
        self,
        level: str | PathLike[str] | Level = "pancakes",
        render_mode: str | None = None,
        is_slippery: bool = True,
        **overrides: Any,
    ) -> None:
        if not is_slippery:
            overrides["noise"] = 0
        if render_mode not in (None, "ansi"):
            raise InputError(f"render_mode must be None or 'ansi', not {render_mode!r}")
        if isinstance(level, Level):
            self.level = level.overridden(**overrides)
        else:
            self.level = load_level(level, **overrides)
        self.mdp = mdp = self.level.mdp()
        self.render_mode = render_mode
        # With a horizon, one more slice holds the observations at which time is up.
        self._observations = mdp.n_states * ((mdp.horizon or 0) + 1)
        self.observation_space = gymnasium.spaces.Discrete(self._observations)
        self.action_space = gymnasium.spaces.Discrete(mdp.n_actions)
        self.s = mdp.first_start
        if self.level.geometry.places is not None:
            self.nrow, self.ncol = self.level.geometry.shape

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        self.s = self.mdp.reset(self.np_random)
        return self.s, self._info(1.0)

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        if not 0 <= action < self.mdp.n_actions or action != int(action):
            raise InputError(f"actions are 0 to {self.mdp.n_actions - 1}, not {action}")
        if (taken := self._taken(self.s, int(action))) is None:
            return self.s, 0.0, True, False, self._info(1.0)
        mdp, step = self.mdp, take_step(self.mdp.table, *taken, self.np_random)
        self.s = row_of(mdp.table, step.next_state, step.next_time)
        chance = mdp.probability[mdp.offsets[mdp.pair(step.state, step.action)] + step.branch]
        return self.s, step.reward, step.ends, False, self._info(float(chance))

    def _taken(self, observation: int, action: int) -> tuple[int, int, int] | None:
        """The state, the time and the action that is really taken; None after the end."""
        time, state = divmod(observation, self.mdp.n_states)
        if time == self.mdp.horizon or not self.mdp.has_actions[state]:
            return None
        offered = self.mdp.offered[state]
        return state, time, action if offered[action] else int(offered.argmax())

    def _info(self, chance: float) -> dict[str, Any]:
        mask = self.mdp.offered[self.s % self.mdp.n_states].astype(np.int8)
        return {"prob": chance, "action_mask": mask}

    @cached_property
    def P(self) -> dict[int, dict[int, Outcomes]]:
        """`P[s][a]` lists (probability, next observation, mean reward, terminated)."""

        def outcomes(observation: int, action: int) -> Outcomes:
            if (taken := self._taken(observation, action)) is None:
                return [(1.0, observation, 0.0, True)]
            mdp, found = self.mdp, []
            for i in range(*mdp.offsets[mdp.pair(taken[0], taken[2]) :][:2]):
                to = Transition(int(mdp.next_state[i]), float(mdp.reward[i]), bool(mdp.ends[i]), 0)
                step = step_to(mdp.table, *taken, to)
                after = row_of(mdp.table, step.next_state, step.next_time)
                found.append((float(mdp.probability[i]), after, step.reward, step.ends))
            return found

        actions = range(self.mdp.n_actions)
        return {s: {a: outcomes(s, a) for a in actions} for s in range(self._observations)}

    @property
    def initial_state_distrib(self) -> Any:
        return np.pad(self.mdp.start, (0, self._observations - self.mdp.n_states))

    @property
    def desc(self) -> Any:
        """The map in the order of the states, with FrozenLake's F for floor and G for the goal."""
        letters = "".join(self.level.geometry.symbols).replace(".", "F").replace("P", "G")
        return np.array([letter.encode() for letter in letters]).reshape(self.nrow, self.ncol)

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        state, geometry = self.s % self.mdp.n_states, self.level.geometry
        if geometry.places is None:
            return f"{geometry.label(state)}\n"
        cells = np.array(list(geometry.symbols))
        cells[state % geometry.n_places] = "@"
        return "".join(" ".join(row) + "\n" for row in cells[geometry.places])


class _Default(int):
    """A time limit that the caller of `make` did not choose."""


def _time_limit(mdp: MDP) -> int | None:
    """None under a horizon; else 100 steps for each 50 states, as on the two frozen lakes."""
    return None if mdp.horizon else 100 * -(-mdp.n_states // 50)


def fit_time_limit(env: Any) -> Any:
    is_limited = isinstance(env, TimeLimit) and env.spec
    if not (is_limited and isinstance(env.spec.max_episode_steps, _Default)):
        return env
    limit = _time_limit(env.get_wrapper_attr("mdp"))
    return env.env if limit is None else TimeLimit(env.env, limit)


class _Spec(EnvSpec):
    """`make_vec` gives its environment a copy of this, with the caller's options as `kwargs`."""

    @property
    def max_episode_steps(self) -> int | None:
        if "vectorization_mode" not in self.kwargs or not isinstance(self._limit, _Default):
            return self._limit
        if (chosen := self.kwargs.get("max_episode_steps")) is not None:
            return None if chosen == -1 else int(chosen)
        ours = ("level", "is_slippery", *OVERRIDES)
        return _time_limit(PancakesEnv(**{k: v for k, v in self.kwargs.items() if k in ours}).mdp)

    @max_episode_steps.setter
    def max_episode_steps(self, limit: int | None) -> None:
        self._limit = limit


gymnasium.registry["Pancakes-v0"] = _Spec(
    "Pancakes-v0",
    entry_point="pancakes_tui.gym:PancakesEnv",
    max_episode_steps=_Default(100),
    additional_wrappers=(WrapperSpec("FitTimeLimit", "pancakes_tui.gym:fit_time_limit", {}),),
)
