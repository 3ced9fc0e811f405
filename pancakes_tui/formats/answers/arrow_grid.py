"""A policy as a grid of arrows, laid out like the map."""

import re
from collections import Counter

import numpy as np

from pancakes_tui.engine.arrays import Bools, Ints
from pancakes_tui.engine.errors import InputError
from pancakes_tui.engine.model.policies import marked
from pancakes_tui.world.directions import ALPHABETS, ARROWS, MOVES
from pancakes_tui.world.level import Level

IN_EVERY_ALPHABET = {ARROWS[move]: move for move in list(MOVES)[4:]}


def cell_place(level: Level, cell: int) -> str:
    row, column = np.argwhere(level.geometry.places == cell)[0]
    return f"row {row + 1}, column {column + 1} (cell {cell})"


def cells_with_choice(level: Level) -> Bools:
    return level.geometry.has_choice(level.mdp().offered)


def _ever_offered(level: Level) -> Bools:
    """By cell and action."""
    mdp = level.mdp()
    return np.asarray(mdp.offered.reshape(-1, level.geometry.n_places, mdp.n_actions).any(axis=0))


def over_states(level: Level, marks: Bools) -> Bools:
    """Spreads actions marked by cell over its states. Where none is offered, the first that is."""
    offered = level.mdp().offered
    kept: Bools = np.resize(marks, offered.shape) & offered
    empty = np.flatnonzero(~kept.any(axis=1) & level.mdp().has_actions)
    kept[empty, offered[empty].argmax(axis=1)] = True
    return kept


def _moves(sign: str, alphabet: dict[str, str]) -> list[str | None]:
    """A cell holds one sign, or several that tie."""
    signs = [sign] if sign in alphabet else re.findall(r"[a-z]{2,}|[^\s,/|]", sign) or [""]
    return [alphabet.get(sign) for sign in signs]


def read_arrows(level: Level, written: list[str]) -> Bools:
    """The actions marked, by cell."""
    cells = np.flatnonzero(cells_with_choice(level)).tolist()
    counts = Counter(written[cell].casefold() for cell in cells)

    def uses(name: str) -> int:
        return sum(n for sign, n in counts.items() if None not in _moves(sign, ALPHABETS[name]))

    name = max(ALPHABETS, key=uses)
    moves = {sign: _moves(sign, ALPHABETS[name] | IN_EVERY_ALPHABET) for sign in counts}
    ever_offered, actions = _ever_offered(level), level.mdp().actions
    marks = np.zeros_like(ever_offered)
    for cell in cells:
        for move in moves[written[cell].casefold()]:
            if move is None:
                cause = f"{written[cell][:20]!r} is not one of {name}, which the other cells use"
            elif move not in actions or not ever_offered[cell, actions.index(move)]:
                cause = f"{move} is not offered there"
            else:
                marks[cell, actions.index(move)] = True
                continue
            raise InputError(f"{cell_place(level, cell)}: {cause}")
    return marks


def arrows_text(level: Level, actions: Ints) -> str:
    """An action for each cell as the grid that `read_arrows` reads."""
    offered = _ever_offered(level)
    # After an edit, a cell may no longer offer what was painted on it.
    actions = np.argmax(offered * (1 + marked(level.mdp(), actions)), axis=1)
    arrows = np.array([ARROWS[name] for name in level.mdp().actions])[actions]
    symbols = list(re.sub(r"[^\w#]|_", ".", "".join(level.geometry.symbols)))
    signs = np.where(cells_with_choice(level), arrows, symbols)
    return "".join(" ".join(row) + "\n" for row in signs[level.geometry.places])
