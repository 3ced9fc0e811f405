"""Tables as people save them, from a spreadsheet, from pandas or by hand; and how we write them."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import chain, islice
from typing import Any, TextIO

import numpy as np
from numpy.typing import DTypeLike, NDArray

from pancakes_tui.engine.arrays import Bools, Ints
from pancakes_tui.engine.errors import InputError
from pancakes_tui.formats.cells import CellError, Coded
from pancakes_tui.formats.numerals import GROUPED, decimal_marks, parse_number
from pancakes_tui.formats.rows import Rows, split_rows, splittings

TITLE_LINES = 50
FORMULA = re.compile(r"'*[=+\-@]")
PLAIN_NEGATIVE = re.compile(r"-\d+(\.\d+)?")
STATE_HEADINGS = ("state_index", "state_id", "state_number", "observation", "obs")


def protect(name: str) -> str:
    """Keeps a spreadsheet from running a name as a formula. `unprotect` undoes it."""
    return f"'{name}" if FORMULA.match(name) and not PLAIN_NEGATIVE.fullmatch(name) else name


def unprotect(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell


def write_rows(file: TextIO, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """The caller has `protect`ed any names."""
    csv.writer(file, lineterminator="\n").writerows(chain([header], rows))


def csv_text(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    write_rows(text := io.StringIO(), header, rows)
    return text.getvalue()


def heading(cell: str) -> str:
    name = re.sub(r"[\s_-]+", "_", cell.strip().removeprefix("#").strip().casefold())
    if name == "unnamed:_0":  # an index that has been through pandas twice
        return ""
    return "state" if name in STATE_HEADINGS else name


def quoted(titles: Iterable[str]) -> str:
    """For a message."""
    shown = [repr(title[:30]) for title in islice(titles, 11)]
    return ", ".join([*shown[:10], "…"] if len(shown) > 10 else shown)


@dataclass(frozen=True, eq=False)
class Sheet:
    titles: list[str]  # the header, as written
    body: Coded  # by row and column
    lines: Ints  # by row
    separator: str
    unit: str = "line"  # what `lines` count

    @staticmethod
    def of(
        titles: list[str], rows: Sequence[tuple[int, list[str]]], separator: str, unit: str = "line"
    ) -> "Sheet":
        """From (line number, a cell for each title)."""
        flat = Coded.of(cell for _, cells in rows for cell in cells)
        body = Coded(flat.texts, flat.codes.reshape(len(rows), len(titles)))
        lines = np.array([line for line, _ in rows], dtype=int)
        return Sheet(titles, body, lines, separator, unit)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sheet) and all(
            np.array_equal(a, b) if isinstance(a, np.ndarray) else a == b
            for a, b in ((getattr(self, f.name), getattr(other, f.name)) for f in fields(self))
        )

    @cached_property
    def columns(self) -> list[str]:
        names = [heading(title) for title in self.titles]
        if "state" not in names and not names[0]:
            names[0] = "state"  # pandas leaves its index unnamed
        return names

    @cached_property
    def _marks(self) -> set[str]:
        return decimal_marks(self.body.distinct(), self.separator == ";")

    def number_reader(self, blanks: Collection[str] = ()) -> Callable[[str], float]:
        """Reads a cell as a number, and any of the `blanks` as nan."""

        def number(cell: str) -> float:
            # Of what `float` reads, only the likes of -123.456 could mean something else.
            if len(cell) > 8 or not GROUPED.fullmatch(cell):
                try:
                    return float(cell)
                except ValueError:
                    pass
            return np.nan if cell.casefold() in blanks else parse_number(cell, self._marks)

        return number

    @cached_property
    def number(self) -> Callable[[str], float]:
        return self.number_reader()

    def cells(self, column: str | int) -> Coded:
        """A column's cells; empty ones if there is no such column."""
        if isinstance(column, str) and column not in self.columns:
            return Coded(self.body.texts[:1], np.zeros(len(self.body), dtype=np.int32))
        return self.body[:, self.columns.index(column) if isinstance(column, str) else column]

    def stacked(self, columns: Iterable[str | int]) -> Coded:
        """The cells of one column after another."""
        return Coded(self.body.texts, np.concatenate([self.cells(one).codes for one in columns]))

    def read(
        self, column: str | int, parse: Callable[[str], Any], dtype: DTypeLike = object
    ) -> NDArray[Any]:
        return self.read_together([column], parse, dtype)[0]

    def read_together(
        self, columns: Sequence[str | int], parse: Callable[[str], Any], dtype: DTypeLike
    ) -> list[NDArray[Any]]:
        """Columns through `parse`, which sees each distinct cell once. Failures name the place."""
        cells = self.stacked(columns)
        try:
            return np.split(cells.map(parse, dtype), len(columns))
        except CellError as error:
            index, row = divmod(cells.tolist().index(error.text), len(self.body))
            raise self.fault(row, columns[index], str(error)) from None

    def fault(self, row: int, column: str | int, cause: str) -> InputError:
        title = column if isinstance(column, str) else self.titles[column]
        return InputError(f"{self.unit} {self.line(row)}, {title}: {cause}")

    def only(self, rows: Bools) -> "Sheet":
        index = slice(None) if rows.all() else rows  # a slice copies nothing
        return Sheet(self.titles, self.body[index], self.lines[index], self.separator)

    def renamed(self, synonyms: Mapping[str, str]) -> "Sheet":
        titles = [synonyms.get(name, name) for name in self.columns]
        for name in titles:
            if name in synonyms.values() and titles.count(name) > 1:
                raise InputError(f"the header has {name!r} twice")
        return Sheet(titles, self.body, self.lines, self.separator)

    def line(self, row: int) -> int:
        return int(self.lines[row])


