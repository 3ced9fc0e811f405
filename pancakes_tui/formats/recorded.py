"""Episodes as a sheet: what `rollout --csv` writes and `train --replay` reads."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from math import isfinite
from pathlib import Path
from typing import Any

from pancakes_tui.engine.errors import InputError, inside
from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.engine.model.sampling import Step, Transition, step_to
from pancakes_tui.engine.model.trajectories import Trajectory
from pancakes_tui.formats.answers.reading import ANSWER_MEBIBYTES
from pancakes_tui.formats.levels.table import OUTCOME_SYNONYMS
from pancakes_tui.formats.numerals import parse_truth
from pancakes_tui.formats.registry import read_text
from pancakes_tui.formats.sheet import Sheet, find_sheet, no_header, protect, unprotect
from pancakes_tui.world.directions import action_finder
from pancakes_tui.world.level import Level

STEP_COLUMNS = ("episode", "step", "state", "action", "reward", "next", "terminated")
STEP_SYNONYMS = OUTCOME_SYNONYMS | {"done": "terminated", "time": "step", "t": "step"}


def state_label(mdp: MDP, state: int) -> str | int:
    """How a sheet names a state."""
    return protect(mdp.state_names[state]) if mdp.state_names else state


def episode_rows(mdp: MDP, episodes: Iterable[Trajectory]) -> Iterator[list[Any]]:
    for number, (states, actions, rewards, terminated) in enumerate(episodes):
        for t, action in enumerate(actions):
            here, there = state_label(mdp, states[t]), state_label(mdp, states[t + 1])
            last = str(terminated and t == len(actions) - 1).lower()
            yield [number, t, here, protect(mdp.actions[action]), rewards[t], there, last]


def read_episodes(level: Level, path: Path) -> list[list[Step]]:
    """Only state, action, reward and next are needed. The level says which steps end."""
    with inside(path):
        text = read_text(path, ANSWER_MEBIBYTES)
        written = find_sheet(text, {*STEP_COLUMNS, *STEP_SYNONYMS}.__contains__)
        sheet = None if written is None else written.renamed(STEP_SYNONYMS)
        needed = ["state", "action", "reward", "next"]
        if level.mdp().n_actions == 1:
            needed.remove("action")
        if sheet is None or not set(needed) <= set(sheet.columns):
            raise InputError(no_header(text, f"episodes need {', '.join(needed)}"))
        return _episodes(level, sheet)


def _is_nowhere(mdp: MDP, cell: str) -> bool:
    """How exams write the next state of a grid's last step."""
    return not mdp.state_names and cell.casefold() in ("", "-", "x", "end", "terminal")


def _episodes(level: Level, sheet: Sheet) -> list[list[Step]]:
    mdp = level.mdp()

    def finite(cell: str) -> float:
        if not isfinite(number := sheet.number(cell)):
            raise InputError(f"{cell!r} is not a finite number")
        return number

    find = action_finder(mdp.actions, sheet.cells("action").distinct())

    def state_of(cell: str) -> int:
        return level.find_state(unprotect(cell))

    def action_of(cell: str) -> int:
        return 0 if not cell and mdp.n_actions == 1 else find(unprotect(cell))

    def read(column: str, parse: Callable[[str], Any]) -> list[Any]:
        return list(sheet.read(column, parse))

    states, actions = read("state", state_of), read("action", action_of)
    rewards, said_ends = read("reward", finite), read("terminated", parse_truth)
    nexts = read("next", lambda cell: None if _is_nowhere(mdp, cell) else state_of(cell))
    # An episode's label may be on its first row only.
    labels = sheet.cells("episode").tolist()
    for i in range(1, len(labels)):
        labels[i] = labels[i] or labels[i - 1]
    numbers = {label: number for number, label in enumerate(dict.fromkeys(labels))}
    order, clock = list(range(len(states))), None
    if sheet.cells("step").filled.all():
        clock = [int(time) for time in read("step", finite)]
        clock = [time - 1 for time in clock] if min(clock) == 1 else clock
        if all(labels):
            order.sort(key=list(zip(map(numbers.get, labels), clock, strict=True)).__getitem__)

    episodes: list[list[Step]] = []
    for _, group in groupby(order, key=labels.__getitem__):
        steps: list[Step] = []
        for i in group:
            state, action = states[i], actions[i]
            reached = state if nexts[i] is None else nexts[i]
            if not mdp.offered[state, action]:
                place = f"line {sheet.line(i)}: {mdp.place(state)}"
                raise InputError(f"{place} does not offer {mdp.actions[action]}")
            if not steps or steps[-1].ends or steps[-1].next_state != state:
                episodes.append(steps := [])
            time = (clock[i] if clock else len(steps)) if mdp.horizon else 0
            if not 0 <= time < (mdp.horizon or 1):
                raise InputError(f"line {sheet.line(i)}: step {time} is past the horizon")
            outcomes = [o for o in mdp.outcomes(state, action) if o.next_state == reached]
            is_over = nexts[i] is None or said_ends[i] or not mdp.has_actions[reached]
            to = Transition(reached, rewards[i], is_over or any(o.ends for o in outcomes), 0)
            steps.append(step_to(mdp.table, state, time, action, to))
    return episodes
