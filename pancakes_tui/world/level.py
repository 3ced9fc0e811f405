"""What every level has. Levels are immutable: an edit makes a new one."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any, Self

from pancakes_tui.engine.errors import InputError, inside, unknown
from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.world.geometry import Geometry
from pancakes_tui.world.puzzles import Puzzle
from pancakes_tui.world.schema import check_range, check_text
from pancakes_tui.world.shapes import geometry_of

OVERRIDES = ("gamma", "horizon", "step_reward", "start", "noise", "origin")
ORIGINS = ("bottom-left", "top-left")


@dataclass(frozen=True, kw_only=True)
class Level(ABC):
    name: str = ""
    about: str = ""
    credit: str = ""  # where it comes from
    gamma: float = 1.0
    horizon: Annotated[int | None, "steps; empty for none"] = None
    puzzle: Puzzle | None = None

    def check(self) -> None:
        """Raises `InputError` if the level breaks a rule. The editor holds levels that do."""
        check_text("name", self.name)
        check_text("about", self.about)
        check_text("credit", self.credit)
        with inside("puzzle"):
            if self.puzzle:
                self.puzzle.check()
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

    @cached_property
    def geometry(self) -> Geometry:
        return geometry_of(self.mdp())

    def features(self) -> list[str]:
        """A few words on what is special about it, its kind first."""
        words = {f"γ {self.gamma:g}": self.gamma < 1, f"horizon {self.horizon}": self.horizon}
        return ["table", *(word for word, applies in words.items() if applies)]

    @abstractmethod
    def find_state(self, word: str) -> int:
        """The state that a user means by this name or number."""

    @abstractmethod
    def _own_overrides(self, **given: Any) -> dict[str, Any]: ...

    def overridden(self, **given: Any) -> Self:
        """With other values for any of the `OVERRIDES`; None keeps the level's own."""
        if strange := given.keys() - OVERRIDES:
            raise InputError(unknown("override", min(strange), OVERRIDES))
        common = {key: given.pop(key, None) for key in ("gamma", "horizon")}
        given = common | self._own_overrides(**given)
        changes: dict[str, Any] = {key: value for key, value in given.items() if value is not None}
        level = replace(self, **changes) if changes else self
        if changes.keys() == {"gamma"} and "_mdp" in vars(self) and 0 <= level.gamma <= 1:
            vars(level)["_mdp"] = replace(self._mdp, gamma=level.gamma)  # the same table serves
        return level
