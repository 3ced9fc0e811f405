"""Text split into rows of cells, before it is known which row is the header."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Self

import numpy as np

from pancakes_tui.engine.arrays import Bools, Ints
from pancakes_tui.engine.errors import InputError
from pancakes_tui.formats.cells import Coded, Coder, as_array

SEPARATORS = ";\t|, "
RULE = re.compile(r":?--+:?|sep=.?|")  # from Markdown, PowerShell and Excel
BATCH = 500  # rows whose cells stay in the processor's cache until they are coded


@dataclass(frozen=True, eq=False)
class Rows:
    """Row i is `widths[i]` of the flat `cells`, from `starts[i]`."""

    cells: Coded
    starts: Ints
    widths: Ints
    lines: Ints

    def __getitem__(self, rows: slice | Bools) -> Self:
        if isinstance(rows, np.ndarray) and rows.all():
            return self
        return type(self)(self.cells, self.starts[rows], self.widths[rows], self.lines[rows])

    def row(self, row: int) -> list[str]:
        return self.cells[self.starts[row] : self.starts[row] + self.widths[row]].tolist()

    def listed(self) -> list[tuple[int, list[str]]]:
        """(line number, cells) of each."""
        return [(line, self.row(row)) for row, line in enumerate(self.lines.tolist())]

    def table(self, width: int) -> Coded:
        """By row and column, cut or filled out with empty cells."""
        codes = np.zeros((width, len(self.starts)), dtype=np.int32)
        for index, column in enumerate(codes):
            cells = self.cells.codes.take(self.starts + index, mode="clip")
            np.copyto(column, cells, where=index < self.widths)
        return Coded(self.cells.texts, codes.T)

    def have(self, test: Callable[[Coded], Bools], first: int = 0) -> Bools:
        """Which rows have a cell that passes the test, from the column `first` on."""
        rows = np.flatnonzero(self.widths > first)
        counts = self.widths[rows] - first
        shifts = self.starts[rows] + first - (counts.cumsum() - counts)
        cells = self.cells[np.arange(counts.sum()) + shifts.repeat(counts)]
        found = np.zeros(len(self.starts), dtype=bool)
        found[rows.repeat(counts)[test(cells)]] = True
        return found


def split_rows(text: str, separator: str) -> Rows:
    """The rows that hold anything."""
    if separator == " ":
        text = re.sub(r"(?im)^ *# +(?=.*\b(state|row|x y)\b)|^ +| +$", "", text.replace("\t", " "))
    rows = _every_row(text, separator)
    rows = rows[rows.widths > 0]
    if "```" in text:
        rows = rows[~rows.cells[rows.starts].map(lambda cell: cell.startswith("```"), bool)]
    # Nearly every row is cleared by its first cell, so few others need to be looked at.
    holds = _are_data(rows.cells[rows.starts])
    holds[~holds] = rows[~holds].have(_are_data)
    return rows[holds]


def _are_data(cells: Coded) -> Bools:
    return ~cells.map(RULE.fullmatch, bool)


def splittings(text: str) -> Iterator[tuple[str, list[tuple[int, list[str]]]]]:
    """The rows that each separator in the text would make, for the caller to choose among."""
    for separator in SEPARATORS:
        if separator in text or separator == " ":
            yield separator, split_rows(text, separator).listed()


def _every_row(text: str, separator: str) -> Rows:
    # A StringIO would take four bytes for each character.
    data = io.BytesIO(text.encode(errors="surrogatepass"))
    file = io.TextIOWrapper(data, "utf-8", "surrogatepass", newline="\n")
    reader = csv.reader(file, delimiter=separator, skipinitialspace=True)
    coder, batches = Coder(), list[tuple[Ints, Ints, Ints]]()
    try:
        while not batches or len(batches[-1][1]) == BATCH:
            cells, counts, ends = list[str](), list[int](), list[int]()
            for row in islice(reader, BATCH):
                cells += row
                counts.append(len(row))
                ends.append(reader.line_num)
            batches.append((coder.codes(map(str.strip, cells)), as_array(counts), as_array(ends)))
    except csv.Error as error:
        raise InputError(f"line {reader.line_num}: {error}") from None
    file.close()  # frees the copy of the text
    codes, widths, lines = map(np.concatenate, zip(*batches, strict=True))
    return Rows(coder.cells(codes), widths.cumsum(dtype=np.int32) - widths, widths, lines)
