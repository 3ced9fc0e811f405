"""A level that is a table of transitions with named states and actions."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from pancakes_tui.engine.arrays import Bools, Floats, Ints
from pancakes_tui.engine.errors import InputError, unknown
from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.engine.parameters import TRUTH
from pancakes_tui.formats.cells import in_order_of_appearance
from pancakes_tui.formats.levels.typos import near_misses
from pancakes_tui.formats.numerals import parse_truth
from pancakes_tui.formats.sheet import Sheet, find_sheet, no_header, unprotect
from pancakes_tui.world.named_level import NamedLevel, tidy_name

COLUMNS = ("state", "action", "next", "probability", "reward", "reward_sd", "done")
# A CSV has no keys, so these columns can hold them.
KEY_COLUMNS = ("gamma", "horizon", "start")
OUTCOME_SYNONYMS = {"a": "action", "r": "reward"} | dict.fromkeys(
    ["next_state", "nextstate", "new_state", "s'", "s′", "s_next", "next_obs"], "next"
)
SYNONYMS = OUTCOME_SYNONYMS | {"p": "probability", "prob": "probability"}
SYNONYMS |= {"discount": "gamma", "terminated": "done", "rewards": "reward"}
NEEDED = "a table needs state, next and probability, and usually action and reward"
DATA = re.compile(r"[-+−$€£\d.,/% ]+(e[-+]?\d+)?|true|false|yes|no", re.IGNORECASE)
KEY_LINE = re.compile(r"(?i)\W*(gamma|γ|discount|horizon|start)\s*[=:,;\t]\W*\w+([.,]\d+)?\W*")
WHOLE = re.compile(r"-?\d{1,18}")
WHOLE_AS_FLOAT = re.compile(r"-?\d{1,18}\.(0+|\d+e\+\d)|-?\d\.\d+e\+0\d")
ONLY_ACTION = "step"
EMPTY = "the cell is empty"


def read_sheet(text: str, first_line: int = 1) -> Sheet:
    known = (*COLUMNS, *KEY_COLUMNS)
    if (written := find_sheet(text, {*known, *SYNONYMS}.__contains__, first_line)) is None:
        raise InputError(no_header(text, NEEDED))
    sheet = written.renamed(SYNONYMS)
    for line, above in enumerate(text.split("\n", sheet.line(0) - first_line)[:-1], first_line):
        if key := KEY_LINE.fullmatch(above):
            raise InputError(f"line {line}: a title sets nothing; give {key[1]} a column")
    unused = [name for name in known if name not in sheet.columns]
    for index, name in enumerate(sheet.columns):
        is_index = index == 0 and not name
        if name not in known and sheet.cells(index).filled.any() and not is_index:
            message = unknown("column", written.titles[index], unused)
            # A column of notes is harmless, but data under the wrong name would be lost.
            filled = set(sheet.cells(index).distinct()) - {""}
            is_data = 2 * sum(map(bool, map(DATA.fullmatch, filled))) >= len(filled)
            if is_data or re.search("mean '(action|done|reward)'", message):
                raise InputError(message if "did you mean" in message else f"{message}; {NEEDED}")
    if {"state", "next", "probability"} & set(unused):
        raise InputError(no_header(text, NEEDED))
    return sheet


def keys_in(sheet: Sheet) -> dict[str, Any]:
    """The keys that a sheet's own columns give."""
    keys: dict[str, Any] = {}
    for key in (key for key in ("gamma", "horizon") if key in sheet.columns):
        values = set(sheet.read(key, lambda cell: sheet.number(cell) if cell else None)) - {None}
        if len(values) > 1:
            raise InputError(f"the column {key} holds more than one value")
        for value in values:
            keys[key] = int(value) if value.is_integer() else value
    return keys


class Numbered(NamedTuple):
    names: list[str]  # by number
    columns: list[Ints]  # each by row, with −1 for an empty cell


def _numbered(sheet: Sheet, columns: list[str], name_of: Callable[[str], str]) -> Numbered:
    """In order of appearance, or by their own numbers if all are whole numbers."""
    seen = {"": 0}
    coded = sheet.read_together(
        columns, lambda cell: seen.setdefault(name_of(cell), len(seen)), np.int32
    )
    names = list(seen)[1:]
    order = np.arange(len(names))
    if all(map(WHOLE.fullmatch, names)):
        order = np.argsort(list(map(int, names)), kind="stable")
    by_code = np.append(-1, order.argsort()).astype(np.int32)
    return Numbered([names[index] for index in order.tolist()], [by_code[codes] for codes in coded])


