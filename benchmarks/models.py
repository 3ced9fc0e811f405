"""The models that we and the peers solve."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from benchmarks.families import FAMILIES
from pancakes_tui.world.generating import generate
from pancakes_tui.world.tiles import BUILT_IN, Tile


class Classic(NamedTuple):
    kind: str
    size: int
    gamma: float
    seed: int = 1

    def __str__(self):
        return f"{self.kind}, {self.size:,} states, γ {self.gamma:g}"

    def mdp(self):
        return FAMILIES[self.kind](self.size, self.gamma, np.random.default_rng(self.seed))


class Case(NamedTuple):
    """A grid."""

    kind: str
    size: int
    slip: float
    gamma: float
    seed: int = 1
    steps: str = "cost"  # one of STEPS

    def __str__(self):
        return f"{self.kind} {self.size}²" + ", slip" * (self.slip > 0) + f", γ {self.gamma:g}"

    def level(self):
        level = generate(
            "maze" if self.kind == "maze" else "field", self.size, self.size, self.seed
        )
        if self.kind not in ("maze", "field"):
            level = VARIATIONS[self.kind](meadow(level), np.random.default_rng(self.seed))
        level = STEPS[self.steps](level, np.random.default_rng(self.seed))
        return level.overridden(gamma=self.gamma, noise=self.slip)

    def mdp(self):
        return self.level().mdp()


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

STEPS = {
    "cost": lambda level, rng: level,
    "are free": lambda level, rng: replace(level, step_reward=0),
    "pay here and there": lambda level, rng: scattered(
        replace(level, bump_reward=-1), rng, "x", Tile(reward=0.5), level.n_places // 2000
    ),
    "pay for ever": lambda level, rng: scattered(level, rng, "x", Tile(reward=5), 3),
}
GRIDS = [(kind, slip) for kind in ("field", "meadow", "maze") for slip in (0, 0.2)]
CLASSICS = {
    "car rental": ((400, 0.9), (784, 0.95)),
    "inventory": ((500, 0.95), (1500, 0.99)),
    "savings": ((500, 0.95), (1600, 0.98)),
    "queues": ((400, 0.95), (4900, 0.999), (90_000, 0.99)),
    "replacement": ((700, 0.99), (20_000, 0.999), (150_000, 0.95)),
    "forest": ((600, 0.95), (15_000, 0.99), (200_000, 0.9)),
    "river swim": ((500, 0.95), (6000, 0.999), (60_000, 0.99)),
    "random": ((400, 0.95), (8000, 0.9), (200_000, 0.99)),
}


def classics(seed):
    return {
        kind: [Classic(kind, size, gamma, seed) for size, gamma in sizes]
        for kind, sizes in CLASSICS.items()
    }


def grids(sizes, seed):
    """By group. Peers take minutes on a million states, so there a level has one γ below 1."""
    groups = {
        f"grids, γ {gamma:g}": [
            Case(kind, size, slip, gamma, seed)
            for size in sizes
            for index, (kind, slip) in enumerate(GRIDS)
            if size < 1000 or (index + index // 3) % 3 == turn
        ]
        for turn, gamma in enumerate((0.9, 0.99, 0.999, 1))
    }
    others = ("goals", 301), ("wind", 301), ("memory", 41), ("horizon", 201)
    return groups | {"other grids": [Case(kind, size, 0.2, 0.99, seed) for kind, size in others]}
