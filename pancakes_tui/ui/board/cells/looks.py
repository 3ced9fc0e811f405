"""Decides what each visible cell of a map shows: its values, and its part in the story."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from itertools import product
from math import ceil, floor
from typing import Any, cast

import numpy as np

from pancakes_tui.engine.arrays import Ints
from pancakes_tui.game.scene import Note, Scene
from pancakes_tui.notation import Notation, action_names, notation_for
from pancakes_tui.ui.board.cells.cell import is_tall, number_room
from pancakes_tui.ui.board.cells.look import Look, Offset
from pancakes_tui.ui.board.cells.q_cell import WEDGED_HEIGHT, q_room
from pancakes_tui.ui.board.cells.strokes import strokes_by_place
from pancakes_tui.ui.widgets.palette import Palette, blend
from pancakes_tui.world.directions import COMPASS, MOVES, STOP

LookParts = dict[str, Any]  # fields of a `Look`
CHEQUER = 0.04  # how much darker every other cell is
ROUTE_TINT = 0.3


def value_parts(
    scene: Scene, states: Ints, size: Offset, palette: Palette
) -> tuple[list[LookParts], Notation]:
    """By state in view."""
    picture, found = scene.numbers, [LookParts() for _ in states]
    if picture is None:
        return found, Notation(0)
    actions, layout = scene.actions, scene.layout
    moves = [name for name in actions if name in MOVES and scene.geometry.has_directions]
    acts, v = picture.acts[states] & (states >= 0), picture.v[states]
    has_q = layout == "q" and picture.q is not None
    if has_q and picture.q is not None:
        q = picture.q[states][:, [*map(actions.index, moves)]]
    else:
        q = None
    room = number_room(*size) if q is None else q_room(*size, set(moves) <= set(COMPASS))
    notation = notation_for(v[acts] if q is None else np.append(q[acts], v[acts]), room)
    has_numbers = layout != "arrows" and room > 1 and notation.fits_most(v[acts])
    write, heat = cache(notation.__call__), palette.heat_of(v, picture.span)
    if picture.best is None:
        best = np.zeros((len(states), len(actions)), bool)
    else:
        best = picture.best[states]
    is_known, values, marks = picture.coloured[states].tolist(), v.tolist(), best.tolist()
    shades = palette.heat_of(() if q is None else q, picture.span)

    @cache
    def choice(*marked: bool) -> LookParts:
        names = action_names(actions, marked)
        others = [name for name in names if name not in moves and name != STOP]
        return {"arrows": tuple(n for n in names if n in moves), "choice": "/".join(others)}

    for i in np.flatnonzero(acts).tolist():
        parts = found[i] = dict(choice(*marks[i])) if is_known[i] else {"is_dim": True}
        if picture.known is not None and is_known[i] and all(marks[i]):
            parts["arrows"], parts["choice"] = (), ""  # it has no preference yet
        if not has_numbers and layout != "arrows":
            parts["choice"] = ""  # a name that is a number would pass for the value
        if has_numbers and (is_known[i] or values[i]):
            parts["number"] = write(values[i])
        if is_known[i] and layout != "arrows":
            parts["ground"] = heat[i]
        elif is_known[i] and not moves and any(marks[i]):
            parts["ground"] = palette.heat_of(marks[i].index(True), (0, len(actions) - 1))[0]
        if q is not None and (is_known[i] or values[i]):
            colours = shades[i * len(moves) :] if is_known[i] else [palette["floor"]] * len(moves)
            sides = zip(moves, q[i].tolist(), colours[: len(moves)], strict=True)
            is_hopeless = values[i] == -np.inf
            parts["q"] = tuple((m, write(x), c) for m, x, c in sides if x > -np.inf or is_hopeless)
    return found, notation


def chance_note(chance: float) -> Note:
    is_nearly_sure = 0.995 <= chance < 1 - 1e-9
    text = "<1%" if chance < 0.005 else ">99%" if is_nearly_sure else f"{chance:.0%}"
    return Note(text, "cursor")


def _robot_position(scene: Scene) -> tuple[float, float]:
    """Its row and column, which lie between two cells while it moves."""
    geometry, (step, progress) = scene.geometry, scene.travel or (None, 1)
    if step is None:
        return cast(tuple[float, float], geometry.row_column(scene.robot))
    way = np.array([geometry.row_column(place) for place in geometry.crossing(step)])
    if step.state == step.next_state and len(way) == 1:  # a bump
        east, north = MOVES.get(scene.actions[step.action], (0, 0))
        row, column = way[0] + np.array([-north, east]) * 0.3 * (1 - progress)
    else:
        row, column = (np.interp(progress, np.linspace(0, 1, len(way)), on) for on in way.T)
    return row, column


def story_parts(scene: Scene, size: Offset) -> dict[int, LookParts]:
    """By place, for the few that have any."""
    geometry, found = scene.geometry, defaultdict[int, LookParts](dict)
    chances = defaultdict[int, float](float)
    for state, chance in scene.chances.items():
        chances[state % geometry.n_places] += chance
    by_field: dict[str, Mapping[int, Any]] = {
        "strokes": strokes_by_place(geometry, scene.routes),
        "note": {place: chance_note(chance) for place, chance in chances.items()}
        | dict(scene.notes),
        "badge": scene.badges,
        "tint": scene.tints,
        "has_cursor": {} if scene.cursor is None else {scene.cursor: True},
    }
    for name, by_state in by_field.items():
        for state, part in by_state.items():
            found[state % geometry.n_places][name] = part
    if scene.robot is None:
        return found
    home = found[scene.robot % geometry.n_places]
    home["is_robots"] = True
    if scene.advice is not None:
        home["advice"] = tuple(n for n in action_names(scene.actions, scene.advice) if n in MOVES)
    row, column = _robot_position(scene)
    home_row, home_column = geometry.row_column(scene.robot)
    for y, x in product({floor(row), ceil(row)}, {floor(column), ceil(column)}):
        near = geometry.neighbour(scene.robot, x - home_column, y - home_row)
        y, x = geometry.row_column(near)
        offset = round((column - x) * size[0]), round((row - y) * 2 * size[1])
        found[near % geometry.n_places]["robot"] = offset
    return found


def look_of(scene: Scene, parts: LookParts, is_odd: bool, size: Offset, palette: Palette) -> Look:
    ground = parts.pop("ground", palette["floor"])
    is_heat = scene.numbers is not None and scene.layout != "arrows"
    if is_odd and ground not in (palette["wall"], palette["goal"]):
        shade = CHEQUER * (1 + (palette.is_dark and not is_heat))
        if scene.layout == "q" and size[1] < WEDGED_HEIGHT:
            shade = 5 * CHEQUER if palette.is_dark else 2 * CHEQUER  # it has no rule beneath it
        ground = blend(ground, "#000000", shade)
    # A low cell may have no room for the line of a route.
    if parts.get("strokes") and not (is_tall(*size) or is_heat) and "glyph" not in parts:
        ground = blend(ground, palette[parts["strokes"][-1][1]], ROUTE_TINT)
    if parts.get("mark") == "✗" and not is_heat:
        ground = blend(ground, palette["mistake"], ROUTE_TINT)
    ground = palette.tinted(ground, parts.pop("tint", None))
    return Look(ground, layout=scene.layout, **parts)
