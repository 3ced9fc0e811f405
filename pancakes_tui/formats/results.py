"""Results as JSON and CSV."""

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
import numpy as np

from pancakes_tui.engine.arrays import Bools, Floats, Ints
from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.engine.model.policies import offered_by_row
from pancakes_tui.formats.sheet import csv_text, protect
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
    rows = {key: row for row, key in enumerate(keys)}
    lists = {key: action_names(mdp.actions, marked[row]) for key, row in rows.items()}
    return [lists[key] for key in keys]


def json_bytes(mdp: MDP, results: dict[str, Any]) -> bytes:
    about = {"states": mdp.n_states, "actions": mdp.actions, "gamma": mdp.gamma}
    extras = {"horizon": mdp.horizon, "state_names": mdp.state_names}
    return msgspec.json.encode(about | {k: v for k, v in extras.items() if v} | results)


def q_header(mdp: MDP, *middle: str) -> list[str]:
    place = ["time", "state"] if mdp.horizon else ["state"]
    return [*place, *middle, *(f"q_{name}" for name in mdp.actions)]


def q_rows(mdp: MDP, time: int, q: Floats, *middle: list[Any]) -> Iterator[Sequence[Any]]:
    """A row for each state that exists, at one time step."""
    states = list(map(protect, mdp.state_names)) if mdp.state_names else range(mdp.n_states)
    times = [[time] * mdp.n_states] if mdp.horizon else []
    columns = zip(*times, states, *middle, *numbers(q.T, mdp.offered.T), strict=True)
    return (row for row, exists in zip(columns, mdp.exists.tolist(), strict=True) if exists)


def q_table_text(mdp: MDP, q: Floats) -> str:
    slices = enumerate(q.reshape(-1, mdp.n_states, mdp.n_actions))
    return csv_text(q_header(mdp), (row for time, q in slices for row in q_rows(mdp, time, q)))
