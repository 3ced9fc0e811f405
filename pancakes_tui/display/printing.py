"""Results as grids and tables for people."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from rich.cells import cell_len

from pancakes_tui.engine.arrays import Bools, Floats
from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.notation import action_names, counted, fixed, shared_decimals
from pancakes_tui.world.directions import ARROWS, STOP
from pancakes_tui.world.level import Level

MOST_COLUMNS, MOST_ROWS = 45, 200
TOO_LARGE = "Too large to print here; use --csv or --json."


CsvRows = tuple[Sequence[str], Iterable[Sequence[Any]]]  # a header and its rows


@dataclass(frozen=True, eq=False)
class Report(ABC):
    """A result, in each form that a command can print."""

    level: Level

    @property
    def status(self) -> int:
        return 0

    @abstractmethod
    def json(self) -> dict[str, Any]: ...

    @abstractmethod
    def csv(self) -> CsvRows: ...

    @abstractmethod
    def text(self) -> list[str]:
        """The lines under the headline."""


def aligned(rows: Sequence[Sequence[str]], left: Sequence[int] = (), gap: int = 2) -> list[str]:
    """Columns are right-aligned, except those listed."""
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

    def padded(index: int, cell: str) -> str:
        space = " " * (widths[index] - cell_len(cell))
        return cell + space if index in left else space + cell

    return [(" " * gap).join(map(padded, range(len(row)), row)).rstrip() for row in rows]


def headline(level: Level) -> str:
    mdp = level.mdp()
    horizon = f", horizon {mdp.horizon}" if mdp.horizon else ""
    size = f"{counted(mdp.n_states, 'state')}, {counted(mdp.n_actions, 'action')}"
    return f"{level.name}: {size}, γ = {mdp.gamma:.12g}{horizon}"


def fits_a_page(level: Level) -> bool:
    rows, columns = level.geometry.shape
    return (rows or level.mdp().n_states) <= MOST_ROWS and columns <= MOST_COLUMNS


def as_map(level: Level, write: Callable[[int], str], shown: int | None = None) -> list[str]:
    """Lays out `write(state)` like the map, with the tile's symbol where it gives nothing.

    The slice is the one that holds the state `shown`, by default the start.
    """
    geometry, symbols = level.geometry, level.geometry.symbols
    states = geometry.slice_of(level.mdp().first_start if shown is None else shown)
    places = np.asarray(geometry.places).tolist()
    rows = [[write(states.start + place) or symbols[place] for place in row] for row in places]
    lines = [f"  {line}" for line in aligned(rows)]
    if geometry.n_states > geometry.n_places:
        lines.append(f"  (states {states.start} to {states.stop - 1})")
    return lines


def arrows(mdp: MDP, marked: Bools) -> Callable[[int], str]:
    def write(state: int) -> str:
        names = action_names(mdp.actions, marked[state])
        return "" if names == [STOP] else "".join(ARROWS[name] for name in names)

    return write


def values_text(level: Level, title: str, v: Floats, q: Floats, best: Bools | None) -> list[str]:
    mdp = level.mdp()
    if not fits_a_page(level):
        return [TOO_LARGE]
    decimals = shared_decimals(v)
    if level.geometry.places is not None:
        cells = as_map(level, lambda s: fixed(v[s], decimals) if mdp.has_actions[s] else "")
        more = [] if best is None else ["", "Best actions", *as_map(level, arrows(mdp, best))]
        return [title, *cells, *more]

    decimals = max(decimals, shared_decimals(q))
    shown = range(mdp.n_actions if 1 < mdp.n_actions <= 10 else 0)
    has_best = best is not None and mdp.n_actions > 1
    rows = [["state", title, *(f"q {mdp.actions[a]}" for a in shown), "best" if has_best else ""]]
    for state in range(mdp.n_states):
        qs = [fixed(q[state, a], decimals) if mdp.offered[state, a] else "" for a in shown]
        names = action_names(mdp.actions, best[state]) if best is not None and has_best else []
        rows.append([mdp.name(state), fixed(v[state], decimals), *qs, ", ".join(names)])
    return aligned(rows, left=(0, len(rows[0]) - 1))