@dataclass(frozen=True, kw_only=True)
class TableLevel(NamedLevel):
    transitions: Sheet = field(repr=False)

    def _cell_name(self, cell: str) -> str:
        """pandas turns 3 into 3.0, and NumPy into 3.000e+00."""
        name = tidy_name(unprotect(cell))
        if "." in name and WHOLE_AS_FLOAT.fullmatch(name):
            number = self.transitions.number(name)
            return str(int(number)) if number.is_integer() else name
        return name

    def _filled_name(self, cell: str) -> str:
        if not cell:
            raise InputError(EMPTY)
        return self._cell_name(cell)

    @cached_property
    def _states(self) -> Numbered:
        return _numbered(self.transitions, ["state", "next"], self._cell_name)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self._states.names)}

    def _build(self) -> MDP:
        whole, names = self.transitions, self._states.names
        # A row that holds only a state declares it terminal.
        others = [index for index, name in enumerate(whole.columns) if name in COLUMNS[1:]]
        is_step = np.any(whole.body[:, others].filled, axis=1)
        if not is_step.any():
            raise InputError("there are no transitions")
        sheet = whole.only(is_step)

        def column(name: str, blank: str) -> Floats:
            return sheet.read(name, lambda cell: sheet.number(cell or blank), float)

        states, nexts = (numbers[is_step] for numbers in self._states.columns)
        for title, numbers in (("state", states), ("next", nexts)):
            if numbers.min() < 0:
                raise sheet.fault(int(numbers.argmin()), title, EMPTY)
        has_actions = sheet.cells("action").filled.any()
        name_of = self._filled_name if has_actions else lambda _: ONLY_ACTION
        actions, (taken,) = _numbered(sheet, ["action"], name_of)
        done, weights = sheet.read("done", parse_truth, bool), self._start_weights(states[0])
        self._refuse_typos(sheet, states, nexts, done, weights > 0)
        mdp = MDP.from_outcomes(
            n_states=len(names),
            actions=actions,
            state=states,
            action=taken,
            next_state=nexts,
            probability=column("probability", ""),
            reward=column("reward", "0"),
            reward_sd=column("reward_sd", "0"),
            ends=done,
            gamma=self.gamma,
            horizon=self.horizon,
            state_names=names,
        )
        return self._starting(mdp, weights)

    def _start_weights(self, first: int) -> Floats:
        """From the column `start`. Without one, episodes begin in the first state listed."""
        sheet, names, weights = self.transitions, [*self._states.names, ""], dict[int, float]()

        def weight(cell: str) -> float:
            number = TRUTH[cell.casefold()] if cell.casefold() in TRUTH else sheet.number(cell)
            if not 0 <= number < np.inf:
                raise InputError(f"{cell!r} is not a weight from 0")
            return float(number)

        marks = sheet.read("start", weight, float)
        rows = np.flatnonzero(marks)
        marked = rows.tolist(), self._states.columns[0][rows].tolist(), marks[rows].tolist()
        for row, state, mark in zip(*marked, strict=True):
            if weights.setdefault(state, mark) != mark:
                raise sheet.fault(row, "start", f"{names[state]!r} has two weights")
        by_state, weights = np.zeros(len(names)), weights or {first: 1.0}
        by_state[list(weights)] = list(weights.values())
        return by_state[:-1]  # the last is for rows that name no state

    def _refuse_typos(
        self, sheet: Sheet, states: Ints, nexts: Ints, done: Bools, is_start: Bools
    ) -> None:
        # The last name, which is number −1, is that of an empty cell.
        names = np.array([*self._states.names, ""], dtype=object)

        def among(listed: Ints) -> Bools:
            marks = np.zeros(len(names), dtype=bool)
            marks[listed] = True
            return marks

        def row_of(name: str, column: Ints) -> int:
            return int(np.argmax(column == self._numbers[name]))

        declared, acting, reached = map(among, (self._states.columns[0], states, nexts))
        unsaid = in_order_of_appearance(nexts[~done & ~declared[nexts]])
        for typo, meant in near_misses(names[unsaid], names[acting]):
            cause = f"{typo!r} has no rows, so it would be terminal; did you mean {meant!r}?"
            cure = f"If not, add a row that holds only {typo!r}"
            raise sheet.fault(row_of(typo, nexts), "next", f"{cause} {cure}")
        hashed = [name for name in names[declared & ~reached] if name.startswith("#")]
        known = set(names[declared]) if hashed else set()
        for name in hashed:
            if name[1:].strip() in known:
                raise InputError(f"state {name!r}: a table has no comments; delete the row")
        entered = reached | among(np.flatnonzero(is_start))
        entered[[self._numbers[name] for name in self.start if name in self._numbers]] = True
        for typo, meant in near_misses(sorted(names[acting & ~entered]), names[entered & declared]):
            cause = f"nothing leads to {typo!r}; did you mean {meant!r}? If not, make it a start"
            raise sheet.fault(row_of(typo, states), "state", cause)
