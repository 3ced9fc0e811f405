"""Tables as people save them, from a spreadsheet, from pandas or by hand; and how we write them."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from typing import Any, TextIO

from pancakes_tui.engine.errors import InputError

SEPARATORS = ",;\t| "
TITLE_LINES = 50
FORMULA = re.compile(r"'*[=+\-@]")
PLAIN_NEGATIVE = re.compile(r"-\d+(\.\d+)?")
# 1,234 and 1.234 are a thousand times apart, depending on the country.
GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(?P<mark>[.,])\d{3}(?:(?P=mark)\d{3})*(?P<rest>[.,]\d+)?")
DECIMAL = re.compile(r"[-+−]?\d*([.,])\d+([eE][-+]?\d+)?%?")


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
    return re.sub(r"[\s_-]+", "_", cell.strip().casefold())


def split_rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """(line number, cells) of each row that holds anything."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            is_rule = separator == "|" and not "".join(cells).strip("-:")
            if any(cells) and not is_rule and not cells[0].startswith("```"):
                yield reader.line_num, cells
    except csv.Error as error:
        raise InputError(f"line {reader.line_num}: {error}") from None


def decimal_marks(cells: Iterable[str], has_semicolons: bool) -> set[str]:
    """The marks that some number uses in a way that can only be decimal. Failing that,
    semicolons between the cells are the sign of a decimal comma.
    """
    found = (DECIMAL.fullmatch(cell) for cell in cells if not GROUPED.fullmatch(cell))
    return {match[1] for match in found if match} or ({",", "."} if has_semicolons else set())


def parse_number(cell: str, marks: set[str]) -> float:
    """Reads 0.5, 0,5, 1/2, 50% and −∞. `marks` are the decimal marks that the file uses."""
    text = re.sub("[−–]", "-", re.sub(r"[\s']", "", cell)).replace("∞", "inf")
    if grouped := GROUPED.fullmatch(text):
        mark = grouped["mark"]
        if grouped["rest"] or text.count(mark) > 1:
            text = text.replace(mark, "")
        elif mark not in marks and (mark == "," or marks):
            raise InputError(f"{cell!r} could be a decimal or a number of thousands; retype it")
    top, slash, bottom = text.replace(",", ".").partition("/")
    try:
        if slash:
            return float(top) / float(bottom)
        return float(top[:-1]) / 100 if top.endswith("%") else float(top)
    except (ValueError, ZeroDivisionError):
        raise InputError(f"{cell[:60]!r} is not a number") from None


@dataclass(frozen=True)
class Sheet:
    titles: list[str]  # the header, as written
    rows: list[tuple[int, list[str]]]  # (line number, cells)
    separator: str

    @cached_property
    def columns(self) -> list[str]:
        names = [heading(title) for title in self.titles]
        if "state" not in names:
            names[0] = "state"  # pandas leaves its index unnamed
        return names

    @cached_property
    def _marks(self) -> set[str]:
        cells = {cell for _, cells in self.rows for cell in cells}
        return decimal_marks(cells, self.separator == ";")

    def number(self, cell: str) -> float:
        if len(cell) < 5 or not GROUPED.fullmatch(cell):
            try:
                return float(cell)
            except ValueError:
                pass
        return parse_number(cell, self._marks)

    def cells(self, column: str | int) -> list[str]:
        """A column's cells; empty ones if there is no such column."""
        if isinstance(column, str) and column not in self.columns:
            return [""] * len(self.rows)
        index = self.columns.index(column) if isinstance(column, str) else column
        return [cells[index] for _, cells in self.rows]

    def read(self, column: str | int, parse: Any) -> list[Any]:
        """A column through `parse`, which sees each distinct cell once. Failures name the place."""
        cells = self.cells(column)
        parsed = dict.fromkeys(cells)
        for cell in parsed:
            try:
                parsed[cell] = parse(cell)
            except InputError as error:
                title = column if isinstance(column, str) else self.titles[column]
                raise InputError(f"line {self.line(cells.index(cell))}, {title}: {error}") from None
        return [parsed[cell] for cell in cells]

    def line(self, row: int) -> int:
        return self.rows[row][0]


def find_sheet(text: str, known: Iterable[str], first_line: int = 1) -> Sheet | None:
    """The table under the header that names `state`, past any title; None if there is no header.

    `known` are other headings that the caller expects, which tell a header from a title.
    An unnamed first column beside one of them is the state.
    """
    known, top = set(known), "\n".join(text.lstrip().split("\n", TITLE_LINES)[:TITLE_LINES])
    candidates = []
    for separator in SEPARATORS:
        for index, (_, cells) in enumerate(islice(split_rows(top, separator), TITLE_LINES)):
            names = {heading(cell) for cell in cells}
            indexed = heading(cells[0]) in ("", "unnamed:_0") and names & known
            if len(cells) > 1 and ("state" in names or indexed):
                candidates.append((separator == " ", -len(names & known), index, separator))
    if not candidates:
        return None
    *_, index, separator = min(candidates)
    (_, titles), *body = islice(split_rows(text, separator), index, None)
    rows = []
    for line, cells in body:
        line += first_line - 1
        if any(cells[len(titles) :]):
            raise InputError(
                f"line {line}: {len(cells)} cells under {len(titles)} headings; "
                f"put quotes around any cell that holds {separator!r}"
            )
        if cells != titles:
            rows.append((line, cells + [""] * (len(titles) - len(cells))))
    sheet = Sheet(titles, rows, separator)
    if not rows:
        raise InputError("there are no rows under the header")
    for name in known & set(sheet.columns) | {"state"}:
        same = {title for title in titles if heading(title) == name}
        if sheet.columns.count(name) > 1 and (len(same) == 1 or not name.startswith(("q_", "p_"))):
            raise InputError(f"the header has {name!r} twice")
    return sheet