def _top(text: str) -> str:
    return "\n".join(text.lstrip().split("\n", TITLE_LINES)[:TITLE_LINES])


def no_header(text: str, needed: str) -> str:
    """The message for a sheet whose header we do not know, with our best guess at its header."""
    rows = (cells for _, split in splittings(_top(text)) for _, cells in split)
    found = max(rows, key=lambda cells: sum(cell[:1].isalpha() for cell in cells), default=[""])
    return f"found the headings {quoted(found)}, but {needed}"


def find_sheet(text: str, is_known: Callable[[str], bool], first_line: int = 1) -> Sheet | None:
    """The table under the header that names `state`, past any title; None if there is no header.

    `is_known` says which other headings the caller expects, which tell a header from a title.
    Beside one of them, an unnamed first column is the state, and so are `row` or `y`.
    """
    candidates = []
    for separator, split in splittings(_top(text)):
        for index, (_, cells) in enumerate(split):
            names = [heading(cell) for cell in cells]
            known = sum(map(is_known, {*names} - {"", "state"}))
            is_placed = "row" in names or {"x", "y"} <= {*names}
            # Only a word can be a heading here, as a row of a map could be ",v,<".
            is_indexed = not names[0] and any(len(n) > 1 and is_known(n) for n in names)
            if len(cells) > 1 and ("state" in names or (known and is_placed) or is_indexed):
                candidates.append((-known, separator == " ", index, separator))
    if not candidates:
        return None
    unknown, _, index, separator = min(candidates)
    rows = split_rows(text, separator)
    titles, body = rows.row(index), rows[index + 1 :]
    if separator == " ":
        widths = set(np.unique(body.widths - len(titles)).tolist())
        if widths == {1} and unknown and all(map(str.isdecimal, body.table(1).distinct())):
            titles = ["", *titles]  # pandas prints its index with no heading
        elif 0 not in widths or (widths != {0} and not unknown) or body.row(0)[0][0] in "[{":
            return None  # a sentence with the word "state" in it
    titles = [titles[0].removeprefix("# "), *titles[1:]]
    sheet = _under(titles, replace(body, lines=body.lines + first_line - 1), separator)
    for title, name in zip(sheet.titles, sheet.columns, strict=True):
        # Two actions may differ only in letter case.
        is_cased = name[:2] in ("q_", "p_")
        repeats = sheet.titles.count(title) if is_cased else sheet.columns.count(name)
        if repeats > 1 and name and (name == "state" or is_known(name)):
            raise InputError(f"the header has {name!r} twice")
    return sheet


def _under(titles: list[str], body: Rows, separator: str) -> Sheet:
    """Without any margin, or repeats of the header."""
    _refuse_misfits(body, len(titles), separator)
    cells, repeats = body.table(len(titles)), np.flatnonzero(body.widths == len(titles))
    for index, title in enumerate(titles):
        repeats = repeats[cells[repeats, index].map(title.__eq__, bool)]
    is_data = np.ones(len(cells), dtype=bool)
    is_data[repeats] = False
    if not is_data.any():
        raise InputError("there are no rows under the header")
    while not titles[0] and not cells[is_data, 0].filled.any() and len(titles) > 1:
        titles, cells = titles[1:], cells[:, 1:]
    return Sheet(titles, cells, body.lines, separator).only(is_data)


def _refuse_misfits(body: Rows, width: int, separator: str) -> None:
    is_long = body.have(lambda cells: cells.filled, first=width)
    is_short = (separator == " ") & (body.widths > 1) & (body.widths < width)
    for row in np.flatnonzero(is_long | is_short):
        cure = "with only spaces between the cells, none can be left empty"
        cure = f"put quotes around any cell that holds {separator!r}" if is_long[row] else cure
        count = f"{body.widths[row]} cells under {width} headings"
        raise InputError(f"line {body.lines[row]}: {count}; {cure}")
