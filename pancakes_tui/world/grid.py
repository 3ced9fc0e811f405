"""The geometry of a map of tiles: where its cells and states are, and what stands on them."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any, Literal, cast

import numpy as np
from numpy.typing import NDArray

from pancakes_tui.engine.arrays import Bools, Ints
from pancakes_tui.engine.errors import MAX_STATES
from pancakes_tui.engine.model.sampling import Step
from pancakes_tui.notation import counted
from pancakes_tui.world.directions import COMPASS, MOVES, STOP, slipped
from pancakes_tui.world.geometry import Mapped, States
from pancakes_tui.world.level import ORIGINS
from pancakes_tui.world.tiles import BUILT_IN, Slip, Tile

Role = Literal["goal", "prize", "cost", "danger"]


@dataclass(frozen=True, kw_only=True)
class Grid(Mapped):
    """The fields are the keys of a level file; see docs/levels.md."""

    kind, has_directions = "grid", True

    map: tuple[str, ...]  # top row first
    step_reward: float = -1.0
    bump_reward: Annotated[float | None, "empty: a bump pays like a step"] = None
    actions: tuple[str, ...] = ("north", "east", "south", "west")
    blocked: Annotated[Literal["bump", "forbid"], "forbid: a bump is not offered"] = "bump"
    tiles_act: Annotated[Literal["on-entry", "on-exit"], "when a tile pays"] = "on-entry"
    origin: Annotated[Literal["bottom-left", "top-left"], "where cell 0 is"] = "bottom-left"
    slip: Slip = field(default_factory=Slip)
    fences: tuple[tuple[int, int], ...] = ()
    tiles: Mapping[str, Tile] = field(default_factory=BUILT_IN.copy)
    start_state: int | None = None  # from `--start`; not a key of the file

    @property
    def width(self) -> int:
        return len(self.map[0])

    @property
    def height(self) -> int:
        return len(self.map)

    @property
    def sides(self) -> tuple[int, int]:
        return self.height, self.width

    @property
    def n_places(self) -> int:
        return self.width * self.height

    @cached_property
    def places(self) -> Ints:
        return np.arange(self.n_places).reshape(self.height, self.width)[:: -self.north]

    @cached_property
    def symbols(self) -> str:
        return "".join(self.map[:: -self.north])

    @cached_property
    def action_names(self) -> tuple[str, ...]:
        can_stop = (
            self.tiles_act == "on-exit" and self.by_cell(lambda t: t.terminal and not t.wall).any()
        )
        return (*self.actions, STOP) if can_stop else self.actions

    @property
    def legend(self) -> Mapping[str, Tile]:
        return self.tiles

    @property
    def other_origin(self) -> Any:
        return ORIGINS[1 - ORIGINS.index(self.origin)]

    @property
    def north(self) -> int:
        """What a move north adds to y."""
        return 1 if self.origin == "bottom-left" else -1

    def xy(self, state: int) -> tuple[int, int]:
        y, x = divmod(state % self.n_places, self.width)
        return x, y

    def row_column(self, state: int) -> tuple[int, int]:
        x, y = self.xy(state)
        return (self.height - 1 - y if self.north > 0 else y), x

    def sheet(self, state: int, rows: slice, columns: slice) -> Ints:
        return self.entered(self.beside(0, state) + self.places[rows, columns])

    def cell_at(self, row: int, column: int) -> int:
        return (self.height - 1 - row if self.north > 0 else row) * self.width + column

    def neighbour(self, state: int, right: int, down: int) -> int:
        row, column = self.row_column(state)
        row = max(0, min(row + down, self.height - 1))
        return self.beside(self.cell_at(row, max(0, min(column + right, self.width - 1))), state)

    def symbol_at(self, state: int) -> str:
        return self.symbols[state % self.n_places]

    def tile_at(self, state: int) -> Tile:
        return self.tiles[self.symbol_at(state)]

    @cached_property
    def kinds(self) -> Ints:
        """By cell, the index of its tile in `tiles`."""
        symbols = np.frombuffer(self.symbols.encode("utf-32-le"), np.uint32)
        codes = [ord(symbol) for symbol in self.tiles]
        index = np.zeros(max(codes) + 1, dtype=np.intp)
        index[codes] = np.arange(len(codes))
        return index[symbols]

    def by_cell(self, read: Callable[[Tile], Any]) -> NDArray[Any]:
        return np.array([read(tile) for tile in self.tiles.values()])[self.kinds]

    def cells_of(self, symbol: str) -> Ints:
        return np.flatnonzero(self.kinds == list(self.tiles).index(symbol))

    @cached_property
    def once_cells(self) -> list[int]:
        """The cell of each bit of a state, lowest bit first."""
        cells: list[int] = np.flatnonzero(self.by_cell(lambda tile: tile.once)).tolist()
        return cells

    @cached_property
    def n_states(self) -> int:
        return self.n_places << len(self.once_cells)

    @cached_property
    def bit_by_cell(self) -> Ints:
        """What taking the cell's tile adds to the bits of a state."""
        bit = np.zeros(self.n_places, dtype=np.int32)
        bit[self.once_cells] = 1 << np.arange(len(self.once_cells))
        return bit

    def entered(self, states: States) -> States:
        if self.tiles_act == "on-exit" or not 0 < len(self.once_cells) < 32:
            return states
        bits, cells = np.divmod(states, self.n_places)
        entered = (bits | self.bit_by_cell[cells]) * self.n_places + cells
        return cast(States, entered if np.ndim(entered) else int(entered))

    def other_slice(self, state: int, direction: int) -> int:
        is_shown = self.n_states <= MAX_STATES
        return (state + direction * self.n_places) % self.n_states if is_shown else state

    def bits_needed(self, tile: Tile) -> int:
        """The bits that must be set before a door opens."""
        cells = enumerate(self.once_cells)
        return sum(1 << bit for bit, cell in cells if self.symbol_at(cell) == tile.needs)

    def is_spent(self, state: int) -> bool:
        """Whether the state's cell is a once tile that has acted, or a door that has opened."""
        (bits, cell), tile = divmod(state, self.n_places), self.tile_at(state)
        if tile.once:
            return bool(bits >> self.once_cells.index(cell) & 1)
        return tile.needs is not None and not self.bits_needed(tile) & ~bits

    def describe(self, state: int) -> str:
        cell = f"cell {state % self.n_places} at {self.xy(state)}"
        return cell if state < self.n_places else f"state {state}, {cell}"

    def label(self, state: int) -> str:
        return f"s{state} {self.xy(state)}"

    def action_for(self, direction: str) -> int | None:
        return self.actions.index(direction) if direction in self.actions else None

    def has_choice(self, offered: Bools) -> Bools:
        # Every move from a goto tile does the same.
        is_free: Bools = self.by_cell(lambda tile: tile.goto is None)
        return super().has_choice(offered) & is_free

    def place_words(self, state: int) -> str:
        return self.tile_at(state).words(self.symbol_at(state), self.is_spent(state))

    def slice_words(self, state: int) -> str:
        """What has been picked up, such as `2 of 5 berries, no key`."""
        taken = defaultdict[str, list[int]](list)
        for bit, cell in enumerate(self.once_cells[:32]):
            if not (tile := self.tile_at(cell)).start:
                name = tile.called(self.symbol_at(cell))
                taken[name].append(state // self.n_places >> bit & 1)
        return ", ".join(
            f"{sum(bits)} of {counted(len(bits), name)}"
            if bits[1:]
            else f"{'with' if bits[0] else 'no'} {name}"
            for name, bits in taken.items()
        )

    def crossing(self, step: Step) -> tuple[int, ...]:
        here, there = step.state % self.n_places, step.next_state % self.n_places
        if self.tile_at(here).goto or step.action >= len(self.actions):
            return (here,)
        if any(tile.goto == self.symbol_at(there) for tile in self.tiles.values()):
            move = slipped(MOVES[self.actions[step.action]], self.slip_of(step) or "none")
            east, north = np.add(move, self.tile_at(here).wind).tolist()
            aimed = self.neighbour(here, east, -north)
            there = aimed if self.tile_at(aimed).goto else there
        return self.cells_between(here, there)

    def cells_between(self, here: int, there: int) -> tuple[int, ...]:
        """Both included. Moves go east or west first, then north or south."""
        (x, y), (to_x, to_y) = self.xy(here), self.xy(there)
        if abs(to_x - x) == abs(to_y - y) == 1 and not set(self.actions) <= {*COMPASS, "stay"}:
            return here, there
        corner = here + to_x - x
        across = range(here, corner, 1 if to_x > x else -1)
        return *across, *range(corner, there, self.width if to_y > y else -self.width), there

    @cached_property
    def standing(self) -> dict[str, Tile]:
        """The tiles that are on the map."""
        return {symbol: tile for symbol, tile in self.tiles.items() if symbol in self.symbols}

    @cached_property
    def goals(self) -> list[int]:
        symbols = [symbol for symbol, role in self.roles.items() if role == "goal"]
        return [cell for symbol in symbols for cell in self.cells_of(symbol).tolist()]

    @cached_property
    def roles(self) -> dict[str, Role]:
        """By symbol, what each tile on the map means for a player."""
        tiles = {s: tile for s, tile in self.standing.items() if not tile.wall}
        pays = {s: self.step_reward if t.reward is None else t.reward for s, t in tiles.items()}
        best = max((pays[s] for s, tile in tiles.items() if tile.terminal), default=0)
        usual, roles = min(self.step_reward, 0), dict[str, Role]()
        for symbol, tile in tiles.items():
            if tile.reward_sd:
                continue  # to mark the best of them would give a bandit away
            if pays[symbol] < usual:
                roles[symbol] = "danger" if tile.terminal or tile.goto else "cost"
            elif tile.terminal and pays[symbol] == best:
                roles[symbol] = "goal"
            elif pays[symbol] > max(self.step_reward, 0):
                roles[symbol] = "prize"
            elif tile.terminal:
                roles[symbol] = "danger"
        return roles

    @property
    def usual_reward(self) -> float:
        return self.step_reward

    def is_goal(self, state: int) -> bool:
        return self.roles.get(self.symbol_at(state)) == "goal"

    def slip_of(self, step: Step) -> str | None:
        if self.actions[step.action : step.action + 1] in ((), ("stay",)):
            return None
        kind = list(self.slip.chances())[step.branch]
        return None if kind == "none" or self.tile_at(step.state).goto else kind
