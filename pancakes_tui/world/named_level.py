"""Levels whose states go by their names, such as any MDP at all."""

import re
from abc import abstractmethod
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self
from unicodedata import normalize

import numpy as np

from pancakes_tui.engine.arrays import Floats
from pancakes_tui.engine.errors import InputError, inside, unknown
from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.world.geometry import Geometry
from pancakes_tui.world.level import Level
from pancakes_tui.world.schema import check_text
from pancakes_tui.world.shapes import Axes, counting_through, geometry_of


def tidy_name(cell: str) -> str:
    check_text("the name", cell)
    return normalize("NFC", " ".join(cell.split()))


@dataclass(frozen=True, kw_only=True)
class NamedLevel(Level):
    start: tuple[str, ...] = ()  # empty for the level's own

    @property
    @abstractmethod
    def _numbers(self) -> dict[str, int]: ...

    def find_state(self, word: str) -> int:
        name = tidy_name(word)
        for candidate in (word, name, re.sub(r"^(-?\d+)\.0+$", r"\1", name)):
            if candidate in self._numbers:
                return self._numbers[candidate]
        alike = [n for other, n in self._numbers.items() if other.casefold() == name.casefold()]
        if len(alike) != 1:
            raise InputError(unknown("state", word, self._numbers))
        return alike[0]

    def _own_overrides(self, start: str | int | None = None, **others: Any) -> dict[str, Any]:
        for key, value in others.items():
            if value is not None:
                raise InputError(f"{key} applies to grids, and this level is a table")
        return {} if start is None else {"start": (str(start),)}

    def _starting(self, mdp: MDP, usual: Floats) -> MDP:
        """`usual` weighs the states when `start` names none."""
        with inside("start"):
            starts = list({self.find_state(name) for name in self.start})
            weights = np.bincount(starts, minlength=mdp.n_states) if starts else usual
            return mdp.starting_from(weights / weights.sum())


@dataclass(frozen=True, kw_only=True)
class ModelLevel(NamedLevel):
    model: MDP = field(repr=False)
    axes: Axes | None = None  # that its states are numbered along, if their names do not say

    @classmethod
    def of(cls, mdp: MDP, name: str = "MDP") -> Self:
        return cls(name=name, gamma=mdp.gamma, horizon=mdp.horizon, model=mdp)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        mdp, states = self.model, range(self.model.n_states)
        return {mdp.name(s): s for s in states} | {str(s): s for s in states if not mdp.state_names}

    @cached_property
    def geometry(self) -> Geometry:
        return counting_through(self.mdp(), self.axes) if self.axes else geometry_of(self.mdp())

    def _build(self) -> MDP:
        mdp = replace(self.model, gamma=self.gamma, horizon=self.horizon)
        return self._starting(mdp, mdp.start)
