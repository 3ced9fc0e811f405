"""Fits a grid into the space at hand: cell size, scrolling, and an overview of huge maps."""

from itertools import chain, groupby

import numpy as np
from rich.segment import Segment
from textual.strip import Strip

from pancakes_tui.engine.arrays import Ints
from pancakes_tui.game.scene import Scene
from pancakes_tui.ui.board.cell import COMPASS, paint
from pancakes_tui.ui.board.looks import grounds, looks
from pancakes_tui.ui.widgets.palette import PAPER, Palette
from pancakes_tui.world.grid import Grid

Size = tuple[int, int]
OVERVIEW: Size = (0, 0)
ZOOMS: tuple[Size | None, ...] = (None, OVERVIEW, (2, 1), (5, 2), (11, 3))  # None fits the map
LARGEST: Size = (17, 7)
ROBOT_PIXEL, PRIZE_PIXEL, HAZARD_PIXEL, CURSOR_PIXEL = -1, -2, -3, -4


def scrolled(first: int, wanted: int, visible: int, total: int) -> int:
    """Stays put until `wanted` nears an edge, then centres on it."""
    margin = visible // 6
    if not first + margin <= wanted < first + visible - margin:
        first = wanted - visible // 2
    return max(0, min(first, total - visible))


class GridPainter:
    def __init__(self, prefers_overview: bool) -> None:
        self.prefers_overview, self.zoom, self.is_ascii = prefers_overview, 0, False
        self._top = self._left = 0
        self._states: Ints = np.zeros((0, 0), dtype=int)  # as last drawn
        self._size, self._margin = (1, 1), (0, 0)

    def state_at(self, x: int, y: int) -> int | None:
        row, column = (y - self._margin[1]) // self._size[1], (x - self._margin[0]) // self._size[0]
        rows, columns = self._states.shape
        return int(self._states[row, column]) if 0 <= row < rows and 0 <= column < columns else None

    def _cell_size(self, grid: Grid, scene: Scene, width: int, height: int) -> Size:
        least = (2, 1)
        if scene.layout == "q":
            # An arrow and three characters each, or four where a reward alone needs them.
            is_long = any((tile.reward or 0) <= -100 for tile in grid.tiles.values())
            least = (11 if is_long else 8, 2) if set(grid.actions) <= set(COMPASS) else (13, 3)
        elif scene.layout == "states":
            least = (len(str(grid.n_states)) + 1, 1)
        elif scene.layout == "arrows" and self.prefers_overview:
            least = (1, 1)
        size = ZOOMS[self.zoom]
        if size is None:
            across = min(width // grid.width, LARGEST[0])
            down = min(height // grid.height, LARGEST[1])
            if self.prefers_overview and least <= (2, 1) and (across < least[0] or down < 1):
                return OVERVIEW
            # A character is twice as tall as it is wide, and an odd height has a middle row.
            down = min(down, max(1, (across + 1) // 2), LARGEST[1] if across >= 7 else 2)
            down -= down > 3 and down % 2 == 0
            size = min(across, 3 * down + 4), down
        if size == OVERVIEW and ZOOMS[self.zoom]:
            return size
        return max(size[0], least[0]), max(size[1], least[1])

    def is_partial(self, scene: Scene, width: int, height: int) -> bool:
        grid: Grid = scene.geometry
        across, down = self._cell_size(grid, scene, max(1, width), max(1, height))
        return across * grid.width > width > 0 or down * grid.height > height > 0

    def lines(self, scene: Scene, palette: Palette, width: int, height: int) -> list[Strip]:
        grid: Grid = scene.geometry
        size = self._cell_size(grid, scene, width, height)
        if size == OVERVIEW:
            rows = self._overview(grid, scene, palette, width, height)
        else:
            rows = self._cells(grid, scene, palette, size, (width, height))
        used = self._states.shape[1] * self._size[0]
        self._margin = max(0, (width - used) // 2), max(0, (height - len(rows)) // 2)
        indent = Segment(" " * self._margin[0], palette.plain)
        blank = [Strip.blank(width, palette.plain)] * self._margin[1]
        return blank + [Strip([indent, *row], self._margin[0] + used) for row in rows]

    def _cells(
        self, grid: Grid, scene: Scene, palette: Palette, size: Size, space: Size
    ) -> list[list[Segment]]:
        across = max(1, min(grid.width, space[0] // size[0]))
        down = max(1, min(grid.height, space[1] // size[1]))
        row, column = grid.row_column(scene.shown)
        if scene.scrolls:
            self._top = scrolled(self._top, row, down, grid.height)
            self._left = scrolled(self._left, column, across, grid.width)
        top, left = min(self._top, grid.height - down), min(self._left, grid.width - across)
        window = grid.places[top : top + down, left : left + across]
        self._states = grid.beside(0, scene.shown) + window
        self._size = size
        found = looks(grid, scene, self._states.ravel(), size[0], self.is_ascii)
        cells = [paint(look, *size, palette) for look in found]
        return [
            list(chain.from_iterable(cell[y] for cell in cells[first : first + across]))
            for first in range(0, len(cells), across)
            for y in range(size[1])
        ]

    def _overview(
        self, grid: Grid, scene: Scene, palette: Palette, width: int, height: int
    ) -> list[list[Segment]]:
        """Two pixels to a character, each showing one cell out of every few."""
        scale = max(grid.width / width, grid.height / (2 * height))
        rows, columns = ((np.arange(int(n / scale) or 1) * scale).astype(int) for n in grid.shape)
        states = grid.beside(0, scene.shown) + grid.places[np.ix_(rows, columns)]
        pixels = grounds(grid, scene, states)
        kinds = grid.kinds[states % grid.n_places]
        for kind, tile in enumerate(grid.tiles.values()):
            if tile.terminal:
                pixels[kinds == kind] = HAZARD_PIXEL if (tile.reward or 0) < 0 else PRIZE_PIXEL
        for state, pixel in ((scene.cursor, CURSOR_PIXEL), (scene.robot, ROBOT_PIXEL)):
            if state is not None:
                row, column = (int(cells / scale) for cells in grid.row_column(state))
                pixels[min(len(rows) - 1, row), min(len(columns) - 1, column)] = pixel
        self._states, self._size = states[::2], (1, 1)
        lines = [*pixels.tolist(), [PAPER] * len(columns)]
        pairs = (zip(*two, strict=True) for two in zip(lines[::2], lines[1::2], strict=False))
        return [
            [Segment("▀" * len(list(run)), palette.pixels(*pair)) for pair, run in groupby(line)]
            for line in pairs
        ]
