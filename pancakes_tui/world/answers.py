"""What a user hands in for a level: a policy, a Q-table or a table of V."""

import re
from pathlib import Path

import numpy as np

from pancakes_tui.engine.arrays import Floats
from pancakes_tui.engine.errors import InputError, unknown
from pancakes_tui.engine.policies import (
    as_probabilities,
    random_policy,
)
from pancakes_tui.engine.solving import solve
from pancakes_tui.world.answer_sheet import Answer, SheetReader, find_answer_sheet, rounding_of
from pancakes_tui.world.arrow_grid import by_state, cell_place, cells_like_map, read_arrows
from pancakes_tui.world.directions import find_action, match_action
from pancakes_tui.world.dumps import by_position, unlabelled
from pancakes_tui.world.files import inside, read_text
from pancakes_tui.world.grid import GridLevel
from pancakes_tui.world.level import Level
from pancakes_tui.world.sheet import (
    decimal_marks,
    parse_number,
)

MAX_MEBIBYTES = 1024


def read_policy(level: Level, source: str) -> Floats:
    """`optimal`, `random`, a list of actions in order of preference, or a file."""
    mdp = level.mdp()
    if source.lower() == "optimal":
        return as_probabilities(mdp, solve(mdp).by_row("policy"))
    if source.lower() == "random":
        return random_policy(mdp)
    words = [word.strip() for word in source.split(",")]
    listed = all(match_action(mdp.actions, word) is not None for word in words)
    with inside(source[:200]):
        is_file = not listed and (Path(source).exists() or re.search(r"[/\\.]", source))
    if is_file:
        policy = read_answer(level, Path(source)).policy
        if policy is None:
            raise InputError(f"{source}: this is a table of V, which is not a policy")
        return policy
    if len(words) == 1 and not listed and not source.isdecimal():
        raise InputError(unknown("policy", source, ["optimal", "random", *mdp.actions]))
    with inside("policy"):
        order = [*(find_action(mdp.actions, word) for word in words), *range(mdp.n_actions)]
    return as_probabilities(mdp, np.array(order)[mdp.offered[:, order].argmax(axis=1)])


def read_answer(level: Level, path: Path, values_only: bool = False) -> Answer:
    mdp = level.mdp()
    with inside(path):
        if not (text := read_text(path, MAX_MEBIBYTES)).strip(" \t\n,;|[]"):
            raise InputError("the file is empty")
        if sheet := find_answer_sheet(level, text):
            return SheetReader(level, sheet).answer(values_only)
        height = level.height if isinstance(level, GridLevel) else 0
        text = unlabelled(text, {height, mdp.n_states})
        is_a_column = isinstance(level, GridLevel) and 1 in (level.width, level.height)
        if (sheet := by_position(mdp, text)) and not (is_a_column and len(sheet.titles) == 2):
            answer = SheetReader(level, sheet).answer(values_only)
        elif isinstance(level, GridLevel):
            answer = _read_grid(level, cells_like_map(level, text), ";" in text)
        else:
            raise InputError("expected a header with a state column")
        if values_only and answer.v is None:
            raise InputError("expected a table of V, but this is a policy")
        return answer if values_only else _also_as_actions(level, answer)


def _also_as_actions(level: Level, answer: Answer) -> Answer:
    """Unlabelled numbers that could all be actions are values only if they are exactly right."""
    mdp, v = level.mdp(), answer.v
    if v is None or not np.isin(v[mdp.has_actions & ~np.isnan(v)], range(mdp.n_actions)).all():
        return answer
    actions = by_state(level, np.nan_to_num(v[: level.n_places]).astype(int) % mdp.n_actions)
    return Answer(as_probabilities(mdp, actions), v=v, rounding=np.zeros(len(v)), is_either=True)


def _read_grid(level: GridLevel, written: list[str], has_semicolons: bool) -> Answer:
    mdp = level.mdp()
    acting = np.flatnonzero(mdp.has_actions[: level.n_cells])
    if 2 * sum(bool(re.search(r"\d|inf|∞", written[cell])) for cell in acting) <= len(acting):
        return Answer(policy=as_probabilities(mdp, read_arrows(level, written)))
    v, marks = np.full(mdp.n_states, np.nan), decimal_marks(written, has_semicolons)
    for cell in acting:
        with inside(cell_place(level, int(cell))):
            v[cell] = parse_number(written[cell], marks)
            if np.isnan(v[cell]):
                raise InputError("a value is missing")
    rounding = np.zeros(mdp.n_states)
    rounding[acting] = rounding_of([written[cell] for cell in acting])
    return Answer(v=v, rounding=rounding)
