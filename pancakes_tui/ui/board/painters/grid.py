"""A map of tiles, or an overview of one that is too large for the screen."""

from typing import cast

import numpy as np
from rich.segment import Segment
from rich.text import Text

from pancakes_tui.game.scene import Scene
from pancakes_tui.notation import squeezed
from pancakes_tui.ui.board.canvas import Canvas
from pancakes_tui.ui.board.cells.cell import is_tall
from pancakes_tui.ui.board.cells.look import Offset
from pancakes_tui.ui.board.cells.looks import LookParts
from pancakes_tui.ui.board.glyphs import glyph_of, gust_of
from pancakes_tui.ui.board.painter import Drawing, Easel
from pancakes_tui.ui.board.painters.lattice import OVERVIEW, LatticePainter, Viewport, placed
from pancakes_tui.ui.widgets.palette import heat_steps
from pancakes_tui.world.grid import Grid
from pancakes_tui.world.tiles import BUILT_IN


class GridPainter(LatticePainter):
    def draw(self, scene: Scene, easel: Easel) -> Drawing:
        grid: Grid = scene.geometry
        if (size := self.cell_size(scene, easel)) == OVERVIEW:
            window, lines = _overview(grid, scene, easel)
            return Drawing(*placed(lines, window, easel))
        window = self.window(scene, size, easel)
        lines, unit = self.cells(scene, window, easel)
        is_partial = window.states.shape != grid.sides
        return Drawing(
            *placed(lines, window, easel), unit, is_partial, tile_key(grid, easel.is_ascii)
        )

    def tile_parts(
        self, scene: Scene, window: Viewport, found: list[LookParts], easel: Easel
    ) -> None:
        grid, size = cast(Grid, scene.geometry), window.size
        states, tiles = window.states.ravel().tolist(), list(grid.tiles.items())
        kinds = grid.kinds[window.states.ravel() % grid.n_places].tolist()
        looks = [_tile_look(grid, symbol, size, easel) for symbol, _ in tiles]
        fences = {*grid.fences, *((b, a) for a, b in grid.fences)}
        is_bare = scene.numbers is None and (easel.is_ascii or not is_tall(*size))
        for state, kind, parts in zip(states, kinds, found, strict=True):
            tile, cell, own = tiles[kind][1], state % grid.n_places, looks[kind]
            if (tile.once or tile.needs) and grid.is_spent(grid.beside(cell, scene.shown)):
                own = {"wind": tile.wind}
            elif tile.start and not tile.glyph and "is_robots" in parts:
                own = {}
            elif tile.start and not tile.glyph and scene.numbers:
                own = {"badge": own["glyph"]} if size[0] > 7 and not scene.routes else {}
            for name, part in own.items():
                parts.setdefault(name, part)
            if tile.terminal and "ground" in own:
                parts |= {"ground": own["ground"], "q": (), "is_dim": False}
                parts |= {} if scene.layout == "states" else {"number": ""}
            is_blank = not any(parts[name] for name in parts.keys() - {"has_cursor", "is_dim"})
            if is_blank and (is_bare or "is_dim" in parts):
                parts["choice"] = "." if easel.is_ascii else "·"
            if fences:
                east, south = cell + 1, cell - grid.north * grid.width
                parts["fences"] = (cell, east) in fences, (cell, south) in fences


def _tile_look(grid: Grid, symbol: str, size: Offset, easel: Easel) -> LookParts:
    tile, parts = grid.tiles[symbol], LookParts()
    if tile.wall:
        parts = {"is_wall": True, "ground": easel.palette["wall"]}
    is_brick = tile.wall and tile.glyph == BUILT_IN["#"].glyph
    if not is_brick and (glyph := glyph_of(symbol, tile, size[0], easel.is_ascii)):
        parts["glyph"] = glyph
    if role := grid.roles.get(symbol):
        parts["ground"] = easel.palette[role]
    if tile.reward is not None and not tile.wall:
        parts["label"] = ("+" if tile.reward > 0 else "") + squeezed(tile.reward, 5)
    return parts | ({"wind": tile.wind} if any(tile.wind) else {})


def tile_key(grid: Grid, is_ascii: bool) -> list[Text]:
    """What each kind of tile on the map does."""
    glyphs = {symbol: glyph_of(symbol, tile, 2, is_ascii) for symbol, tile in grid.tiles.items()}
    starts, key = {symbol: "the start" for symbol, tile in grid.tiles.items() if tile.start}, []
    for symbol, tile in sorted(grid.standing.items(), key=lambda item: not item[1].terminal):
        if (effect := tile.effect_words(glyphs | starts)) and glyphs[symbol] and not tile.wall:
            key.append(Text.assemble(glyphs[symbol] + gust_of(tile.wind), (f" {effect}", "dim")))
    return key


def _overview(grid: Grid, scene: Scene, easel: Easel) -> tuple[Viewport, list[list[Segment]]]:
    """Two pixels to a character, each showing one cell out of every few."""
    palette, picture = easel.palette, scene.numbers
    scale = max(grid.width / easel.width, grid.height / (2 * easel.height))
    rows, columns = ((np.arange(int(n / scale) or 1) * scale).astype(int) for n in grid.shape)
    states = grid.entered(grid.beside(0, scene.shown) + grid.places[np.ix_(rows, columns)])
    kinds = grid.kinds[states % grid.n_places]
    grounds = [
        palette["wall" if t.wall else grid.roles.get(s, "floor")] for s, t in grid.tiles.items()
    ]
    pixels = np.array(grounds, dtype=object)[kinds]
    if picture is not None and scene.layout != "arrows":
        heat = np.array(palette.heat, dtype=object)[heat_steps(picture.v[states], picture.span)]
        pixels = np.where(picture.coloured[states], heat, pixels)
    marks = [(state, colour) for state, (colour, _) in scene.tints.items()]
    marks += [(step.state, route.kind) for route in scene.routes for step in route.steps]
    marks += [(cell, "goal") for cell in grid.goals[:100]]
    for state, colour in (*marks, (scene.cursor, "cursor"), (scene.robot, "robot")):
        if state is not None:
            row, column = (int(cells / scale) for cells in grid.row_column(state))
            pixels[min(len(rows) - 1, row), min(len(columns) - 1, column)] = palette[colour]
    canvas = Canvas(len(columns), (len(rows) + 1) // 2, palette["paper"])
    canvas.pixels[: len(rows)] = pixels.tolist()
    return Viewport(states[::2], 0, 0, (1, 1)), canvas.lines()
