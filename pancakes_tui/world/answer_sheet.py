"""Answers as a sheet: a row for each state, or for each state and action."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import median_low

import numpy as np

from pancakes_tui.engine.arrays import Bools, Floats, Ints
from pancakes_tui.engine.errors import InputError
from pancakes_tui.engine.graph import Graph
from pancakes_tui.engine.policies import (
    as_probabilities,
    greedy_policy,
    marked,
    offered_by_row,
)
from pancakes_tui.world.directions import NICKNAMES, find_action, match_action
from pancakes_tui.world.files import inside
from pancakes_tui.world.level import Level
from pancakes_tui.world.sheet import (
    Sheet,
    find_sheet,
    heading,
    unprotect,
)

VALUE_COLUMNS = ("v", "value", "v(s)", "v*", "v*(s)")
LONG_Q_COLUMNS = ("q", "q_value", "q(s,a)")
ACTION_COLUMNS = ("action", "policy")
PREFIXED = re.compile(r"([qp])(?:_|[\s(\[-]+)(.+)", re.IGNORECASE)
BLANKS = ("", "-", "na", "n/a", "null", "none", "#n/a")


@dataclass(frozen=True, eq=False)
class Answer:
    """Arrays are by row, and nan where the file says nothing."""

    policy: Floats | None = None
    q: Floats | None = None
    v: Floats | None = None
    rounding: Floats | None = None  # of v: half a unit of the last digit written
    is_either: bool = False  # the same whole numbers were read as both actions and values


def find_answer_sheet(level: Level, text: str) -> Sheet | None:
    mdp = level.mdp()
    names = [heading(name) for name in (*mdp.actions, *NICKNAMES)]
    known = [*VALUE_COLUMNS[1:], *ACTION_COLUMNS, "time", "q", "probability"]
    known += [prefix + name for prefix in ("q_", "p_") for name in names]
    return find_sheet(text, known)


def rounding_of(cells: list[str]) -> Floats:
    """Spreadsheets drop trailing zeros, so a whole number is held to the digits of the others."""

    def digits(cell: str) -> int | None:
        found = re.search(r"[.,](\d*)(?:[eE]([-+]?\d{1,2}))?(%?)", cell)
        if "/" in cell:
            return 15
        return len(found[1]) - int(found[2] or 0) + 2 * len(found[3]) if found else None

    written = [digits(cell) for cell in cells]
    usual = median_low([count for count in written if count is not None] or [0])
    return np.array([0.5 * 10.0 ** -(usual if count is None else count) for count in written])


class SheetReader:
    def __init__(self, level: Level, sheet: Sheet) -> None:
        self.mdp, self.sheet = level.mdp(), sheet
        self.rows: Ints = np.array(sheet.read("state", level.find_state))
        self.n_rows = self.mdp.n_states
        if "time" in sheet.columns and self.mdp.horizon:
            times = np.array(sheet.read("time", self._time))
            self.rows += times * self.mdp.n_states
            self.n_rows = self.mdp.n_rows
        self.offered = offered_by_row(self.mdp, self.n_rows)

    def _time(self, cell: str) -> int:
        time = self.sheet.number(cell)
        if not (time.is_integer() and 0 <= time < self.mdp.table.horizon):
            raise InputError(f"time runs from 0 to {self.mdp.table.horizon - 1}, not {cell}")
        return int(time)

    def _numbers(self, column: str | int) -> Floats:
        def parse(cell: str) -> float:
            return np.nan if cell.casefold() in BLANKS else self.sheet.number(cell)

        return np.array(self.sheet.read(column, parse))

    def _actions(self, column: str) -> Ints:
        def parse(cell: str) -> int:
            blank = cell.casefold() in (*BLANKS, "-1", "nan") and cell not in self.mdp.actions
            return -1 if blank else find_action(self.mdp.actions, unprotect(cell))

        return np.array(self.sheet.read(column, parse))

    def _first(self, names: tuple[str, ...]) -> str | None:
        return next((name for name in names if name in self.sheet.columns), None)

    def _action_columns(self, prefix: str) -> dict[int, int]:
        """The column of each action, for `q`, `p` or no prefix."""
        columns = {}
        for index, title in enumerate(self.sheet.titles):
            parts = PREFIXED.fullmatch(title)
            if self.sheet.columns[index] in LONG_Q_COLUMNS:
                continue
            if prefix and parts and parts[1].lower() == prefix:
                name = parts[2] if parts[2] in self.mdp.actions else parts[2].rstrip(")]")
                with inside(f"column {title}"):
                    columns[find_action(self.mdp.actions, name)] = index
            elif not prefix and self.sheet.columns[index] not in ("state", *VALUE_COLUMNS):
                action = match_action(self.mdp.actions, unprotect(title))
                if action is None and title.isdecimal() and int(title) < self.mdp.n_actions:
                    action = int(title)
                if action is not None:
                    columns[action] = index
        return columns

    def _refuse_repeats(self, keys: Ints) -> None:
        repeated = np.ones(len(keys), dtype=bool)
        repeated[np.unique(keys, return_index=True)[1]] = False
        if repeated.any():
            at = int(repeated.argmax())
            first = self.sheet.line(int(np.argmax(keys == keys[at])))
            place = self._place(self.rows[at])
            raise InputError(f"line {self.sheet.line(at)}: {place} is already on line {first}")

    def _place(self, row: int) -> str:
        time, state = divmod(int(row), self.mdp.n_states)
        return self.mdp.place(state) + (
            f" at time {time}" if self.n_rows > self.mdp.n_states else ""
        )

    @cached_property
    def _reachable(self) -> Bools:
        return np.tile(Graph(self.mdp).reachable(), self.n_rows // self.mdp.n_states)

    def _refuse_gaps(self, missing: Bools, what: str) -> None:
        """A file may leave out the states that no episode reaches."""
        if missing.any() and (needed := missing & self._reachable).any():
            raise InputError(f"{what} is missing for {self._place(int(needed.argmax()))}")

    def _wide(self, columns: dict[int, int]) -> Floats:
        self._refuse_repeats(self.rows)
        table = np.full(self.offered.shape, np.nan)
        for action, column in columns.items():
            table[self.rows, action] = self._numbers(column)
        return table

    def _long(self, column: str) -> Floats:
        actions = self._actions("action")
        self._refuse_repeats(self.rows * (self.mdp.n_actions + 1) + actions)
        table, given = np.full(self.offered.shape, np.nan), actions >= 0
        table[self.rows[given], actions[given]] = self._numbers(column)[given]
        return table

    def answer(self, values_only: bool) -> Answer:
        """A sheet that holds values beside a policy or a Q-table gives both."""
        policy, column = None if values_only else self._policy(), self._first(VALUE_COLUMNS)
        if column is not None:
            values = self._from_values(column)
            return values if policy is None else replace(values, policy=policy.policy, q=policy.q)
        if policy is None:
            name = self.mdp.actions[0]
            wanted = "v" if values_only else f"action, v, q_{name}… or p_{name}…"
            raise InputError(f"beside state it needs a column {wanted}")
        return policy

    def _policy(self) -> Answer | None:
        q, p, bare = map(self._action_columns, ("q", "p", ""))
        has_action = "action" in self.sheet.columns
        if p and (q or has_action):
            raise InputError("it has p_… columns beside action or q_… columns; keep one kind")
        if q and has_action:
            return replace(self._from_actions("action"), q=self._wide(q))
        if q:
            return self._from_q(self._wide(q))
        if p:
            return self._from_chances(self._wide(p))
        if has_action and (column := self._first(LONG_Q_COLUMNS)):
            return self._from_q(self._long(column))
        if has_action and (column := self._first(("probability", "p"))):
            return self._from_chances(self._long(column))
        if bare and not has_action:
            return self._from_bare(self._wide(bare))
        if column := self._first(ACTION_COLUMNS):
            return self._from_actions(column)
        return None

    def _from_bare(self, table: Floats) -> Answer:
        given = np.nan_to_num(table[self.offered.any(axis=1) & ~np.isnan(table).all(axis=1)])
        if (given >= 0).all() and np.allclose(given.sum(axis=1), 1, atol=0.02):
            name = self.mdp.actions[0]
            raise InputError(
                f"are these Q-values or probabilities? Name the columns q_{name}… or p_{name}…"
            )
        return self._from_q(table)

    def _from_q(self, q: Floats) -> Answer:
        has_choice = self.offered.sum(axis=1) > 1
        for action, name in enumerate(self.mdp.actions):
            gaps = has_choice & self.offered[:, action] & np.isnan(q[:, action])
            self._refuse_gaps(gaps, f"the Q-value of {name}")
        return Answer(policy=greedy_policy(self.mdp, q), q=q)

    def _from_chances(self, chances: Floats) -> Answer:
        chances = np.nan_to_num(chances)
        total = chances.sum(axis=1, keepdims=True)
        choices = self.offered.sum(axis=1, keepdims=True)
        self._refuse_gaps(((total == 0) & (choices > 1))[:, 0], "the policy")
        # 0.33, 0.33, 0.33 means thirds.
        chances = np.where(np.abs(total - 1) < 0.0101, chances / np.maximum(total, 0.5), chances)
        unsaid = (total == 0) | (choices < 2)
        chances = np.where(unsaid, self.offered / np.maximum(choices, 1), chances)
        return Answer(policy=as_probabilities(self.mdp, chances))

    def _from_actions(self, column: str) -> Answer:
        self._refuse_repeats(self.rows)
        chances = np.zeros(self.offered.shape)
        chances[self.rows] = marked(self.mdp, self._actions(column))
        return self._from_chances(chances)

    def _from_values(self, column: str) -> Answer:
        self._refuse_repeats(self.rows)
        v, rounding = np.full(self.n_rows, np.nan), np.zeros(self.n_rows)
        v[self.rows], rounding[self.rows] = (
            self._numbers(column),
            rounding_of(self.sheet.cells(column)),
        )
        self._refuse_gaps(np.isnan(v) & self.offered.any(axis=1), "the value")
        return Answer(v=v, rounding=rounding)
