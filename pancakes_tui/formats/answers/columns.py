"""Answers as a sheet: a row for each state, or for each state and action."""

import re
from collections.abc import Iterator
from functools import partial

import numpy as np

from pancakes_tui.engine.arrays import Floats, Ints
from pancakes_tui.engine.errors import InputError, inside
from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.formats.answers.parts import BLANKS, Answer, Part, Tables, choice_parser
from pancakes_tui.formats.sheet import Sheet, heading, quoted, unprotect
from pancakes_tui.world.directions import action_finder, match_action
from pancakes_tui.world.level import Level

BEFORE = r"((optimal|opt|best|greedy|final|learned|estimated|state)_)*"
AFTER = r"(\*|π|_?(star|pi|opt|optimal|final|function|fn|table|array))*"
HEADING_FORMS = {
    "v": rf"{BEFORE}(v|values?|utility|utilities){AFTER}(\(s\))?",
    "action": rf"{BEFORE}(actions?|policy|pi|π){AFTER}(\(s\))?|best|a",
    "q": rf"{BEFORE}(q(_?values?)?|action_values?){AFTER}(\(s,_?a\))?",
    "p": r"p|prob|probability",
    "place": r"state|row|col|column|x|y|time|t|index|",
}
PREFIXED = re.compile(r"([qp]|action|a)(?:_|[\s(\[-]+|(?=\d))(.+)", re.IGNORECASE)


def kind_of(title: str) -> str | None:
    return next(
        (kind for kind, form in HEADING_FORMS.items() if re.fullmatch(form, heading(title))), None
    )


def action_title(mdp: MDP, title: str) -> tuple[str, str] | None:
    """For the column of one action: `q`, `p` or neither, and the word for the action."""
    if match_action(mdp.actions, unprotect(title)) is not None or title.isdecimal():
        return "", unprotect(title)
    if kind_of(title) or not (found := PREFIXED.fullmatch(title)):
        return None
    word = found[2] if found[2] in mdp.actions else found[2].rstrip(")]")
    return found[1].lower() if found[1] in "qpQP" else "", word


def is_answer_heading(mdp: MDP, title: str) -> bool:
    return bool(kind_of(title) or (action_title(mdp, title) and not title.isdecimal()))


def wrong_headings(mdp: MDP, titles: list[str]) -> InputError:
    return InputError(
        f"found the headings {quoted(titles)}, but an answer needs state and then action, v, or "
        f"a column of Q for each of {quoted(mdp.actions)}"
    )


