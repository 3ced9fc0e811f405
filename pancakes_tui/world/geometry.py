"""Where a level's states are, what they are called, and which key takes which action.

A board shows one slice of the states at a time. A state's place is its position in that slice.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import ClassVar, TypeVar

import numpy as np

from pancakes_tui.engine.arrays import Bools, Ints
from pancakes_tui.engine.model.sampling import Step
from pancakes_tui.world.directions import MOVES, SMALL_ARROWS
from pancakes_tui.world.tiles import Tile

States = TypeVar("States", int, Ints)


class Geometry(ABC):
    """The defaults are those of a plain list."""

    kind: ClassVar[str]  # what draws it
    extends: ClassVar[tuple[bool, bool]] = (False, True)  # across the screen, and down it

    @property
    @abstractmethod
    def n_states(self) -> int: ...

    @property
    @abstractmethod
    def action_names(self) -> tuple[str, ...]: ...

    @abstractmethod
    def label(self, state: int) -> str: ...

    @property
    def has_directions(self) -> bool:
        """Whether the arrow keys are actions, and not ways to choose one."""
        return False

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

    def other_slice(self, state: int, direction: int) -> int:
        """The same place in the next slice, or the one before."""
        return state

    def entered(self, states: States) -> States:
        """The state that the robot is in once it has stepped onto this one's place."""
        return states

    def crossing(self, step: Step) -> tuple[int, ...]:
        """The places that a step passes through, from where it began. A jump is left out."""
        return step.state, step.next_state

    def neighbour(self, state: int, right: int, down: int) -> int:
        """So many places away on the screen, but no further than the edge."""
        return max(0, min(state + down, self.n_places - 1))

    def action_for(self, direction: str) -> int | None:
        return None

    def action_towards(self, state: int, other: int) -> int | None:
        """The move that points at the place of `other`, if that is next to this one."""
        for direction, (east, north) in MOVES.items():
            if (east or north) and state != other == self.neighbour(state, east, -north):
                return self.action_for(direction)
        return None

    def sign(self, action: str) -> str:
        """An arrow, for an action that has one."""
        return SMALL_ARROWS.get(action, "") if self.has_directions else ""

    def has_choice(self, offered: Bools) -> Bools:
        """By place: whether a policy has anything to say there."""
        return np.asarray(offered.sum(axis=1).reshape(-1, self.n_places).max(axis=0) > 1)

    def place_words(self, state: int) -> str:
        """What stands there."""
        return ""

    def slice_words(self, state: int) -> str:
        return ""

    @property
    @abstractmethod
    def usual_reward(self) -> float:
        """What a step pays when nothing happens."""

    def is_goal(self, state: int) -> bool:
        return False

    def slip_of(self, step: Step) -> str | None:
        """How a step slipped, if it did."""
        return None


class Mapped(Geometry):
    """One that is drawn in rows and columns."""

    extends = (True, True)

    @property
    @abstractmethod
    def sides(self) -> tuple[int, int]:
        """How many rows and columns it has."""

    @abstractmethod
    def row_column(self, state: int) -> tuple[int, int]:
        """Where a state is on the map, from its top left."""

    @abstractmethod
    def sheet(self, state: int, rows: slice, columns: slice) -> Ints:
        """The states in part of the slice that holds `state`; −1 for a gap."""
