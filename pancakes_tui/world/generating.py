"""Endless mazes and fields from a seed. Each has a safe route from the start to the pancakes."""

import random

import numpy as np

from pancakes_tui.engine.errors import MAX_STATES, InputError, check_limit, unknown
from pancakes_tui.world.grid_level import GridLevel
from pancakes_tui.world.tiles import BUILT_IN, Tile

SMALLEST = 3
SYRUP = Tile(name="syrup", glyph="🍯", reward=-3.0)


def maze(width: int, height: int, seed: int) -> list[list[str]]:
    """A depth-first maze with a few walls knocked out, so that there is more than one way."""
    rng = random.Random(seed)
    cells = [["#"] * width for _ in range(height)]
    cells[0][0], trail = ".", [(0, 0)]
    while trail:
        y, x = trail[-1]
        around = ((y - 2, x), (y + 2, x), (y, x - 2), (y, x + 2))
        inside = ((v, u) for v, u in around if 0 <= v < height and 0 <= u < width)
        fresh = [(v, u) for v, u in inside if cells[v][u] == "#"]
        if not fresh:
            trail.pop()
            continue
        v, u = fresh[int(rng.random() * len(fresh))]
        cells[v][u] = cells[(y + v) // 2][(x + u) // 2] = "."
        trail.append((v, u))
    for y in range(height):
        for x in range(1 - y % 2, width, 2):
            if rng.random() < 0.05:
                cells[y][x] = "."
    cells[(height - 1) // 2 * 2][(width - 1) // 2 * 2] = "P"
    return cells


def field(width: int, height: int, seed: int) -> list[list[str]]:
    """Scattered walls, mushrooms and syrup, with one winding path kept passable."""
    rng = np.random.default_rng(seed)
    cells = rng.choice(list(".#M~"), (height, width), p=[0.72, 0.12, 0.06, 0.10])
    north = rng.permutation(np.arange(width + height - 2) < height - 1)
    y, x = np.cumsum(north), np.cumsum(~north)
    cells[y, x] = np.where(cells[y, x] == ".", ".", "~")
    cells[-1, -1] = "P"
    rows: list[list[str]] = cells.tolist()
    return rows


KINDS = {"maze": maze, "field": field}


def generate(kind: str, width: int, height: int, seed: int) -> GridLevel:
    if kind not in KINDS:
        raise InputError(unknown("kind of level", kind, KINDS))
    if min(width, height) < SMALLEST or seed < 0:
        raise InputError(f"a level needs at least {SMALLEST}x{SMALLEST} cells and a seed from 0")
    check_limit("states", width * height, MAX_STATES)
    cells = KINDS[kind](width, height, seed)
    cells[0][0] = "S"
    tiles = dict(BUILT_IN)
    if kind == "field":
        # The pancakes pay for the dearest safe path, so that a mushroom is never the best way out.
        prize = Tile("pancakes", "🥞", reward=3.0 * (width + height), terminal=True)
        tiles |= {"~": SYRUP, "P": prize}
    return GridLevel(
        name=f"{kind.capitalize()} {seed}",
        about=f"Made by: pancakes-tui generate {kind} --size {width}x{height} --seed {seed}",
        map=tuple("".join(row) for row in reversed(cells)),
        tiles=tiles,
    )
