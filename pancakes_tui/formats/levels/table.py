"""A level that is a table of transitions with named states and actions."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from pancakes_tui.engine.arrays import Floats
from pancakes_tui.engine.errors import InputError, unknown
from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.engine.parameters import TRUTH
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
ONLY_ACTION = "step"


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
        cells, is_index = set(sheet.cells(index)), index == 0 and not name
        if name not in known and any(cells) and not is_index:
            message = unknown("column", written.titles[index], unused)
            # A column of notes is harmless, but data under the wrong name would be lost.
            filled = cells - {""}
            is_data = 2 * sum(map(bool, map(DATA.fullmatch, filled))) >= len(filled)
            if is_data or re.search("mean '(action|done|reward)'", message):
                raise InputError(message if "did you mean" in message else f"{message}; {NEEDED}")
    if {"state", "next", "probability"} & set(unused):
        raise InputError(no_header(text, NEEDED))
    return sheet


def keys_in(sheet: Sheet) -> dict[str, Any]:
    """The keys that a sheet's own columns give."""
    keys: dict[str, Any] = {}
    for key in ("gamma", "horizon"):
        values = set(sheet.read(key, lambda cell: sheet.number(cell) if cell else None)) - {None}
        if len(values) > 1:
            raise InputError(f"the column {key} holds more than one value")
        for value in values:
            keys[key] = int(value) if value.is_integer() else value
    return keys


def _numbered(names: Iterable[str]) -> dict[str, int]:
    """In order of appearance, or by their own numbers if all are whole numbers."""
    distinct = list(dict.fromkeys(filter(None, names)))
    if all(re.fullmatch(r"-?\d{1,18}", name) for name in distinct):
        distinct.sort(key=int)
    return {name: number for number, name in enumerate(distinct)}


@dataclass(frozen=True, kw_only=True)
class TableLevel(NamedLevel):
    transitions: Sheet = field(repr=False)

    def _cell_name(self, cell: str) -> str:
        """pandas turns 3 into 3.0, and NumPy into 3.000e+00."""
        name = tidy_name(unprotect(cell))
        if re.fullmatch(r"-?\d{1,18}\.(0+|\d+e\+\d)|-?\d\.\d+e\+0\d", name):
            number = self.transitions.number(name)
            return str(int(number)) if number.is_integer() else name
        return name

    def _filled_name(self, cell: str) -> str:
        if not cell:
            raise InputError("the cell is empty")
        return self._cell_name(cell)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        read = self.transitions.read
        return _numbered([*read("state", self._cell_name), *read("next", self._cell_name)])

    def _build(self) -> MDP:
        whole, numbers = self.transitions, self._numbers
        # A row that holds only a state declares it terminal.
        others = [index for index, name in enumerate(whole.columns) if name in COLUMNS[1:]]
        rows = [row for row in whole.rows if any(row[1][index] for index in others)]
        sheet = Sheet(whole.titles, rows, whole.separator)
        if not rows:
            raise InputError("there are no transitions")

        def column(name: str, blank: str) -> Floats:
            return np.array(sheet.read(name, lambda cell: sheet.number(cell or blank)))

        states, nexts = (sheet.read(name, self._filled_name) for name in ("state", "next"))
        has_actions = any(sheet.cells("action"))
        taken = sheet.read("action", self._filled_name if has_actions else lambda _: ONLY_ACTION)
        done, weights = sheet.read("done", parse_truth), self._start_weights(states[0])
        self._refuse_typos(sheet, states, nexts, done, weights)
        actions = _numbered(taken)
        mdp = MDP.from_outcomes(
            n_states=len(numbers),
            actions=list(actions),
            state=np.array([numbers[name] for name in states]),
            action=np.array([actions[name] for name in taken]),
            next_state=np.array([numbers[name] for name in nexts]),
            probability=column("probability", ""),
            reward=column("reward", "0"),
            reward_sd=column("reward_sd", "0"),
            ends=np.array(done),
            gamma=self.gamma,
            horizon=self.horizon,
            state_names=list(numbers),
        )
        return self._starting(mdp, np.array([weights.get(name, 0.0) for name in numbers]))

    def _start_weights(self, first: str) -> dict[str, float]:
        """From the column `start`. Without one, episodes begin in the first state listed."""
        sheet, weights = self.transitions, dict[str, float]()

        def weight(cell: str) -> float:
            number = TRUTH[cell.casefold()] if cell.casefold() in TRUTH else sheet.number(cell)
            if not 0 <= number < np.inf:
                raise InputError(f"{cell!r} is not a weight from 0")
            return float(number)

        names, marks = sheet.read("state", self._cell_name), sheet.read("start", weight)
        for row in np.flatnonzero(marks).tolist():
            if weights.setdefault(names[row], marks[row]) != marks[row]:
                raise InputError(f"line {sheet.line(row)}, start: {names[row]!r} has two weights")
        return weights or {first: 1.0}

    def _refuse_typos(
        self,
        sheet: Sheet,
        states: list[str],
        nexts: list[str],
        done: list[bool],
        starts: Iterable[str],
    ) -> None:
        declared = set(self.transitions.read("state", self._cell_name))
        unsaid = dict.fromkeys(n for n, d in zip(nexts, done, strict=True) if not d)
        for typo, meant in near_misses((n for n in unsaid if n not in declared), set(states)):
            raise InputError(
                f"line {sheet.line(nexts.index(typo))}, next: {typo!r} has no rows, so it would be "
                f"terminal; did you mean {meant!r}? If not, add a row that holds only {typo!r}"
            )
        for name in declared:
            if name.startswith("#") and name[1:].strip() in declared and name not in nexts:
                raise InputError(f"state {name!r}: a table has no comments; delete the row")
        entered = {*nexts, *self.start, *starts}
        for typo, meant in near_misses(sorted(set(states) - entered), entered & declared):
            raise InputError(
                f"line {sheet.line(states.index(typo))}, state: nothing leads to {typo!r}; "
                f"did you mean {meant!r}? If not, make it a start"
            )
