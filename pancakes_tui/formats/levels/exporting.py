"""Any MDP as the rows of a table level."""

import csv
from collections.abc import Iterable, Iterator
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pancakes_tui.engine.arrays import Bools, Floats, Ints
from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.formats.levels.table import COLUMNS
from pancakes_tui.formats.levels.typos import near_misses
from pancakes_tui.formats.sheet import protect
from pancakes_tui.world.level import Level

BLOCK = 20_000  # about so many outcomes are turned into text at a time


class Outcomes(NamedTuple):
    pair: Ints
    next_state: Ints
    probability: Floats
    reward: Floats
    reward_sd: Floats
    ends: Bools


def table_csv(level: Level) -> str:
    return "".join(table_pieces(level.mdp()))


def table_pieces(mdp: MDP) -> Iterator[str]:
    """The CSV of a table level with the same values, in pieces. States keep their names."""
    names = [mdp.name(state) for state in range(mdp.n_states)]
    keys, weights = _keys(mdp), _start_weights(mdp)
    figures = COLUMNS[3 : 6 if len(mdp.reward_sd) else 5]
    # A grid's `stop` leads to a state named "end". Elsewhere, a column says which steps end.
    has_done = bool(mdp.state_names and mdp.has_actions[mdp.next_state[mdp.ends]].any())
    header = [*COLUMNS[:3], *figures, *["done"] * has_done, *keys, *["start"] * bool(weights)]
    labels, verbs = _labels([*names, "end"]), _labels(mdp.actions)
    yield ",".join(header) + "\n"
    for block in _blocks(mdp):
        state, action = np.divmod(block.pair, mdp.n_actions)
        is_gone = block.ends & (not has_done) & mdp.has_actions[block.next_state]
        words = labels[state], verbs[action], labels[np.where(is_gone, -1, block.next_state)]
        columns = [column.tolist() for column in words]
        columns += [_figures(getattr(block, name)) for name in figures]
        if has_done:
            columns.append(np.where(block.ends, "true", "false").tolist())
        # A key is on the first row alone, and a weight on the first of its state.
        columns += [[value, *[""] * (len(state) - 1)] for value in keys.values()]
        keys = dict.fromkeys(keys, "")
        if "start" in header:
            columns.append([weights.pop(number, "") for number in state.tolist()])
        yield "\n".join(map(",".join, zip(*columns, strict=True))) + "\n"
    for label in labels[_declared(mdp, names)]:
        yield label + "," * (len(header) - 1) + "\n"


def _keys(mdp: MDP) -> dict[str, str]:
    keys = {"gamma": str(mdp.gamma)} if mdp.gamma != 1 else {}
    return keys | ({"horizon": str(mdp.horizon)} if mdp.horizon else {})


def _start_weights(mdp: MDP) -> dict[int, str]:
    """By state; none if episodes begin in the first state listed."""
    starts = mdp.starts.tolist()
    if starts == [mdp.has_actions.argmax()]:
        return {}
    chances = mdp.start[starts]
    is_even = chances.min() == chances.max()
    return dict(zip(starts, _figures(np.ones(len(starts)) if is_even else chances), strict=True))


def _declared(mdp: MDP, names: list[str]) -> list[int]:
    """The terminal states that need a row, or they would be lost or taken for typos."""
    if not mdp.state_names:
        return []
    terminals = np.flatnonzero(mdp.exists & ~mdp.has_actions).tolist()
    acting = [names[state] for state in np.flatnonzero(mdp.has_actions)]
    needed = {typo for typo, _ in near_misses([names[state] for state in terminals], acting)}
    entered = {names[state] for state in np.unique(mdp.next_state[mdp.ends])}
    return [state for state in terminals if names[state] in needed or names[state] not in entered]


def _labels(names: Iterable[str]) -> NDArray[np.object_]:
    """Each name as it stands in a row, so that it is quoted only once."""
    lines: list[str] = []
    rows = ((protect(name), "") for name in names)  # alone, an empty name would get quotes
    csv.writer(SimpleNamespace(write=lines.append), lineterminator="\n").writerows(rows)
    return np.array([line.removesuffix(",\n") for line in lines], dtype=object)


def _figures(numbers: Floats) -> list[str]:
    distinct, which = np.unique(numbers + 0.0, return_inverse=True)
    texts = [repr(number).removesuffix(".0") for number in distinct.tolist()]
    figures: list[str] = np.array(texts, dtype=object)[which].tolist()
    return figures


def _blocks(mdp: MDP) -> Iterator[Outcomes]:
    """The whole table, a few states at a time."""
    step = mdp.n_actions * max(1, BLOCK * mdp.n_states // len(mdp.probability))
    for first in range(0, mdp.offered.size, step):
        offsets = mdp.offsets[first : first + step + 1]
        if offsets[0] < offsets[-1]:
            span = slice(offsets[0], offsets[-1])
            pair = first + np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
            spread = mdp.reward_sd[span] if len(mdp.reward_sd) else np.zeros(len(pair))
            results = mdp.next_state[span], mdp.probability[span], mdp.reward[span], spread
            yield _merged(Outcomes(pair, *results, mdp.ends[span]))


def _merged(terms: Outcomes) -> Outcomes:
    """As `MDP.outcomes` lists those of one pair: likeliest first, and identical ones added up."""
    keys = terms.ends, terms.reward_sd, terms.reward, terms.next_state, terms.pair
    order = np.lexsort(keys)
    differs = np.any([key[order[1:]] != key[order[:-1]] for key in keys], axis=0)
    is_first = np.concatenate([[True], differs])
    firsts, chances = order[is_first], np.bincount(is_first.cumsum() - 1, terms.probability[order])
    ranks = np.lexsort((firsts, -chances, terms.pair[firsts]))
    merged = Outcomes._make(column[firsts[ranks]] for column in terms)
    return merged._replace(probability=chances[ranks].astype(float))
