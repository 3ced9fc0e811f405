"""Results as JSON and CSV."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import click
import msgspec
import numpy as np

from pancakes_tui.cli.options import clear_progress
from pancakes_tui.engine.arrays import Bools, Floats, Ints
from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.engine.model.policies import offered_by_row
from pancakes_tui.formats.sheet import protect, write_rows
from pancakes_tui.notation import action_names


def numbers(values: Floats | float, present: Bools | bool = True) -> Any:
    """For strict JSON: None for what does not exist, and words for what is not finite."""
    values = np.asarray(values) + 0.0
    cells = np.asarray(values).astype(object)
    for word, where in (("inf", np.isposinf), ("-inf", np.isneginf), ("nan", np.isnan)):
        cells[where(values)] = word
    cells[~np.broadcast_to(present, cells.shape)] = None
    return cells.tolist()


def q_numbers(mdp: MDP, q: Floats) -> Any:
    return numbers(q, offered_by_row(mdp, len(q)))


def names_of(actions: Sequence[str], chosen: Ints) -> Any:
    return np.array([*actions, None], dtype=object)[chosen].tolist()


def name_lists(mdp: MDP, marked: Bools) -> list[list[str]]:
    keys = np.packbits(marked, axis=1).view(f"V{-(-mdp.n_actions // 8)}").ravel().tolist()
    lists = {
        key: action_names(mdp.actions, marked[row])
        for key, row in dict(zip(keys, range(len(keys)), strict=True)).items()
    }
    return [lists[key] for key in keys]


def print_json(mdp: MDP, **results: Any) -> None:
    about = {"states": mdp.n_states, "actions": mdp.actions, "gamma": mdp.gamma}
    extras = {"horizon": mdp.horizon, "state_names": mdp.state_names}
    clear_progress()
    click.echo(msgspec.json.encode(about | {k: v for k, v in extras.items() if v} | results))


def print_csv(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    clear_progress()
    write_rows(sys.stdout, header, rows)


def q_header(mdp: MDP, *middle: str) -> list[str]:
    return [*["time"] * bool(mdp.horizon), "state", *middle, *(f"q_{name}" for name in mdp.actions)]


def q_rows(mdp: MDP, time: int, q: Floats, *middle: list[Any]) -> Iterator[Sequence[Any]]:
    """A row for each state that exists, at one time step."""
    states = list(map(protect, mdp.state_names)) if mdp.state_names else range(mdp.n_states)
    times = [[time] * mdp.n_states] * bool(mdp.horizon)
    columns = zip(*times, states, *middle, *numbers(q.T, mdp.offered.T), strict=True)
    return (row for row, exists in zip(columns, mdp.exists.tolist(), strict=True) if exists)