class SheetReader:
    def __init__(self, level: Level, sheet: Sheet) -> None:
        self.level, self.mdp, self.sheet = level, level.mdp(), sheet
        self.wide = self._action_columns()
        taken = {index for columns in self.wide.values() for index in columns.values()}
        self.kinds = {i: kind_of(title) for i, title in enumerate(sheet.titles) if i not in taken}
        self.rows, n_rows = self._states(), self.mdp.n_states
        clock = next((name for name in ("time", "t") if name in sheet.columns), None)
        if clock and self.mdp.horizon:
            self.rows += self.mdp.n_states * self._counts(clock, self.mdp.horizon)
            n_rows = self.mdp.n_rows
        elif clock and len(sheet.cells(clock).distinct()) > 1:
            raise InputError(f"it has a column {clock}, but the level has no horizon")
        self.tables = Tables(self.mdp, n_rows)

    def _action_columns(self) -> dict[str, dict[int, int]]:
        """By prefix, the column of each action."""
        titles, words = self.sheet.titles, dict[str, dict[int, str]]()
        for index, title in enumerate(titles):
            if found := action_title(self.mdp, title):
                words.setdefault(found[0], {})[index] = found[1]
        if len(bare := words.get("", {})) != self.mdp.n_actions or len(bare) == 1:
            # Among all the other actions, a heading such as v is one of them.
            words[""] = {index: word for index, word in bare.items() if not kind_of(titles[index])}
        wide: dict[str, dict[int, int]] = {}
        for prefix, by_column in words.items():
            find = action_finder(self.mdp.actions, by_column.values())
            for index, word in by_column.items():
                with inside(f"column {titles[index]}"):
                    if wide.setdefault(prefix, {}).setdefault(find(word), index) != index:
                        raise InputError("an earlier column is for the same action")
        return wide

    def _counts(self, column: str, count: int, first: int = 0) -> Ints:
        def parse(cell: str) -> int:
            if (number := self.sheet.number(cell) - first) not in range(count):
                raise InputError(f"it runs from {first} to {first + count - 1}, not {cell}")
            return int(number)

        return self.sheet.read(column, parse, int)

    def _states(self) -> Ints:
        level, sheet, n_states = self.level, self.sheet, self.mdp.n_states
        across = next((name for name in ("column", "col", "x") if name in sheet.columns), None)
        down = "y" if across == "x" else "row"
        is_placed = down in sheet.columns and "state" not in map(heading, sheet.titles)
        if (places := level.geometry.places) is not None and across and is_placed:
            height, width = places.shape
            seen = [set(sheet.read(name, sheet.number)) for name in (down, across)]
            is_past = height in seen[0] or width in seen[1]
            first = int(is_past and 0 not in seen[0] | seen[1])  # as a spreadsheet counts
            y, x = self._counts(down, height, first), self._counts(across, width, first)
            return places[y, x] if down == "row" else y * width + x
        if "state" not in sheet.columns:
            raise wrong_headings(self.mdp, sheet.titles)
        names = self.mdp.state_names
        is_counted = names and sheet.cells("state").distinct() == _count(n_states)
        if names and is_counted and not set(_count(n_states)) <= set(names):
            return self._counts("state", n_states)  # the index that pandas adds
        return sheet.read("state", lambda cell: level.find_state(unprotect(cell)), int)

    def _numbers(self, column: int) -> Floats:
        return self.sheet.read(column, self.sheet.number_reader(BLANKS), float)

    def _choices(self, column: int) -> list[list[int]]:
        """Whatever stands beside a state that has no actions is ignored."""
        acts = self.tables.choices[self.rows] > 0
        sheet, chosen = self.sheet.only(acts), np.empty(len(acts), dtype=object)
        chosen.fill([])
        chosen[acts] = sheet.read(column, choice_parser(self.mdp, sheet.cells(column).distinct()))
        return list(chosen)

    def _refuse_repeats(self, keys: Ints) -> None:
        repeated = keys >= 0
        repeated[np.unique(keys, return_index=True)[1]] = False
        if repeated.any():
            at = int(repeated.argmax())
            first = self.sheet.line(int(np.argmax(keys == keys[at])))
            place = self.tables.place(self.rows[at])
            raise InputError(f"line {self.sheet.line(at)}: {place} is already on line {first}")

    def _of_kind(self, *kinds: str | None) -> list[int]:
        return [index for index, kind in self.kinds.items() if kind in kinds]

    def answer(self) -> Answer:
        has_repeats = np.bincount(self.rows).max(initial=0) > 1
        if not has_repeats and self._of_kind("action"):  # the Q of a state's best action is its V
            self.kinds |= dict.fromkeys(self._of_kind("q"), "v")
        long = self._of_kind("q", "p") or (self._of_kind("v") if has_repeats else [])
        is_long = bool(long and self._of_kind("action"))
        parts = list(self._long(long) if is_long else self._wide())
        others = self._of_kind(None) if is_long else self._of_kind(None, "q", "p")
        unmarked = [index for index in others if self.sheet.cells(index).filled.any()]
        if not parts or len(unmarked) >= self.mdp.n_actions > 2 or any(map(self._acts, unmarked)):
            raise wrong_headings(self.mdp, self.sheet.titles)
        return Answer(parts, [self.sheet.titles[index] for index in unmarked])

    def _acts(self, column: int) -> bool:
        """Whether a column that we do not know holds the names of actions."""
        cells = [c for c in self.sheet.cells(column).distinct() if c.casefold() not in BLANKS]
        known = map(partial(match_action, self.mdp.actions), cells)
        return None not in known and any(len(cell) > 1 and cell.isalpha() for cell in cells)

    def _wide(self) -> Iterator[Part]:
        tables = self.tables
        self._refuse_repeats(self.rows)
        for column in self._of_kind("action"):
            yield tables.actions(self.rows, self._choices(column))
        for prefix, columns in self.wide.items():
            table = np.full(tables.offered.shape, np.nan)
            for action, column in columns.items():
                table[self.rows, action] = self._numbers(column)
            if not prefix and tables.looks_like_chances(table):
                name = self.mdp.actions[0]
                raise InputError(f"are these Q-values or probabilities? Write q_{name} or p_{name}")
            cells = self.sheet.stacked(columns.values())
            yield tables.chances(table) if prefix == "p" else tables.q(table, cells)
        for column in self._of_kind("v"):
            v = np.full(tables.n_rows, np.nan)
            v[self.rows] = self._numbers(column)
            yield tables.v(v, self.sheet.cells(column))

    def _long(self, columns: list[int]) -> Iterator[Part]:
        """A row for each state and action. Any other column speaks of the row's state."""
        tables, (first, *policies) = self.tables, self._of_kind("action")
        actions = np.array([chosen[0] if chosen else -1 for chosen in self._choices(first)])
        given = actions >= 0
        self._refuse_repeats(np.where(given, self.rows * self.mdp.n_actions + actions, -1))
        for column in policies:
            yield tables.actions(self.rows, self._choices(column))
        for column in dict.fromkeys([*columns, *self._of_kind("v")]):
            numbers, cells = self._numbers(column), self.sheet.cells(column)
            if column in columns:
                table = np.full(tables.offered.shape, np.nan)
                table[self.rows[given], actions[given]] = numbers[given]
                yield tables.chances(table) if self.kinds[column] == "p" else tables.q(table, cells)
                continue
            for extreme in (np.fmin, np.fmax):  # a state's rows might not agree
                extreme.at(v := np.full(tables.n_rows, np.nan), self.rows, numbers)
                yield tables.v(v, cells)


def _count(count: int) -> list[str]:
    return list(map(str, range(count)))
