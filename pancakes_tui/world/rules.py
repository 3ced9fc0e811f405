"""The rules of one step (docs/levels.md), worked out for every state at once."""

from functools import cache
from typing import NamedTuple

import numpy as np

from pancakes_tui.engine.arrays import Bools, Floats, Ints
from pancakes_tui.engine.errors import InputError
from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.world.directions import MOVES, STOP, slipped
from pancakes_tui.world.grid import Grid


class Effect(NamedTuple):
    """By state: the result of one displacement."""

    next_state: Ints
    reward: Floats
    reward_sd: Floats
    ends: Bools


def run_ends(blocked: Bools, axis: int) -> tuple[Ints, Ints]:
    """How far one can go from each cell, down and up an axis.

    `blocked` has two layers: the move to the next lower index, and to the next higher one.
    """
    size = blocked.shape[axis]
    index = np.arange(size, dtype=np.int32).reshape(-1, *[1] * (-1 - axis))
    lowest = np.maximum.accumulate(np.where(blocked[0], index, 0), axis)
    highest = np.minimum.accumulate(np.flip(np.where(blocked[1], index, size - 1), axis), axis)
    return lowest.ravel(), np.flip(highest, axis).ravel()


class Rules:
    """Every array here is by state."""

    def __init__(self, grid: Grid) -> None:
        self.grid, self.on_exit = grid, grid.tiles_act == "on-exit"
        self.state = np.arange(grid.n_states, dtype=np.int32)
        self.bits, self.cell = np.divmod(self.state, grid.n_places)
        self.y, self.x = np.divmod(self.cell, grid.width)
        kind, tiles = grid.kinds[self.cell], grid.tiles.values()

        self.wall = np.array([tile.wall for tile in tiles])[kind]
        self.terminal = np.array([tile.terminal for tile in tiles])[kind] & ~self.wall
        self.wind = np.array([tile.wind for tile in tiles], dtype=np.int32).T[:, kind]
        shut = np.array([grid.bits_needed(tile) for tile in tiles])[kind] & ~self.bits != 0
        self._find_limits(self.wall | shut)

        # What the tile of each state does when it acts.
        self.bit = grid.bit_by_cell[self.cell]
        spent = self.bits & self.bit != 0
        self.marks = np.where(spent, 0, self.bit) * grid.n_places
        rewards = [grid.step_reward if tile.reward is None else tile.reward for tile in tiles]
        self.pays = np.where(spent, grid.step_reward, np.array(rewards, dtype=np.float64)[kind])
        self.noisy = any(tile.reward_sd for tile in tiles)
        self.spread = np.where(spent, 0, np.array([float(tile.reward_sd) for tile in tiles])[kind])
        targets = [grid.cells_of(tile.goto).sum() if tile.goto else -1 for tile in tiles]
        target = np.array(targets).astype(np.int32)[kind]
        self.jumps = (target >= 0) & ~self.terminal & ~self.wall
        self.acted = self.state + self.marks + np.where(self.jumps, target - self.cell, 0)

    def _find_limits(self, solid: Bools) -> None:
        grid = self.grid
        solid = solid.reshape(-1, grid.height, grid.width)
        across, along = np.zeros((2, 2, *solid.shape), dtype=bool)
        across[0, ..., 1:], across[1, ..., :-1] = solid[..., :-1], solid[..., 1:]
        along[0, :, 1:], along[1, :, :-1] = solid[:, :-1], solid[:, 1:]
        low, high = np.sort(np.array(grid.fences, dtype=np.intp).reshape(-1, 2)).T
        is_above = high - low == grid.width
        for blocked, fenced in ((across, ~is_above), (along, is_above)):
            by_cell = blocked.reshape(2, -1, grid.n_places)
            by_cell[0][:, high[fenced]] = by_cell[1][:, low[fenced]] = True
        self.x_limits, self.y_limits = run_ends(across, -1), run_ends(along, -2)

    def travel(self, east: Ints | int, north: Ints | int) -> Ints:
        """The state where a displacement stops: east-west first, then north-south."""
        turn = self.state - self.x + np.clip(self.x + east, *self.x_limits)
        lowest, highest = self.y_limits
        y = np.clip(self.y + north * self.grid.north, lowest[turn], highest[turn])
        return np.asarray(turn + (y - self.y) * self.grid.width, dtype=np.int32)

    def effect(self, move: tuple[int, int]) -> Effect:
        east, north = move[0] + self.wind[0], move[1] + self.wind[1]
        stop = self.travel(east, north)
        if self.on_exit:
            next_state = np.where(self.jumps | self.terminal, self.acted, stop + self.marks)
            effect = Effect(next_state, self.pays, self.spread, self.terminal)
        else:
            by_state = self.acted, self.pays, self.spread, self.terminal
            effect = Effect._make(array[stop] for array in by_state)
        if self.grid.bump_reward is None:
            return effect
        bump = (stop == self.state) & ((east != 0) | (north != 0)) & ~self.jumps & ~self.terminal
        return Effect(
            np.where(bump, self.state, effect.next_state),
            np.where(bump, self.grid.bump_reward, effect.reward),
            np.where(bump, 0, effect.reward_sd),
            effect.ends,
        )

    def offered(self) -> Bools:
        """By state and move."""
        moves = [MOVES[action] for action in self.grid.actions]
        offered = np.ones((len(self.state), len(moves)), dtype=bool)
        if self.grid.blocked == "forbid":
            for action, move in enumerate(moves):
                offered[:, action] = (self.travel(*move) != self.state) | (move == (0, 0))
            offered[~offered.any(axis=1) | self.jumps] = True
        offered[self.terminal | ~self.exists()] = False
        return offered

    def exists(self) -> Bools:
        exists: Bools = ~self.wall if self.on_exit else ~self.wall & ~self.jumps
        return exists

    def start(self, offered: Bools) -> Floats:
        grid = self.grid
        states = np.flatnonzero(grid.by_cell(lambda tile: tile.start))
        if grid.start_state is not None:
            if not offered[grid.start_state].any():
                place = grid.describe(grid.start_state)
                raise InputError(f"start: no episode can start in {place}: it offers no action")
            states = np.array([grid.start_state])
        if not self.on_exit:
            states = states + self.marks[states]
        return np.bincount(states, minlength=len(self.state)) / len(states)

    def mdp(self, gamma: float, horizon: int | None) -> MDP:
        grid, offered = self.grid, self.offered()
        ways = []
        for action in grid.actions:
            chances = {"none": 1.0} if action == "stay" else grid.slip.chances()
            ways.append([(slipped(MOVES[action], slip), p) for slip, p in chances.items()])
        if STOP in grid.action_names:
            ways.append([((0, 0), 1.0)])
            offered = np.column_stack([offered, self.terminal])

        # One column for each way that each action can go; the table keeps those that are offered.
        counts = np.array([len(way) for way in ways], dtype=np.int32)
        kept = np.repeat(offered, counts, axis=1)
        moves, chances_by_column = zip(*(column for way in ways for column in way), strict=True)
        effects = list(map(cache(self.effect), moves))

        def flat(field: str) -> np.ndarray:
            return np.array([getattr(effect, field) for effect in effects]).T[kept]

        offsets = np.zeros(offered.size + 1, dtype=np.int32)
        np.cumsum(offered * counts, out=offsets[1:])
        return MDP(
            actions=grid.action_names,
            offsets=offsets,
            probability=np.broadcast_to(chances_by_column, kept.shape)[kept],
            next_state=flat("next_state"),
            reward=flat("reward"),
            reward_sd=flat("reward_sd") if self.noisy else np.zeros(0),
            ends=flat("ends"),
            start=self.start(offered),
            exists=self.exists(),
            gamma=gamma,
            horizon=horizon,
            describe=grid.describe,
        )
