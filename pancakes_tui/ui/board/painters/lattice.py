"""Fits the rows and columns of a map into the space at hand: cell size, scrolling and zoom."""

from collections.abc import Callable
from itertools import chain, count
from typing import NamedTuple

import numpy as np
from rich.segment import Segment
from textual.strip import Strip

from pancakes_tui.engine.arrays import Ints
from pancakes_tui.game.scene import Scene
from pancakes_tui.ui.board.cells.cell import is_tall, number_room, paint
from pancakes_tui.ui.board.cells.look import Offset
from pancakes_tui.ui.board.cells.looks import LookParts, look_of, story_parts, value_parts
from pancakes_tui.ui.board.cells.q_cell import WANTED_DIGITS, q_room
from pancakes_tui.ui.board.painter import Easel, Painter, Spot, scrolled
from pancakes_tui.world.directions import COMPASS, STOP

OVERVIEW: Offset = (0, 0)
ZOOMS: tuple[Offset | None, ...] = (None, OVERVIEW, (2, 1), (5, 2), (9, 3), (16, 7))  # None fits
TALLEST = 16


class Viewport(NamedTuple):
    """The part of a map that is in view."""

    states: Ints
    top: int
    left: int
    size: Offset  # of a cell

    @property
    def extent(self) -> Offset:
        return self.states.shape[1] * self.size[0], len(self.states) * self.size[1]


class LatticePainter(Painter):
    def __init__(self, prefers_overview: bool = False) -> None:
        self.prefers_overview = prefers_overview
        self._top = self._left = 0

    def tile_parts(
        self, scene: Scene, window: Viewport, found: list[LookParts], easel: Easel
    ) -> None:
        """Adds what stands on each cell."""

    def shows_all(self, scene: Scene, easel: Easel) -> bool:
        rows, columns = scene.geometry.sides
        if not (self.suits(scene, easel) and is_tall(easel.width // columns, easel.height // rows)):
            return False
        across, down = self.cell_size(scene, easel)
        return bool(across * columns <= easel.width and down * rows <= easel.height)

    def width_used(self, scene: Scene, easel: Easel) -> int | None:
        used = self.cell_size(scene, easel)[0] * int(scene.geometry.sides[1])
        return used if 0 < used <= easel.width else None

    def cell_size(self, scene: Scene, easel: Easel) -> Offset:
        (rows, columns), layout = scene.geometry.sides, scene.layout
        across, down = easel.width // columns, min(easel.height // rows, TALLEST)
        narrowest = 1 if layout == "arrows" and self.prefers_overview else 2
        if layout == "states":
            narrowest = len(str(scene.geometry.n_states)) + 1
        gives_up = self.prefers_overview and (across < narrowest or not down)
        zoomed = ZOOMS[self.zoom % len(ZOOMS)]
        if zoomed == OVERVIEW or (not zoomed and gives_up and layout not in ("q", "states")):
            return OVERVIEW
        if layout == "q":
            down = min(down, across // 2 + 2)
            return _with_room_for_q(scene, *(zoomed or (min(across, 2 * down + 8), down)))
        across, down = zoomed or _nearly_square(across, down)
        return max(across, narrowest), max(down, 1)

    def window(self, scene: Scene, size: Offset, easel: Easel) -> Viewport:
        rows, columns = scene.geometry.sides
        across = max(1, min(columns, easel.width // size[0]))
        down = max(1, min(rows, easel.height // size[1]))
        row, column = scene.geometry.row_column(scene.shown)
        if scene.scrolls:
            self._top = scrolled(self._top, row, down, rows)
            self._left = scrolled(self._left, column, across, columns)
        top, left = min(self._top, rows - down), min(self._left, columns - across)
        part = slice(top, top + down), slice(left, left + across)
        return Viewport(scene.geometry.sheet(scene.shown, *part), top, left, size)

    def cells(
        self, scene: Scene, window: Viewport, easel: Easel
    ) -> tuple[list[list[Segment]], str]:
        """The lines of the window, and the unit of its numbers."""
        states, size, palette = window.states.ravel(), window.size, easel.palette
        found, notation = value_parts(scene, states, size, palette)
        story, n_places = story_parts(scene, size), scene.geometry.n_places
        for state, parts in zip(states.tolist(), found, strict=True):
            if state < 0:
                parts |= {"ground": palette["paper"]}
                continue
            parts |= story.get(state % n_places, ())
            if scene.layout == "states":
                parts["number"] = (
                    f"s{state}" if len(str(state)) < number_room(*size) else str(state)
                )
        if scene.marked is not None:
            for i in np.flatnonzero(scene.marked[states] & (states >= 0)):
                found[i]["mark"] = scene.mark
        self.tile_parts(scene, window, found, easel)
        diagonals = np.indices(window.states.shape).sum(axis=0) + window.top + window.left
        is_odd = (diagonals % 2 == 1) & (window.states >= 0)
        painted = [
            paint(look_of(scene, parts, odd, size, palette), size, palette, easel.is_ascii)
            for parts, odd in zip(found, is_odd.ravel().tolist(), strict=True)
        ]
        across = window.states.shape[1]
        lines = [
            list(chain.from_iterable(cell[y] for cell in painted[first : first + across]))
            for first in range(0, len(painted), across)
            for y in range(size[1])
        ]
        return lines, notation.unit if scene.layout != "arrows" else ""


def _nearly_square(across: int, down: int) -> Offset:
    """A character is twice as tall as it is wide. A narrow cell may be taller, to fit a sprite."""
    if across < 5:
        down = min(down, 1 if across < 3 else 2)
    else:
        down = min(down, across // 2 + (1 if across < 14 else 0))
    return min(across, max(7, 2 * down + (3 if down < 5 else 2))), down


def _with_room_for_q(scene: Scene, across: int, down: int) -> Offset:
    """Wide enough for the whole part of every Q-value, even if the map must then scroll."""
    is_compass = set(scene.actions) <= {*COMPASS, STOP}
    down = max(down, 2 if is_compass else 3)
    digits = max(3, min(WANTED_DIGITS, scene.picture.q_digits if scene.picture else 0))
    return next(w for w in count(across) if q_room(w, down, is_compass) >= digits), down


def placed(
    lines: list[list[Segment]], window: Viewport, easel: Easel, inset: int = 0
) -> tuple[list[Strip], Callable[[int, int], Spot | None]]:
    """In the middle of the easel. `inset` is how far into each line the cells begin."""
    (width, _), plain = window.extent, easel.palette.plain
    left = max(0, (easel.width - width - inset) // 2)
    top = max(0, (easel.height - len(lines) - 1) // 2)

    def spot_at(x: int, y: int) -> Spot | None:
        row, column = (y - top) // window.size[1], (x - left - inset) // window.size[0]
        rows, columns = window.states.shape
        is_on_map = 0 <= row < rows and 0 <= column < columns and window.states[row, column] >= 0
        return Spot(int(window.states[row, column])) if is_on_map else None

    indent, blank = Segment(" " * left, plain), Strip.blank(easel.width, plain)
    rest = Segment(" " * max(0, easel.width - left - inset - width), plain)
    strips = [Strip([indent, *line, rest], max(easel.width, inset + width)) for line in lines]
    return [blank] * top + strips, spot_at
