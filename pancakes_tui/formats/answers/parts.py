"""The parts of an answer, as tables by row. Every form of file is read into these."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import chain
from typing import Literal, NamedTuple

import numpy as np

from pancakes_tui.engine.analysis.graph import Graph
from pancakes_tui.engine.arrays import Bools, Floats, Ints
from pancakes_tui.engine.errors import InputError
from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.engine.model.policies import as_probabilities, evenly, offered_by_row
from pancakes_tui.formats.cells import Coded
from pancakes_tui.formats.numerals import rounding_of
from pancakes_tui.formats.sheet import unprotect
from pancakes_tui.world.directions import action_finder, match_action

BLANKS = ("", "-", "na", "n/a", "null", "none", "#n/a", "<na>", "nan")
SAMPLE = 5000  # cells that are enough to tell how a table is rounded


class Part(NamedTuple):
    """`actions` and `chances` hold π by row and action; `actions` is even among any ties.

    `q` and `v` are nan where the file says nothing.
    """

    kind: Literal["actions", "chances", "q", "v"]
    table: Floats
    rounding: float = 0.0  # half a unit of the last digit written
    as_actions: Floats | None = None  # for whole numbers that could as well be a policy


class Reading(NamedTuple):
    """How to take cells that have no labels."""

    kind: str | None = None  # v, q or action, if the file or the question says which
    bottom_first: bool = False  # for a grid


class Answer(NamedTuple):
    parts: list[Part]
    unmarked: Sequence[str] = ()  # the headings of any other columns
    is_like_map: bool = False


def joined(answers: list[Answer]) -> Answer:
    parts = [part for answer in answers for part in answer.parts]
    unmarked = [title for answer in answers for title in answer.unmarked]
    return Answer(parts, unmarked, any(answer.is_like_map for answer in answers))


def refuse_other_order(mdp: MDP, title: str) -> None:
    """Where there are no labels, actions go by the level's numbers, whatever a title says."""
    found = (match_action(mdp.actions, word) for word in re.findall(r"[^\W\d_]{2,}", title))
    named = [action for action in found if action is not None]
    if len(set(named)) == len(named) >= max(2, mdp.n_actions - 1) and named != sorted(named):
        raise InputError(
            f"{title[:60]!r} orders the actions otherwise than the level, which has "
            f"{', '.join(mdp.actions)}; save a sheet with a named column for each"
        )


def sampled_rounding(cells: Coded) -> float:
    return rounding_of(cells.distinct(SAMPLE))


def choice_parser(mdp: MDP, cells: Sequence[str]) -> Callable[[str], list[int]]:
    """Reads a cell as no action, one, or several that tie."""

    def words(cell: str) -> list[str]:
        if match_action(mdp.actions, unprotect(cell)) is not None:
            return [unprotect(cell)]
        is_blank = cell.casefold() in (*BLANKS, "-1", "-1.0")
        return [] if is_blank else re.split(r"\s*[|/]\s*|,\s+|,(?=\D)|\s+or\s+", cell)

    find = action_finder(mdp.actions, {word for cell in set(cells) for word in words(cell)})
    return lambda cell: [find(word) for word in words(cell)]


class Tables:
    """Makes parts with `n_rows` rows. Each may leave out the states that no episode reaches."""

    def __init__(self, mdp: MDP, n_rows: int) -> None:
        self.mdp, self.n_rows = mdp, n_rows
        self.offered = offered_by_row(mdp, n_rows)
        self.choices = self.offered.sum(axis=1)

    def place(self, row: int) -> str:
        time, state = divmod(int(row), self.mdp.n_states)
        when = f" at time {time}" if self.n_rows > self.mdp.n_states else ""
        return self.mdp.place(state) + when

    @cached_property
    def _reachable(self) -> Bools:
        return np.resize(Graph(self.mdp.bellman).reachable(self.mdp.start > 0), self.n_rows)

    def _refuse_gaps(self, missing: Bools, what: str) -> None:
        if missing.any() and (needed := missing & self._reachable).any():
            raise InputError(f"{what} is missing for {self.place(int(needed.argmax()))}")

    def q(self, q: Floats, cells: Coded) -> Part:
        for action, name in enumerate(self.mdp.actions):
            gaps = (self.choices > 1) & self.offered[:, action] & np.isnan(q[:, action])
            self._refuse_gaps(gaps, f"the Q-value of {name}")
        return Part("q", q, sampled_rounding(cells))

    def v(self, v: Floats, cells: Coded) -> Part:
        self._refuse_gaps(np.isnan(v) & (self.choices > 0), "the value")
        return Part("v", v, sampled_rounding(cells))

    def chances(self, chances: Floats) -> Part:
        chances, choices = np.nan_to_num(chances, posinf=2, neginf=-1), self.choices[:, None]
        total = chances.sum(axis=1, keepdims=True)
        self._refuse_gaps(((total == 0) & (choices > 1))[:, 0], "the policy")
        # 0.33, 0.33, 0.33 means thirds.
        chances = np.where(np.abs(total - 1) < 0.0101, chances / np.maximum(total, 0.5), chances)
        unsaid = (total == 0) | (choices < 2)
        chances = np.where(unsaid, evenly(self.offered), chances)
        return Part("chances", as_probabilities(self.mdp, chances))

    def actions(self, rows: Ints, chosen: Sequence[Sequence[int]]) -> Part:
        marks = np.zeros_like(self.offered)
        counts = np.fromiter(map(len, chosen), int)
        taken = np.fromiter(chain.from_iterable(chosen), int)
        marks[np.repeat(rows, counts), taken] = True
        return self.chances(evenly(marks))._replace(kind="actions")

    def looks_like_chances(self, table: Floats) -> bool:
        given = np.nan_to_num(table[self.choices > 1])
        given = given[given.any(axis=1)]
        is_in_range = len(given) > 1 and ((given >= 0) & (given <= 1)).all()
        return bool(is_in_range and np.allclose(given.sum(axis=1), 1, atol=0.02))
