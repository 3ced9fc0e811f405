"""What every level has. Levels are immutable: an edit makes a new one."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from pancakes_tui.engine.errors import MAX_REWARD, InputError
from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.formats.files import CONTROL

OVERRIDES = ("gamma", "horizon", "step_reward", "start", "noise", "origin")
ORIGINS = ("bottom-left", "top-left")


def check_range(key: str, value: float | None, low: float, high: float) -> None:
    if value is not None and not low <= value <= high:
        raise InputError(f"{key}: must be from {low:,.10g} to {high:,.10g}, not {value}")


def check_reward(key: str, value: float | None) -> None:
    check_range(key, value, -MAX_REWARD, MAX_REWARD)


def check_text(key: str, text: str | None) -> None:
    if text and (found := CONTROL.search(text)):
        raise InputError(f"{key}: holds the control character {found.group()!r}")


@dataclass(frozen=True, kw_only=True)
class Level(ABC):
    name: str = ""
    about: str = ""
    gamma: float = 1.0
    horizon: int | None = None

    def check(self) -> None:
        """Raises `InputError` if the level breaks a rule. The editor holds levels that do."""
        check_text("name", self.name)
        check_text("about", self.about)
        check_range("gamma", self.gamma, 0, 1)
        if self.horizon is not None and self.horizon < 1:
            raise InputError(f"horizon: must be at least 1, not {self.horizon}")

    def mdp(self) -> MDP:
        return self._mdp

    @cached_property
    def _mdp(self) -> MDP:
        self.check()
        return self._build()

    @abstractmethod
    def _build(self) -> MDP: ...

    @property
    def n_places(self) -> int:
        """How many states a board shows at once: a grid's cells, or all of a table."""
        return self.mdp().n_states

    def beside(self, state: int, other: int) -> int:
        """The state in the same place as `state`, but in the slice that holds `other`."""
        return other - other % self.n_places + state % self.n_places

    def slice_of(self, state: int) -> slice:
        """The states that a board shows together with this one."""
        first = self.beside(0, state)
        return slice(first, first + self.n_places)

    def neighbour(self, state: int, right: int, down: int) -> int:
        """So many places away on the screen, but no further than the edge."""
        return max(0, min(state + down, self.n_places - 1))

    @abstractmethod
    def find_state(self, word: str) -> int:
        """The state that a user means by this name or number."""

    @abstractmethod
    def _own_overrides(self, **given: Any) -> dict[str, Any]: ...

    def overridden(
        self, *, gamma: float | None = None, horizon: int | None = None, **more: Any
    ) -> Self:
        """With other values for any of the `OVERRIDES`; None keeps the level's own."""
        given = {"gamma": gamma, "horizon": horizon} | self._own_overrides(**more)
        changes: dict[str, Any] = {key: value for key, value in given.items() if value is not None}
        level = replace(self, **changes) if changes else self
        if changes.keys() == {"gamma"} and "_mdp" in vars(self) and 0 <= level.gamma <= 1:
            vars(level)["_mdp"] = replace(self._mdp, gamma=level.gamma)  # the same table serves
        return level
