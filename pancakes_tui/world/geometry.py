"""Where a level's states are, what they are called, and which key takes which action.

A board shows one slice of the states at a time. A state's place is its position in that slice.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from pancakes_tui.engine.arrays import Bools, Ints
from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.engine.model.sampling import Step
from pancakes_tui.world.tiles import Tile


class Geometry(ABC):
    """The defaults are those of a plain list."""

    kind: ClassVar[str]  # what draws it
    has_directions: ClassVar[bool] = False  # the arrow keys are actions, and not ways to choose one

    @property
    @abstractmethod
    def n_states(self) -> int: ...

    @abstractmethod
    def label(self, state: int) -> str: ...

    @property
    def n_places(self) -> int:
        return self.n_states

    @property
    def places(self) -> Ints | None:
        """The place in each row and column of its map, if it has one."""
        return None

    @property
    def shape(self) -> tuple[int, ...]:
        """The rows and columns of its map; none of either if it has no map."""
        return (0, 0) if self.places is None else self.places.shape

    @property
    def symbols(self) -> Sequence[str]:
        """By place, what a map shows where there is nothing else to say."""
        return "." * self.n_places

    @property
    def legend(self) -> Mapping[str, Tile]:
        """What the symbols stand for."""
        return {}

    @property
    def other_origin(self) -> str | None:
        """Another way to number the same world."""
        return None

    def beside(self, state: int, other: int) -> int:
        """The state in the same place as `state`, but in the slice that holds `other`."""
        return other - other % self.n_places + state % self.n_places

    def slice_of(self, state: int) -> slice:
        first = self.beside(0, state)
        return slice(first, first + self.n_places)

    def neighbour(self, state: int, right: int, down: int) -> int:
        """So many places away on the screen, but no further than the edge."""
        return max(0, min(state + down, self.n_places - 1))

    def action_for(self, direction: str) -> int | None:
        return None

    def sign(self, action: str) -> str:
        """An arrow, for an action that has one."""
        return ""

    def has_choice(self, offered: Bools) -> Bools:
        """By place: whether a policy has anything to say there."""
        return np.asarray(offered.sum(axis=1).reshape(-1, self.n_places).max(axis=0) > 1)

    def place_words(self, state: int) -> str:
        """What stands there."""
        return ""

    def slice_words(self, state: int) -> str:
        return ""

    def slip_of(self, step: Step) -> str | None:
        """How a step slipped, if it did."""
        return None


@dataclass(frozen=True)
class StateList(Geometry):
    mdp: MDP
    kind = "list"

    @property
    def n_states(self) -> int:
        return self.mdp.n_states

    def label(self, state: int) -> str:
        return self.mdp.name(state)
