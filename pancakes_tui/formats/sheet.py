"""Tables as people save them, from a spreadsheet, from pandas or by hand; and how we write them."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from typing import Any, TextIO

from pancakes_tui.engine.errors import InputError
from pancakes_tui.formats.numerals import GROUPED, decimal_marks, parse_number

SEPARATORS = ";\t|, "
TITLE_LINES = 50
FORMULA = re.compile(r"'*[=+\-@]")
PLAIN_NEGATIVE = re.compile(r"-\d+(\.\d+)?")
RULE = re.compile(r":?--+:?|sep=.?|")  # from Markdown, PowerShell and Excel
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


def split_rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """(line number, cells) of each row that holds anything."""
    if separator == " ":
        text = re.sub(r"(?im)^ *# +(?=.*\b(state|row|x y)\b)|^ +| +$", "", text.replace("\t", " "))
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if not all(map(RULE.fullmatch, cells)) and not cells[0].startswith("```"):
                yield reader.line_num, cells
    except csv.Error as error:
        raise InputError(f"line {reader.line_num}: {error}") from None


def splittings(text: str) -> Iterator[tuple[str, list[tuple[int, list[str]]]]]:
    """The rows that each separator in the text would make, for the caller to choose among."""
    for separator in SEPARATORS:
        if separator in text or separator == " ":
            yield separator, list(split_rows(text, separator))


@dataclass(frozen=True)
class Sheet:
    titles: list[str]  # the header, as written
    rows: list[tuple[int, list[str]]]  # (line number, cells)
    separator: str
    unit: str = "line"  # what the numbers of the rows count

    @cached_property
    def columns(self) -> list[str]:
        names = [heading(title) for title in self.titles]
        if "state" not in names and not names[0]:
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
                place = f"{self.unit} {self.line(cells.index(cell))}"
                raise InputError(f"{place}, {title}: {error}") from None
        return [parsed[cell] for cell in cells]

    def renamed(self, synonyms: Mapping[str, str]) -> "Sheet":
        titles = [synonyms.get(name, name) for name in self.columns]
        for name in titles:
            if name in synonyms.values() and titles.count(name) > 1:
                raise InputError(f"the header has {name!r} twice")
        return Sheet(titles, self.rows, self.separator)

    def line(self, row: int) -> int:
        return self.rows[row][0]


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
    (_, titles), *body = islice(split_rows(text, separator), index, None)
    if separator == " ":
        widths = {len(cells) - len(titles) for _, cells in body}
        if widths == {1} and unknown and all(cells[0].isdecimal() for _, cells in body):
            titles = ["", *titles]  # pandas prints its index with no heading
        elif 0 not in widths or (widths != {0} and not unknown) or body[0][1][0][0] in "[{":
            return None  # a sentence with the word "state" in it
    titles, rows = [titles[0].removeprefix("# "), *titles[1:]], []
    for line, cells in body:
        line += first_line - 1
        is_long = any(cells[len(titles) :])
        if is_long or (separator == " " and 1 < len(cells) < len(titles)):
            cure = "with only spaces between the cells, none can be left empty"
            cure = f"put quotes around any cell that holds {separator!r}" if is_long else cure
            count = f"{len(cells)} cells under {len(titles)} headings"
            raise InputError(f"line {line}: {count}; {cure}")
        if cells != titles:
            rows.append((line, cells + [""] * (len(titles) - len(cells))))
    while not titles[0] and not any(cells[0] for _, cells in rows) and len(titles) > 1:
        titles, rows = titles[1:], [(line, cells[1:]) for line, cells in rows]  # a margin
    sheet = Sheet(titles, rows, separator)
    if not rows:
        raise InputError("there are no rows under the header")
    for title, name in zip(titles, sheet.columns, strict=True):
        # Two actions may differ only in letter case.
        repeats = titles.count(title) if name[:2] in ("q_", "p_") else sheet.columns.count(name)
        if repeats > 1 and name and (name == "state" or is_known(name)):
            raise InputError(f"the header has {name!r} twice")
    return sheet
