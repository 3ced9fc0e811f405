"""The models that we and the peers solve."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from pancakes_tui import MDP
from pancakes_tui.world.generating import generate
from pancakes_tui.world.tiles import BUILT_IN, Tile


class Case(NamedTuple):
    kind: str
    size: int
    slip: float
    gamma: float
    seed: int = 1

    def __str__(self):
        size = f"{self.size:,} states" if self.kind == "random" else f"{self.size}²"
        return f"{self.kind} {size}" + ", slip" * (self.slip > 0) + f", γ {self.gamma:g}"

    def level(self):
        level = generate(
            "maze" if self.kind == "maze" else "field", self.size, self.size, self.seed
        )
        if self.kind not in ("maze", "field"):
            level = VARIATIONS[self.kind](meadow(level), np.random.default_rng(self.seed))
        return level.overridden(gamma=self.gamma, noise=self.slip)

    def mdp(self):
        return (
            random_mdp(self.size, self.gamma, self.seed)
            if self.kind == "random"
            else self.level().mdp()
        )


def meadow(field):
    """A field with only its walls and its one goal, so that every episode is long."""
    cleared = tuple(row.replace("M", ".").replace("~", ".") for row in field.map)
    return replace(field, map=cleared, tiles=BUILT_IN)


def scattered(level, rng, symbol, tile, count):
    cells = np.array([list(row) for row in level.map])
    cells.flat[rng.choice(np.flatnonzero(cells == "."), count, replace=False)] = symbol
    return replace(level, map=tuple(map("".join, cells)), tiles={**level.tiles, symbol: tile})


VARIATIONS = {
    "meadow": lambda level, rng: level,
    "goals": lambda level, rng: scattered(level, rng, "P", BUILT_IN["P"], level.n_places // 500),
    "wind": lambda level, rng: scattered(level, rng, "w", Tile(wind=(-1, 0)), level.n_places // 5),
    "memory": lambda level, rng: scattered(level, rng, "b", Tile(reward=8.0, once=True), 6),
    "horizon": lambda level, rng: replace(level, horizon=200),
}


def random_mdp(n_states, gamma, seed, n_actions=4, branches=5):
    rng = np.random.default_rng(seed)
    rows = np.repeat(np.arange(n_states), branches)

    def matrix():
        chances = rng.dirichlet(np.ones(branches), n_states).ravel()
        columns = rng.integers(n_states, size=len(rows))
        return csr_array((chances, (rows, columns)), shape=(n_states, n_states))

    rewards = rng.random((n_states, n_actions))
    return MDP.from_arrays([matrix() for _ in range(n_actions)], rewards, gamma)


def cases(sizes, seed):
    """By group. Peers take minutes on the largest size, so there each level has one γ."""
    grids = [(kind, slip) for kind in ("field", "meadow", "maze") for slip in (0, 0.2)]
    gammas = (0.9, 0.99, 0.999)
    return {
        "discounted": [
            Case(kind, size, slip, gamma, seed)
            for size in sizes
            for index, (kind, slip) in enumerate(grids)
            for gamma in (gammas if size < 1000 else [gammas[(index + index // 3) % 3]])
        ],
        "undiscounted": [Case(kind, size, slip, 1, seed) for size in sizes for kind, slip in grids],
        "other": [
            Case("goals", 301, 0.2, 0.99, seed),
            Case("wind", 301, 0.2, 0.99, seed),
            Case("memory", 41, 0.2, 0.99, seed),
            Case("horizon", 201, 0.2, 0.99, seed),
            Case("random", 100_000, 0, 0.95, seed),
            Case("random", 20_000, 0, 0.999, seed),
        ],
    }
