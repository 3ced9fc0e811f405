"""Decides what each visible cell of a grid shows."""

from collections.abc import Iterator
from itertools import compress
from typing import Any

import numpy as np
from rich.cells import cell_len, set_cell_size

from pancakes_tui.display.plain_text import to_ascii
from pancakes_tui.engine.arrays import Ints
from pancakes_tui.game.scene import Scene
from pancakes_tui.notation import squeezed
from pancakes_tui.ui.board.cell import Look
from pancakes_tui.ui.widgets.palette import FLOOR, WALL, heat_steps
from pancakes_tui.world.directions import MOVES
from pancakes_tui.world.grid import Grid
from pancakes_tui.world.level import Level
from pancakes_tui.world.tiles import Tile

ROBOT = "🤖"


def glyph_of(symbol: str, tile: Tile, room: int = 2, is_ascii: bool = False) -> str:
    """Joined emoji and variation selectors shift a terminal's row, so only plain ones are kept."""
    glyph = "".join(c for c in tile.glyph.split("\u200d")[0] if cell_len(c) > 0 and c.isprintable())
    glyph = set_cell_size(glyph, 2).strip()
    if not glyph or cell_len(glyph) > room or (is_ascii and not glyph.isascii()):
        glyph = "" if symbol == "." else symbol
    if glyph.isdigit() and tile.name[:1].isalpha():
        glyph = tile.name[0]  # a digit would be read as part of the value beside it
    return glyph if cell_len(glyph) in range(1, room + 1) or not glyph else "?"


def about_text(level: Level, is_ascii: bool) -> str:
    """In ASCII, each glyph in it becomes what the board shows for that tile."""
    about = level.about
    for symbol, tile in level.geometry.legend.items():
        if is_ascii and not tile.glyph.isascii():
            about = about.replace(tile.glyph, glyph_of(symbol, tile, is_ascii=True))
    return about


def grounds(grid: Grid, scene: Scene, states: Ints) -> Ints:
    is_wall = np.array([t.wall for t in grid.tiles.values()])[grid.kinds[states % grid.n_places]]
    ground, picture = np.where(is_wall, WALL, FLOOR), scene.picture
    if picture is None or scene.layout not in ("values", "q"):
        return ground
    return np.where(picture.acts[states], heat_steps(picture.v[states], picture.span), ground)


def looks(grid: Grid, scene: Scene, states: Ints, room: int, is_ascii: bool) -> Iterator[Look]:
    """`room` is the width of a cell."""
    picture, layout, n_places = scene.picture, scene.layout, grid.n_places
    tiles, cells = list(grid.tiles.values()), states % n_places
    glyphs = [glyph_of(symbol, tile, room, is_ascii) for symbol, tile in grid.tiles.items()]
    fences = {*grid.fences, *((b, a) for a, b in grid.fences)}
    moves = [action for action in grid.actions if action in MOVES]
    nothing: list[Any] = [None] * len(states)
    if picture is None or layout in ("plain", "states"):
        acts = values = best = qs = nothing
    else:
        acts, values = picture.acts[states].tolist(), picture.v[states].tolist()
        best = nothing if picture.best is None else picture.best[states].tolist()
        qs = picture.q[states].tolist() if layout == "q" and picture.q is not None else nothing
    marked = nothing if scene.marked is None else scene.marked[states].tolist()
    odd = ((cells // grid.width + cells % grid.width) % 2).tolist()

    dot = "." if is_ascii else "·"

    def sized(glyph: str) -> str:
        return to_ascii(glyph).strip() if room < 2 or is_ascii else glyph

    columns = states.tolist(), grid.kinds[cells].tolist(), grounds(grid, scene, states).tolist()
    for i, (state, kind, ground) in enumerate(zip(*columns, strict=True)):
        tile, glyph, cell, label = tiles[kind], glyphs[kind], state % n_places, ""
        if (tile.once or tile.needs) and grid.is_spent(state):
            glyph = ""
        elif tile.reward is not None and not tile.wall and not acts[i]:
            label = ("+" if tile.reward > 0 else "") + squeezed(tile.reward, 5)
        badge = sized(scene.badges.get(state, ""))
        if tile.start and not tile.glyph and acts[i]:
            badge, glyph = badge or (glyph if room >= 6 and state != scene.robot else ""), ""
        if layout == "states":
            label = f"s{state}" if len(str(state)) < room - 1 else str(state)
        elif not (glyph or acts[i] or label):
            label = dot
        advice: tuple[str, ...] = ()
        if state == scene.robot:
            badge, glyph = badge or ("" if tile.start or room < 4 else glyph), sized(ROBOT)
            label = "" if label == dot else label
            advice = () if scene.advice is None else tuple(compress(moves, scene.advice))
        q = zip(moves, qs[i] or () if acts[i] and not tile.terminal else (), strict=False)
        east, south = cell + 1, cell - grid.north * grid.width
        yield Look(
            ground=ground,
            is_odd=odd[i],
            glyph=glyph,
            value=values[i] if acts[i] and (layout != "arrows" or tile.terminal) else None,
            label=label,
            arrows=tuple(compress(moves, best[i] or ())),
            q=tuple((move, value) for move, value in q if value > -np.inf or values[i] == -np.inf),
            advice=advice,
            badge=badge,
            mark=scene.mark if marked[i] else "",
            fences=((cell, east) in fences, (cell, south) in fences),
            has_cursor=state == scene.cursor,
            layout=layout,
        )
