"""Answers that were lists or dictionaries: by state, by column, or as `solve --json` prints."""

import re
from typing import Any

import numpy as np

from pancakes_tui.engine.errors import InputError, inside
from pancakes_tui.formats.answers.columns import SheetReader, is_answer_heading, kind_of
from pancakes_tui.formats.answers.dumps import as_cells
from pancakes_tui.formats.answers.parts import Answer, Reading, joined, refuse_other_order
from pancakes_tui.formats.answers.unlabelled import NUMERIC, ArrayReader
from pancakes_tui.formats.sheet import Sheet
from pancakes_tui.world.level import Level

ONE_SLICE = "this holds only one time step or one set of once tiles; write it with --csv"


def read_dump(level: Level, content: Any, reading: Reading) -> Answer:
    if isinstance(content, list) and content and all(isinstance(row, dict) for row in content):
        content = dict(zip(map(str, range(len(content))), content, strict=True))
    if not isinstance(content, dict):
        return ArrayReader(level, as_cells(content)).answer(reading)
    if content.keys() == {"columns", "index", "data"}:  # pandas, with orient="split"
        return _sheet(level, ["", *as_cells(content["columns"])], _split_rows(content))
    if content and all(re.fullmatch(r"\(\d+, ?\d+\)", key) for key in content):
        return _by_pair(level, content)
    is_by_state = content.keys() <= set(level.mdp().state_names or ())
    names_parts = any(kind_of(key) in ("v", "q", "action") for key in content)
    if names_parts and not is_by_state and "state" not in content:
        return _named_arrays(level, content, reading)
    return _table(level, content, reading)


def _by_pair(level: Level, content: dict[str, Any]) -> Answer:
    """The keys are (row, column) if they all fit the map, and otherwise (state, action)."""
    mdp, cells = level.mdp(), as_cells(list(content.values())).reshape(len(content), -1)
    pairs = [re.findall(r"\d+", key) for key in content]
    titles = ["state", "action", "q"]
    if max(int(row) for row, _ in pairs) < level.geometry.shape[0]:
        kind = "v" if NUMERIC.search("".join(cells[:, 0])) else "action"
        by_action = [f"q_{name}" for name in mdp.actions]
        titles = ["row", "column", *([kind] if cells.shape[1] == 1 else by_action)]
    return _sheet(level, titles, np.column_stack([pairs, cells]).tolist())


def _split_rows(content: dict[str, Any]) -> list[list[str]]:
    index, data = as_cells(content["index"]), as_cells(content["data"])
    if index.ndim != 1 or data.ndim != 2 or len(index) != len(data):
        raise InputError("the index and the data are not of one length")
    rows: list[list[str]] = np.column_stack([index, data]).tolist()
    return rows


def _named_arrays(level: Level, content: dict[str, Any], reading: Reading) -> Answer:
    mdp, answers = level.mdp(), []
    if "horizon" in content and "start_value" in content and mdp.n_rows > mdp.n_states:
        raise InputError(ONE_SLICE)
    if isinstance(content.get("actions"), list) and len(content["actions"]) == mdp.n_actions:
        refuse_other_order(mdp, " ".join(map(str, content["actions"])))
    # Our own JSON lists the level's actions, and says what was solved.
    about = ("actions", "states", "gamma", "horizon", "state_names", "start_value")
    kinds = {key: kind_of(key) for key in content if "states" not in content or key not in about}
    for key, kind in kinds.items():
        if kind in ("v", "q", "action"):
            with inside(key):
                if isinstance(value := content[key], dict):
                    answers.append(_table(level, value, Reading(kind)))
                else:
                    cells = as_cells(_tied(value) if key == "best" else value)
                    answers.append(ArrayReader(level, cells).answer(reading._replace(kind=kind)))
    if not (whole := joined(answers)).parts:
        raise InputError("expected the key v, q or policy")
    others = [key for key, kind in kinds.items() if kind not in ("v", "q", "action")]
    return whole._replace(unmarked=others)


def _tied(lists: Any) -> Any:
    if not isinstance(lists, list):
        return lists
    return ["|".join(map(str, row)) if isinstance(row, list) else row for row in lists]


def _keyed(value: Any) -> dict[str, Any]:
    if isinstance(value, str):
        return {"": value}
    return value if isinstance(value, dict) else {str(i): cell for i, cell in enumerate(value)}


def _table(level: Level, content: dict[str, Any], reading: Reading) -> Answer:
    """A dictionary of rows, or one of columns as pandas writes it."""
    mdp, rows = level.mdp(), {key: _keyed(value) for key, value in content.items()}
    titles = list(dict.fromkeys(title for row in rows.values() for title in row))
    is_by_column = len(titles) > mdp.n_actions >= len(rows) and all(map(str.isdecimal, titles))
    is_by_column |= all(is_answer_heading(mdp, key) for key in rows)
    if "state" in rows or (is_by_column and not rows.keys() <= set(mdp.state_names or ())):
        rows, titles = {t: {k: row.get(t, "") for k, row in rows.items()} for t in titles}, [*rows]
    cells = as_cells([[key, *(row.get(t, "") for t in titles)] for key, row in rows.items()])
    if cells.ndim != 2:
        raise InputError("there is nothing in the brackets")
    is_bare = titles == [""] or (titles == ["0"] and mdp.n_actions > 1)
    if not is_bare:
        is_bare = all(map(str.isdecimal, titles)) and reading.kind is not None
        prefix = ("p_" if reading.kind == "action" else "q_") if is_bare else ""
        return _sheet(level, ["", *(prefix + title for title in titles)], cells.tolist())
    # One thing for each state: put in order, it is an array like any other.
    reader = SheetReader(level, Sheet.of(["", "v"], list(enumerate(cells.tolist(), 1)), ","))
    by_state = np.full(mdp.n_states, "", dtype=object)
    by_state[reader.rows] = cells[:, 1]
    return ArrayReader(level, by_state).answer(reading)


def _sheet(level: Level, titles: list[str], rows: list[list[str]]) -> Answer:
    if any(len(row) != len(titles) for row in rows):
        raise InputError("the rows and the headings are not of one length")
    return SheetReader(level, Sheet.of(titles, list(enumerate(rows, 1)), ",", "entry")).answer()
