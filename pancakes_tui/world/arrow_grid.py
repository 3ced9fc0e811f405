"""Answers laid out like the map: a grid of arrows, or of values."""

import re
from collections import Counter

import numpy as np

from pancakes_tui.engine.arrays import Bools, Ints
from pancakes_tui.engine.errors import InputError
from pancakes_tui.engine.policies import NO_ACTION
from pancakes_tui.world.directions import ARROWS, MOVES
from pancakes_tui.world.grid import GridLevel
from pancakes_tui.world.level import Level
from pancakes_tui.world.parsing import INVISIBLE
from pancakes_tui.world.sheet import split_rows


def _alphabet(*spellings: str | list[str]) -> dict[str, str]:
    return {sign: move for signs in spellings for sign, move in zip(signs, MOVES, strict=False)}


ALPHABETS = {
    "^>v<": _alphabet("^>v<"),
    "↑→↓←": _alphabet("↑→↓←", "⬆➡⬇⬅", "▴▸▾◂"),
    "NESW": _alphabet(["n", "e", "s", "w", "ne", "se", "sw", "nw"]),
    "words": _alphabet(list(MOVES), ["up", "right", "down", "left"]),
}
IN_EVERY_ALPHABET = {ARROWS[move]: move for move in list(MOVES)[4:]}


def _trimmed(grid: list[list[str]], width: int) -> list[list[str]]:
    """Without the empty columns that a spreadsheet can leave on either side."""
    while len(grid[0]) > width and all(row and not row[-1] for row in grid):
        grid = [row[:-1] for row in grid]
    while len(grid[0]) > width and all(row and not row[0] for row in grid):
        grid = [row[1:] for row in grid]
    return grid


def _is_title(row: list[str], grid: list[list[str]]) -> bool:
    """Rather than one row too many."""
    longest = max(len(cell) for cells in grid for cell in cells)
    return len(list(filter(None, row))) != len(grid[0]) or max(map(len, row)) > longest + 1


def cells_like_map(level: GridLevel, text: str) -> list[str]:
    """What is written for each cell, by cell number. Lines above the grid are its title."""
    text = INVISIBLE.sub("", text)
    lines = [line for line in text.split("\n") if line.strip()]
    layouts = [
        *([cells for _, cells in split_rows(text, mark)] for mark in ";\t|" if mark in text),
        [line.split() for line in lines],
        *([cells for _, cells in split_rows(text, mark)] for mark in "," if mark in text),
        [list("".join(line.split())) for line in lines],
    ]
    for rows in filter(None, layouts):
        above, grid = rows[: -level.height], _trimmed(rows[-level.height :], level.width)
        fits = [len(row) for row in grid] == [level.width] * level.height
        if fits and (not above or _is_title(above[-1], grid)):
            return [cell for row in grid[:: -level.north] for cell in row]
    size = f"{level.height} rows of {level.width} cells, like the map"
    for number, line in enumerate(text.split("\n"), 1):
        counts = len(re.split(r"[\s;,|]+", line.strip())), len("".join(line.split()))
        if len(lines) == level.height and line.strip() and level.width not in counts:
            count = counts[0] if counts[0] > 1 else counts[1]
            raise InputError(f"line {number}: {count} cells; a grid has {size}")
    raise InputError(f"expected a header with a state column, or {size}; found {len(lines)} rows")


def cell_place(level: GridLevel, cell: int) -> str:
    row, column = level.row_column(cell)
    return f"row {row + 1}, column {column + 1} (cell {cell})"


def cells_with_choice(level: GridLevel) -> Bools:
    choices = level.mdp().offered.sum(axis=1).reshape(-1, level.n_cells).max(axis=0)
    # Every move from a goto tile does the same.
    with_choice: Bools = (choices > 1) & level.by_cell(lambda tile: tile.goto is None)
    return with_choice


def by_state(level: Level, actions: Ints) -> Ints:
    """Spreads an action for each cell over its states; where not offered, the first that is."""
    offered = level.mdp().offered
    wanted = np.resize(actions, len(offered))
    fits = (wanted >= 0) & offered[np.arange(len(wanted)), wanted]
    return np.where(fits, wanted, offered.argmax(axis=1))


def read_arrows(level: GridLevel, written: list[str]) -> Ints:
    """The action for each state."""
    signs = {
        int(cell): written[cell].casefold() for cell in np.flatnonzero(cells_with_choice(level))
    }
    counts = Counter(signs.values())
    name = max(ALPHABETS, key=lambda name: sum(counts[sign] for sign in ALPHABETS[name]))
    alphabet = ALPHABETS[name] | IN_EVERY_ALPHABET
    offered = level.mdp().offered.reshape(-1, level.n_cells, level.mdp().n_actions)
    ever_offered: Bools = np.any(offered, axis=0)
    actions = np.full(level.n_cells, NO_ACTION)
    for cell, sign in signs.items():
        move = alphabet.get(sign)
        if move is None:
            cause = f"{written[cell][:20]!r} is not one of {name}, which the rest of the grid uses"
        elif move not in level.actions or not ever_offered[cell, level.actions.index(move)]:
            cause = f"{move} is not offered there"
        else:
            actions[cell] = level.actions.index(move)
            continue
        raise InputError(f"{cell_place(level, cell)}: {cause}")
    return by_state(level, actions)


def arrows_text(level: GridLevel, actions: Ints) -> str:
    """An action for each cell as the grid that `read_arrows` reads."""
    arrows = np.array([ARROWS[name] for name in level.mdp().actions])[actions]
    tiles = np.array(
        [symbol if symbol.isalnum() or symbol == "#" else "." for symbol in level.tiles]
    )
    signs = np.where(cells_with_choice(level), arrows, tiles[level.kinds])
    return "".join(" ".join(row) + "\n" for row in level.like_map(signs))
