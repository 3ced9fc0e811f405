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
from pancakes_tui.world.arrow_grid import cell_place, cells_like_map, read_arrows
from pancakes_tui.world.directions import find_action, match_action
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
        return as_probabilities(mdp, solve(mdp).policy_by_row())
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


def read_answer(level: Level, path: Path) -> Answer:
    with inside(path):
        text = read_text(path, MAX_MEBIBYTES)
        if (sheet := find_answer_sheet(level, text)) is not None:
            return SheetReader(level, sheet).answer()
        if not isinstance(level, GridLevel):
            raise InputError("expected a header with a state column")
        return _read_grid(level, cells_like_map(level, text))


def _read_grid(level: GridLevel, written: list[str]) -> Answer:
    mdp = level.mdp()
    acting = np.flatnonzero(mdp.has_actions[: level.n_cells])
    if 2 * sum(bool(re.search(r"\d|inf|∞", written[cell])) for cell in acting) <= len(acting):
        return Answer(policy=as_probabilities(mdp, read_arrows(level, written)))
    v, marks = np.full(mdp.n_states, np.nan), decimal_marks(written)
    for cell in acting:
        with inside(cell_place(level, int(cell))):
            v[cell] = parse_number(written[cell], marks)
            if np.isnan(v[cell]):
                raise InputError("a value is missing")
    rounding = np.zeros(mdp.n_states)
    rounding[acting] = rounding_of([written[cell] for cell in acting])
    return Answer(v=v, rounding=rounding)
