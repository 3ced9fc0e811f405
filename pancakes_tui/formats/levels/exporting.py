"""Any MDP as the rows of a table level."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.formats.levels.table import COLUMNS
from pancakes_tui.formats.levels.typos import near_misses
from pancakes_tui.formats.sheet import csv_text, protect
from pancakes_tui.world.level import Level


def _figure(number: float) -> str:
    return repr(number + 0.0).removesuffix(".0")


def as_rows(mdp: MDP) -> tuple[list[str], Iterator[list[Any]]]:
    """The header and rows of a table level with the same values. States keep their names."""
    names = [mdp.name(state) for state in range(mdp.n_states)]
    acting, starts = np.flatnonzero(mdp.has_actions).tolist(), mdp.table.starts.tolist()
    keys: dict[str, Any] = {"gamma": mdp.gamma} if mdp.gamma != 1 else {}
    if mdp.horizon:
        keys["horizon"] = mdp.horizon
    if starts != acting[:1]:
        keys["start"] = ""
    is_even = len(set(mdp.start[starts].tolist())) == 1
    n_figures = 3 if len(mdp.reward_sd) else 2
    # A grid's `stop` leads to a state named "end". Elsewhere, a column says which steps end.
    has_done = bool(mdp.state_names and mdp.has_actions[mdp.next_state[mdp.ends]].any())
    header = [*COLUMNS[: 3 + n_figures], *(["done"] if has_done else []), *keys]
    terminals = [names[state] for state in np.flatnonzero(mdp.exists & ~mdp.has_actions)]
    needed = {typo for typo, _ in near_misses(terminals, (names[state] for state in acting))}
    entered = {names[state] for state in np.unique(mdp.next_state[mdp.ends])}
    labels, verbs = [*map(protect, names)], [*map(protect, mdp.actions)]
    has_actions = mdp.has_actions.tolist()

    @cache
    def figures(*numbers: float, ends: bool) -> list[str]:
        return [*map(_figure, numbers[:n_figures]), *([str(ends).lower()] if has_done else [])]

    def rows() -> Iterator[list[Any]]:
        pending, blanks = dict(keys), [""] * len(keys)
        for state in acting:
            if mdp.start[state] and "start" in keys:
                pending["start"] = 1 if is_even else _figure(float(mdp.start[state]))
            for action in np.flatnonzero(mdp.offered[state]).tolist():
                for chance, reached, reward, spread, ends in mdp.outcomes(state, action):
                    is_gone = ends and not has_done and has_actions[reached]
                    words = labels[state], verbs[action], "end" if is_gone else labels[reached]
                    extras = [pending.pop(key, "") for key in keys] if pending else blanks
                    yield [*words, *figures(chance, reward, spread, ends=ends), *extras]
        for name in terminals:
            if name in needed or (mdp.state_names and name not in entered):
                yield [protect(name), *[""] * (len(header) - 1)]

    return header, rows()


def table_csv(level: Level) -> str:
    return csv_text(*as_rows(level.mdp()))
