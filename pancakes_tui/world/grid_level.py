"""A level that is a map of tiles: its checks, and its overrides."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pancakes_tui.engine.errors import (
    MAX_ENTRIES,
    MAX_STATES,
    InputError,
    check_limit,
    inside,
    unknown,
)
from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.notation import counted
from pancakes_tui.world.directions import MOVES
from pancakes_tui.world.grid import Grid
from pancakes_tui.world.level import ORIGINS, Level
from pancakes_tui.world.rules import Rules
from pancakes_tui.world.schema import check_range, check_reward
from pancakes_tui.world.tiles import Slip

STATE_NUMBER = re.compile(r"[sS]?(\d{1,9}([.,]\d+)?([eE]\+?\d{1,2})?)")


@dataclass(frozen=True, kw_only=True)
class GridLevel(Grid, Level):
    @property
    def geometry(self) -> Grid:
        return self

    def features(self) -> list[str]:
        tiles = self.standing.values()
        rules = {
            "slip": self.slip.chances() != {"none": 1},
            "wind": any(tile.wind != (0, 0) for tile in tiles),
            "teleports": any(tile.goto for tile in tiles),
            "fences": self.fences,
            "noisy rewards": any(tile.reward_sd for tile in tiles),
            "doors": any(tile.needs for tile in tiles),
            counted(len(self.once_cells), "once tile"): self.once_cells,
            "pays on exit": self.tiles_act == "on-exit",
        }
        used = [rule for rule, is_used in rules.items() if is_used]
        return [f"{self.width}×{self.height}", *super().features()[1:], *used]

    def find_state(self, word: str) -> int:
        found = STATE_NUMBER.fullmatch(word)
        number = float(found[1].replace(",", ".")) if found else -1.0
        if not (number.is_integer() and 0 <= number < self.n_states):
            raise InputError(f"no state {word[:60]!r}: states are 0 to {self.n_states - 1}")
        return int(number)

    def _own_overrides(self, **given: Any) -> dict[str, Any]:
        start, noise, origin = given.get("start"), given.get("noise"), given.get("origin")
        if origin not in (None, *ORIGINS):
            raise InputError(unknown("origin", str(origin), ORIGINS))
        check_range("noise", noise, 0, 1)
        changes = {} if origin in (None, self.origin) else self._from_other_origin()
        if start is not None:
            changes["start_state"] = self.find_state(str(start))
        slip = None if noise is None else Slip(left=noise / 2, right=noise / 2)
        return changes | {"step_reward": given.get("step_reward"), "slip": slip}

    def _from_other_origin(self) -> dict[str, Any]:
        """The keys that give the same world with its other numbering."""
        other = replace(self, origin=self.other_origin)

        def renumbered(state: int) -> int:
            bits = enumerate(self.once_cells) if state >= self.n_places else ()
            taken = [renumbered(cell) for bit, cell in bits if state // self.n_places >> bit & 1]
            memory = sum(1 << other.once_cells.index(cell) for cell in taken)
            return memory * self.n_places + other.cell_at(*self.row_column(state))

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
            if not (beside and low >= 0 and high < self.n_places):
                raise InputError(f"fences: {list(pair)} are not two cells that share a side")

    def _check_size(self) -> None:
        check_limit("map: states", self.n_places, MAX_STATES)
        if self.n_states > MAX_STATES:
            raise InputError(
                f"map: {self.n_places:,} cells and {len(self.once_cells):,} once tiles, each of "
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
        return Rules(self).mdp(self.gamma, self.horizon)
