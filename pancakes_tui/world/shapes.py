"""The geometries of levels that are not grids, and which of them suits an MDP."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pancakes_tui.engine.arrays import Ints
from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.engine.model.sampling import Step
from pancakes_tui.world.directions import COMPASS
from pancakes_tui.world.geometry import Geometry, Mapped

MOST_DRAWN, MOST_BRANCHINGS = 20, 100  # in a diagram: states, and actions in all of them
SHORTEST_LINE = 5
NUMBER = re.compile(r"-?\d{1,15}(\.\d{1,15})?")
Axes = Mapping[str, Sequence[str]]  # the ticks of each axis, by its name


@dataclass(frozen=True, eq=False)
class StateList(Geometry):
    mdp: MDP
    kind = "list"

    @property
    def n_states(self) -> int:
        return self.mdp.n_states

    @property
    def action_names(self) -> tuple[str, ...]:
        return self.mdp.actions

    def label(self, state: int) -> str:
        return self.mdp.name(state)

    @cached_property
    def usual_reward(self) -> float:
        rewards, counts = np.unique(self.mdp.reward[:100_000], return_counts=True)
        return float(rewards[counts.argmax()])


class StateGraph(StateList):
    kind = "graph"


class Arms(StateList):
    """A bandit: only one state has actions."""

    kind, extends = "arms", (False, False)


@dataclass(frozen=True, eq=False)
class StateLine(StateList):
    order: Ints  # the states, from left to right
    kind, extends = "line", (True, False)

    @cached_property
    def positions(self) -> Ints:
        """By state; −1 for an ending that is not on the line."""
        positions = np.full(self.n_states, -1)
        positions[self.order] = np.arange(len(self.order))
        return positions

    def neighbour(self, state: int, right: int, down: int) -> int:
        return int(self.order[max(0, min(self.positions[state] + right, len(self.order) - 1))])


@dataclass(frozen=True, eq=False)
class StateMap(StateList, Mapped):
    """The first axis runs across and the second up, or down if it is `row`. The rest are slices."""

    axes: Axes
    ticks: Ints  # by state and axis; −1 for an ending that is not on the map
    kind = "map"

    @property
    def has_directions(self) -> bool:
        return set(COMPASS) <= set(self.mdp.actions)

    def action_for(self, direction: str) -> int | None:
        is_move = self.has_directions and direction in self.mdp.actions
        return self.mdp.actions.index(direction) if is_move else None

    @property
    def sides(self) -> tuple[int, int]:
        return self._states.shape[1], self._states.shape[0]

    @property
    def runs_down(self) -> bool:
        return list(self.axes)[1] == "row"

    @property
    def drawn_axes(self) -> list[tuple[str, Sequence[str]]]:
        """The name and ticks of the first two: from left to right, and from top to bottom."""
        across, (name, ticks) = list(self.axes.items())[:2]
        return [across, (name, ticks if self.runs_down else ticks[::-1])]

    @cached_property
    def _states(self) -> Ints:
        """By tick of each axis; −1 where there is none."""
        states = np.full([len(ticks) for ticks in self.axes.values()], -1)
        placed = np.flatnonzero(self.ticks[:, 0] >= 0)
        states[tuple(self.ticks[placed].T)] = placed
        return states

    def sheet(self, state: int, rows: slice = slice(None), columns: slice = slice(None)) -> Ints:
        sheet: Ints = self._states[:, :, *np.maximum(self.ticks[state, 2:], 0)].T
        return (sheet if self.runs_down else sheet[::-1])[rows, columns]

    def crossing(self, step: Step) -> tuple[int, ...]:
        is_on_map = step.state != step.next_state and self.ticks[step.next_state, 0] >= 0
        return (step.state, step.next_state) if is_on_map else (step.state,)

    def row_column(self, state: int) -> tuple[int, int]:
        x, y = np.maximum(self.ticks[state, :2], 0).tolist()
        return (y if self.runs_down else self._states.shape[1] - 1 - y), x

    def neighbour(self, state: int, right: int, down: int) -> int:
        """Gaps in the map are stepped over."""
        sheet, (row, column) = self.sheet(state), self.row_column(state)
        left, east, south = max(abs(right), abs(down)), int(np.sign(right)), int(np.sign(down))
        while left and 0 <= row + south < len(sheet) and 0 <= column + east < sheet.shape[1]:
            row, column = row + south, column + east
            if sheet[row, column] >= 0:
                state, left = int(sheet[row, column]), left - 1
        return state

    def other_slice(self, state: int, direction: int) -> int:
        """The nearest place, if the same one holds no state there."""
        slices, ticks = self._states.shape[2:], np.maximum(self.ticks[state], 0)
        by_slice = self._states.reshape(*self._states.shape[:2], -1)
        filled = np.flatnonzero((by_slice >= 0).any(axis=(0, 1)))
        here = np.searchsorted(
            filled, np.ravel_multi_index(tuple(ticks[2:]), slices) if slices else 0
        )
        others = by_slice[:, :, filled[(here + direction) % len(filled)]]
        others = others[others >= 0]
        return int(others[np.abs(self.ticks[others, :2] - ticks[:2]).sum(axis=1).argmin()])

    def _words(self, state: int, axes: slice) -> str:
        named = list(zip(self.axes.items(), self.ticks[state], strict=True))[axes]
        return ", ".join(f"{name} {ticks[tick]}" for (name, ticks), tick in named if tick >= 0)

    def place_words(self, state: int) -> str:
        """Only where its name is a bare number."""
        return self._words(state, slice(2)) if self.label(state).isdecimal() else ""

    def slice_words(self, state: int) -> str:
        return self._words(state, slice(2, None))


def counting_through(mdp: MDP, axes: Axes) -> StateMap:
    """For states that are numbered by row, then by column, then by any other axes."""
    ticks = np.array(np.unravel_index(np.arange(mdp.n_states), [*map(len, axes.values())])).T
    ticks[:, :2] = ticks[:, 1::-1].copy()
    down, across, *others = axes.items()
    return StateMap(mdp, dict([across, down, *others]), ticks)


def _coordinates(name: str) -> dict[str, str]:
    """Of `cars=3 vans=5`, or of `(3, 5)`, whose axes are x, y and z."""
    if named := re.findall(r"([^\W\d][\w ]*?) *= *([^\s,;()=]+)", name):
        return dict(named)
    parts = [part.strip() for part in name.strip("()[]").split(",")]
    return dict(zip("xyz", parts, strict=False)) if len(parts) <= 3 and all(parts) else {}


def _as_map(mdp: MDP) -> StateMap | None:
    names = list(_coordinates(mdp.name(mdp.first_start)))
    if len(names) < 2:
        return None
    found = [_coordinates(mdp.name(state)) for state in range(mdp.n_states)]
    is_placed = np.array([list(one) == names for one in found])
    placed = [one for one in found if list(one) == names]
    axes = {name: list(dict.fromkeys(one[name] for one in placed)) for name in names}
    for ticks in axes.values():
        if all(map(NUMBER.fullmatch, ticks)):
            ticks.sort(key=float)
    is_too_sparse = np.prod([float(len(ticks)) for ticks in axes.values()]) > 20 * len(placed)
    is_shared = len({tuple(one.values()) for one in placed}) < len(placed)
    if (mdp.has_actions & ~is_placed).any() or is_too_sparse or is_shared:
        return None
    numbers = [{tick: number for number, tick in enumerate(ticks)} for ticks in axes.values()]
    table = np.full((mdp.n_states, len(axes)), -1)
    table[is_placed] = [[*map(dict.get, numbers, one.values())] for one in placed]
    return StateMap(mdp, axes, table)


def _chain(mdp: MDP) -> list[int]:
    """The states in order, if each leads only to its two neighbours or to an ending."""
    links, exits = defaultdict[int, set[int]](set), defaultdict[int, set[int]](set)
    acting, bounds = np.flatnonzero(mdp.has_actions).tolist(), mdp.offsets[:: mdp.n_actions]
    for state in acting:
        for other in set(mdp.next_state[bounds[state] : bounds[state + 1]].tolist()) - {state}:
            if not mdp.has_actions[other]:
                exits[other].add(state)
                continue
            links[state].add(other)
            links[other].add(state)
            if max(len(links[state]), len(links[other])) > 2:
                return []
    order = [state for state in acting if len(links[state]) == 1][:1]
    while order and (onward := links[order[-1]] - set(order[-2:])):
        order.append(onward.pop())
    if len(order) < max(len(acting), SHORTEST_LINE):
        return []
    before, after = ([end for end in exits if exits[end] == {order[i]}][:1] for i in (0, -1))
    return before + order + after


def _by_number(mdp: MDP) -> list[int]:
    """The states in order, if all but some endings are named by numbers."""
    numbered = []
    for state, name in enumerate(mdp.state_names or ()):
        if NUMBER.fullmatch(name):
            numbered.append((float(name), state))
        elif mdp.has_actions[state]:
            return []
    return [state for _, state in sorted(numbered)]


def fits_a_diagram(mdp: MDP) -> bool:
    return mdp.n_states <= MOST_DRAWN and bool(mdp.offered.sum() <= MOST_BRANCHINGS)


def geometry_of(mdp: MDP) -> StateList:
    is_small = mdp.n_states <= MOST_DRAWN
    if np.count_nonzero(mdp.has_actions) == 1 and mdp.offered.sum() > 1:
        return Arms(mdp)
    if as_map := _as_map(mdp):
        return as_map
    if order := ([] if is_small else _by_number(mdp)) or _chain(mdp):
        return StateLine(mdp, np.array(order))
    return StateGraph(mdp) if fits_a_diagram(mdp) else StateList(mdp)
