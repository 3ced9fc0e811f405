"""A level that is a table of transitions with named states and actions, and any MDP as one."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any
from unicodedata import normalize

import numpy as np

from pancakes_tui.engine.building import from_outcomes, starting_from
from pancakes_tui.engine.errors import InputError, unknown
from pancakes_tui.engine.mdp import MDP
from pancakes_tui.world.files import inside
from pancakes_tui.world.level import Level, check_text
from pancakes_tui.world.sheet import Sheet, find_sheet, protect, unprotect

COLUMNS = ("state", "action", "next", "probability", "reward", "reward_sd")
# A CSV has no keys, so these columns can hold them.
KEY_COLUMNS = ("gamma", "horizon", "start")
SYNONYMS = {
    **{"next_state": "next", "prob": "probability", "discount": "gamma"},
    **{"a": "action", "s'": "next", "p": "probability", "r": "reward"},
}
DATA = re.compile(r"[-+−]?[\d.,/%]+(e[-+]?\d+)?|true|false|", re.IGNORECASE)
ONLY_ACTION = "step"


def read_sheet(text: str, first_line: int = 1) -> Sheet:
    known = (*COLUMNS, *KEY_COLUMNS)
    sheet = find_sheet(text, [*known, *SYNONYMS], first_line)
    if sheet is None:
        raise InputError("no header; the columns are state, action, next, probability, reward")
    titles = [SYNONYMS.get(name, name) for name in sheet.columns]
    for index, name in enumerate(titles):
        # A column of notes is harmless, but numbers or actions under the wrong name would be lost.
        cells, is_index = set(sheet.cells(index)), index == 0 and name in ("", "unnamed:_0")
        if name not in known and any(cells) and not is_index:
            message = unknown(
                "column", sheet.titles[index], [key for key in known if key not in titles]
            )
            if all(map(DATA.fullmatch, cells)) or "did you mean 'action'" in message:
                raise InputError(message)
    for name in ("next", "probability"):
        if name not in titles:
            raise InputError(f"the header has no column {name!r}")
    for name in known:
        if titles.count(name) > 1:
            raise InputError(f"the header has {name!r} twice")
    return Sheet(titles, sheet.rows, sheet.separator)


def keys_in(sheet: Sheet) -> dict[str, Any]:
    """The keys that a sheet's own columns give."""
    keys: dict[str, Any] = {}
    for key in ("gamma", "horizon"):
        values = set(sheet.read(key, lambda cell: sheet.number(cell) if cell else None)) - {None}
        if len(values) > 1:
            raise InputError(f"the column {key} holds more than one value")
        for value in values:
            keys[key] = int(value) if value.is_integer() else value

    def weight(cell: str) -> float:
        words = {"": 0.0, "no": 0.0, "false": 0.0, "yes": 1.0, "true": 1.0, "x": 1.0}
        return words[cell.casefold()] if cell.casefold() in words else sheet.number(cell)

    marks = list(zip(sheet.read("state", _name), sheet.read("start", weight), strict=True))
    if len({mark for _, mark in marks if mark}) > 1:
        raise InputError("the column start marks states with 1; all starts are equally likely")
    starts = [name for name, mark in marks if mark]
    return keys | ({"start": starts} if starts else {})


def _name(cell: str) -> str:
    check_text("the name", cell)
    name = normalize("NFC", " ".join(unprotect(cell).split()))
    return re.sub(r"^(-?\d+)\.0+$", r"\1", name)  # pandas turns 3 into 3.0


def _near_forms(name: str) -> set[str]:
    """Two names are one slip of the finger apart when they have such a form in common."""
    return (
        {name, *(name[:i] + name[i + 1 :] for i in range(len(name)))}
        if 2 < len(name) < 99
        else set()
    )


def _folded(name: str) -> str:
    return re.sub(r"(?<![\d.])0+(?=\d)", "", normalize("NFKC", name).casefold())


