"""Arrays as NumPy and pandas write them: with brackets, or with only positions for labels."""

import re

from pancakes_tui.engine.mdp import MDP
from pancakes_tui.world.directions import match_action
from pancakes_tui.world.sheet import Sheet, split_rows


def _positions(count: int) -> list[str]:
    return [str(position) for position in range(count)]


def _rows(text: str) -> tuple[list[tuple[int, list[str]]], str]:
    first = text.lstrip().partition("\n")[0]
    separator = next((mark for mark in ";\t," if mark in first), " ")
    spaced = re.sub(r"(?m)^ +| +$", "", text) if separator == " " else text
    return list(split_rows(spaced, separator)) or [(1, [""])], separator


def unlabelled(text: str, heights: set[int]) -> str:
    """Takes off brackets, and any header and index that only count from 0.

    A first row of 0, 1, 2, … could be data, so what is left must have one of these `heights`.
    """
    if text.lstrip().startswith(("[", "array(")):
        text = re.sub(r"array\(|[\[\]()]|,(?=\s)", " ", text)
    if text.count("\n") > 2 * max(heights) + 9 or not re.match(r'\s*("")?[,;\t]?0\b', text):
        return text
    ((_, header), *body), separator = _rows(text)
    rows = [cells for _, cells in body]
    is_indexed = [cells[0] for cells in rows] == _positions(len(rows)) and not header[0]
    if header[is_indexed:] != _positions(len(header) - is_indexed) or len(rows) not in heights:
        return text
    return "\n" + "\n".join(separator.join(cells[is_indexed:]) for cells in rows)


def _names_actions(mdp: MDP, titles: list[str]) -> bool:
    actions = {match_action(mdp.actions, re.sub("^[qp]_", "", title)) for title in titles}
    is_named = None not in actions and len(actions) == len(titles) > 1
    return is_named or titles in (["v"], ["V"], _positions(mdp.n_actions))


def by_position(mdp: MDP, text: str) -> Sheet | None:
    """A sheet whose state column has no name, or is left out as the rows are in order.

    With no header at all, a row holds one number, or one for each action.
    """
    rows, separator = _rows(text)
    (_, first), *body = rows
    if body and not first[0] and _names_actions(mdp, first[1:]):
        titles = ["state", *first[1:]]
        return (
            Sheet(titles, body, separator)
            if {len(row) for _, row in body} == {len(titles)}
            else None
        )
    if not body:
        rows = [(1, [cell]) for cell in first]
    titles = _positions(mdp.n_actions) if len(rows[-1][1]) > 1 else ["v"]
    if len(body) == mdp.n_states and _names_actions(mdp, first):
        titles, rows = first, body
    if len(rows) != mdp.n_states or any(len(cells) != len(titles) for _, cells in rows):
        return None
    numbered = [(line, [mdp.name(state), *cells]) for state, (line, cells) in enumerate(rows)]
    return Sheet(["state", *titles], numbered, separator)
