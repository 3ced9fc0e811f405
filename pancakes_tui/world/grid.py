"""The geometry of a map of tiles: where its cells and states are, and what stands on them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray

from pancakes_tui.engine.arrays import Bools, Ints
from pancakes_tui.engine.model.sampling import Step
from pancakes_tui.world.directions import SMALL_ARROWS
from pancakes_tui.world.geometry import Geometry
from pancakes_tui.world.level import ORIGINS
from pancakes_tui.world.tiles import BUILT_IN, Slip, Tile


@dataclass(frozen=True, kw_only=True)
class Grid(Geometry):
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
    def n_places(self) -> int:
        return self.width * self.height

    @cached_property
    def places(self) -> Ints:
        return np.arange(self.n_places).reshape(self.height, self.width)[:: -self.north]

    @cached_property
    def symbols(self) -> str:
        return "".join(self.map[:: -self.north])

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
        """Where a state's cell is on the map, from its top left."""
        x, y = self.xy(state)
        return (self.height - 1 - y if self.north > 0 else y), x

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

    @property
    def n_states(self) -> int:
        return self.n_places << len(self.once_cells)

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

    def sign(self, action: str) -> str:
        return SMALL_ARROWS[action]

    def has_choice(self, offered: Bools) -> Bools:
        # Every move from a goto tile does the same.
        is_free: Bools = self.by_cell(lambda tile: tile.goto is None)
        return super().has_choice(offered) & is_free

    def place_words(self, state: int) -> str:
        return self.tile_at(state).words(self.symbol_at(state), self.is_spent(state))

    def slice_words(self, state: int) -> str:
        bits, count = state // self.n_places, len(self.once_cells)
        return f"taken {bits.bit_count()}/{count}, set {bits}" if count else ""

    def slip_of(self, step: Step) -> str | None:
        if self.actions[step.action : step.action + 1] in ((), ("stay",)):
            return None
        kind = list(self.slip.chances())[step.branch]
        return None if kind == "none" or self.tile_at(step.state).goto else kind