def near_misses(suspects: Iterable[str], states: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each suspect that looks like a typo for a state. Names that differ by a number do not."""
    folded = {_folded(name): name for name in states}
    shapes = {re.sub(r"-?\d+", "#", key): name for key, name in folded.items()}
    forms = {form: name for shape, name in shapes.items() for form in _near_forms(shape)}
    for suspect in suspects:
        shape = re.sub(r"-?\d+", "#", _folded(suspect))
        if _folded(suspect) in folded:
            yield suspect, folded[_folded(suspect)]
        elif shape not in shapes and (shared := _near_forms(shape) & forms.keys()):
            yield suspect, forms[min(shared)]


@dataclass(frozen=True, kw_only=True)
class TableLevel(Level):
    transitions: Sheet = field(repr=False)
    start: tuple[str, ...] = ()  # empty for the first state

    @cached_property
    def _numbers(self) -> dict[str, int]:
        names = [*self.transitions.read("state", _name), *self.transitions.read("next", _name)]
        return {name: number for number, name in enumerate(dict.fromkeys(filter(None, names)))}

    def find_state(self, word: str) -> int:
        name = _name(word)
        for candidate in (word, name):
            if candidate in self._numbers:
                return self._numbers[candidate]
        alike = [n for other, n in self._numbers.items() if other.casefold() == name.casefold()]
        if len(alike) != 1:
            raise InputError(unknown("state", word, self._numbers))
        return alike[0]

    def _own_overrides(self, start: str | int | None = None, **others: Any) -> dict[str, Any]:
        for key, value in others.items():
            if value is not None:
                raise InputError(f"{key} applies to grids, and this level is a table")
        return {} if start is None else {"start": (str(start),)}

    def _build(self) -> MDP:
        whole, numbers = self.transitions, self._numbers
        # A row that holds only a state declares it terminal.
        others = [index for index, name in enumerate(whole.columns) if name in COLUMNS[1:]]
        rows = [row for row in whole.rows if any(row[1][index] for index in others)]
        sheet = Sheet(whole.titles, rows, whole.separator)
        if not rows:
            raise InputError("there are no transitions")

        def filled(cell: str) -> str:
            if not cell:
                raise InputError("the cell is empty")
            return _name(cell)

        def column(name: str, blank: float | None) -> Any:
            def parse(cell: str) -> float:
                return blank if not cell and blank is not None else sheet.number(filled(cell))

            return np.array(sheet.read(name, parse))

        states, nexts = sheet.read("state", filled), sheet.read("next", filled)
        taken = sheet.read(
            "action", filled if any(sheet.cells("action")) else lambda _: ONLY_ACTION
        )
        declared = set(whole.read("state", _name))
        for typo, meant in near_misses((n for n in numbers if n not in declared), set(states)):
            raise InputError(
                f"line {sheet.line(nexts.index(typo))}, next: {typo!r} has no rows, so it would be "
                f"terminal; did you mean {meant!r}? If not, add a row that holds only {typo!r}"
            )
        entered = {*nexts, *self.start}
        for typo, meant in near_misses(sorted(set(states) - entered), entered & declared):
            raise InputError(
                f"line {sheet.line(states.index(typo))}, state: nothing leads to {typo!r}; "
                f"did you mean {meant!r}? If not, make it a start"
            )
        actions = {name: number for number, name in enumerate(dict.fromkeys(taken))}
        mdp = from_outcomes(
            len(numbers),
            list(actions),
            state=np.array([numbers[name] for name in states]),
            action=np.array([actions[name] for name in taken]),
            next_state=np.array([numbers[name] for name in nexts]),
            probability=column("probability", None),
            reward=column("reward", 0.0),
            reward_sd=column("reward_sd", 0.0),
            gamma=self.gamma,
            horizon=self.horizon,
            state_names=list(numbers),
        )
        with inside("start"):
            starts = list({self.find_state(name) for name in self.start or states[:1]})
            return starting_from(mdp, np.bincount(starts, minlength=len(numbers)) / len(starts))


def as_rows(mdp: MDP) -> tuple[list[str], Iterator[list[Any]]]:
    """The header and rows of a table level with the same values. States keep their names."""
    names = [mdp.name(state) for state in range(mdp.n_states)]
    acting = np.flatnonzero(mdp.has_actions).tolist()
    starts = mdp.table.starts.tolist()
    keys = {
        "gamma": mdp.gamma if mdp.gamma != 1 else None,
        "horizon": mdp.horizon,
        "start": "" if starts == acting[:1] else 1,
    }
    keys = {key: value for key, value in keys.items() if value}
    header = [*COLUMNS[: 6 if len(mdp.reward_sd) else 5], *keys]
    terminals = [names[state] for state in np.flatnonzero(mdp.exists & ~mdp.has_actions)]
    needed = {typo for typo, _ in near_misses(terminals, (names[state] for state in acting))}
    entered = {names[state] for state in np.unique(mdp.next_state[mdp.ends])}

    labels, verbs = [*map(protect, names)], [*map(protect, mdp.actions)]
    has_actions, n_figures = mdp.has_actions.tolist(), len(header) - len(keys) - 3

    @cache
    def figures(*numbers: float) -> list[str]:
        return [repr(number + 0.0).removesuffix(".0") for number in numbers[:n_figures]]

    def rows() -> Iterator[list[Any]]:
        pending, blanks = dict(keys), [""] * len(keys)
        for state in acting:
            if mdp.start[state] and "start" in keys:
                pending["start"] = 1
            elif state == acting[0]:
                pending.pop("start", None)
            for action in np.flatnonzero(mdp.offered[state]).tolist():
                for chance, reached, reward, spread, ends in mdp.outcomes(state, action):
                    # A grid's `stop` ends the episode without going anywhere.
                    is_gone = ends and not mdp.state_names and has_actions[reached]
                    words = labels[state], verbs[action], "end" if is_gone else labels[reached]
                    extras = [pending.pop(key, "") for key in keys] if pending else blanks
                    yield [*words, *figures(chance, reward, spread), *extras]
        for name in terminals:
            if name in needed or (mdp.state_names and name not in entered):
                yield [protect(name), *[""] * (len(header) - 1)]

    return header, rows()
