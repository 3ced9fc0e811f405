"""Answers with no labels: the shape of the array says what it is."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from pancakes_tui.engine.errors import InputError, inside
from pancakes_tui.engine.model.policies import evenly
from pancakes_tui.formats.answers import arrow_grid
from pancakes_tui.formats.answers.parts import (
    BLANKS,
    Answer,
    Part,
    Reading,
    Tables,
    choice_parser,
    sampled_rounding,
)
from pancakes_tui.formats.cells import Coded
from pancakes_tui.formats.numerals import decimal_marks, parse_number
from pancakes_tui.world.directions import STOP
from pancakes_tui.world.level import Level

T = TypeVar("T")
Cells = NDArray[Any]  # of text, so that the digits that were written are known
NUMERIC = re.compile(r"\d|inf|∞", re.IGNORECASE)


def expected(level: Level) -> str:
    mdp = level.mdp()
    shapes = f"{mdp.n_states} values or actions, {mdp.n_states} rows of {mdp.n_actions} Q-values"
    if (places := level.geometry.places) is not None:
        shapes += ", {} rows of {} cells like the map".format(*places.shape)
    return f"expected {shapes}, or a header with a state column"


def _arrangements(level: Level, cells: Cells) -> Iterator[tuple[Cells, bool]]:
    """Each way to put the cells by row, or by row and action; and whether they are like the map."""
    mdp, shape = level.mdp(), cells.shape
    widths = {mdp.n_actions, mdp.n_actions - (mdp.actions[-1] == STOP)} - {1}
    is_grid = (places := level.geometry.places) is not None
    if places is not None and shape in [places.shape, *((*places.shape, n) for n in widths)]:
        yield cells.reshape(-1, *shape[2:])[places.ravel().argsort()], True
    times = {mdp.horizon, mdp.horizon + 1} if mdp.horizon else set()
    is_q = len(shape) == 2 and shape[1] in widths
    if shape[1:] and shape[0] == mdp.n_states and shape[1] in times - {shape[0]} and not is_q:
        cells = cells.swapaxes(0, 1)  # by state, then time
        shape = cells.shape
    if mdp.horizon and shape[:2] == (mdp.horizon + 1, mdp.n_states):
        cells, shape = cells[:-1], (mdp.horizon, *shape[1:])  # nothing is left at the horizon
    for rows in {mdp.n_states, mdp.n_rows}:
        # A level with no map may have been reshaped in any way, but the states keep their order.
        is_by_action = len(shape) > 1 and shape[-1] in widths and cells.size == rows * shape[-1]
        if is_by_action and (not is_grid or shape[-2] in (rows, mdp.n_states)):
            yield cells.reshape(rows, -1), False
        if len(shape) == 2 and shape[0] in widths and shape[1] == rows:
            yield cells.T, False
        if cells.size == rows and (not is_grid or {rows, mdp.n_states} & {*shape}):
            yield cells.ravel(), False


def fits(level: Level, cells: Cells) -> bool:
    return any(True for _ in _arrangements(level, cells))


class ArrayReader:
    def __init__(self, level: Level, cells: Cells, has_semicolons: bool = False) -> None:
        self.level, self.mdp = level, level.mdp()
        if (arranged := next(_arrangements(level, cells), None)) is None:
            raise InputError(f"{expected(level)}; found {' × '.join(map(str, cells.shape))}")
        self.cells, self.is_like_map = arranged
        self.tables = Tables(self.mdp, max(self.mdp.n_states, len(self.cells)))
        self.marks = decimal_marks(set(cells.ravel().tolist()), has_semicolons)
        self.acting = np.flatnonzero(self.tables.choices[: len(self.cells)])

    def _read(self, rows: Any, parse: Callable[[str], T]) -> list[T]:
        """The cells of these rows through `parse`, which sees each distinct one once."""
        cells, parsed = self.cells[rows].ravel().tolist(), {}
        for cell in dict.fromkeys(cells):
            try:
                parsed[cell] = parse(cell)
            except InputError:
                with inside(self._place(int(rows[cells.index(cell) * len(rows) // len(cells)]))):
                    raise
        return [parsed[cell] for cell in cells]

    def _coded(self, rows: Any) -> Coded:
        return Coded.of(self.cells[rows].ravel().tolist())

    def _place(self, row: int) -> str:
        return (
            arrow_grid.cell_place(self.level, row) if self.is_like_map else self.tables.place(row)
        )

    def _number(self, cell: str) -> float:
        return np.nan if cell.casefold() in BLANKS else parse_number(cell, self.marks)

    def answer(self, reading: Reading) -> Answer:
        kind = reading.kind
        if reading.bottom_first and self.is_like_map:
            self.cells = self.cells[self.level.geometry.places].reshape(self.cells.shape)
        if self.cells.ndim == 2:
            part = self._by_action(kind)
        else:
            written = self.cells[self.acting].tolist()
            has_numbers = 2 * sum(map(bool, map(NUMERIC.search, written))) > len(written)
            is_named = not has_numbers or any(
                cell in self.mdp.actions and cell[:1].isalpha() for cell in set(written)
            )
            part = self._actions(has_numbers) if kind == "action" or is_named else self._v(kind)
        return Answer([part], is_like_map=self.is_like_map)

    def _by_action(self, kind: str | None) -> Part:
        tables, width = self.tables, self.cells.shape[1]
        table = np.full(tables.offered.shape, np.nan)
        numbers = self._read(self.acting, self._number)
        table[self.acting, :width] = np.reshape(numbers, (-1, width))
        if kind == "action" or (kind is None and tables.looks_like_chances(table)):
            return tables.chances(table)
        return tables.q(table, self._coded(self.acting))

    def _v(self, kind: str | None) -> Part:
        # On a map, a cell with no actions may show its tile or its reward.
        rows = self.acting if self.is_like_map else np.arange(len(self.cells))
        v, written = np.full(self.tables.n_rows, np.nan), self._coded(rows)
        v[rows] = self._read(rows, self._number)
        if len(self.cells) == self.tables.n_rows:
            part = self.tables.v(v, written)
        elif np.isnan(v[rows]).any():
            raise InputError(f"{self._place(int(rows[np.isnan(v[rows])][0]))}: a value is missing")
        else:
            part = Part("v", v, sampled_rounding(written))  # of the slice with nothing taken
        if kind is None and np.all(np.nan_to_num(v[self.acting]) % 1 == 0):
            with suppress(InputError):
                return part._replace(as_actions=self._actions(True).table)
        return part

    def _actions(self, has_numbers: bool) -> Part:
        level, mdp = self.level, self.mdp
        if not self.is_like_map:
            parse = choice_parser(mdp, self.cells[self.acting].tolist())
            return self.tables.actions(self.acting, self._read(self.acting, parse))
        if has_numbers:
            cells, marks = (
                np.flatnonzero(arrow_grid.cells_with_choice(level)),
                np.zeros_like(mdp.offered),
            )
            chosen = self._read(cells, choice_parser(mdp, self.cells[cells].tolist()))
            for cell, actions in zip(cells.tolist(), chosen, strict=True):
                marks[cell, actions] = True
            marks = marks[: level.geometry.n_places]
        else:
            marks = arrow_grid.read_arrows(level, self.cells.tolist())
        return Part("actions", evenly(arrow_grid.over_states(level, marks)))
