"""A level that is a map of tiles, and where its cells and states are."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from pancakes_tui.engine.arrays import Ints
from pancakes_tui.engine.errors import MAX_ENTRIES, MAX_STATES, InputError, check_limit, unknown
from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.formats.files import inside
from pancakes_tui.world.directions import MOVES
from pancakes_tui.world.level import ORIGINS, OVERRIDES, Level, check_range, check_reward
from pancakes_tui.world.tiles import BUILT_IN, Slip, Tile


@dataclass(frozen=True, kw_only=True)
class GridLevel(Level):
    """The fields are the keys of a level file; see docs/levels.md."""

    map: tuple[str, ...]  # top row first
    step_reward: float = -1.0
    bump_reward: float | None = None
    actions: tuple[str, ...] = ("north", "east", "south", "west")
    blocked: Literal["bump", "forbid"] = "bump"
    tiles_act: Literal["on-entry", "on-exit"] = "on-entry"
    origin: Literal["bottom-left", "top-left"] = "bottom-left"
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
    def n_cells(self) -> int:
        return self.width * self.height

    @property
    def n_places(self) -> int:
        return self.n_cells

    @property
    def north(self) -> int:
        """What a move north adds to y."""
        return 1 if self.origin == "bottom-left" else -1

    def xy(self, state: int) -> tuple[int, int]:
        y, x = divmod(state % self.n_cells, self.width)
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

    def like_map(self, by_cell: NDArray[Any]) -> NDArray[Any]:
        """An array by cell, laid out top row first."""
        return by_cell.reshape(self.height, self.width, *by_cell.shape[1:])[:: -self.north]

    def symbol_at(self, state: int) -> str:
        row, column = self.row_column(state)
        return self.map[row][column]

    def tile_at(self, state: int) -> Tile:
        return self.tiles[self.symbol_at(state)]

    @cached_property
    def kinds(self) -> Ints:
        """By cell, the index of its tile in `tiles`."""
        symbols = np.frombuffer("".join(self.map[:: -self.north]).encode("utf-32-le"), np.uint32)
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
        return self.n_cells << len(self.once_cells)

    def bits_needed(self, tile: Tile) -> int:
        """The bits that must be set before a door opens."""
        cells = enumerate(self.once_cells)
        return sum(1 << bit for bit, cell in cells if self.symbol_at(cell) == tile.needs)

    def is_spent(self, state: int) -> bool:
        """Whether the state's cell is a once tile that has acted, or a door that has opened."""
        (bits, cell), tile = divmod(state, self.n_cells), self.tile_at(state)
        if tile.once:
            return bool(bits >> self.once_cells.index(cell) & 1)
        return tile.needs is not None and not self.bits_needed(tile) & ~bits

    def describe(self, state: int) -> str:
        cell = f"cell {state % self.n_cells} at {self.xy(state)}"
        return cell if state < self.n_cells else f"state {state}, {cell}"

    def find_state(self, word: str) -> int:
        found = re.fullmatch(r"[sS]?(\d{1,9}([.,]\d+)?([eE]\+?\d{1,2})?)", word)
        number = float(found[1].replace(",", ".")) if found else -1.0
        if not (number.is_integer() and 0 <= number < self.n_states):
            raise InputError(f"no state {word[:60]!r}: states are 0 to {self.n_states - 1}")
        return int(number)

    def _own_overrides(
        self,
        step_reward: float | None = None,
        start: str | int | None = None,
        noise: float | None = None,
        origin: str | None = None,
        **unexpected: Any,
    ) -> dict[str, Any]:
        for key in unexpected:
            raise InputError(unknown("override", key, OVERRIDES))
        if origin not in (None, *ORIGINS):
            raise InputError(unknown("origin", str(origin), ORIGINS))
        check_range("noise", noise, 0, 1)
        changes = {} if origin in (None, self.origin) else self._from_other_origin()
        if start is not None:
            changes["start_state"] = self.find_state(str(start))
        slip = None if noise is None else Slip(left=noise / 2, right=noise / 2)
        return changes | {"step_reward": step_reward, "slip": slip}

    @property
    def other_origin(self) -> Any:
        return ORIGINS[1 - ORIGINS.index(self.origin)]

    def _from_other_origin(self) -> dict[str, Any]:
        """The keys that give the same world with its other numbering."""
        other = replace(self, origin=self.other_origin)

        def renumbered(state: int) -> int:
            bits = enumerate(self.once_cells) if state >= self.n_cells else ()
            taken = [renumbered(cell) for bit, cell in bits if state // self.n_cells >> bit & 1]
            memory = sum(1 << other.once_cells.index(cell) for cell in taken)
            return memory * self.n_cells + other.cell_at(*self.row_column(state))

        self.check()
        return {
            "origin": other.origin,
            "fences": tuple((renumbered(a), renumbered(b)) for a, b in self.fences),
            "start_state": None if self.start_state is None else renumbered(self.start_state),
        }

    def check(self) -> None:
        super().check()
        check_reward("step_reward", self.step_reward)
        check_reward("bump_reward", self.bump_reward)
        self.slip.check()
        for action in self.actions:
            if action not in MOVES:
                raise InputError(f"actions: {unknown('action', action, MOVES)}")
        if len(set(self.actions)) != len(self.actions) or not self.actions:
            raise InputError("actions: list at least one action, and each only once")
        self._check_size()
        counts = np.bincount(self.kinds, minlength=len(self.tiles))
        standing = dict(zip(self.tiles, counts.tolist(), strict=True))
        for symbol, tile in self.tiles.items():
            with inside(f"tiles.{symbol}"):
                tile.check()
                self._check_links(symbol, standing)
        if not any(tile.start and standing[symbol] for symbol, tile in self.tiles.items()):
            raise InputError("map: there is no start; put an S on it")
        for pair in self.fences:
            low, high = sorted(pair)
            beside = high - low == self.width or (high - low == 1 and high % self.width != 0)
            if not (beside and low >= 0 and high < self.n_cells):
                raise InputError(f"fences: {list(pair)} are not two cells that share a side")

    def _check_size(self) -> None:
        check_limit("map: states", self.n_cells, MAX_STATES)
        if self.n_states > MAX_STATES:
            raise InputError(
                f"map: {self.n_cells:,} cells and {len(self.once_cells):,} once tiles, each of "
                f"which doubles the states, are past the limit of {MAX_STATES:,} states"
            )
        check_limit("horizon: states × horizon", self.n_states * (self.horizon or 1), MAX_ENTRIES)

    def _check_links(self, symbol: str, standing: Mapping[str, int]) -> None:
        tile = self.tiles[symbol]
        for key, other in (("goto", tile.goto), ("needs", tile.needs)):
            if other is not None and other not in self.tiles:
                raise InputError(f"{key}: {unknown('tile', other, self.tiles)}")
            if other == symbol:
                raise InputError(f"{key}: a tile cannot name itself")
        if not standing[symbol]:
            return
        if tile.goto is not None:
            if (count := standing[tile.goto]) != 1:
                raise InputError(f"goto: {tile.goto!r} must be on the map once, not {count} times")
            if obstacle := self.tiles[tile.goto].obstacle:
                raise InputError(f"goto: the target {tile.goto!r} cannot be {obstacle}")
        if tile.needs is not None:
            if not standing[tile.needs]:
                raise InputError(f"needs: {tile.needs!r} is not on the map")
            if not self.tiles[tile.needs].once:
                raise InputError(f"needs: {tile.needs!r} must have once = true")

    def _build(self) -> MDP:
        from pancakes_tui.world.rules import Rules

        return Rules(self).mdp()
