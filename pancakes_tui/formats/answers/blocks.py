"""Answers as bare rows of cells, perhaps under a title, a header, or beside an index."""

import re
from collections.abc import Callable, Iterator
from functools import cache, partial

import numpy as np

from pancakes_tui.engine.errors import InputError
from pancakes_tui.formats.answers.columns import SheetReader, is_answer_heading, wrong_headings
from pancakes_tui.formats.answers.nested import ONE_SLICE
from pancakes_tui.formats.answers.parts import BLANKS, Answer, Reading, joined, refuse_other_order
from pancakes_tui.formats.answers.unlabelled import ArrayReader, Cells, expected, fits
from pancakes_tui.formats.levels.parsing import INVISIBLE
from pancakes_tui.formats.rows import splittings
from pancakes_tui.formats.sheet import Sheet
from pancakes_tui.world.directions import NICKNAMES
from pancakes_tui.world.level import Level

Rows = list[tuple[int, list[str]]]  # (line number, cells)
Block = tuple[list[str], Rows]  # under its line of prose
Reader = Callable[[Reading], Answer]
CELL_WORDS = (*BLANKS, *NICKNAMES, "inf", "infinity", "wall", "goal", "hole", "end", "exit")


def read_blocks(level: Level, text: str, reading: Reading) -> Answer:
    """Tries each way of splitting the lines, until the cells have a shape that the level needs."""
    text = INVISIBLE.sub("", text)
    if re.search(r"(?m)^\s*\(states \d+ to \d+\)$|^\S* at time \d+$", text):
        raise InputError(ONE_SLICE)
    is_word, tried = _word_test(level), []
    for separator, rows in _layouts(text):
        blocks = _blocks(level, rows, is_word)
        readers = [_reader(level, block, above, separator) for above, block in blocks]
        if readers and all(readers):
            return joined([read(reading) for read in readers if read])
        tried += [block for (_, block), read in zip(blocks, readers, strict=True) if not read][:1]
    raise InputError(f"{expected(level)}; {_what_was_found(tried)}")


def holds_rows(level: Level, text: str) -> bool:
    """Whether there is more to the text than titles and remarks."""
    is_word, lines = _word_test(level), [line.split() for line in text.strip().split("\n")]
    rows = [cells for cells in lines if cells and not any(map(is_word, cells))]
    return sum(bool(re.search(r"[^-=_*#`():,]", "".join(cells))) for cells in rows) > 1


def _layouts(text: str) -> Iterator[tuple[str, Rows]]:
    """The last has a cell for each character."""
    for separator, rows in splittings(text):
        yield separator, rows
    yield "", rows


def _word_test(level: Level) -> Callable[[str], bool]:
    """Whether a cell is a word, rather than anything that an answer could hold."""
    tiles = level.geometry.legend
    names = [*level.mdp().actions, *(tile.name for tile in tiles.values())]
    known = {*CELL_WORDS, *map(str.casefold, names)}
    signs = [set(moves + "oxghf" + "".join(tiles).casefold()) for moves in ("nesw", "urdl", "v")]

    @cache
    def is_word(cell: str) -> bool:
        if not re.search(r"[^\W\d_]{3}", cell):
            return False
        letters = {letter for letter in cell.casefold() if letter.isalpha()}
        return not (cell.casefold().lstrip("+-−") in known or any(map(letters.issubset, signs)))

    return is_word


def _blocks(level: Level, rows: Rows, is_word: Callable[[str], bool]) -> list[Block]:
    """Each run of rows, with the line of prose above it. Prose inside a run is a mistyped cell."""
    height, is_heading = level.geometry.shape[0], partial(is_answer_heading, level.mdp())
    blocks: list[Block] = [([], [])]
    prose: Rows = []
    for row in rows:
        block = blocks[-1][1]
        if any(map(is_word, row[1])) and (block[1:] or not all(map(is_heading, _titles(row[1])))):
            prose.append(row)
            continue
        if prose and block and sum(len(c) == len(block[-1][1]) for _, c in block) == height:
            blocks.append((prose[-1][1], []))
        elif prose and len(block) < 2:  # still among the titles
            blocks[-1] = prose[-1][1], []
        else:
            block += prose
        blocks[-1][1].append(row)
        prose = []
    return [block for block in blocks if block[1]]


def _titles(header: list[str]) -> list[str]:
    """`np.savetxt` puts # before its header."""
    return [title.removeprefix("# ") for title in header if title not in ("", "#")]


def _counts(cells: list[str], first: int = 0) -> bool:
    return cells == [str(number) for number in range(first, first + len(cells))]


def _trimmings(cells: Cells) -> Iterator[Cells]:
    """Without an index or the empty columns that a spreadsheet leaves, and with them."""
    while cells.shape[1] > 1:
        first = cells[:, 0].tolist()
        if len(first) > 2 and (_counts(first) or _counts(first, 1)):
            yield cells[:, 1:]
        yield cells
        if any(first) and any(cells[:, -1]):
            return
        cells = cells[:, :-1] if any(first) else cells[:, 1:]
    yield cells


def _reader(level: Level, block: Rows, above: list[str], separator: str) -> Reader | None:
    mdp = level.mdp()
    if not separator:
        block = [(line, list("".join(cells))) for line, cells in block]
    width = len(block[-1][1])
    first = next(i for i, (_, cells) in enumerate(block) if len(cells) == width)
    if any(len(cells) != width for _, cells in block[first:]) or first > 2:
        return None
    lines = [line for line, _ in block]
    whole = np.array([cells for _, cells in block[first:]], dtype=object)
    # The header is the first row, or a shorter one above it, as pandas prints; or there is none.
    for header, body in ((whole[0].tolist(), whole[1:]), (block[0][1] if first else [], whole)):
        titles = _titles(header) if separator else []
        is_named = bool(titles) and all(is_answer_heading(mdp, title) for title in titles)
        is_title = len(titles) == 1 < len(header)
        if len(body) == 0 or (body is not whole and not (is_named or is_title or _counts(titles))):
            continue
        for cells in _trimmings(body):
            if is_named and cells.shape == (mdp.n_states, len(titles)):
                if body is not whole or first:
                    return _under_header(level, titles, cells, lines[-len(cells) :], separator)
            elif body is not whole and not is_title and len(titles) != cells.shape[1]:
                continue
            if fits(level, cells) and (body is whole or not is_named):
                title = _titles(header if first and body is whole else above)
                _refuse_doubts(level, cells, title, separator)
                return ArrayReader(level, cells, separator == ";").answer
    (_, header), *rows = block[first:]
    if rows and header == ["", *map(str, range(mdp.n_actions))]:  # an index of only some states
        return lambda reading: SheetReader(level, Sheet.of(header, rows, separator)).answer()
    return None


def _under_header(
    level: Level, titles: list[str], cells: Cells, lines: list[int], separator: str
) -> Reader:
    """The rows are the states, in order."""
    names = map(level.mdp().name, range(len(cells)))
    rows = zip(lines, np.column_stack([[*names], cells]).tolist(), strict=True)
    reader = partial(SheetReader, level, Sheet.of(["state", *titles], list(rows), separator))
    return lambda reading: reader().answer()


def _refuse_doubts(level: Level, cells: Cells, above: list[str], separator: str) -> None:
    mdp = level.mdp()
    refuse_other_order(mdp, " ".join(above))
    if cells.shape != mdp.offered.shape or mdp.n_actions == 1:
        return
    is_header = separator != " " or all(map(str.isalpha, above))
    if len(above) == mdp.n_actions and not _counts(above) and is_header:
        raise wrong_headings(mdp, above)  # its columns could be in any order
    is_pairs = separator == "," and mdp.n_actions == 2 and "." not in "".join(cells[:, 0])
    if is_pairs and all(map(str.isdecimal, cells[:, 1])):
        raise InputError("are these Q-values, or values with decimal commas? Add a header")


def _what_was_found(blocks: list[Rows]) -> str:
    if not blocks:
        return "found only words"
    block = max(blocks, key=lambda rows: len(rows[-1][1]) + len(rows[0][1]))
    if all(len(cells) == 1 and not re.search(r"\d", cells[0]) for _, cells in block):
        block = [(line, list(cells[0])) for line, cells in block]
    widths = [len(cells) for _, cells in block]
    usual = int(np.bincount(widths).argmax())
    for line, cells in block:
        if len(cells) != usual:
            return f"found line {line}: {len(cells)} cells, where the others have {usual}"
    return f"found {len(block)} rows of {usual}"
